//! The way from x86-64 instructions over virtual registers to bytes.

mod cost;
mod encode;
mod forms;
mod loads;

pub use forms::load_tables;
use hotstub_ir::Rejection;
use hotstub_kernel::code::{self, Allocated, Arg, Backend, Builder, Encoded, Fill, RegisterFile};
use hotstub_kernel::{Class, Isa, Reg};
use iced_x86::Mnemonic;

use crate::simd::Simd;

type Inst = code::Inst<Mnemonic>;
type Block = code::Block<Mnemonic>;
pub type Function = code::Function<Mnemonic>;

fn writes_memory(inst: &Inst) -> bool {
    inst.mnemonic == Mnemonic::Call || matches!(inst.args.first(), Some(Arg::Mem(_)))
}

impl Backend for Simd {
    type Opcode = Mnemonic;

    fn code(&self) -> &Builder<Mnemonic> {
        &self.code
    }

    fn code_mut(&mut self) -> &mut Builder<Mnemonic> {
        &mut self.code
    }

    fn into_code(self) -> Builder<Mnemonic> {
        self.code
    }

    fn emit_call(&mut self, operands: Vec<Arg>) {
        // Only a frame that has space of its own is aligned.
        if self.code.function.scratch_bytes == 0 {
            self.code.scratch(1);
        }
        self.code.effect(Mnemonic::Call, &operands);
    }

    fn emit_copy(&mut self, x: Reg) -> Reg {
        let mnemonic = if x.class == Class::General { Mnemonic::Mov } else { Mnemonic::Vmovaps };
        self.code.define(mnemonic, x.class, x.bytes, &[x.into()])
    }

    fn registers(isa: Isa) -> RegisterFile {
        RegisterFile {
            // rdi, rsi, rdx, rcx, r8 and r9.
            arguments: &[7, 6, 2, 1, 8, 9],
            free: [vec![0, 1, 2, 6, 7, 8, 9, 10, 11], (1..8).collect(), (0..isa.vector_registers() as usize).collect()],
            preserved: [vec![3, 12, 13, 14, 15], Vec::new(), Vec::new()],
        }
    }

    fn is_call(mnemonic: Mnemonic) -> bool {
        mnemonic == Mnemonic::Call
    }

    /// It has no form in EVEX, and VEX names 16 registers.
    fn vector_limit(mnemonic: Mnemonic) -> Option<usize> {
        (mnemonic == Mnemonic::Vrcpps).then_some(16)
    }

    fn combine(block: &mut Block, uses: &[u32]) {
        loads::fold_loads(block, uses);
    }

    fn moving(to: Arg, from: Arg, class: Class) -> Inst {
        let mnemonic = match class {
            Class::General => Mnemonic::Mov,
            Class::Mask => Mnemonic::Kmovq,
            Class::Vector => Mnemonic::Vmovups,
        };
        Inst::new(mnemonic, &[to, from])
    }

    fn filling(reg: Reg, fill: Fill) -> Inst {
        let mnemonic = match (fill, reg.class) {
            (Fill::Zeros, _) => Mnemonic::Vxorps,
            (Fill::Ones, Class::Mask) => Mnemonic::Kxnorw,
            (Fill::Ones, _) => Mnemonic::Vpcmpeqd,
        };
        Inst::new(mnemonic, &[Arg::Def(reg), reg.into(), reg.into()])
    }

    fn encode(function: &Function, allocated: &Allocated<Mnemonic>) -> Result<Encoded, Rejection> {
        encode::encode(function, allocated)
    }

    fn cycles(inst: &Inst) -> f64 {
        cost::cycles(inst)
    }
}
