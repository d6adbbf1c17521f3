//! Translates a loop's bytecode to SSA.
//!
//! One pass interprets the body abstractly, inlining calls and turning merges into selects. Passes repeat
//! until two things stop changing: which locals and fields the loop carries, and which branches lead to
//! nothing that a stub can run. Those branches become exits.
//!
//! A loop inside the body is unrolled if it is short. Any other is kept as a loop, or else becomes an exit.

mod branch;
mod call;
mod context;
mod edge;
mod field;
mod flow;
mod guess;
mod hoist;
mod inner;
mod instruction;
mod library;
mod made;
mod memory;
mod objects;
mod operands;
mod pass;
mod path;
mod site;
mod state;
mod translator;
mod tree;
mod types;

pub use edge::Edge;
pub use library::is_exact;
pub use operands::ty_of;
pub use site::LoopSite;
pub use translator::{Translation, Translator};
