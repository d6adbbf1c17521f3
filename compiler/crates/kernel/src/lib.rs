//! Writes the kernel of a [`LaneProgram`]: how its values fill registers, and its blocks, stages and scalar code.
//! It names no instruction. A target is a [`Machine`].

mod batch;
mod block;
mod cascade;
pub mod code;
mod isa;
mod machine;
mod regions;
mod stages;
mod writer;

use hotstub_ir::{BinaryOp, Entry, Rejection, Rules};
use hotstub_lanes::LaneProgram;

pub use crate::batch::BatchedRoutine;
use crate::code::{Assembled, Backend, Encoded, assemble};
pub use crate::isa::Isa;
pub use crate::machine::*;
use crate::writer::{Findings, Writer};

/// Called as [`Entry`] describes.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Instructions, and then the constants that they read.
    pub bytes: Vec<u8>,
    pub code_length: usize,
    /// Where to go on after a fault, if the entry may have one.
    pub recovery: Option<usize>,
    /// Whether it rounds or compares floats.
    pub follows_float_mode: bool,
    /// The iterations in one turn of the main loop.
    pub lanes: u32,
    /// The fewest of which it can run any.
    pub least_count: u32,
    /// Estimated, for the main loop.
    pub cycles_per_iteration: f64,
    /// Estimated, for what a call does besides its main loop.
    pub cycles_per_call: f64,
    /// The special choices of instruction that were made.
    pub rules: Rules,
}

struct Written {
    /// What the kernel returns.
    result: Reg,
    lanes: u32,
    least_count: u32,
    rules: Rules,
}

pub fn emit<M: Machine + Backend>(
    program: &LaneProgram,
    entry: &Entry,
    new_machine: impl Fn() -> M,
) -> Result<Kernel, Rejection> {
    let (machine, Written { result, lanes, least_count, rules }) = write(program, entry, new_machine);
    let mut function = machine.into_code().finish(result);
    function.has_recovery = entry.may_fault;
    let follows_float_mode = function.follows_float_mode;
    let Assembled { encoded, cycles_per_turn, cycles_per_call } = assemble::<M>(function)?;
    let Encoded { bytes, code_length, recovery } = encoded;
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

fn write<M: Machine>(program: &LaneProgram, entry: &Entry, new_machine: impl Fn() -> M) -> (M, Written) {
    let mut findings = Findings::default();
    loop {
        let (mut machine, known) = (new_machine(), findings.shared_loads.len());
        let written = write_once(program, entry, &mut machine, &mut findings);
        if findings.shared_loads.len() == known {
            return (machine, written);
        }
    }
}

fn write_once(program: &LaneProgram, entry: &Entry, machine: &mut dyn Machine, findings: &mut Findings) -> Written {
    let pointer_count = entry.arrays.len() + entry.objects.len() + usize::from(entry.returns_through_memory());
    let pointers = Vec::from_iter((0..pointer_count).map(|position| machine.argument(2 + 2 * position)));
    let count = machine.argument(1 + 2 * pointer_count);
    let count = machine.widen(count.view(4), false);
    let scalars =
        Vec::from_iter((0..entry.scalars.len()).map(|position| machine.argument(2 + 2 * pointer_count + position)));
    let mut writer = Writer::new(program, None, machine, findings, &pointers, &scalars);
    let stages = writer.stages();
    let (mut result, results) = match program.frame.scratch {
        Some(scratch) => writer.call_as_one_block(scratch, count),
        None => writer.call(&stages, count.into(), None),
    };
    // The progress is in the low half, and a lone 32-bit result in the upper.
    match (pointers.get(entry.arrays.len() + entry.objects.len()), &results[..]) {
        (Some(&array), _) => {
            (0..).zip(results).for_each(|(slot, it)| machine.store_scalar(Mem::at(array).plus(8 * slot), it))
        }
        (None, &[only]) => {
            let upper = machine.scalar_with(BinaryOp::Shl, only, 32);
            result = machine.scalar(BinaryOp::Or, upper, result.into());
        }
        _ => {}
    }
    Written {
        result,
        lanes: stages[0].lanes,
        least_count: stages[stages.len() - 1].least_count(),
        rules: findings.rules,
    }
}
