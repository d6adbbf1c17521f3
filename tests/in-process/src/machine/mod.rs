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

use hotstub_compiler::Isa;

/// This processor's kinds of kernel: one that it can surely run, and a richer one.
pub const ISAS: [Isa; 2] =
    if cfg!(target_arch = "aarch64") { [Isa::Neon, Isa::NeonDot] } else { [Isa::Avx2, Isa::Avx512] };
