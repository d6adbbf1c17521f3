//! Integer arithmetic, with stand-ins for the instructions that lanes of 64 bits lack.

use hotstub_ir::{BinaryOp, Condition, Rule, Stamp, UnaryOp};
use hotstub_kernel::code::Arg;
use hotstub_kernel::*;
use hotstub_lanes::Order;

use super::Simd;
use crate::machine::Role;

impl Integers for Simd {
    fn narrow_product(&mut self, range: Stamp, bits: u32, x: Reg, y: Reg) -> (Reg, Option<Rule>) {
        if bits < 64 {
            return (self.multiply(bits, x, y), None);
        }
        let (opcode, twin, rule) = match range.is_within(Stamp::signed(32)) {
            true => (arranged!(smull D2 S2 S2), arranged!(smlal D2 S2 S2), Rule::SignedHalfMultiply),
            false => (arranged!(umull D2 S2 S2), arranged!(umlal D2 S2 S2), Rule::UnsignedHalfMultiply),
        };
        let [x, y] = [x, y].map(|it| self.truncate(it, None, 64, range));
        (self.op2(opcode.with_twin(64, twin), x, y), Some(rule))
    }

    fn saturating(&mut self, op: BinaryOp, order: Order, bits: u32, x: Reg, y: Reg) -> Reg {
        let opcode = match (op, order) {
            (BinaryOp::Add, Order::Signed) => of_width!(bits, sqadd 2, B16 H8),
            (BinaryOp::Add, _) => of_width!(bits, uqadd 2, B16 H8),
            (_, Order::Signed) => of_width!(bits, sqsub 2, B16 H8),
            _ => of_width!(bits, uqsub 2, B16 H8),
        };
        self.op2(opcode, x, y)
    }

    fn shift(&mut self, op: BinaryOp, bits: u32, x: Reg, count: u32) -> Reg {
        let opcode = match op {
            _ if count == 0 => return x,
            BinaryOp::Shr => of_width!(bits, sshr #).with_twin(bits, of_width!(bits, ssra #)),
            _ if count >= bits => return self.splat(bits, 0, x.bytes),
            BinaryOp::Ushr => of_width!(bits, ushr #).with_twin(bits, of_width!(bits, usra #)),
            _ => of_width!(bits, shl #),
        };
        self.op_immediate(opcode, x, count.min(bits - 1))
    }

    fn rotate(&mut self, bits: u32, x: Reg, count: u32) -> Reg {
        if count.is_multiple_of(8) {
            return self.rotate_bytes(bits, x, count);
        }
        let high = self.shift(BinaryOp::Shl, bits, x, count);
        self.code.update(of_width!(bits, sri #, S4 D2), high, &[x.into(), Arg::Imm((bits - count).into())])
    }
}

impl Simd {
    pub(super) fn integer_op(&mut self, op: BinaryOp, order: Order, bits: u32, x: Reg, y: Reg) -> Reg {
        let opcode = match (op, order) {
            (BinaryOp::Add, _) => of_width!(bits, add 2).in_role(Role::Add(bits)),
            (BinaryOp::Sub, _) => of_width!(bits, sub 2),
            (BinaryOp::Mul, _) => return self.multiply(bits, x, y),
            (BinaryOp::And, _) => arranged!(and B16 B16 B16),
            (BinaryOp::Or, _) => arranged!(orr B16 B16 B16),
            (BinaryOp::Xor, _) => arranged!(eor B16 B16 B16),
            (BinaryOp::Min | BinaryOp::Max, _) if bits == 64 => {
                return self.extreme_by_comparison(op, order, 64, [x, y]);
            }
            (BinaryOp::Min, Order::Signed) => of_width!(bits, smin 2, B16 H8 S4),
            (BinaryOp::Min, _) => of_width!(bits, umin 2, B16 H8 S4),
            (BinaryOp::Max, Order::Signed) => of_width!(bits, smax 2, B16 H8 S4),
            (BinaryOp::Max, _) => of_width!(bits, umax 2, B16 H8 S4),
            (BinaryOp::Shl, _) => of_width!(bits, ushl 2),
            (BinaryOp::Shr | BinaryOp::Ushr, _) => {
                let negated = self.op1(of_width!(bits, neg 1), y);
                let opcode = if op == BinaryOp::Shr { of_width!(bits, sshl 2) } else { of_width!(bits, ushl 2) };
                return self.op2(opcode, x, negated);
            }
            (BinaryOp::MulHigh, _) => {
                let halves = [arranged!(umull D2 S2 S2), arranged!(umull2 D2 S4 S4)].map(|it| self.op2(it, x, y));
                return self.every_other(halves, 32, true);
            }
            (BinaryOp::Div | BinaryOp::Rem, _) => unreachable!("the plan has no integer division"),
        };
        self.op2(opcode, x, y)
    }

    /// Any but a conversion.
    pub(super) fn integer_unary(&mut self, op: UnaryOp, bits: u32, x: Reg) -> Reg {
        let opcode = match (op, bits) {
            (UnaryOp::Abs, _) => of_width!(bits, abs 1),
            (UnaryOp::BitCount, 8) => arranged!(cnt B16 B16),
            (UnaryOp::BitCount, _) => {
                let halves = self.integer_unary(op, bits / 2, x);
                return self.sum_pairs(bits / 2, Stamp::new(0, (bits / 2).into()), halves);
            }
            (UnaryOp::LeadingZeros, 64) => return self.leading_zeros_of_longs(x),
            (UnaryOp::LeadingZeros, _) => of_width!(bits, clz 1, B16 H8 S4),
            (UnaryOp::ReverseBytes, 16) => arranged!(rev16 B16 B16),
            (UnaryOp::ReverseBytes, 32) => arranged!(rev32 B16 B16),
            (UnaryOp::ReverseBytes, _) => arranged!(rev64 B16 B16),
            _ => return self.sign_extend(x, if op == UnaryOp::SignExtend8 { 8 } else { 16 }, bits),
        };
        self.op1(opcode, x)
    }

    /// For 64 bits: the product of the low halves, plus those of a low and a high half, moved up.
    fn multiply(&mut self, bits: u32, x: Reg, y: Reg) -> Reg {
        if bits < 64 {
            let (opcode, twin) = (of_width!(bits, mul 2, B16 H8 S4), of_width!(bits, mla 2, B16 H8 S4));
            return self.op2(opcode.with_twin(bits, twin).taking(0.5), x, y);
        }
        let swapped = self.op1(arranged!(rev64 S4 S4), y);
        let crossed = self.multiply(32, x, swapped);
        let middle = self.sum_pairs(32, Stamp::unsigned(32), crossed);
        let middle = self.shift(BinaryOp::Shl, 64, middle, 32);
        let (low, _) = self.narrow_product(Stamp::unsigned(32), 64, x, y);
        self.integer_op(BinaryOp::Add, Order::Signed, 64, middle, low)
    }

    /// The low half's count only if the high half is all zeros.
    fn leading_zeros_of_longs(&mut self, x: Reg) -> Reg {
        let (counts, whole) = (self.integer_unary(UnaryOp::LeadingZeros, 32, x), self.splat(64, 32, x.bytes));
        let high = self.shift(BinaryOp::Ushr, 64, counts, 32);
        let goes_on = self.compare_lanes((Condition::Equal, Order::Signed), 64, [high, whole], false);
        let both = self.sum_pairs(32, Stamp::new(0, 32), counts);
        self.select(64, goes_on, both, high)
    }
}
