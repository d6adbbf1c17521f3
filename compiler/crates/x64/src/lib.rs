//! The back end for AVX2 and AVX-512: the operations that [`hotstub_kernel`] asks for, and the way from those to bytes.

mod listing;
mod machine;
mod routine;
mod simd;

use hotstub_ir::{Entry, Rejection};
use hotstub_kernel::{Isa, Kernel};
use hotstub_lanes::LaneProgram;
pub use listing::disassemble;
pub use routine::{ReadMemory, derive_routine};

use crate::simd::Simd;

/// Builds the encoder's tables, which the first kernel would otherwise wait for.
pub fn warm_up() {
    machine::load_tables();
}

/// With `is_plain`, it does without masked stores and gathers.
pub fn emit(program: &LaneProgram, entry: &Entry, isa: Isa, is_plain: bool) -> Result<Kernel, Rejection> {
    hotstub_kernel::emit(program, entry, || Simd::new(isa, is_plain))
}
