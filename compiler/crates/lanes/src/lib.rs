//! The vector IR. A [`LaneProgram`] says what each lane of a block computes, and at which width, and what
//! scalar code does around them. It has no registers,
//! no block size and no instruction set: a back end splits its values into registers, and chooses instructions.

mod interpret;
mod lower;
mod op;
mod program;
mod text;
mod verify;

pub use hotstub_vectorize::{Argument, Frame, Head, Regions, Repeat, Step, Stream, Sweep, Tail, Transfer};
pub use interpret::{Call, Memory, Outcome, interpret};
pub use lower::{Abilities, lower};
pub use op::{Lane, LaneOp, Operand, Order, Table};
pub use program::{Addends, Combiner, LaneKey, LanePick, LaneProgram, LaneStore, Placement, State, Summand};
pub use verify::verify;
