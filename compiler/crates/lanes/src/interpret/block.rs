//! The lanes of a block, one after the other.

use hotstub_ir::{BinaryOp, Stamp, Violation};

use super::Run;
use super::arithmetic::{self, binary, signed, unsigned};
use crate::{Addends, Combiner, Lane, LaneOp, Order, Placement, State, Stream, Summand};

fn combine(Combiner { op, order, bits, .. }: Combiner, x: i64, y: i64) -> i64 {
    unsigned(binary(op, order, bits, x, y), bits)
}

impl Run<'_> {
    /// Of the current lane's element.
    pub(super) fn address(&mut self, stream: Stream) -> i64 {
        let moved = self.scalar(stream.index).wrapping_mul(stream.scale.into());
        self.address_after(stream, self.lane).wrapping_add(moved)
    }

    fn address_after(&mut self, stream: Stream, steps: u32) -> i64 {
        let within = i64::from(stream.displacement) + i64::from(self.copy * stream.elem.size());
        self.scalar(stream.base).wrapping_add(within + i64::from(steps) * i64::from(stream.stride))
    }

    pub(super) fn read(&mut self, stream: Stream, further: i64) -> i64 {
        let address = self.address(stream).wrapping_add(further);
        stream.elem.extend(self.load(address, stream.elem.size()))
    }

    pub(super) fn value(&mut self, lane: Lane) -> i64 {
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
            LaneOp::Splat(node) | LaneOp::Uniform(node) => self.scalar(node),
            LaneOp::Iteration => self.iteration().into(),
            LaneOp::Stream(stream) => self.read(stream, 0),
            LaneOp::Rows { export, stream } => self.read(stream, self.exports[self.lane as usize][export]),
            LaneOp::Exported(export) => self.exports[self.lane as usize][export],
            LaneOp::Variable(node) | LaneOp::MaskVariable(node) => self.vectors[&node][self.lane as usize],
            LaneOp::Entries(table) => {
                let address =
                    self.scalar(table.pointer) + self.entry.unwrap_or_default() * i64::from(table.elem.size());
                self.memory.read(address, table.elem.size())
            }
            LaneOp::LookUp { table, contents, index } | LaneOp::TestTable { table, outcomes: contents, index } => {
                self.entry = Some((self.value(index) as u64 % u64::from(table.entries)) as i64);
                let found = self.value(contents);
                self.entry = None;
                found
            }
            LaneOp::Gather { pointer, last, index, scale, elem } => {
                let (last, index, scale) = (self.value(last), self.value(index), i64::from(scale));
                let offset = match elem.size() {
                    4.. => index.min(last) * scale,
                    size => unsigned(index * scale, 32).min(last + i64::from(4 - size)),
                };
                let address = self.scalar(pointer) + offset;
                elem.extend(self.memory.read(address, elem.size()))
            }
            LaneOp::Expand { stream, when } => {
                let address = self.address_after(stream, self.cursors[lane.index()]);
                let element = self.memory.read(address, stream.elem.size());
                self.value(when) * stream.elem.extend(element)
            }
            LaneOp::Tabulated(table, index) => program.tabulations[table].at(self.value(index)),
            LaneOp::Bit { pointer, first, .. } => {
                let (start, position) = (self.scalar(pointer), self.scalar(first) + i64::from(self.iteration()));
                self.memory.read(start + position / 8, 1) >> (position % 8) & 1
            }
            LaneOp::Math(function, x, y) => {
                program.graph.routine(function).apply(self.value(x), y.map(|y| self.value(y)))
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
                let values = [0, 1, 2].map(|at| operands.get(at).map_or(0, |&operand| self.value(operand)));
                arithmetic::apply(op, operand_bits, bits, &values[..operands.len()])
            }
        }
    }

    pub(super) fn store(&mut self, writes: &mut Vec<(i64, u32, i64)>) {
        for (number, store) in self.program.stores.iter().enumerate() {
            let (holds, size) = (store.when.is_none_or(|when| self.value(when) == 1), store.stream.elem.size());
            let address = match store.placement {
                Placement::InStep => self.address(store.stream),
                _ => self.address_after(store.stream, self.packed[number]),
            };
            self.packed[number] += u32::from(holds);
            for (position, &value) in
                (0..).zip(&store.values).filter(|_| holds || store.placement == Placement::Overwriting)
            {
                writes.push((address + i64::from(position * size), size, self.value(value)));
            }
        }
    }

    pub(super) fn first_state(&mut self, state: &State) -> Vec<i64> {
        match state {
            State::Reduce { combiner, .. } => vec![unsigned(combiner.identity, combiner.bits)],
            State::Serial { first, .. } => vec![self.scalar(*first)],
            _ => state.firsts().into_iter().map(|first| self.value(first)).collect(),
        }
    }

    pub(super) fn next_state(&mut self, position: usize) -> Result<Vec<i64>, Violation> {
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
            State::Serial { .. } => old,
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
                self.value(x) * Some(self.iteration().into()).filter(|&k| Stamp::signed(16).contains(k))?
            }
        };
        range.contains(value).then_some(value)
    }
}
