//! Finds out where threads spend their processor time.
//!
//! [`Timers`] interrupt running threads and copy their registers and the top of their stacks. A [`CodeMap`] later turns
//! such a [`Snapshot`] into places in bytecode. Neither reads the JVM's own structures, so a wrong guess about a stack
//! costs one sample and nothing more.

mod calls;
mod clusters;
mod code_map;
mod compiled;
mod threads;
mod timers;
mod trace;

pub use calls::Calls;
pub use clusters::Clusters;
pub use code_map::{Activation, CodeMap};
pub use compiled::{Compiled, Place};
pub use threads::Threads;
pub use timers::{Snapshot, ThreadId, Timers, this_thread};
pub use trace::Trace;
