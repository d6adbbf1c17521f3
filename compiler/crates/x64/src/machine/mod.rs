//! x86-64 instructions over virtual registers in SSA form, and the way from there to bytes.

mod allocate;
mod builder;
mod encode;
mod forms;
mod inst;
mod tidy;

pub use allocate::ARGUMENT_REGISTERS;
pub use builder::Builder;
pub use encode::{Encoded, encode};
pub use forms::load_tables;
pub use hotstub_kernel::{Base, Class, Label, Mem, Reg};
pub use inst::{Arg, Block, Fill, Function, Inst, Terminator};
pub use tidy::tidy;
