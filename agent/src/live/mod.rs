//! The running JVM as the compiler sees it. Both views last for one compilation, and keep what they have seen alive.

mod heap;
mod program;

pub use heap::{LiveHeap, Sample};
pub use program::{LiveProgram, source_lines};
