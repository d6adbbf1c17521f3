//! What a target does with vectors. An operation works at the width of its first operand, on lanes of `bits`. Lanes past a
//! [`Shape`]'s count hold anything. A store writes exactly the bytes that it is asked to, since another thread may own the rest.

use hotstub_ir::{BinaryOp, Condition, Rule, Stamp, Tabulation, Ty, UnaryOp};
use hotstub_lanes::Order;

use super::{Mask, Mem, Reg, Shape, Test};

pub trait Vectors {
    fn vector_bytes(&self) -> u32;
    fn vector_registers(&self) -> u32;
    /// Integers are not divided. `MulHigh` has the same `y` in every lane.
    fn binary(&mut self, op: BinaryOp, order: Order, bits: u32, x: Reg, y: Reg) -> Reg;
    fn unary(&mut self, op: UnaryOp, order: Order, bits: u32, x: Reg) -> Reg;
    fn splat(&mut self, bits: u32, value: i64, bytes: u32) -> Reg;
    /// Padded with zeros to `bytes`.
    fn constant(&mut self, pattern: Vec<u8>, bytes: u32) -> Reg;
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
}

pub trait Floats {
    fn fma(&mut self, bits: u32, x: Reg, y: Reg, z: Reg) -> Reg;
    /// Gives `y` where the operands are equal or unordered.
    fn plain_extreme(&mut self, op: BinaryOp, bits: u32, x: Reg, y: Reg) -> Reg;
    /// Java's cast of `count` lanes, as [`LaneOp::Convert`](hotstub_lanes::LaneOp) has it.
    fn convert(&mut self, types: [Ty; 2], count: u32, x: Reg) -> Reg;
}

pub trait Sums {
    /// Of bytes without a sign, each eight in a lane of 64 bits.
    fn sum_distances(&mut self, x: Reg, y: Reg) -> Reg;
    /// Each two in a lane of twice the width: of bytes without a sign and with one, where that cannot overflow, or of `short`s.
    fn sum_products(&mut self, bits: u32, x: Reg, y: Reg) -> Reg;
    /// Each two in a lane of twice the width. `range` holds the lanes' values.
    fn sum_pairs(&mut self, bits: u32, range: Stamp, x: Reg) -> Reg;
}

pub trait Masks {
    /// `x_last` says that `x` is the more likely to come straight from memory.
    fn compare_lanes(&mut self, test: (Condition, Order), bits: u32, operands: [Reg; 2], x_last: bool) -> Mask;
    /// Whether `x & y` is not zero.
    fn test_bits(&mut self, bits: u32, x: Reg, y: Reg) -> Mask;
    /// The same in every lane, from a general register that holds 0 or 1.
    fn uniform_mask(&mut self, flag: Reg) -> Mask;
    /// Whether masks have a bit for each lane, whatever its width, and so can govern loads and stores.
    fn has_predicates(&self) -> bool;
    /// For lanes of bytes, from one bit each in a general register.
    fn byte_mask(&mut self, bits: Reg, shape: Shape) -> Mask;
    fn last_lane(&mut self, shape: Shape) -> Mask;
    fn both(&mut self, x: Mask, y: Mask) -> Mask;
    fn differ(&mut self, x: Mask, y: Mask) -> Mask;
    fn select(&mut self, bits: u32, mask: Mask, if_true: Reg, if_false: Reg) -> Reg;
    /// `x` where the mask holds, and zero elsewhere.
    fn keep(&mut self, bits: u32, mask: Mask, x: Reg) -> Reg;
    /// A register that is set exactly in those of the shape's lanes where the mask holds, as stores need.
    fn exact_mask(&mut self, mask: Mask, shape: Shape) -> Reg;
    /// One bit for each of the shape's lanes, in a general register.
    fn mask_bits(&mut self, mask: Mask, shape: Shape) -> Reg;
    /// Sets the flags so that the returned condition says whether the mask holds in any lane.
    fn test_any(&mut self, mask: Mask, shape: Shape) -> Test;
    /// The mask of `to.count` lanes from lane `first` of a mask over narrower lanes.
    fn widen_mask(&mut self, mask: Mask, from_bits: u32, first: u32, to: Shape) -> Mask;
    /// Joins one or two masks of the same polarity, each of shape `from`, into one over lanes half as wide.
    fn narrow_masks(&mut self, low: Mask, high: Option<Mask>, from: Shape) -> Mask;
}

