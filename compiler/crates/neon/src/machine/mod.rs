//! The way from AArch64 instructions over virtual registers to bytes.

#[macro_use]
mod opcode;
pub mod access;
mod combine;
mod encode;

use hotstub_ir::Rejection;
use hotstub_kernel::code::{self, Allocated, Arg, Backend, Builder, Encoded, Fill, RegisterFile};
use hotstub_kernel::{Class, Isa, Reg};
pub use opcode::{Assembler, Opcode, Operand, Role};

use crate::simd::Simd;

type Inst = code::Inst<Opcode>;
type Block = code::Block<Opcode>;
type Function = code::Function<Opcode>;

/// For the estimates. Neoverse's N cores have two vector units, and its V cores four.
const VECTOR_CYCLES: f64 = 1.0 / 3.0;
const BESIDE_THE_VECTOR_UNITS: f64 = VECTOR_CYCLES / 2.0;
const STORE_CYCLES: f64 = 0.5;

fn copying(class: Class) -> Opcode {
    if class == Class::General { opcode!([d, n] mov X(d), X(n)) } else { arranged!(mov B16 B16) }
}

impl Backend for Simd {
    type Opcode = Opcode;

    fn code(&self) -> &Builder<Opcode> {
        &self.code
    }

    fn code_mut(&mut self) -> &mut Builder<Opcode> {
        &mut self.code
    }

    fn into_code(self) -> Builder<Opcode> {
        self.code
    }

    fn emit_call(&mut self, operands: Vec<Arg>) {
        self.code.effect(opcode!([function] blr X(function)).in_role(Role::Call), &operands);
    }

    fn emit_copy(&mut self, x: Reg) -> Reg {
        self.code.define(copying(x.class), x.class, x.bytes, &[x.into()])
    }

    /// x18 belongs to the platform. HotSpot has the heap's base in x27 and the thread in x28, where a signal handler that
    /// interrupts a kernel can then still find them.
    fn registers(_: Isa) -> RegisterFile {
        RegisterFile {
            arguments: &[0, 1, 2, 3, 4, 5, 6, 7],
            free: [(0..16).collect(), Vec::new(), (0..8).chain(16..32).collect()],
            preserved: [(19..27).collect(), Vec::new(), (8..16).collect()],
        }
    }

    fn is_call(opcode: Opcode) -> bool {
        matches!(opcode.role, Role::Call)
    }

    fn combine(block: &mut Block, uses: &[u32]) {
        combine::combine(block, uses);
    }

    fn moving(to: Arg, from: Arg, class: Class) -> Inst {
        match (to, from, class) {
            (Arg::Mem(_), _, Class::General) => Inst::new(access::store_general(8), &[from, to]),
            (Arg::Mem(_), ..) => Inst::new(access::store_vector(16), &[from, to]),
            (_, Arg::Mem(_), Class::General) => Inst::new(access::load_general(8, false), &[to, from]),
            (_, Arg::Mem(_), _) => Inst::new(access::load_vector(16), &[to, from]),
            _ => Inst::new(copying(class), &[to, from]),
        }
    }

    fn filling(reg: Reg, fill: Fill) -> Inst {
        let opcode = if fill == Fill::Zeros { opcode!([d] movi V(d).D2, 0) } else { opcode!([d] movi V(d).B16, 255) };
        Inst::new(opcode, &[Arg::Def(reg)])
    }

    fn encode(function: &Function, allocated: &Allocated<Opcode>) -> Result<Encoded, Rejection> {
        encode::encode(function, allocated)
    }

    fn cycles(inst: &Inst) -> f64 {
        let is_vector = inst.defined().is_some_and(|def| def.class == Class::Vector);
        inst.mnemonic.cycles.unwrap_or(if is_vector { VECTOR_CYCLES } else { BESIDE_THE_VECTOR_UNITS })
    }
}
