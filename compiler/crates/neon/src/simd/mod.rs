//! The AArch64 side of [`Machine`].

mod address;
mod float;
mod integer;
mod mask;
mod memory;
mod scalar;
mod shuffle;
mod sum;

use hotstub_ir::{BinaryOp, UnaryOp};
use hotstub_kernel::code::{Arg, Builder};
use hotstub_kernel::*;
use hotstub_lanes::Order;
use rustc_hash::FxHashMap as HashMap;

use crate::machine::Opcode;

const VECTOR_BYTES: u32 = 16;

pub struct Simd {
    pub code: Builder<Opcode>,
    /// What each block has computed from registers alone.
    computed: HashMap<(usize, Opcode, Vec<Arg>), Reg>,
    /// For a register that has another's bytes from some offset on, that one and the offset.
    extracted: HashMap<u32, (Reg, u32)>,
}

impl Machine for Simd {}

impl Vectors for Simd {
    fn binary(&mut self, op: BinaryOp, order: Order, bits: u32, x: Reg, y: Reg) -> Reg {
        if order == Order::Float { self.float_op(op, bits, x, y) } else { self.integer_op(op, order, bits, x, y) }
    }

    fn unary(&mut self, op: UnaryOp, order: Order, bits: u32, x: Reg) -> Reg {
        if order == Order::Float { self.float_unary(op, bits, x) } else { self.integer_unary(op, bits, x) }
    }

    fn broadcast(&mut self, bits: u32, value: Reg) -> Reg {
        if value.class == Class::Vector {
            return self.broadcast_lane(bits, value, 0);
        }
        let forms = [
            opcode!([d, n] dup V(d).B16, W(n)),
            opcode!([d, n] dup V(d).H8, W(n)),
            opcode!([d, n] dup V(d).S4, W(n)),
            opcode!([d, n] dup V(d).D2, X(n)),
        ];
        self.op1(by_width(bits, forms), value)
    }
}

impl Simd {
    pub fn new(isa: Isa) -> Simd {
        Simd { code: Builder::new(isa), computed: HashMap::default(), extracted: HashMap::default() }
    }

    /// For an instruction that reads neither memory nor the flags, so that a block needs it only once.
    fn compute(&mut self, opcode: Opcode, class: Class, sources: &[Arg]) -> Reg {
        let bytes = if class == Class::General { 8 } else { VECTOR_BYTES };
        let known = self.computed.entry((self.code.current.0, opcode, sources.to_vec()));
        *known.or_insert_with(|| self.code.define(opcode, class, bytes, sources))
    }

    fn general(&mut self, opcode: Opcode, sources: &[Arg]) -> Reg {
        self.compute(opcode, Class::General, sources)
    }

    fn vector(&mut self, opcode: Opcode, sources: &[Arg]) -> Reg {
        self.compute(opcode, Class::Vector, sources)
    }

    fn op1(&mut self, opcode: Opcode, x: Reg) -> Reg {
        self.vector(opcode, &[x.into()])
    }

    fn op2(&mut self, opcode: Opcode, x: Reg, y: Reg) -> Reg {
        self.vector(opcode, &[x.into(), y.into()])
    }

    fn op_immediate(&mut self, opcode: Opcode, x: Reg, immediate: u32) -> Reg {
        self.vector(opcode, &[x.into(), Arg::Imm(immediate.into())])
    }
}
