//! What every target gets from its other operations.

use hotstub_ir::{BinaryOp, Elem};
use hotstub_lanes::Order;

use super::{BitOp, Label, Machine, Mask, Mem, Reg, Shape, Source, Test};

impl dyn Machine + '_ {
    /// Jumps to `label` and goes on there.
    pub fn fall_into(&mut self, label: Label, values: &[Reg]) -> Vec<Reg> {
        self.jump(label, values);
        self.bind(label)
    }

    pub fn jump_if(&mut self, test: Test, label: Label, values: &[Reg]) {
        let rest = self.side_path(test);
        self.jump(label, values);
        self.bind(rest);
    }

    pub fn compare_and_jump(&mut self, x: Reg, test: Test, y: impl Into<Source>, label: Label, values: &[Reg]) {
        self.compare(x, y.into());
        self.jump_if(test, label, values);
    }

    pub fn scalar_with(&mut self, op: BinaryOp, x: Reg, constant: impl Into<i64>) -> Reg {
        self.scalar(op, x, Source::Constant(constant.into()))
    }

    /// Java's `/` or `%`, which by zero gives zero.
    pub fn divide(&mut self, op: BinaryOp, x: Reg, divisor: Reg) -> Reg {
        let (one, raised) = (self.immediate(1), self.scalar_with(BinaryOp::Add, divisor, 1).view(x.bytes));
        self.compare(raised, Source::Constant(2));
        let safe = self.choose(Test::Below, one, divisor);
        let result = self.scalar(op, x, safe.into());
        if op == BinaryOp::Rem {
            return result;
        }
        let by_zero_or_minus_one = self.scalar(BinaryOp::Mul, x, divisor.into());
        self.compare(raised, Source::Constant(2));
        self.choose(Test::Below, by_zero_or_minus_one, result)
    }

    /// A scalar loop over the set bits. `visit` takes what is carried and a bit's number, and gives what is carried on.
    pub fn each_set_bit(
        &mut self,
        bits: Reg,
        first: &[Reg],
        mut visit: impl FnMut(&mut dyn Machine, &[Reg], Reg) -> Vec<Reg>,
    ) -> Vec<Reg> {
        let (again, done) = (self.label(&[&[bits], first].concat()), self.label(first));
        self.compare_and_jump(bits, Test::Equal, Source::Constant(0), done, first);
        let carried = self.fall_into(again, &[&[bits], first].concat());
        let lane = self.bits(BitOp::TrailingZeros, carried[0]);
        let (next, rest) = (visit(self, &carried[1..], lane), self.bits(BitOp::ClearLowest, carried[0]));
        self.compare_and_jump(rest, Test::NotEqual, Source::Constant(0), again, &[&[rest], &next[..]].concat());
        self.fall_into(done, &next)
    }

    pub fn integers(&mut self, op: BinaryOp, bits: u32, x: Reg, y: Reg) -> Reg {
        self.binary(op, Order::Signed, bits, x, y)
    }

    pub fn and_with(&mut self, bits: u32, x: Reg, constant: i64) -> Reg {
        let constant = self.splat(bits, constant, x.bytes);
        self.integers(BinaryOp::And, bits, constant, x)
    }

    pub fn either(&mut self, x: Mask, y: Mask) -> Mask {
        !self.both(!x, !y)
    }

    pub fn on_stack(&mut self, x: Reg, shape: Shape) -> Mem {
        let spilled = self.scratch(shape.used_bytes());
        self.store(spilled, x, shape.used_bytes());
        spilled
    }

    /// `count` neighbouring elements, as lanes of their type.
    pub fn load_elements(&mut self, from: Mem, elem: Elem, count: u32) -> Reg {
        let raw = self.load(from, elem.size() * count);
        if elem.size() >= 4 {
            raw
        } else {
            self.extend(raw, elem.bits(), Shape { bits: 32, count }, elem != Elem::Char)
        }
    }

    /// One register of the first lanes, of 32 or 64 bits, of a power of two of others.
    pub fn join(&mut self, lanes: &[Reg], bits: u32) -> Reg {
        let (low, high) = lanes.split_at(lanes.len() / 2);
        if low.is_empty() {
            return high[0];
        }
        let (half_bits, low, high) = (low.len() as u32 * bits, self.join(low, bits), self.join(high, bits));
        if half_bits < 128 {
            self.interleave(half_bits, false, low.view(16), high)
        } else {
            self.concatenate(low, high, half_bits / 8)
        }
    }

    /// Combines the shape's lanes into the first.
    pub fn across_lanes(
        &mut self,
        x: Reg,
        shape: Shape,
        combine: &mut dyn FnMut(&mut dyn Machine, Reg, Reg) -> Reg,
    ) -> Reg {
        if shape.count == 1 {
            return x;
        }
        let half = Shape { count: shape.count / 2, ..shape };
        let upper = self.extract(x, half, half.count);
        let combined = combine(self, x.view(half.register_bytes()), upper);
        self.across_lanes(combined, half, combine)
    }
}
