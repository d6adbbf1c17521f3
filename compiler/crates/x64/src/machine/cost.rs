//! Estimates a kernel's speed from its instructions.

use iced_x86::Mnemonic;

use super::{Class, Inst, writes_memory};

/// What vector loops reach on current cores.
const INSTRUCTIONS_PER_CYCLE: f64 = 3.0;

pub fn cycles(inst: &Inst) -> f64 {
    match inst.mnemonic {
        Mnemonic::Vdivps | Mnemonic::Vdivpd | Mnemonic::Vsqrtps | Mnemonic::Vsqrtpd => 6.0,
        Mnemonic::Idiv => 8.0,
        Mnemonic::Vpmaskmovd => 4.0,
        _ if writes_memory(inst) => 1.0,
        // Loads and scalar work run beside the vector units.
        Mnemonic::Vmovups => 0.5 / INSTRUCTIONS_PER_CYCLE,
        _ if inst.defined().is_some_and(|def| def.class == Class::General) => 0.5 / INSTRUCTIONS_PER_CYCLE,
        _ => 1.0 / INSTRUCTIONS_PER_CYCLE,
    }
}
