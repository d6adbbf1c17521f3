//! The back end for AVX2 and AVX-512: the operations that [`hotstub_kernel`] asks for, and the way from those to bytes.

mod cost;
mod listing;
mod machine;
mod routine;
mod simd;
mod target;

use hotstub_ir::{Entry, Rejection};
use hotstub_kernel::{Kernel, Written};
use hotstub_lanes::LaneProgram;
pub use listing::disassemble;
pub use routine::{BatchedRoutine, ReadMemory, derive_routine};
pub use target::{Isa, Linkage};

use crate::simd::Simd;

/// Builds the encoder's tables, which the first kernel would otherwise wait for.
pub fn warm_up() {
    machine::load_tables();
}

/// With `is_plain`, it does without masked stores and gathers.
pub fn emit(program: &LaneProgram, entry: &Entry, isa: Isa, is_plain: bool) -> Result<Kernel, Rejection> {
    let (simd, written) = hotstub_kernel::write(program, entry, || Simd::new(isa, is_plain));
    let Written { result, lanes, least_count, rules } = written;
    let (mut function, follows_float_mode) = (simd.code.finish(result), simd.follows_float_mode);
    function.has_recovery = entry.may_fault;
    machine::tidy(&mut function);
    let encoded = machine::encode(&function, isa)?;
    let (cycles_per_turn, cycles_per_call) = cost::estimate(&function, &encoded);
    let machine::Encoded { bytes, code_length, recovery, .. } = encoded;
    let cycles_per_iteration = cycles_per_turn / f64::from(lanes);
    Ok(Kernel {
        bytes,
        code_length,
        recovery,
        follows_float_mode,
        lanes,
        least_count,
        cycles_per_iteration,
        cycles_per_call,
        rules,
    })
}
