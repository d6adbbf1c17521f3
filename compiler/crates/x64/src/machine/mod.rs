//! x86-64 instructions over virtual registers in SSA form, and the way from there to bytes.

mod allocate;
mod builder;
mod encode;
mod forms;
mod inst;
mod tidy;

pub use builder::{Builder, Label};
pub use encode::{Encoded, encode};
pub use forms::load_tables;
pub use inst::{Arg, Base, Block, Class, Fill, Function, Inst, Mem, Reg, Terminator};
pub use tidy::tidy;
