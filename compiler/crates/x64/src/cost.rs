//! Estimates a kernel's speed from its instructions.

use iced_x86::Mnemonic;

use crate::machine::{Class, Encoded, Function, Inst};

/// What vector loops reach on current cores.
const INSTRUCTIONS_PER_CYCLE: f64 = 3.0;

fn cycles(inst: &Inst) -> f64 {
    match inst.mnemonic {
        Mnemonic::Vdivps | Mnemonic::Vdivpd | Mnemonic::Vsqrtps | Mnemonic::Vsqrtpd => 6.0,
        Mnemonic::Idiv => 8.0,
        Mnemonic::Vpmaskmovd => 4.0,
        _ if inst.writes_memory() => 1.0,
        // Loads and scalar work run beside the vector units.
        Mnemonic::Vmovups => 0.5 / INSTRUCTIONS_PER_CYCLE,
        _ if inst.defined().is_some_and(|def| def.class == Class::General) => 0.5 / INSTRUCTIONS_PER_CYCLE,
        _ => 1.0 / INSTRUCTIONS_PER_CYCLE,
    }
}

/// Cycles for a turn of the main loop, and for the rest of a call, in which each smaller stage runs once or so.
pub fn estimate(function: &Function, encoded: &Encoded) -> (f64, f64) {
    let blocks = function.blocks.iter().zip(&encoded.insts).filter(|(block, _)| !block.is_cold);
    blocks.fold((0.0, 0.0), |(turn, rest), (block, insts)| {
        let cycles = insts.iter().map(cycles).sum::<f64>() + f64::from(block.extra_cycles);
        if block.frequency > 0.0 { (turn + block.frequency * cycles, rest) } else { (turn, rest + cycles) }
    })
}
