//! Vector operations that mean the same on AVX2 and AVX-512, each as a few instructions.
//!
//! An operation works at the width of its first operand. Lanes past a [`Shape`]'s count hold anything.

mod float;
mod integer;
mod mask;
mod memory;
mod shuffle;

use std::collections::HashMap;

use hotstub_ir::BinaryOp;
use hotstub_lanes::Order;
use iced_x86::Mnemonic::{self, *};
pub use mask::Mask;

use crate::Isa;
use crate::machine::{Arg, Builder, Class, Label, Reg};

/// `count` lanes of `bits` each, in one register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub bits: u32,
    pub count: u32,
}

impl Shape {
    pub fn used_bytes(self) -> u32 {
        self.bits / 8 * self.count
    }

    pub fn register_bytes(self) -> u32 {
        self.used_bytes().max(16)
    }

    pub fn is_full(self) -> bool {
        self.used_bytes() >= 16
    }
}

/// Picks from the forms for 8, 16, 32 and 64 bits.
pub fn by_width<T: Copy>(bits: u32, forms: [T; 4]) -> T {
    forms[bits.ilog2() as usize - 3]
}

pub fn lane_bytes(bits: u32, values: impl IntoIterator<Item = i64>) -> Vec<u8> {
    values.into_iter().flat_map(|value| value.to_le_bytes().into_iter().take(bits as usize / 8)).collect()
}

/// Constants that were loaded in a block which runs before their users.
pub struct Hoisted {
    block: Label,
    constants: HashMap<Vec<u8>, Reg>,
}

impl Hoisted {
    pub fn new(block: Label) -> Hoisted {
        Hoisted { block, constants: HashMap::new() }
    }
}

pub struct Simd {
    pub code: Builder,
    pub isa: Isa,
    /// Splats, which every stage shares.
    setup: Hoisted,
    /// Other constants, before the loop that is being written.
    pub preheader: Hoisted,
    /// Cycles that counting instructions would miss, such as those of inner loops.
    pub extra_cycles: u32,
}

impl Simd {
    pub fn new(isa: Isa) -> Simd {
        let code = Builder::new();
        Simd { setup: Hoisted::new(code.current), preheader: Hoisted::new(code.current), code, isa, extra_cycles: 0 }
    }

    pub fn is_wide(&self) -> bool {
        self.isa == Isa::Avx512
    }

    pub fn vector_bytes(&self) -> u32 {
        self.isa.vector_bytes()
    }

    fn by_isa<T>(&self, avx2: T, avx512: T) -> T {
        if self.is_wide() { avx512 } else { avx2 }
    }

    pub fn setup_block(&self) -> Label {
        self.setup.block
    }

    /// Emits straight-line code that runs once, at the start of the kernel.
    pub fn in_setup<T>(&mut self, emit: impl FnOnce(&mut Simd) -> T) -> T {
        let current = std::mem::replace(&mut self.code.current, self.setup.block);
        let result = emit(self);
        self.code.current = current;
        result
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

    pub fn binary(&mut self, op: BinaryOp, order: Order, bits: u32, x: Reg, y: Reg) -> Reg {
        match order {
            Order::Float => self.float_op(op, bits, x, y),
            _ => self.integer_op(op, bits, order == Order::Signed, x, y),
        }
    }

    pub fn splat(&mut self, bits: u32, value: i64, bytes: u32) -> Reg {
        let pattern = lane_bytes(bits, std::iter::repeat_n(value, (8 * self.vector_bytes() / bits) as usize));
        self.hoist(pattern, |simd| &mut simd.setup).view(bytes)
    }

    /// Padded with zeros to `bytes`.
    pub fn constant(&mut self, mut pattern: Vec<u8>, bytes: u32) -> Reg {
        pattern.resize(bytes as usize, 0);
        self.hoist(pattern, |simd| &mut simd.preheader)
    }

    /// Past about two thirds of the registers, a constant is better read from memory where it is used.
    fn hoist(&mut self, pattern: Vec<u8>, place: fn(&mut Simd) -> &mut Hoisted) -> Reg {
        let current = self.code.current;
        let is_in_setup = current == self.setup.block;
        if let Some(&known) = place(self).constants.get(&pattern).filter(|_| !is_in_setup) {
            return known;
        }
        let mem = self.code.pooled(&pattern);
        if is_in_setup || self.setup.constants.len() + self.preheader.constants.len() >= self.by_isa(9, 20) {
            return self.load(mem, pattern.len() as u32);
        }
        self.code.current = place(self).block;
        let reg = self.load(mem, pattern.len() as u32);
        self.code.current = current;
        place(self).constants.insert(pattern, reg);
        reg
    }

    /// The low bits of a general register, or a vector's first lane, in every lane.
    pub fn broadcast(&mut self, bits: u32, value: Reg) -> Reg {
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

    /// The first lane, extended to 64 bits.
    pub fn first_lane(&mut self, bits: u32, is_signed: bool, x: Reg) -> Reg {
        let raw = self.code.general(Vmovq, &[x.view(16).into()]);
        let low = [raw.view(bits / 8).into()];
        match (bits, is_signed) {
            (64, _) => raw,
            (32, true) => self.code.general(Movsxd, &low),
            (32, false) => self.code.general32(Mov, &low),
            (_, true) => self.code.general(Movsx, &low),
            (_, false) => self.code.general32(Movzx, &low),
        }
    }
}
