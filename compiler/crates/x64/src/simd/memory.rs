//! Loads and stores. A store writes exactly the bytes that it is asked to, since another thread may own the rest.

use hotstub_kernel::*;
use iced_x86::Mnemonic::{self, *};

use super::Simd;
use hotstub_kernel::code::{Arg, Fill};

const MASKED_MOVES: [Mnemonic; 4] = [Vmovdqu8, Vmovdqu16, Vmovdqu32, Vmovdqu64];

impl Memory for Simd {
    fn load(&mut self, from: Mem, bytes: u32) -> Reg {
        match bytes {
            1 | 2 => {
                let value = self.code.general32(Movzx, &[from.sized(bytes).into()]);
                self.vector(Vmovd, 16, &[value.view(4).into()])
            }
            4 => self.vector(Vmovd, 16, &[from.into()]),
            8 => self.vector(Vmovq, 16, &[from.into()]),
            _ => self.vector(Vmovups, bytes, &[from.into()]),
        }
    }

    fn load_everywhere(&mut self, from: Mem, bits: u32) -> Reg {
        self.vector(
            by_width(bits, [Vpbroadcastb, Vpbroadcastw, Vpbroadcastd, Vpbroadcastq]),
            self.vector_bytes(),
            &[from.into()],
        )
    }

    fn masks_memory(&self, bits: u32) -> bool {
        !self.is_plain && (self.is_wide() || bits >= 32)
    }

    fn load_under(&mut self, from: Mem, shape: Shape, mask: Reg) -> Reg {
        let loaded = self.vector(by_width(shape.bits, MASKED_MOVES), shape.register_bytes(), &[from.into()]);
        self.code.mask_last(mask.into());
        loaded
    }

    fn store_piece(&mut self, to: Mem, x: Reg, bytes: u32) {
        let (to, x) = (to.into(), x.into());
        match bytes {
            1 => self.code.effect(Vpextrb, &[to, x, Arg::Imm(0)]),
            2 => self.code.effect(Vpextrw, &[to, x, Arg::Imm(0)]),
            4 => self.code.effect(Vmovd, &[to, x]),
            8 => self.code.effect(Vmovq, &[to, x]),
            _ => self.code.effect(Vmovups, &[to, x]),
        }
    }

    fn store_interleaved(&mut self, to: Mem, values: &[Reg], shape: Shape) {
        if let (&[x, y], true) = (values, shape.used_bytes() > self.permute_reach()) {
            let [low, high] = [false, true].map(|is_high| self.interleave(shape.bits, is_high, x, y));
            for (offset, halves) in [(0, 0x20), (32, 0x31)] {
                let mixed = self.op2_immediate(Vperm2i128, low, high, halves);
                self.store(to.plus(offset), mixed, 32);
            }
            return;
        }
        self.store_permuted(to, values, shape);
    }

    fn store_under(&mut self, to: Mem, x: Reg, bits: u32, mask: Reg) {
        if self.is_wide() {
            self.code.effect(by_width(bits, MASKED_MOVES), &[to.into(), x.into()]);
            self.code.mask_last(mask.into());
        } else {
            self.code.effect(Vpmaskmovd, &[to.into(), mask.view(x.bytes).into(), x.into()]);
        }
    }

    fn compress(&mut self, x: Reg, mask: Mask, shape: Shape) -> Reg {
        if self.is_wide() {
            // Compressing straight to memory is microcoded on Zen 4.
            let mask = self.exact_mask(mask, shape);
            let packed = self.op1(by_width(shape.bits, [Vpcompressb, Vpcompressw, Vpcompressd, Vpcompressq]), x);
            self.code.mask_last(mask.into());
            return packed;
        }
        let (selected, words) = (self.mask_bits(mask, shape), shape.bits / 32);
        let set_bits =
            |bits: u32| (0..8u8).filter(move |word| bits >> (u32::from(*word) / words) & 1 == 1).chain([0; 8]).take(8);
        let order = self.table_row(&Vec::from_iter((0..1 << (8 / words)).flat_map(set_bits)), selected);
        self.op2(Vpermd, order, x)
    }

    fn first_lanes(&mut self, count: Reg, bits: u32) -> Reg {
        if self.is_wide() {
            let filled = self.bits(BitOp::OnesBelow, count);
            return self.predicate(filled);
        }
        let words = bits / 32;
        self.table_row(&lane_bytes(8, (0..72).map(|byte| -i64::from(byte % 8 < byte / 8 * words))), count)
    }

    fn expand(&mut self, packed: Reg, mask: Mask, shape: Shape) -> Reg {
        if self.is_wide() {
            let mask = self.exact_mask(mask, shape);
            let expanded = self.op1(if shape.bits == 32 { Vpexpandd } else { Vpexpandq }, packed);
            self.code.mask_last(mask.into());
            return expanded;
        }
        let selected = self.mask_bits(mask, Shape { bits: 32, count: shape.used_bytes() / 4 });
        let words = shape.bits / 32;
        let source = |byte: u32, lane: u32| (byte % (1 << (lane - lane % words))).count_ones() + lane % words;
        let sources = (0..256).flat_map(|byte| (0..8).map(move |lane| source(byte, lane) as u8));
        let order = self.table_row(&Vec::from_iter(sources), selected);
        self.op2(Vpermd, order, packed)
    }

    fn gather(&mut self, from: Mem, shape: Shape) -> Reg {
        let (bytes, mnemonic) = (shape.register_bytes(), if shape.bits == 64 { Vpgatherdq } else { Vpgatherdd });
        let gathered = self.code.register(Class::Vector, bytes);
        let mut args = vec![Arg::Fresh(gathered, Fill::Zeros), from.into()];
        if self.is_wide() {
            self.code.effect(mnemonic, &args);
            let pending = self.code.register(Class::Mask, 8);
            self.code.mask_last(Arg::Fresh(pending, Fill::Ones));
        } else {
            args.push(Arg::Fresh(self.code.register(Class::Vector, bytes), Fill::Ones));
            self.code.effect(mnemonic, &args);
        }
        self.code.block().extra_cycles += 8 * bytes / shape.bits;
        gathered
    }
}

impl Simd {
    /// Row `row` of a table of eight bytes a row, as eight lanes of 32 bits.
    fn table_row(&mut self, table: &[u8], row: Reg) -> Reg {
        let table = self.code.pooled(table);
        let table = self.address_of(table);
        let bytes = self.load(Mem::at(table).indexed(row, 8), 8);
        self.extend(bytes, 8, Shape { bits: 32, count: 8 }, true)
    }
}
