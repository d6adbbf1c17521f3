//! Builds class files: a constant pool, code with labels and frames, and the class around them.

mod assembler;
mod class;
mod encode;
mod frame;
mod pool;

pub use assembler::{Assembled, Assembler, Label};
pub use class::ClassBuilder;
pub use frame::{Frame, FrameType};
pub use pool::PoolBuilder;

pub use crate::put::Put;
