//! Runs a program without machine code, which tells a wrong width from a wrong instruction.
//!
//! It holds back all stores until the call ends, so it also shows that a block of any length would be exact.

mod arithmetic;

use hotstub_ir::{BinaryOp, Stamp, Ty, Violation};

use self::arithmetic::{binary, signed, unsigned};
use crate::{Addends, Combiner, Invariant, Lane, LaneOp, LaneProgram, Order, Placement, State, Stream, Summand};

pub trait Memory {
    /// Little-endian, without a sign.
    fn read(&self, address: i64, bytes: u32) -> i64;

    fn write(&mut self, address: i64, bytes: u32, value: i64);
}

pub struct Call<'a> {
    /// The address of the first element of each of the entry's arrays.
    pub arrays: &'a [i64],
    pub scalars: &'a [i64],
    pub count: u32,
}

pub struct Outcome {
    pub progress: u32,
    pub results: Vec<i64>,
}

/// A value is kept without a sign, and a mask as 0 or 1.
struct Run<'a> {
    program: &'a LaneProgram,
    call: &'a Call<'a>,
    memory: &'a dyn Memory,
    states: Vec<Vec<i64>>,
    iteration: u32,
    copy: u32,
    /// The entry that a look-up has asked for.
    entry: Option<i64>,
    values: Vec<Option<i64>>,
    /// For each value that is read from a cursor, how far that has moved.
    cursors: Vec<u32>,
}

/// Fails if a shortcut of a sum is not what it stands for.
pub fn interpret(program: &LaneProgram, call: &Call<'_>, memory: &mut dyn Memory) -> Result<Outcome, Violation> {
    let (values, cursors) = (vec![None; program.lanes().count()], vec![0; program.lanes().count()]);
    let mut run =
        Run { program, call, memory, states: Vec::new(), iteration: 0, copy: 0, entry: None, values, cursors };
    run.states = program.states.iter().map(|state| run.first_state(state)).collect();
    let (mut cursors, mut writes) = (vec![0; program.stores.len()], Vec::new());
    while run.iteration < call.count && program.exit.is_none_or(|exit| run.value(exit) == 0) {
        let next = (0..program.states.len()).map(|position| run.next_state(position)).collect::<Result<_, _>>()?;
        let moves = Vec::from_iter(program.expansions().map(|(lane, _, when)| (lane, run.value(when) as u32)));
        for copy in 0..program.copies {
            run.copy = copy;
            run.store(&mut cursors, &mut writes);
            run.values.fill(None);
        }
        moves.into_iter().for_each(|(lane, step)| run.cursors[lane.index()] += step);
        (run.states, run.iteration) = (next, run.iteration + 1);
    }
    let results = program.states.iter().zip(run.states).flat_map(|(state, values)| match state {
        State::Reduce { combiner: Combiner { order: Order::Signed, bits, .. }, .. } => vec![signed(values[0], *bits)],
        _ => values,
    });
    let outcome = Outcome { progress: run.iteration, results: results.collect() };
    writes.into_iter().for_each(|(address, bytes, value)| memory.write(address, bytes, value));
    Ok(outcome)
}

fn combine(Combiner { op, order, bits, .. }: Combiner, x: i64, y: i64) -> i64 {
    unsigned(binary(op, order, bits, x, y), bits)
}

