//! Vector operations that mean the same on AVX2 and AVX-512, each as a few instructions.
//!
//! They are the x86-64 side of [`Machine`].

mod float;
mod integer;
mod mask;
mod memory;
mod scalar;
mod shuffle;
mod sum;

use hotstub_ir::{BinaryOp, UnaryOp};
use hotstub_kernel::*;
use hotstub_lanes::Order;
use iced_x86::Mnemonic::{self, *};
use rustc_hash::FxHashMap as HashMap;

use hotstub_kernel::code::{Arg, Builder};

pub struct Simd {
    pub code: Builder<Mnemonic>,
    /// By block, a mask's register, its polarity and its shape.
    known_bits: HashMap<(usize, u32, bool, Shape), Reg>,
    /// For a mask that was made from one of bytes, that one and its first lane. Its bits are cheaper to take from there.
    widened_bytes: HashMap<(u32, Shape), (Reg, u32)>,
    /// Whether to do without masked stores and gathers, which some processors run slowly.
    is_plain: bool,
}

impl Machine for Simd {}

impl Vectors for Simd {
    fn binary(&mut self, op: BinaryOp, order: Order, bits: u32, x: Reg, y: Reg) -> Reg {
        match order {
            Order::Float => self.float_op(op, bits, x, y),
            _ => self.integer_op(op, bits, order == Order::Signed, x, y),
        }
    }

    fn unary(&mut self, op: UnaryOp, order: Order, bits: u32, x: Reg) -> Reg {
        if order == Order::Float { self.float_unary(op, bits, x) } else { self.integer_unary(op, bits, x) }
    }

    fn broadcast(&mut self, bits: u32, value: Reg) -> Reg {
        let source = match value.class {
            Class::Vector => value.view(16),
            _ if self.is_wide() => value.view((bits / 8).max(4)),
            _ => self.vector(Vmovq, 16, &[value.into()]),
        };
        self.vector(
            by_width(bits, [Vpbroadcastb, Vpbroadcastw, Vpbroadcastd, Vpbroadcastq]),
            self.vector_bytes(),
            &[source.into()],
        )
    }
}

impl Simd {
    pub fn new(isa: Isa, is_plain: bool) -> Simd {
        Simd { code: Builder::new(isa), known_bits: HashMap::default(), widened_bytes: HashMap::default(), is_plain }
    }

    pub fn is_wide(&self) -> bool {
        self.isa() == Isa::Avx512
    }

    fn by_isa<T>(&self, avx2: T, avx512: T) -> T {
        if self.is_wide() { avx512 } else { avx2 }
    }

    pub fn vector(&mut self, mnemonic: Mnemonic, bytes: u32, sources: &[Arg]) -> Reg {
        self.code.define(mnemonic, Class::Vector, bytes, sources)
    }

    pub fn op1(&mut self, mnemonic: Mnemonic, x: Reg) -> Reg {
        self.vector(mnemonic, x.bytes, &[x.into()])
    }

    pub fn op2(&mut self, mnemonic: Mnemonic, x: Reg, y: Reg) -> Reg {
        self.vector(mnemonic, x.bytes, &[x.into(), y.view(x.bytes).into()])
    }

    pub fn op_immediate(&mut self, mnemonic: Mnemonic, x: Reg, immediate: u32) -> Reg {
        self.vector(mnemonic, x.bytes, &[x.into(), Arg::Imm(immediate.into())])
    }

    pub fn op2_immediate(&mut self, mnemonic: Mnemonic, x: Reg, y: Reg, immediate: u32) -> Reg {
        self.vector(mnemonic, x.bytes, &[x.into(), y.view(x.bytes).into(), Arg::Imm(immediate.into())])
    }
}
