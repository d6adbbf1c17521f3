//! Estimates a kernel's speed from its instructions.

use iced_x86::Mnemonic;

use crate::kernel::Built;
use crate::machine::{Class, Encoded, Inst};

/// What vector loops reach on current cores.
const INSTRUCTIONS_PER_CYCLE: f64 = 3.0;

fn cycles(inst: &Inst) -> f64 {
    match inst.mnemonic {
        Mnemonic::Vdivps | Mnemonic::Vdivpd | Mnemonic::Vsqrtps | Mnemonic::Vsqrtpd => 6.0,
        Mnemonic::Vpmaskmovd => 4.0,
        _ if inst.writes_memory() => 1.0,
        // Loads and scalar work run beside the vector units.
        Mnemonic::Vmovups => 0.5 / INSTRUCTIONS_PER_CYCLE,
        _ if inst.defined().is_some_and(|def| def.class == Class::General) => 0.5 / INSTRUCTIONS_PER_CYCLE,
        _ => 1.0 / INSTRUCTIONS_PER_CYCLE,
    }
}

/// Cycles for each iteration of the main loop, and for the rest of a call, in which each smaller stage runs once or so.
pub fn estimate(built: &Built, encoded: &Encoded) -> (f64, f64) {
    let function = &built.function;
    let total = |blocks: &[usize]| -> f64 {
        blocks
            .iter()
            .filter(|&&block| !function.blocks[block].is_cold)
            .flat_map(|&block| &encoded.insts[block])
            .map(cycles)
            .sum()
    };
    let main_loop = total(&function.order[built.main_loop.clone()]);
    ((main_loop + f64::from(built.extra_cycles)) / f64::from(built.lanes), total(&function.order) - main_loop)
}
