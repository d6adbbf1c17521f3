//! Picks the back end of an instruction set.

use hotstub_ir::{Entry, MathFunction, Rejection, ScalarRoutine};
use hotstub_kernel::{BatchedRoutine, Isa, Kernel};
use hotstub_lanes::LaneProgram;
use hotstub_x64::ReadMemory;

/// With `is_plain`, it does without masked stores and gathers.
pub fn emit(program: &LaneProgram, entry: &Entry, isa: Isa, is_plain: bool) -> Result<Kernel, Rejection> {
    if isa.is_x86() {
        hotstub_x64::emit(program, entry, isa, is_plain)
    } else {
        hotstub_neon::emit(program, entry, isa)
    }
}

pub fn disassemble(code: &[u8], isa: Isa) -> String {
    if isa.is_x86() { hotstub_x64::disassemble(code) } else { hotstub_neon::disassemble(code) }
}

/// The routine has `length` bytes of code. With a length of 0, and on AArch64, every lane calls it.
pub fn derive_routine(
    function: MathFunction,
    (scalar, length): (ScalarRoutine, usize),
    memory: ReadMemory<'_>,
    isa: Isa,
) -> Result<BatchedRoutine, Rejection> {
    if isa.is_x86() {
        hotstub_x64::derive_routine(function, (scalar, length), memory, isa)
    } else {
        hotstub_neon::calling_routine(function, scalar, isa)
    }
}
