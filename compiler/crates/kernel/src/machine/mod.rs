//! The seam: all that a target must offer. It writes instructions over virtual registers, in SSA form.
//! A method with a body is a strategy that targets share.

mod composed;
mod masks;
mod memory;
mod operands;
mod shuffles;
mod vectors;

use hotstub_ir::BinaryOp;

pub use self::masks::Masks;
pub use self::memory::Memory;
pub use self::operands::*;
pub use self::shuffles::Shuffles;
pub use self::vectors::*;

pub trait Machine: Control + Scalars + Vectors + Integers + Floats + Sums + Masks + Memory + Shuffles {}

pub trait Control {
    /// A block whose parameters are of the same kinds as `like`.
    fn label(&mut self, like: &[Reg]) -> Label;
    /// Goes on at `label`, and gives its parameters.
    fn bind(&mut self, label: Label) -> Vec<Reg>;
    fn jump(&mut self, label: Label, values: &[Reg]);
    /// Starts a cold block that runs if the test holds. Once that has jumped, bind the returned label.
    fn side_path(&mut self, test: Test) -> Label;
    /// Instructions go to the end of this block, before its jump, so it may be one that is finished.
    fn current(&mut self) -> &mut Label;
    /// How often the blocks that are bound next run in one turn of the kernel's main loop, for its estimate.
    fn frequency(&mut self) -> &mut f64;
    fn mark_cold(&mut self);
    /// The current block begins a hot loop.
    fn align(&mut self);
    /// Between these two, constants may be loaded in the block that is current at the first.
    fn begin_constants(&mut self);
    fn end_constants(&mut self);
    /// An integer argument of the platform's C convention.
    fn argument(&mut self, position: usize) -> Reg;
    /// Of a C function that takes integers, and may compute with floats. `cycles` are for the estimate.
    fn call(&mut self, address: usize, arguments: &[Reg], cycles: f64);
    /// The same for one that takes `double`s and gives one, each in a first lane.
    fn call_with_doubles(&mut self, address: usize, arguments: &[Reg], cycles: f64) -> Reg;
    /// Of a scalar, which the allocator may then keep elsewhere.
    fn copy(&mut self, x: Reg) -> Reg;
    /// Stack space, aligned to 64 bytes.
    fn scratch(&mut self, bytes: u32) -> Mem;
    fn pooled(&mut self, bytes: &[u8]) -> Mem;
}

/// Of 64 bits.
#[derive(Clone, Copy)]
pub enum BitOp {
    Count,
    LeadingZeros,
    TrailingZeros,
    ClearLowest,
    /// As many low bits as the operand says, up to 64.
    OnesBelow,
}

/// An operation works at the width of `x`. It gives a register of 8 bytes, of which any further ones hold anything.
pub trait Scalars {
    fn immediate(&mut self, value: i64) -> Reg;
    /// Java's operator. A divisor is neither 0 nor -1.
    fn scalar(&mut self, op: BinaryOp, x: Reg, y: Source) -> Reg;
    fn bits(&mut self, op: BitOp, x: Reg) -> Reg;
    /// Only `choose`, `immediate` and a branch may come between this and the use of a [`Test`].
    fn compare(&mut self, x: Reg, y: Source);
    /// Compares one bit of the lowest 31 with zero.
    fn compare_bit(&mut self, x: Reg, bit: u32);
    fn choose(&mut self, test: Test, if_true: Reg, if_false: Reg) -> Reg;
    /// To all 64 bits, as also a load does.
    fn widen(&mut self, x: Reg, is_signed: bool) -> Reg;
    fn address_of(&mut self, mem: Mem) -> Reg;
    fn load_scalar(&mut self, from: Mem, bytes: u32, is_signed: bool) -> Reg;
    fn store_scalar(&mut self, to: Mem, x: Reg);
    fn prefetch(&mut self, at: Mem);
    /// The other lanes are zero, so that none is a subnormal number, which some processors are slow with.
    fn in_first_lane(&mut self, x: Reg) -> Reg;
    /// A vector's first 64 bits.
    fn first_lane(&mut self, x: Reg) -> Reg;

    fn in_register(&mut self, source: Source, bytes: u32) -> Reg {
        match source {
            Source::Reg(reg) => reg.view(bytes),
            Source::Constant(value) => self.immediate(value).view(bytes),
        }
    }

    /// `Min` or `Max`.
    fn scalar_extreme(&mut self, op: BinaryOp, x: Reg, y: Source) -> Reg {
        let y = self.in_register(y, x.bytes);
        self.compare(x, y.into());
        self.choose(if op == BinaryOp::Min { Test::NotLess } else { Test::Less }, y, x)
    }
}
