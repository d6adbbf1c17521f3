//! Lanes of numbers.

use hotstub_ir::{BinaryOp, Rejection, Ty};
use hotstub_lanes::{Half, Lane, LaneOp, Order};
use iced_x86::Mnemonic::*;

use super::BlockWriter;
use crate::machine::Reg;
use crate::simd::{Shape, lane_bytes};

impl BlockWriter<'_> {
    pub(super) fn value(&mut self, lane: Lane, part: u32) -> Reg {
        let bytes = self.shape_of(lane).register_bytes();
        if self.program.op(lane).is_invariant() {
            return self.broadcast(lane).view(bytes);
        }
        if let Some(&known) = self.block.emitted.values.get(&(lane, part)) {
            return known;
        }
        self.rules |= self.program.rules(lane);
        let reg = self.compute(lane, part).view(bytes);
        self.block.emitted.values.insert((lane, part), reg);
        reg
    }

    /// The `position`th run of `count` lanes, which may be fewer than a part has.
    pub(super) fn span(&mut self, lane: Lane, count: u32, position: u32) -> Reg {
        let (first, whole) = (position * count, self.shape_of(lane).count);
        let shape = Shape { count, ..self.shape_of(lane) };
        let is_alone = whole > count && !self.shared_loads.contains(&lane);
        if let Some(loaded) = is_alone.then(|| self.contiguous_span(lane, shape, first)).flatten() {
            return loaded;
        }
        let reg = self.value(lane, first / whole);
        self.simd.extract(reg, shape, first % whole)
    }

    /// The one or two parts, at twice the width, that cover a part.
    pub(super) fn halves<T>(
        &mut self,
        shape: Shape,
        part: u32,
        mut get: impl FnMut(&mut Self, u32) -> T,
    ) -> (T, Option<T>) {
        if self.shape(2 * shape.bits).count == shape.count {
            (get(self, part), None)
        } else {
            (get(self, 2 * part), Some(get(self, 2 * part + 1)))
        }
    }

    fn compute(&mut self, lane: Lane, part: u32) -> Reg {
        let (op, shape) = (self.program.op(lane), self.shape_of(lane));
        match op {
            LaneOp::Iteration => self.iteration_numbers(shape, part),
            LaneOp::Stream(_) | LaneOp::Entries(_) | LaneOp::Gather { .. } => self.load(lane, part),
            LaneOp::LookUp { table, contents, index } => self.look_up(lane, table, contents, index, part),
            LaneOp::Expand { stream, when } => self.expand(lane, stream, when, part),
            LaneOp::Tabulated(table, index) => {
                let index = self.value(index, part);
                self.simd.tabulated(&self.program.tabulations[table], index)
            }
            LaneOp::Before(state) => self.before(state, part),
            LaneOp::After(state) => self.scan(state, part).0,
            LaneOp::Extend { from, is_signed } => {
                let narrow = self.span(from, shape.count, part);
                self.simd.extend(narrow, self.program.bits(from), shape, is_signed)
            }
            LaneOp::Truncate { from, range } => {
                let (low, high) = self.halves(shape, part, |it, part| it.value(from, part));
                self.simd.truncate(low, high, 2 * shape.bits, range)
            }
            LaneOp::Convert { from, types } => self.convert(from, types, shape, part),
            LaneOp::Select(mask, x, y) => {
                let (mask, x, y) = (self.mask(mask, part), self.value(x, part), self.value(y, part));
                self.simd.select(shape.bits, mask, x, y)
            }
            LaneOp::Keep(mask, x) => {
                let (mask, x) = (self.mask(mask, part), self.value(x, part));
                self.simd.keep(shape.bits, mask, x)
            }
            _ => {
                let operands = Vec::from_iter(self.ordered_operands(op).into_iter().map(|it| self.value(it, part)));
                self.operate(op, shape.bits, &operands)
            }
        }
    }

    /// A load can be folded only into the last operand, but `MulHigh` wants its invariant there.
    fn ordered_operands(&self, op: LaneOp) -> Vec<Lane> {
        let mut operands = op.operands();
        let is_invariant = |&operand: &Lane| self.program.op(operand).is_invariant();
        match op {
            LaneOp::Binary(_, Order::Float, ..) => {}
            LaneOp::Binary(BinaryOp::MulHigh, ..) => operands.sort_by_key(is_invariant),
            LaneOp::Binary(op, ..) if !op.is_commutative() => {}
            LaneOp::Binary(..) | LaneOp::HalfProduct(..) => operands.sort_by_key(|operand| !is_invariant(operand)),
            _ => {}
        }
        operands
    }

    fn operate(&mut self, op: LaneOp, bits: u32, operands: &[Reg]) -> Reg {
        let (simd, x) = (&mut self.simd, operands[0]);
        match op {
            LaneOp::Unary(op, Order::Float, _) => simd.float_unary(op, bits, x),
            LaneOp::Unary(op, ..) => simd.integer_unary(op, bits, x),
            LaneOp::Binary(op, order, ..) => simd.binary(op, order, bits, x, operands[1]),
            LaneOp::Fma(..) => simd.fma(bits, x, operands[1], operands[2]),
            LaneOp::Shift(op, _, count) => simd.shift(op, bits, x, count),
            LaneOp::HalfProduct(Half::Signed32, ..) => simd.op2(Vpmuldq, x, operands[1]),
            LaneOp::HalfProduct(Half::Unsigned32, ..) => simd.op2(Vpmuludq, x, operands[1]),
            // It also adds the product of the upper halves, which are zero.
            LaneOp::HalfProduct(Half::Unsigned15, ..) => simd.op2(Vpmaddwd, x, operands[1]),
            LaneOp::Saturating(op, order, ..) => {
                let forms = match (op, order) {
                    (BinaryOp::Add, Order::Signed) => [Vpaddsb, Vpaddsw],
                    (BinaryOp::Add, _) => [Vpaddusb, Vpaddusw],
                    (_, Order::Signed) => [Vpsubsb, Vpsubsw],
                    _ => [Vpsubusb, Vpsubusw],
                };
                simd.op2(forms[usize::from(bits == 16)], x, operands[1])
            }
            LaneOp::Byte(_, byte) => simd.spread_bytes(bits, x, &[byte]),
            LaneOp::WeightedBytes(_, fields) => {
                let bytes = simd.spread_bytes(bits, x, &fields.map(|(byte, _)| byte));
                let [low, high] = fields.map(|(_, weight)| i64::from(weight));
                let weights = simd.splat(32, high << 16 | low & 0xffff, bytes.bytes);
                simd.op2(Vpmaddwd, weights, bytes)
            }
            op => unreachable!("{op:?} is no operator on numbers"),
        }
    }

    fn iteration_numbers(&mut self, shape: Shape, part: u32) -> Reg {
        let first = self.block.emitted.iterations.get(&shape.bits).copied();
        let first = first.unwrap_or_else(|| self.simd.broadcast(shape.bits, self.block.iteration));
        self.block.emitted.iterations.insert(shape.bits, first);
        let lanes = part * shape.count..(part + 1) * shape.count;
        let steps = lane_bytes(shape.bits, lanes.map(|lane| self.step_of(lane)));
        let steps = self.simd.constant(steps, shape.register_bytes());
        self.simd.add(shape.bits, first.view(shape.register_bytes()), steps)
    }

    fn convert(&mut self, operand: Lane, [from, to]: [Ty; 2], shape: Shape, part: u32) -> Reg {
        let convert = |it: &mut Self, position: u32, count: u32| {
            let x = it.span(operand, count, position);
            it.simd.convert(from, to, count, x).unwrap_or_else(|| {
                let what = "casts between `long` and floating point without AVX-512".to_owned();
                it.failure = Some(Rejection::NoVectorForm { what });
                x
            })
        };
        if from.bits() <= to.bits() {
            return convert(self, part, shape.count);
        }
        let count = self.shape(from.bits()).count;
        match self.halves(shape, part, |it, part| convert(it, part, count)) {
            (low, Some(high)) => self.simd.concatenate(low, high, shape.used_bytes() / 2),
            (low, None) => low,
        }
    }
}