pub trait Memory {
    /// A power of two of bytes.
    fn load(&mut self, from: Mem, bytes: u32) -> Reg;
    /// One element in all lanes of a whole register.
    fn load_everywhere(&mut self, from: Mem, bits: u32) -> Reg;
    /// Whether it has [`Memory::store_under`] and [`Memory::gather`] for lanes of this width, and they are to be used.
    fn masks_memory(&self, bits: u32) -> bool;
    /// Only with predicates. The lanes outside the mask are zero, and do not fault.
    fn load_under(&mut self, from: Mem, shape: Shape, mask: Reg) -> Reg;
    /// The low `bytes` of `x`, which may be any number.
    fn store(&mut self, to: Mem, x: Reg, bytes: u32);
    /// Lanes that lie `stride` bytes apart. It may read up to 15 bytes past the last.
    fn load_strided(&mut self, from: Mem, stride: u32, shape: Shape) -> Reg;
    /// Lane 0 of each value, then lane 1 of each, and so on.
    fn store_interleaved(&mut self, to: Mem, values: &[Reg], shape: Shape);
    /// The mask is an [exact one](Masks::exact_mask).
    fn store_under(&mut self, to: Mem, x: Reg, bits: u32, mask: Reg);
    /// Moves the selected lanes, of a whole number of `int`s unless it has predicates, to the front.
    fn compress(&mut self, x: Reg, mask: Mask, shape: Shape) -> Reg;
    /// The exact mask of the first `count` lanes, for [`Memory::store_under`].
    fn first_lanes(&mut self, count: Reg, bits: u32) -> Reg;
    /// Gives the selected lanes, of 32 or 64 bits, the first ones of `packed`.
    fn expand(&mut self, packed: Reg, mask: Mask, shape: Shape) -> Reg;
    /// Lanes of 32 or 64 bits, from an address whose index is a vector of `int`s.
    fn gather(&mut self, from: Mem, shape: Shape) -> Reg;
}

pub trait Shuffles {
    /// Moves `shape.count` lanes, from lane `first` on, to the bottom of a register.
    fn extract(&mut self, x: Reg, shape: Shape, first: u32) -> Reg;
    /// `low` and then `high`, each of `half_bytes`, which is at least 16.
    fn concatenate(&mut self, low: Reg, high: Reg, half_bytes: u32) -> Reg;
    /// Within each 16 bytes, the lanes of the low or the high halves of `x` and `y`, in turns.
    fn interleave(&mut self, bits: u32, is_high: bool, x: Reg, y: Reg) -> Reg;
    fn extend(&mut self, x: Reg, from_bits: u32, to: Shape, is_signed: bool) -> Reg;
    /// Keeps the low half of each lane of one or two registers. `range` holds the lanes' values.
    fn truncate(&mut self, low: Reg, high: Option<Reg>, from_bits: u32, range: Stamp) -> Reg;
    /// The bytes within which one instruction moves bytes at will.
    fn permute_reach(&self) -> u32;
    /// The even or the odd lanes of two whole registers.
    fn every_other(&mut self, pair: [Reg; 2], bits: u32, is_odd: bool) -> Reg;
    /// The entry for each byte.
    fn tabulated(&mut self, table: &Tabulation, index: Reg) -> Reg;
    /// Each of the first lanes, of 32 or 64 bits, gets the one that `order` names. `x` has at most 32 bytes.
    fn permute(&mut self, x: Reg, bits: u32, order: &[u32]) -> Reg;
    fn reverse_lanes(&mut self, x: Reg, shape: Shape) -> Reg;
    /// Puts the given bytes of each lane in its 16-bit pieces, and clears the rest.
    fn spread_bytes(&mut self, bits: u32, x: Reg, bytes: &[u32]) -> Reg;
    /// Moves `x` up by `distance` bytes, a multiple of 4 and at most half the register, with the top of `below` under it.
    fn shift_in(&mut self, below: Reg, x: Reg, distance: u32) -> Reg;
    /// One lane of 32 or 64 bits, in all the lanes of a whole register.
    fn broadcast_lane(&mut self, bits: u32, x: Reg, lane: u32) -> Reg;
    /// Splits a table's registers into the pieces that one instruction of [`Shuffles::look_up`] can index.
    fn table_pieces(&mut self, bits: u32, table: &[Reg]) -> Vec<Reg>;
    /// Two registers of `short`s for one of indices, from tables of their low and their high bytes.
    fn look_up_shorts(&mut self, tables: [&[Reg]; 2], index: Reg) -> [Reg; 2];
    /// A lane whose index is past the table gets anything. Not every target has it for 16 and 64 bits.
    fn look_up(&mut self, bits: u32, pieces: &[Reg], index: Reg) -> Reg;
}
