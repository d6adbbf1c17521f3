//! Writes the function for a batch. It runs the first path in all lanes, then the others in the vectors that have several
//! lanes left, and then calls the routine for each lane that is still *pending*.

use hotstub_ir::BinaryOp::{Add, And, Or, Shl, Sub, Ushr, Xor};
use hotstub_ir::{Batch, Condition, UnaryOp};
use hotstub_kernel::code::Arg;
use hotstub_kernel::*;
use hotstub_lanes::Order;
use iced_x86::Mnemonic::{Vcvtpd2dq, Vcvttpd2dq, Vinserti32x4, Vinserti128, Vpmuludq, Vrcpps};
use rustc_hash::FxHashMap as HashMap;

use super::Path;
use super::flags::{Outcome, Relation};
use super::word::{Definition, Operator, Word, Words};
use crate::machine::Function;
use crate::simd::Simd;

/// A path is one long chain, so this many vectors go through it side by side.
const TOGETHER: u32 = 2;

/// A single lane is cheaper to call for.
const LEAST_LANES_FOR_A_PATH: i64 = 2;

struct Writer<'a> {
    simd: Simd,
    words: &'a Words<'a>,
    shape: Shape,
    batch: Reg,
    /// The first lane of the vectors that are being computed.
    start: Reg,
    /// By word and vector.
    values: HashMap<(Word, u32), Reg>,
    /// The 16 bytes at an address plus a word, for a vector, as their two halves.
    rows: HashMap<(u64, Word, u32), [Reg; 2]>,
    offsets: HashMap<(Word, u32), Mem>,
}

pub fn write(words: &Words<'_>, paths: &[Path], (scalar, arity): (usize, usize), isa: Isa) -> Function {
    let mut simd = Simd::new(isa, false);
    let (batch, count, start) = (simd.argument(0), simd.argument(1), simd.immediate(0));
    let (shape, (values, rows, offsets)) = (Shape { bits: 64, count: isa.vector_bytes() / 8 }, Default::default());
    let mut writer = Writer { simd, words, shape, batch, start, values, rows, offsets };
    let pending = match paths {
        [] => writer.simd.bits(BitOp::OnesBelow, count),
        [first, ..] => writer.run_first(first, count),
    };
    let done = writer.simd.label(&[]);
    writer.machine().compare_and_jump(pending, Test::Equal, Source::Constant(0), done, &[]);
    let pending = if paths.len() > 1 { writer.run_others(&paths[1..], count, pending) } else { pending };
    writer.machine().call_for_lanes(batch, pending, (scalar, arity));
    writer.machine().fall_into(done, &[]);
    let nothing = writer.simd.immediate(0);
    writer.simd.code.finish(nothing)
}

