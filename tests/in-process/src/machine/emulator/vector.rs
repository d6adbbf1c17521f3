//! Vector registers and operands, and the instructions that move them or use a mask.

use iced_x86::Mnemonic::{self, *};
use iced_x86::{Instruction, OpKind, Register};

use super::{State, lanes, load, load_bits, operand_bytes, shuffles, store};

#[derive(Clone, Copy)]
pub struct Vector([u8; 64]);

impl Vector {
    const ZERO: Self = Self([0; 64]);

    /// The rest is zero.
    #[inline(always)]
    pub fn of(bits: usize, count: usize, mut lane: impl FnMut(usize) -> u64) -> Self {
        let mut vector = Self::ZERO;
        for number in 0..count {
            let (value, bytes) = (lane(number), &mut vector.0);
            match bits {
                8 => bytes[number] = value as u8,
                16 => bytes.as_chunks_mut().0[number] = (value as u16).to_le_bytes(),
                32 => bytes.as_chunks_mut().0[number] = (value as u32).to_le_bytes(),
                _ => bytes.as_chunks_mut().0[number] = value.to_le_bytes(),
            }
        }
        vector
    }

    #[inline(always)]
    pub fn lane(&self, bits: usize, number: usize) -> u64 {
        match bits {
            8 => self.0[number].into(),
            16 => u16::from_le_bytes(self.0.as_chunks().0[number]).into(),
            32 => u32::from_le_bytes(self.0.as_chunks().0[number]).into(),
            _ => u64::from_le_bytes(self.0.as_chunks().0[number]),
        }
    }
}

/// What an instruction that writes a register can read.
pub struct Sources {
    /// The result's register, as it was.
    pub old: Vector,
    pub x: Vector,
    pub y: Vector,
    /// The last operand, if that is a number.
    pub immediate: Option<usize>,
    pub result_bits: usize,
    pub x_bits: usize,
    pub y_bits: usize,
}

/// The width of the lanes, for a family whose members are listed from 8 bits up.
pub fn width_in(mnemonic: Mnemonic, family: [Mnemonic; 4]) -> Option<usize> {
    family.iter().position(|&member| member == mnemonic).map(|position| 8 << position)
}

impl State {
    fn vector(&self, it: &Instruction, operand: u32) -> Vector {
        let (mut vector, register) = (Vector::ZERO, it.op_register(operand));
        match it.op_kind(operand) {
            _ if operand >= it.op_count() => {}
            OpKind::Memory => load(self.address(it), &mut vector.0[..it.memory_size().size()]),
            _ if register.is_vector_register() => {
                vector = self.vectors[register.number()];
                vector.0[register.size()..].fill(0);
            }
            _ => vector = Vector::of(64, 1, |_| self.scalar(it, operand)),
        }
        vector
    }

    pub fn execute_vector(&mut self, it: &Instruction) -> Option<()> {
        assert!(!it.is_broadcast(), "the emulator lacks broadcasts from memory");
        let target = it.op0_register();
        if it.op_mask() != Register::None {
            let result = self.execute_masked(it)?;
            result.into_iter().for_each(|result| self.vectors[target.number()] = result);
        } else if it.op0_kind() == OpKind::Memory || target.is_gpr() {
            let (source, bytes) = (self.vector(it, 1), operand_bytes(it, 0));
            match it.mnemonic() {
                Vmovups => store(self.address(it), &source.0[..bytes]),
                Vmovd | Vmovq => self.set_scalar(it, source.lane(64, 0)),
                Vpextrb => self.set_scalar(it, source.lane(8, it.immediate8().into())),
                Vpextrw => self.set_scalar(it, source.lane(16, it.immediate8().into())),
                _ => return None,
            }
        } else if target.is_k() {
            self.masks[target.number()] = lanes::compare(it.mnemonic(), &self.sources(it))?;
        } else {
            let (mnemonic, sources) = (it.mnemonic(), self.sources(it));
            let result = lanes::compute(mnemonic, &sources).or_else(|| shuffles::compute(mnemonic, &sources))?;
            self.vectors[target.number()] = result;
        }
        Some(())
    }

    fn sources(&self, it: &Instruction) -> Sources {
        let [result_bits, x_bits, y_bits] = [0, 1, 2].map(|operand| 8 * operand_bytes(it, operand));
        let immediate = (it.op_kind(it.op_count() - 1) == OpKind::Immediate8).then(|| it.immediate8().into());
        let (old, x, y) = (self.vector(it, 0), self.vector(it, 1), self.vector(it, 2));
        Sources { old, x, y, immediate, result_bits, x_bits, y_bits }
    }

    /// The inner `None` is for a store. Memory outside the mask is not touched.
    fn execute_masked(&mut self, it: &Instruction) -> Option<Option<Vector>> {
        let (mnemonic, mask) = (it.mnemonic(), self.register(it.op_mask()));
        let (is_set, total) = (|lane: usize| mask >> lane & 1 == 1, 8 * operand_bytes(it, 0));
        let old =
            if it.merging_masking() && it.op0_kind() != OpKind::Memory { self.vector(it, 0) } else { Vector::ZERO };
        let merged = |bits, new: &dyn Fn(usize) -> u64| {
            Some(Vector::of(bits, total / bits, |lane| if is_set(lane) { new(lane) } else { old.lane(bits, lane) }))
        };
        if let Some(bits) = width_in(mnemonic, [Vmovdqu8, Vmovdqu16, Vmovdqu32, Vmovdqu64]) {
            let place = |lane: usize| self.address(it).wrapping_add((lane * bits / 8) as u64);
            if it.op1_kind() == OpKind::Memory {
                return Some(merged(bits, &|lane| load_bits(place(lane), bits)));
            }
            (it.op0_kind() == OpKind::Memory).then_some(())?;
            let source = self.vector(it, 1);
            let selected = source.0[..total / 8].chunks(bits / 8).enumerate().filter(|&(lane, _)| is_set(lane));
            selected.for_each(|(lane, bytes)| store(place(lane), bytes));
            return Some(None);
        }
        if let Some(bits) = width_in(mnemonic, [INVALID, INVALID, Vpgatherdd, Vpgatherdq]) {
            let indices = self.vectors[it.memory_index().number()];
            let offset = |lane| i64::from(indices.lane(32, lane) as i32) * i64::from(it.memory_index_scale());
            let gathered = merged(bits, &|lane| load_bits(self.address(it).wrapping_add_signed(offset(lane)), bits));
            self.masks[it.op_mask().number()] = 0;
            return Some(gathered);
        }
        let (x, y) = (self.vector(it, 1), self.vector(it, 2));
        if let Some(bits) = width_in(mnemonic, [Vpblendmb, Vpblendmw, Vpblendmd, Vpblendmq]) {
            let other = if it.merging_masking() { x } else { Vector::ZERO };
            return Some(Some(Vector::of(bits, total / bits, |n| if is_set(n) { &y } else { &other }.lane(bits, n))));
        }
        if let Some(bits) = width_in(mnemonic, [INVALID, INVALID, Vpexpandd, Vpexpandq]) {
            return Some(merged(bits, &|lane| x.lane(bits, (0..lane).filter(|&earlier| is_set(earlier)).count())));
        }
        let bits = width_in(mnemonic, [Vpcompressb, Vpcompressw, Vpcompressd, Vpcompressq])?;
        let mut selected = (0..total / bits).filter(|&lane| is_set(lane)).map(|lane| x.lane(bits, lane));
        Some(Some(Vector::of(bits, total / bits, |lane| selected.next().unwrap_or(old.lane(bits, lane)))))
    }
}
