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
use hotstub_kernel::{Machine, Memory, Shape, Vectors, lane_bytes};
use hotstub_lanes::Order;
use iced_x86::Mnemonic::{self, *};
use rustc_hash::FxHashMap as HashMap;

use crate::Isa;
use crate::machine::{Arg, Builder, Class, Label, Reg};

/// Picks from the forms for 8, 16, 32 and 64 bits.
pub fn by_width<T: Copy>(bits: u32, forms: [T; 4]) -> T {
    forms[bits.ilog2() as usize - 3]
}

/// Constants that were loaded in a block which runs before their users.
pub struct Hoisted {
    block: Label,
    constants: HashMap<Vec<u8>, Reg>,
}

impl Hoisted {
    pub fn new(block: Label) -> Hoisted {
        Hoisted { block, constants: HashMap::default() }
    }
}

pub struct Simd {
    pub code: Builder,
    pub isa: Isa,
    /// First the splats, which the whole kernel shares, and then the constants of each loop that is being written.
    hoisted: Vec<Hoisted>,
    /// By block, a mask's register, its polarity and its shape.
    known_bits: HashMap<(usize, u32, bool, Shape), Reg>,
    /// For a mask that was made from one of bytes, that one and its first lane. Its bits are cheaper to take from there.
    widened_bytes: HashMap<(u32, Shape), (Reg, u32)>,
    /// Whether to do without masked stores and gathers, which some processors run slowly.
    is_plain: bool,
    /// Whether it has emitted an instruction that obeys MXCSR.
    pub follows_float_mode: bool,
}

impl Machine for Simd {}

impl Vectors for Simd {
    fn vector_bytes(&self) -> u32 {
        self.isa.vector_bytes()
    }

    fn vector_registers(&self) -> u32 {
        self.isa.vector_registers()
    }

    fn binary(&mut self, op: BinaryOp, order: Order, bits: u32, x: Reg, y: Reg) -> Reg {
        match order {
            Order::Float => self.float_op(op, bits, x, y),
            _ => self.integer_op(op, bits, order == Order::Signed, x, y),
        }
    }

    fn unary(&mut self, op: UnaryOp, order: Order, bits: u32, x: Reg) -> Reg {
        if order == Order::Float { self.float_unary(op, bits, x) } else { self.integer_unary(op, bits, x) }
    }

    fn splat(&mut self, bits: u32, value: i64, bytes: u32) -> Reg {
        let pattern = lane_bytes(bits, std::iter::repeat_n(value, (8 * self.vector_bytes() / bits) as usize));
        self.hoist(pattern, 0).view(bytes)
    }

    fn constant(&mut self, mut pattern: Vec<u8>, bytes: u32) -> Reg {
        pattern.resize(bytes as usize, 0);
        self.hoist(pattern, self.hoisted.len() - 1)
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
        let code = Builder::new();
        Simd {
            hoisted: vec![Hoisted::new(code.current)],
            code,
            isa,
            known_bits: HashMap::default(),
            widened_bytes: HashMap::default(),
            is_plain,
            follows_float_mode: false,
        }
    }

    pub fn is_wide(&self) -> bool {
        self.isa == Isa::Avx512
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

    /// Past about two thirds of the registers, a constant is better read from memory where it is used.
    fn hoist(&mut self, pattern: Vec<u8>, depth: usize) -> Reg {
        let (current, block) = (self.code.current, self.hoisted[depth].block);
        let comes_before = self.code.function.blocks[block.0].position < self.code.block().position;
        if let Some(&known) = self.hoisted[depth].constants.get(&pattern).filter(|_| comes_before) {
            return known;
        }
        let mem = self.code.pooled(&pattern);
        if !comes_before || self.hoisted.iter().map(|it| it.constants.len()).sum::<usize>() >= self.by_isa(9, 20) {
            return self.load(mem, pattern.len() as u32);
        }
        self.code.current = block;
        let reg = self.load(mem, pattern.len() as u32);
        self.code.current = current;
        self.hoisted[depth].constants.insert(pattern, reg);
        reg
    }
}
