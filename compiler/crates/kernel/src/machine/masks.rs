//! Conditions in lanes: *predicates* with a bit for each, or else vectors whose lanes are all ones or all zeros.

use hotstub_ir::{BinaryOp, Condition};
use hotstub_lanes::Order;

use super::{Logic, Mask, Reg, Scalars, Shape, Shuffles, Test, lane_bytes, low_bits};

pub trait Masks: Shuffles + Scalars {
    /// `x_last` says that `x` is the more likely to come straight from memory.
    fn compare_lanes(&mut self, test: (Condition, Order), bits: u32, operands: [Reg; 2], x_last: bool) -> Mask;
    /// Whether `x & y` is not zero.
    fn test_bits(&mut self, bits: u32, x: Reg, y: Reg) -> Mask;
    /// The same in every lane, from a general register that holds 0 or 1.
    fn uniform_mask(&mut self, flag: Reg) -> Mask;
    /// Whether masks have a bit for each lane, whatever its width, and so can govern loads and stores.
    fn has_predicates(&self) -> bool;
    fn select(&mut self, bits: u32, mask: Mask, if_true: Reg, if_false: Reg) -> Reg;
    /// One bit for each of the shape's lanes, in a general register.
    fn mask_bits(&mut self, mask: Mask, shape: Shape) -> Reg;
    /// Sets the flags so that the returned condition says whether the mask holds in any lane.
    fn test_any(&mut self, mask: Mask, shape: Shape) -> Test;
    /// The mask of `to.count` lanes from lane `first` of a mask over narrower lanes.
    fn widen_mask(&mut self, mask: Mask, from_bits: u32, first: u32, to: Shape) -> Mask;
    /// Joins one or two masks of the same polarity, each of shape `from`, into one over lanes half as wide.
    fn narrow_masks(&mut self, low: Mask, high: Option<Mask>, from: Shape) -> Mask;
    fn mask_logic(&mut self, logic: Logic, x: Reg, y: Reg) -> Reg;

    /// Only with predicates: one from the bits of a general register.
    fn predicate(&mut self, _: Reg) -> Reg {
        unreachable!("the target has no predicates")
    }

    fn invert_predicate(&mut self, _: Reg) -> Reg {
        unreachable!("the target has no predicates")
    }

    /// For lanes of bytes, from one bit each in a general register.
    fn byte_mask(&mut self, bits: Reg, shape: Shape) -> Mask {
        if self.has_predicates() {
            return Mask::holding(self.predicate(bits));
        }
        let (bytes, everywhere) = (shape.register_bytes(), self.broadcast(32, bits));
        let own_byte = self.constant((0..bytes).map(|lane| lane as u8 / 8).collect(), bytes);
        let spread = self.shuffle_bytes(everywhere.view(bytes), own_byte);
        let own_bit = self.splat(64, i64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]), bytes);
        self.test_bits(8, spread, own_bit)
    }

    fn last_lane(&mut self, shape: Shape) -> Mask {
        if self.has_predicates() {
            let bit = self.immediate(1 << (shape.count - 1));
            return Mask::holding(self.predicate(bit));
        }
        let lanes = lane_bytes(shape.bits, (1..=shape.count).map(|lane| -i64::from(lane == shape.count)));
        Mask::holding(self.constant(lanes, shape.register_bytes()))
    }

    fn both(&mut self, x: Mask, y: Mask) -> Mask {
        let reg = match (x.is_inverted, y.is_inverted) {
            (false, false) => self.mask_logic(Logic::And, x.reg, y.reg),
            (true, false) => self.mask_logic(Logic::AndNot, x.reg, y.reg),
            (false, true) => self.mask_logic(Logic::AndNot, y.reg, x.reg),
            (true, true) => self.mask_logic(Logic::Or, x.reg, y.reg),
        };
        Mask { reg, is_inverted: x.is_inverted && y.is_inverted }
    }

    fn differ(&mut self, x: Mask, y: Mask) -> Mask {
        Mask { reg: self.mask_logic(Logic::Xor, x.reg, y.reg), is_inverted: x.is_inverted != y.is_inverted }
    }

    /// `x` where the mask holds, and zero elsewhere.
    fn keep(&mut self, bits: u32, mask: Mask, x: Reg) -> Reg {
        if self.has_predicates() {
            let zero = self.splat(bits, 0, x.bytes);
            return self.select(bits, mask, x, zero);
        }
        self.mask_logic(if mask.is_inverted { Logic::AndNot } else { Logic::And }, mask.reg.view(x.bytes), x)
    }

    /// A register that is set exactly in those of the shape's lanes where the mask holds, as stores need.
    fn exact_mask(&mut self, mask: Mask, shape: Shape) -> Reg {
        if shape.is_full() && !mask.is_inverted {
            return mask.reg;
        }
        let valid = match self.has_predicates() {
            true if shape.is_full() => return self.invert_predicate(mask.reg),
            true => {
                let bits = self.immediate(low_bits(shape.count));
                self.predicate(bits)
            }
            false => self.constant(vec![0xff; shape.used_bytes() as usize], shape.register_bytes()),
        };
        self.both(Mask::holding(valid), mask).reg
    }

    /// `Min` or `Max` of integers, for a width that has no instruction.
    fn extreme_by_comparison(&mut self, op: BinaryOp, order: Order, bits: u32, [x, y]: [Reg; 2]) -> Reg {
        let is_less = self.compare_lanes((Condition::Less, order), bits, [x, y], false);
        if op == BinaryOp::Min { self.select(bits, is_less, x, y) } else { self.select(bits, is_less, y, x) }
    }
}
