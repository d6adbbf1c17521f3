//! Which memory a method reads and writes, across calls and through recursion.
//!
//! The answer covers the executions that return. A path that can only throw is left out, because a stub leaves such
//! an iteration to Java; where a caller catches the exception, that path counts again, as unknown.

mod access;
mod analysis;
mod builtin;
mod effects;
mod flow;
mod method;
mod origin;

pub use access::{Location, Mode, Target, Witness};
pub use analysis::Analysis;
pub use effects::Effects;
