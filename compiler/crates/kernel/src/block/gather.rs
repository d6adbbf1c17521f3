//! Lanes that are loaded, or computed, one at a time.

use hotstub_ir::{BinaryOp, Elem, Node, Rule};
use hotstub_lanes::{Lane, Order};

use crate::writer::Writer;
use crate::{Mem, Reg, Shape};

impl Writer<'_> {
    /// Each offset is first brought within the region. A narrow element comes from the `int` that it starts, or from the
    /// region's last.
    pub fn gather(&mut self, pointer: Node, [last, index]: [Lane; 2], (scale, elem): (u32, Elem), part: u32) -> Reg {
        let (shape, base) = (self.shape(elem.ty().bits()), self.scalar(pointer));
        let (last, index) = (self.value(last, 0), self.span(index, shape.count, part));
        let (offsets, scale) = match elem.size() < 4 && scale > 1 {
            true => (self.machine.shift(BinaryOp::Shl, 32, index, scale.ilog2()), 1),
            false => (index, scale),
        };
        let starts = self.machine.binary(BinaryOp::Min, Order::Unsigned, 32, offsets, last);
        let gathered = if self.machine.masks_memory(shape.bits) {
            self.findings.rules.insert(Rule::MaskedMemory);
            self.machine.gather(Mem::at(base).indexed(starts, scale), shape)
        } else {
            let starts = self.machine.on_stack(starts, Shape { bits: 32, ..shape });
            let lanes = Vec::from_iter((0..shape.count).map(|lane| {
                let start = self.machine.load_scalar(starts.plus(4 * lane), 4, false);
                self.machine.load(Mem::at(base).indexed(start, scale), shape.bits / 8)
            }));
            self.machine.join(&lanes, shape.bits)
        };
        if elem.size() >= 4 {
            return gathered;
        }
        let machine = &mut *self.machine;
        let skipped = machine.integers(BinaryOp::Sub, 32, offsets, starts);
        let skipped_bits = machine.shift(BinaryOp::Shl, 32, skipped, 3);
        let low = machine.integers(BinaryOp::Ushr, 32, gathered, skipped_bits);
        let high = machine.shift(BinaryOp::Shl, 32, low, 32 - elem.bits());
        machine.shift(if elem == Elem::Char { BinaryOp::Ushr } else { BinaryOp::Shr }, 32, high, 32 - elem.bits())
    }

    /// Of `long`s, which no target divides in vectors.
    pub fn divide(&mut self, op: BinaryOp, operands: [Reg; 2]) -> Reg {
        self.findings.rules.insert(Rule::LaneByLane);
        let shape = self.shape(64);
        let places = operands.map(|x| self.machine.on_stack(x, shape));
        let lanes = Vec::from_iter((0..shape.count).map(|lane| {
            let [x, divisor] = places.map(|place| self.machine.load_scalar(place.plus(8 * lane), 8, false));
            let result = self.machine.divide(op, x, divisor);
            self.machine.in_first_lane(result)
        }));
        self.machine.join(&lanes, 64)
    }
}