impl Writer<'_> {
    fn machine(&mut self) -> &mut (dyn Machine + 'static) {
        &mut self.simd
    }

    fn begin(&mut self, start: Reg) {
        (self.start, (self.values, self.rows, self.offsets)) = (start, Default::default());
    }

    fn place(&self, offset: u32, vector: u32) -> Mem {
        Mem::at(self.batch).indexed(self.start, 8).plus(offset + vector * self.shape.used_bytes())
    }

    /// Gives a bit for each lane that is pending.
    fn run_first(&mut self, path: &Path, count: Reg) -> Reg {
        let mut state = vec![self.start; 2];
        for vectors in [TOGETHER, 1] {
            let (again, done, lanes) = (self.simd.label(&state), self.simd.label(&state), vectors * self.shape.count);
            let last = self.machine().scalar_with(Sub, count, lanes);
            self.machine().compare_and_jump(state[0], Test::Greater, last, done, &state);
            *self.simd.frequency() = if vectors == TOGETHER { 1.0 / f64::from(vectors) } else { 0.0 };
            state = self.machine().fall_into(again, &state);
            self.begin(state[0]);
            let (mut outcomes, mut on_path) = (path.outcomes.clone(), vec![None; vectors as usize]);
            for word in self.words.reachable(outcomes.iter().flat_map(|it| it.operands).chain([path.result])) {
                (0..vectors).for_each(|vector| self.compute(word, vector));
                for outcome in outcomes.extract_if(.., |it| it.operands.iter().all(|&operand| operand <= word)) {
                    (0..)
                        .zip(&mut on_path)
                        .for_each(|(vector, mask)| *mask = Some(self.narrow(*mask, outcome, vector)));
                }
            }
            let mut strays = self.simd.immediate(0);
            for (vector, mask) in (0..).zip(on_path) {
                let (to, result) = (self.place(Batch::RESULTS_OFFSET, vector), self.value(path.result, vector));
                self.simd.store(to, result, self.shape.used_bytes());
                if let Some(mask) = mask {
                    let (bits, first) = (self.simd.mask_bits(!mask, self.shape), vector * self.shape.count);
                    let placed = self.machine().scalar_with(Shl, bits, first);
                    strays = self.simd.scalar(Or, strays, placed.into());
                }
            }
            let placed = self.simd.scalar(Shl, strays, state[0].into());
            state =
                vec![self.machine().scalar_with(Add, state[0], lanes), self.simd.scalar(Or, state[1], placed.into())];
            *self.simd.frequency() = 0.0;
            self.machine().compare_and_jump(state[0], Test::NotGreater, last, again, &state);
            state = self.machine().fall_into(done, &state);
        }
        state[1]
    }

    fn run_others(&mut self, paths: &[Path], count: Reg, pending: Reg) -> Reg {
        let (zero, lanes) = (self.simd.immediate(0), self.shape.count);
        let (again, next_vector) = (self.simd.label(&[zero, pending]), self.simd.label(&[pending]));
        let state = self.machine().fall_into(again, &[zero, pending]);
        let (start, mut pending) = (state[0], state[1]);
        for path in paths {
            let (machine, lowered) = (&mut self.simd as &mut dyn Machine, pending);
            let lowered = machine.scalar(Ushr, lowered, start.into());
            let own = machine.scalar_with(And, lowered, (1 << lanes) - 1);
            let (left, next_path) = (machine.bits(BitOp::Count, own), machine.label(&[pending]));
            machine.compare_and_jump(
                left,
                Test::Less,
                Source::Constant(LEAST_LANES_FOR_A_PATH),
                next_vector,
                &[pending],
            );
            self.begin(start);
            let (mut on_path, mut taken) = (None, own);
            for &outcome in &path.outcomes {
                self.words.reachable(outcome.operands).into_iter().for_each(|word| self.compute(word, 0));
                let mask = *on_path.insert(self.narrow(on_path, outcome, 0));
                let bits = self.simd.mask_bits(mask, self.shape);
                taken = self.simd.scalar(And, own, bits.into());
                self.machine().compare_and_jump(taken, Test::Equal, Source::Constant(0), next_path, &[pending]);
            }
            self.words.reachable([path.result]).into_iter().for_each(|word| self.compute(word, 0));
            let (to, bytes) = (self.place(Batch::RESULTS_OFFSET, 0), self.shape.used_bytes());
            let (result, old) = (self.value(path.result, 0), self.simd.load(to, bytes));
            let merged = on_path.map_or(result, |mask| self.simd.select(64, mask, result, old));
            self.simd.store(to, merged, bytes);
            let placed = self.simd.scalar(Shl, taken, start.into());
            let rest = self.simd.scalar(Xor, pending, placed.into());
            pending = self.machine().fall_into(next_path, &[rest])[0];
        }
        let pending = self.machine().fall_into(next_vector, &[pending])[0];
        let next = self.machine().scalar_with(Add, start, lanes);
        self.machine().compare_and_jump(next, Test::Less, count, again, &[next, pending]);
        pending
    }

    /// The lanes of `mask`, or of all, that have the outcome.
    fn narrow(&mut self, mask: Option<Mask>, outcome: Outcome, vector: u32) -> Mask {
        let ([x, y], simd) = (outcome.operands.map(|operand| self.value(operand, vector)), self.machine());
        let mut compare = |condition, order, x, y| simd.compare_lanes((condition, order), 64, [x, y], false);
        let holds = match outcome.relation {
            Relation::Equal => compare(Condition::Equal, Order::Signed, x, y),
            Relation::Less => compare(Condition::Less, Order::Signed, x, y),
            Relation::Differ => {
                let [less, greater] = [(x, y), (y, x)].map(|(x, y)| compare(Condition::Less, Order::Float, x, y));
                simd.either(less, greater)
            }
            Relation::Ordered => {
                let [left, right] = [x, y].map(|it| compare(Condition::Equal, Order::Float, it, it));
                simd.both(left, right)
            }
        };
        let holds = if outcome.is_negated { !holds } else { holds };
        mask.map_or(holds, |mask| self.simd.both(mask, holds))
    }

    /// A constant is read where it is used, since a path has more of them than there are registers.
    fn value(&mut self, word: Word, vector: u32) -> Reg {
        let Some(constant) = self.words.as_constant(word) else { return self.values[&(word, vector)] };
        let pooled = self.simd.pooled(&constant.to_le_bytes().repeat(self.shape.count as usize));
        self.simd.load(pooled, self.shape.used_bytes())
    }

    fn compute(&mut self, word: Word, vector: u32) {
        let value = match self.words.definition(word) {
            _ if self.values.contains_key(&(word, vector)) => return,
            Definition::Constant(_) => return,
            Definition::Unknown => unreachable!("a path has had a value for each of its words"),
            Definition::Argument(position) => {
                self.simd.load(self.place(Batch::argument_offset(position), vector), self.shape.used_bytes())
            }
            Definition::Apply(operator, x, y) => self.apply(operator, [x, y], vector),
            // The bytes before an address that is not aligned lie in the same page.
            Definition::Load(address, offset) if address % 16 == 8 => self.row(address - 8, offset, vector)[1],
            Definition::Load(address, offset) => self.row(address, offset, vector)[0],
        };
        self.values.insert((word, vector), value);
    }

    fn apply(&mut self, operator: Operator, [x, y]: [Word; 2], vector: u32) -> Reg {
        let (constant, x, y) = (self.words.as_constant(y), self.value(x, vector), self.value(y, vector));
        let (simd, half) = (&mut self.simd, self.shape.used_bytes() / 2);
        match (operator, constant) {
            // The upper half of a general register is zero, whatever its own count.
            (Operator::Integer(op, bits), Some(count)) if op.is_shift() => {
                simd.shift(op, bits, x, if bits == 32 { count as u32 } else { count.min(64) as u32 })
            }
            (Operator::Integer(op, bits), _) => simd.binary(op, Order::Signed, bits, x, y),
            (Operator::Float(op, bits), _) => simd.binary(op, Order::Float, bits, x, y),
            (Operator::WideProduct, _) => simd.op2(Vpmuludq, x, y),
            (Operator::Root, _) => simd.unary(UnaryOp::Sqrt, Order::Float, 64, x),
            (Operator::Reciprocals, _) => simd.reciprocals(x),
            (Operator::Truncate | Operator::Round, _) => {
                let mnemonic = if operator == Operator::Round { Vcvtpd2dq } else { Vcvttpd2dq };
                let ints = simd.vector(mnemonic, half, &[x.into()]);
                simd.extend(ints, 32, self.shape, false)
            }
        }
    }

    /// Each lane's row is loaded by itself, which takes fewer loads than two gathers and is fast on every processor.
    fn row(&mut self, address: u64, offset: Word, vector: u32) -> [Reg; 2] {
        if let Some(&known) = self.rows.get(&(address, offset, vector)) {
            return known;
        }
        let (lanes, shape, simd) = (self.value(offset, vector), self.shape, &mut self.simd);
        let offsets = *self.offsets.entry((offset, vector)).or_insert_with(|| {
            let spilled = simd.scratch(shape.used_bytes());
            simd.store(spilled, lanes, shape.used_bytes());
            spilled
        });
        let table = Mem::at(simd.immediate(address as i64));
        let [even, odd] = [0, 1].map(|parity| {
            let rows = (0..shape.count / 2).map(|piece| {
                let offset = simd.load_scalar(offsets.plus(8 * (2 * piece + parity)), 8, false);
                simd.load(table.indexed(offset, 1), 16)
            });
            let rows = Vec::from_iter(rows);
            simd.side_by_side(&rows)
        });
        let halves = [false, true].map(|is_high| simd.interleave(64, is_high, even, odd));
        *self.rows.entry((address, offset, vector)).or_insert(halves)
    }
}

impl Simd {
    /// Of 16 bytes each.
    fn side_by_side(&mut self, pieces: &[Reg]) -> Reg {
        let (mnemonic, bytes) = (if self.is_wide() { Vinserti32x4 } else { Vinserti128 }, self.vector_bytes());
        (1..).zip(&pieces[1..]).fold(pieces[0].view(bytes), |all, (position, &piece)| {
            self.vector(mnemonic, bytes, &[all.into(), piece.into(), Arg::Imm(position)])
        })
    }

    /// AVX-512's own instruction gives other bits.
    fn reciprocals(&mut self, x: Reg) -> Reg {
        if !self.is_wide() {
            return self.op1(Vrcpps, x);
        }
        let halves = [0, 4].map(|first| {
            let half = self.extract(x, Shape { bits: 64, count: 4 }, first);
            self.op1(Vrcpps, half)
        });
        self.concatenate(halves[0], halves[1], 32)
    }
}
