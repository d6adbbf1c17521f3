//! The SSA form of one loop.
//!
//! A [`Loop`] describes one iteration as a graph without control flow: phis stand at the header, and
//! merges inside the body are selects. A [`Nest`] also has loops inside it. An [`Entry`] is the scalar code around a
//! kernel.

mod body;
mod entry;
mod fold;
mod graph;
mod heap;
mod interpret;
mod nest;
mod op;
mod rejection;
mod rule;
mod samples;
mod select;
pub mod semantics;
mod stamp;
mod tabulation;
mod text;
mod types;
mod verify;

pub use body::{ElementAccess, Exit, GuardKind, Home, Loop, Phi};
pub use entry::{Check, Entry, FieldWrite};
pub use graph::{Graph, Rewriter};
pub use heap::{ArrayInfo, Heap, ObjectLayout};
pub use interpret::{Evaluator, Interpreter};
pub use nest::{InnerLoop, InnerPhi, Nest, Statement, Touch, verify_nest};
pub use op::{Address, BinaryOp, Condition, FieldId, MethodId, Node, Op, Region, RegionId, TabulationId, UnaryOp};
pub use rejection::Rejection;
pub use rule::{Rule, Rules};
pub use samples::Samples;
pub use stamp::Stamp;
pub use tabulation::Tabulation;
pub use types::{Bits, ClassId, Elem, FieldRef, MethodRef, Ty};
pub use verify::{Violation, is_well_typed, verify, verify_entry};
