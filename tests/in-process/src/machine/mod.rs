//! What stands in for the JVM around a stub: memory, objects, a few of the JDK's classes, and the adapter.
#![allow(unsafe_code)]

mod adapter;
pub mod crash;
mod emulator;
mod guarded;
mod heap;
mod routines;

pub use adapter::{Kernel, call};
pub use emulator::Emulator;
pub use guarded::Arenas;
pub use heap::{Objects, header};
pub use routines::{routine, scalar_routine};
