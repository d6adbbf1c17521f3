//! Turns a lane program, or the plan of a nest, into AVX2 or AVX-512 machine code.

mod block;
mod cost;
mod kernel;
mod listing;
mod machine;
mod nest;
mod simd;
mod target;

use hotstub_ir::{Entry, Rejection, Rules};
use hotstub_lanes::LaneProgram;
use hotstub_vectorize::nest::{Machine, NestPlan, Vectors};
pub use listing::disassemble;
pub use target::{Isa, Linkage};

/// Called as [`Entry`] describes.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Instructions, and then the constants that they read.
    pub bytes: Vec<u8>,
    pub code_length: usize,
    /// Where to go on after a fault, if the entry may have one.
    pub recovery: Option<usize>,
    /// The iterations in one turn of the main loop.
    pub lanes: u32,
    /// Estimated, for the main loop.
    pub cycles_per_iteration: f64,
    /// Estimated, for what a call does besides its main loop.
    pub cycles_per_call: f64,
    /// The special choices of instruction that were made.
    pub rules: Rules,
}

/// Builds the encoder's tables, which the first kernel would otherwise wait for.
pub fn warm_up() {
    machine::load_tables();
}

/// The kernel of a nest.
pub struct NestKernel {
    pub bytes: Vec<u8>,
    pub code_length: usize,
    pub isa: Isa,
    pub rules: Rules,
}

/// Sixteen rows would not have their addresses in registers, so wider vectors would transpose no faster.
pub fn nest_machine(isa: Isa) -> Machine {
    let vectors = |isa: Isa| Vectors { bytes: isa.vector_bytes(), registers: isa.vector_registers() };
    Machine { widest: vectors(isa), for_rows: vectors(Isa::Avx2) }
}

pub fn emit_nest(plan: &NestPlan) -> Result<NestKernel, Rejection> {
    let isa = if plan.vector_bytes == Isa::Avx512.vector_bytes() { Isa::Avx512 } else { Isa::Avx2 };
    let (mut function, rules) = nest::build(plan, isa)?;
    machine::tidy(&mut function);
    let machine::Encoded { bytes, code_length, .. } = machine::encode(&function, isa)?;
    Ok(NestKernel { bytes, code_length, isa, rules })
}

pub fn emit(program: &LaneProgram, entry: &Entry, isa: Isa) -> Result<Kernel, Rejection> {
    let mut built = kernel::build(program, entry, isa)?;
    built.function.has_recovery = entry.may_fault;
    machine::tidy(&mut built.function);
    let encoded = machine::encode(&built.function, isa)?;
    let (cycles_per_iteration, cycles_per_call) = cost::estimate(&built, &encoded);
    Ok(Kernel {
        bytes: encoded.bytes,
        code_length: encoded.code_length,
        recovery: encoded.recovery,
        lanes: built.lanes,
        cycles_per_iteration,
        cycles_per_call,
        rules: built.rules,
    })
}
