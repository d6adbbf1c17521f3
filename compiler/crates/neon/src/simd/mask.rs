//! Conditions, as lanes of all ones or all zeros.

use hotstub_ir::{BinaryOp, Condition, Stamp};
use hotstub_kernel::*;
use hotstub_lanes::Order;

use super::{Simd, VECTOR_BYTES};
use crate::machine::Role;

impl Masks for Simd {
    fn compare_lanes(&mut self, test: (Condition, Order), bits: u32, [x, y]: [Reg; 2], _: bool) -> Mask {
        if test.1 == Order::Float {
            self.code.note_floats();
        }
        let reversed = match test {
            (Condition::Equal, Order::Float) => of_width!(bits, fcmeq 2, S4 D2),
            (Condition::LessOrEqual, Order::Float) => of_width!(bits, fcmge 2, S4 D2),
            (_, Order::Float) => of_width!(bits, fcmgt 2, S4 D2),
            (Condition::Equal, _) => of_width!(bits, cmeq 2),
            (Condition::Less, Order::Signed) => of_width!(bits, cmgt 2),
            _ => of_width!(bits, cmhi 2),
        };
        Mask::holding(self.op2(reversed, y, x))
    }

    fn test_bits(&mut self, bits: u32, x: Reg, y: Reg) -> Mask {
        Mask::holding(self.op2(of_width!(bits, cmtst 2), x, y))
    }

    fn uniform_mask(&mut self, flag: Reg) -> Mask {
        let ones = self.general(opcode!([d, n] neg W(d), W(n)), &[flag.into()]);
        Mask::holding(self.broadcast(32, ones))
    }

    fn has_predicates(&self) -> bool {
        false
    }

    fn mask_logic(&mut self, logic: Logic, x: Reg, y: Reg) -> Reg {
        let op = match logic {
            Logic::AndNot => return self.op2(arranged!(bic B16 B16 B16), y, x),
            Logic::And => BinaryOp::And,
            Logic::Or => BinaryOp::Or,
            Logic::Xor => BinaryOp::Xor,
        };
        self.integer_op(op, Order::Unsigned, 8, x, y)
    }

    fn select(&mut self, _: u32, mask: Mask, if_true: Reg, if_false: Reg) -> Reg {
        let (chosen, other) = if mask.is_inverted { (if_false, if_true) } else { (if_true, if_false) };
        let opcode = arranged!(bsl B16 B16 B16).in_role(Role::Select);
        self.code.update(opcode, mask.reg.view(VECTOR_BYTES), &[chosen.into(), other.into()])
    }

    /// Each lane keeps its own bit, and the lanes are added up: those of bytes by halves.
    fn mask_bits(&mut self, mask: Mask, shape: Shape) -> Reg {
        let own_bits =
            self.constant(lane_bytes(shape.bits, (0..shape.count).map(|lane| 1 << (lane % 8))), VECTOR_BYTES);
        let kept = self.keep(shape.bits, mask, own_bits);
        let total = match shape.bits {
            8 if shape.is_full() => {
                let sums = (0..3).fold(kept, |sums, _| self.op2(arranged!(addp B16 B16 B16), sums, sums));
                return self.general(opcode!([d, n] umov W(d), V(n).H[0]), &[sums.into()]);
            }
            8 => opcode!([d, n] addv B(d), V(n).B8),
            16 => opcode!([d, n] addv H(d), V(n).H8),
            32 => opcode!([d, n] addv S(d), V(n).S4),
            _ => opcode!([d, n] addp D(d), V(n).D2),
        };
        let total = self.op1(total, kept);
        self.first_lane(total)
    }

    /// The pairs of bytes fit a general register.
    fn test_any(&mut self, mask: Mask, shape: Shape) -> Test {
        let pairs = if mask.is_inverted { arranged!(uminp B16 B16 B16) } else { arranged!(umaxp B16 B16 B16) };
        let lanes = if shape.is_full() { self.op2(pairs, mask.reg, mask.reg) } else { mask.reg };
        let (word, nowhere) = (self.first_lane(lanes), Source::Constant(-i64::from(mask.is_inverted)));
        if shape.used_bytes() >= 8 {
            self.compare(word, nowhere);
        } else {
            let word = if mask.is_inverted { self.scalar(BinaryOp::Xor, word, nowhere) } else { word };
            self.compare_bits(word, low_bits(8 * shape.used_bytes()));
        }
        Test::NotEqual
    }

    fn widen_mask(&mut self, mask: Mask, from_bits: u32, first: u32, to: Shape) -> Mask {
        Mask { reg: self.extend_from(mask.reg, first * from_bits / 8, [from_bits, to.bits], true), ..mask }
    }

    fn narrow_masks(&mut self, low: Mask, high: Option<Mask>, from: Shape) -> Mask {
        Mask { reg: self.truncate(low.reg, high.map(|it| it.reg), from.bits, Stamp::new(-1, 0)), ..low }
    }
}
