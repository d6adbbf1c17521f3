//! What a target does with vectors. An operation works at the width of its first operand, on lanes of `bits`. Lanes past a
//! [`Shape`](super::Shape)'s count hold anything.

use hotstub_ir::{BinaryOp, Rule, Stamp, Ty, UnaryOp};
use hotstub_lanes::Order;

use super::Reg;
use crate::Isa;

pub trait Constants {
    fn isa(&self) -> Isa;
    fn splat(&mut self, bits: u32, value: i64, bytes: u32) -> Reg;
    /// Padded with zeros to `bytes`.
    fn constant(&mut self, pattern: Vec<u8>, bytes: u32) -> Reg;

    fn vector_bytes(&self) -> u32 {
        self.isa().vector_bytes()
    }

    fn vector_registers(&self) -> u32 {
        self.isa().vector_registers()
    }
}

pub trait Vectors: Constants {
    /// Integers are not divided. `MulHigh` has the same `y` in every lane.
    fn binary(&mut self, op: BinaryOp, order: Order, bits: u32, x: Reg, y: Reg) -> Reg;
    fn unary(&mut self, op: UnaryOp, order: Order, bits: u32, x: Reg) -> Reg;
    /// The low bits of a general register, or a vector's first lane, in every lane.
    fn broadcast(&mut self, bits: u32, value: Reg) -> Reg;
}

pub trait Integers {
    /// Both factors lie in `range`, which half of the width holds.
    fn narrow_product(&mut self, range: Stamp, bits: u32, x: Reg, y: Reg) -> (Reg, Option<Rule>);
    /// A sum or difference of 8 or 16 bits.
    fn saturating(&mut self, op: BinaryOp, order: Order, bits: u32, x: Reg, y: Reg) -> Reg;
    /// A count past the lane's width shifts everything out.
    fn shift(&mut self, op: BinaryOp, bits: u32, x: Reg, count: u32) -> Reg;
    /// To the left, in lanes of 32 or 64 bits.
    fn rotate(&mut self, bits: u32, x: Reg, count: u32) -> Reg;

    fn sign_extend(&mut self, x: Reg, from_bits: u32, bits: u32) -> Reg {
        let raised = self.shift(BinaryOp::Shl, bits, x, bits - from_bits);
        self.shift(BinaryOp::Shr, bits, raised, bits - from_bits)
    }
}

pub trait Floats {
    fn fma(&mut self, bits: u32, x: Reg, y: Reg, z: Reg) -> Reg;
    /// Gives `y` where the operands are equal or unordered.
    fn plain_extreme(&mut self, op: BinaryOp, bits: u32, x: Reg, y: Reg) -> Reg;
    /// Java's cast of `count` lanes, as [`LaneOp::Convert`](hotstub_lanes::LaneOp) has it.
    fn convert(&mut self, types: [Ty; 2], count: u32, x: Reg) -> Reg;
}

pub trait Sums {
    /// The width of the lanes in which [`Sums::sum_bytes`] and [`Sums::sum_distances`] give the sum of a lane's bytes.
    fn byte_sum_bits(&self) -> u32;
    /// Both take bytes without a sign.
    fn sum_bytes(&mut self, x: Reg) -> Reg;
    fn sum_distances(&mut self, x: Reg, y: Reg) -> Reg;
    /// Each two in a lane of twice the width: of bytes without a sign and with one, where that cannot overflow, or of `short`s.
    fn sum_products(&mut self, bits: u32, x: Reg, y: Reg) -> Reg;
    /// Each two in a lane of twice the width. `range` holds the lanes' values.
    fn sum_pairs(&mut self, bits: u32, range: Stamp, x: Reg) -> Reg;

    fn has_dot_products(&self) -> bool {
        false
    }

    /// The products of bytes, each four in a lane of 32 bits.
    fn dot_products(&mut self, _: Order, _: Reg, _: Reg) -> Reg {
        unreachable!("the target has none")
    }
}
