//! The SSA form of one loop.
//!
//! A [`Loop`] describes one iteration as a graph without branches: phis stand at the header, and merges inside the body
//! are selects. It may have loops of the same form inside it. An [`Entry`] is the scalar code around a kernel.

mod body;
mod entry;
mod evaluate;
mod fold;
mod graph;
mod heap;
mod interpret;
mod loop_text;
mod op;
mod rejection;
mod routine;
mod rule;
mod samples;
mod select;
pub mod semantics;
mod stamp;
mod statement;
mod tabulation;
mod text;
mod types;
mod verify;

pub use body::{Home, Loop, Phi};
pub use entry::{Check, Entry, WriteBack};
pub use evaluate::Evaluator;
pub use graph::{Graph, Rewriter, position_or_push};
pub use heap::{ArrayInfo, Heap, ObjectLayout};
pub use interpret::Interpreter;
pub use op::{Address, BinaryOp, Condition, FieldId, MethodId, Node, Op, Region, Storage, TabulationId, UnaryOp};
pub use rejection::Rejection;
pub use routine::{Batch, MathFunction, Routine, ScalarRoutine};
pub use rule::{Rule, Rules};
pub use samples::Samples;
pub use stamp::Stamp;
pub use statement::{ElementAccess, Exit, GuardKind, InnerLoop, InnerPhi, Statement, Statements};
pub use tabulation::Tabulation;
pub use types::{Bits, ClassId, Elem, FieldRef, MethodRef, Ty};
pub use verify::{Violation, is_well_typed, verify, verify_entry};
