//! The back end for AArch64's NEON: the operations that [`hotstub_kernel`] asks for, and the way from those to bytes.

// `dynasm!` converts each operand, whatever its type.
#![allow(clippy::useless_conversion)]

#[macro_use]
mod machine;
mod listing;
mod simd;

use hotstub_ir::{Entry, MathFunction, Rejection, ScalarRoutine};
use hotstub_kernel::code::assemble;
use hotstub_kernel::{BatchedRoutine, BitOp, Isa, Kernel, Machine};
use hotstub_lanes::LaneProgram;
pub use listing::disassemble;

use crate::simd::Simd;

pub fn emit(program: &LaneProgram, entry: &Entry, isa: Isa) -> Result<Kernel, Rejection> {
    hotstub_kernel::emit(program, entry, || Simd::new(isa))
}

/// Every lane calls the routine.
pub fn calling_routine(function: MathFunction, scalar: ScalarRoutine, isa: Isa) -> Result<BatchedRoutine, Rejection> {
    let mut simd = Simd::new(isa);
    let machine: &mut dyn Machine = &mut simd;
    let (batch, count) = (machine.argument(0), machine.argument(1));
    let lanes = machine.bits(BitOp::OnesBelow, count);
    machine.call_for_lanes(batch, lanes, (scalar as usize, function.arity()));
    let nothing = machine.immediate(0);
    Ok(BatchedRoutine::calling(assemble::<Simd>(simd.code.finish(nothing))?.encoded.bytes, isa.vector_bytes() / 8))
}