impl Run<'_> {
    fn invariant(&self, invariant: Invariant) -> i64 {
        match invariant {
            Invariant::Constant(value) => value,
            Invariant::Scalar(position, Ty::Bool) => Ty::I32.wrap(self.call.scalars[position]),
            Invariant::Scalar(position, ty) => ty.wrap(self.call.scalars[position]),
        }
    }

    fn pointer(&self, pointer: usize) -> i64 {
        let (array, offset) = self.program.pointers[pointer];
        array.map_or(0, |array| self.call.arrays[array]).wrapping_add(self.invariant(offset))
    }

    fn address(&self, stream: Stream, step: u32) -> i64 {
        let within = i64::from(stream.displacement) + i64::from(self.copy * stream.elem.size());
        self.pointer(stream.pointer) + within + i64::from(step) * i64::from(stream.stride)
    }

    fn value(&mut self, lane: Lane) -> i64 {
        if let Some(known) = self.values[lane.index()].filter(|_| self.entry.is_none()) {
            return known;
        }
        let value = unsigned(self.compute(lane), self.program.bits(lane));
        if self.entry.is_none() {
            self.values[lane.index()] = Some(value);
        }
        value
    }

    fn compute(&mut self, lane: Lane) -> i64 {
        let (program, op) = (self.program, self.program.op(lane));
        match op {
            LaneOp::Splat(invariant) | LaneOp::Uniform(invariant) => self.invariant(invariant),
            LaneOp::Iteration => self.iteration.into(),
            LaneOp::Stream(stream) => self.memory.read(self.address(stream, self.iteration), stream.elem.size()),
            LaneOp::Entries(table) => {
                let offset = self.entry.unwrap_or_default() * i64::from(table.elem.size());
                self.memory.read(self.pointer(table.pointer) + offset, table.elem.size())
            }
            LaneOp::LookUp { table, contents, index } | LaneOp::TestTable { table, outcomes: contents, index } => {
                self.entry = Some((self.value(index) as u64 % u64::from(table.entries)) as i64);
                let found = self.value(contents);
                self.entry = None;
                found
            }
            LaneOp::Gather { pointer, region_bytes, index, scale, elem } => {
                let last = self.value(region_bytes) - i64::from(elem.size());
                let offset = unsigned(self.value(index) * i64::from(scale), 32).min(last);
                elem.extend(self.memory.read(self.pointer(pointer) + offset, elem.size()))
            }
            LaneOp::Expand { stream, when } => {
                let element = self.memory.read(self.address(stream, self.cursors[lane.index()]), stream.elem.size());
                self.value(when) * stream.elem.extend(element)
            }
            LaneOp::Tabulated(table, index) => program.tabulations[table].at(self.value(index)),
            LaneOp::Bit { pointer, first, .. } => {
                let position = self.invariant(first) + i64::from(self.iteration);
                self.memory.read(self.pointer(pointer) + position / 8, 1) >> (position % 8) & 1
            }
            LaneOp::Before(position) => self.states[position][0],
            LaneOp::After(position) => {
                let State::Scan { combiner, terms, .. } = program.states[position] else {
                    unreachable!("it is a scan")
                };
                combine(combiner, self.states[position][0], self.value(terms))
            }
            _ => {
                let (operands, bits) = (op.operands(), program.bits(lane));
                let operand_bits = program.bits(operands[0]);
                let operands = Vec::from_iter(operands.into_iter().map(|operand| self.value(operand)));
                arithmetic::apply(op, operand_bits, bits, &operands)
            }
        }
    }

    fn store(&mut self, cursors: &mut [u32], writes: &mut Vec<(i64, u32, i64)>) {
        for (store, cursor) in self.program.stores.iter().zip(cursors) {
            let (holds, size) = (store.when.is_none_or(|when| self.value(when) == 1), store.stream.elem.size());
            let step = if store.placement == Placement::InStep { self.iteration } else { *cursor };
            *cursor += u32::from(holds);
            for (position, &value) in
                (0..).zip(&store.values).filter(|_| holds || store.placement == Placement::Overwriting)
            {
                writes.push((self.address(store.stream, step) + i64::from(position * size), size, self.value(value)));
            }
        }
    }

    fn first_state(&mut self, state: &State) -> Vec<i64> {
        match state {
            State::Reduce { combiner, .. } => vec![unsigned(combiner.identity, combiner.bits)],
            _ => state.firsts().into_iter().map(|first| self.value(first)).collect(),
        }
    }

    fn next_state(&mut self, position: usize) -> Result<Vec<i64>, Violation> {
        let (program, old) = (self.program, self.states[position][0]);
        Ok(vec![match &program.states[position] {
            State::Reduce { combiner, terms, shortcuts, .. } => {
                let term = self.value(*terms);
                let mut values = shortcuts.iter().map(|&addends| self.shortcut(addends));
                if values.any(|value| value.map(|value| unsigned(value, combiner.bits)) != Some(term)) {
                    return Err(Violation { subject: format!("state{position}"), problem: "has a wrong shortcut" });
                }
                combine(*combiner, old, term)
            }
            &State::Polynomial { factor, terms, .. } => {
                unsigned(old.wrapping_mul(factor).wrapping_add(self.value(terms)), program.bits(terms))
            }
            &State::Scan { combiner, terms, .. } => combine(combiner, old, self.value(terms)),
            &State::Previous { values, .. } => self.value(values),
            &State::InOrder { terms, when, .. } if self.value(when) == 1 => {
                binary(BinaryOp::Add, Order::Float, program.bits(terms), old, self.value(terms))
            }
            State::InOrder { .. } => old,
            State::Pick(pick) if pick.when.is_none_or(|when| self.value(when) == 1) => {
                return Ok(pick.payloads.iter().map(|&(_, values)| self.value(values)).collect());
            }
            State::Pick(_) => return Ok(self.states[position].clone()),
        }])
    }

    /// `None` if it is out of its range.
    fn shortcut(&mut self, Addends { summand, range }: Addends) -> Option<i64> {
        let value = match summand {
            Summand::Plain(x) if range.low < 0 => signed(self.value(x), self.program.bits(x)),
            Summand::Plain(x) => self.value(x),
            Summand::Distance(x, y) => (self.value(x) - self.value(y)).abs(),
            Summand::Product(x, y) => binary(BinaryOp::Mul, Order::Signed, 16, self.value(x), self.value(y)),
            Summand::BitCount(x) => self.value(x).count_ones().into(),
            Summand::TimesIteration(x) => {
                self.value(x) * Some(self.iteration.into()).filter(|&k| Stamp::signed(16).contains(k))?
            }
        };
        range.contains(value).then_some(value)
    }
}
