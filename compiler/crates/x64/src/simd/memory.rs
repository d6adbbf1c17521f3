//! Loads and stores. A store writes exactly the bytes that it is asked to, since another thread may own the rest.

use hotstub_kernel::*;
use iced_x86::Mnemonic::{self, *};

use super::shuffle::BytePick;
use super::{Simd, by_width};
use crate::machine::{Arg, Class, Fill, Mem, Reg};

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

    fn store(&mut self, to: Mem, x: Reg, bytes: u32) {
        let mut done = 0;
        while done < bytes {
            let size = 1 << (bytes - done).ilog2();
            let (to, piece) = (to.plus(done).into(), self.extract(x, Shape { bits: 8, count: size }, done).into());
            match size {
                1 => self.code.effect(Vpextrb, &[to, piece, Arg::Imm(0)]),
                2 => self.code.effect(Vpextrw, &[to, piece, Arg::Imm(0)]),
                4 => self.code.effect(Vmovd, &[to, piece]),
                8 => self.code.effect(Vmovq, &[to, piece]),
                _ => self.code.effect(Vmovups, &[to, piece]),
            }
            done += size;
        }
    }

    fn load_strided(&mut self, from: Mem, stride: u32, shape: Shape) -> Reg {
        let (size, reach) = (shape.bits / 8, self.permute_reach());
        let count = shape.count.min(reach / size);
        let window = ((count - 1) * stride + size).next_multiple_of(16);
        let piece_bytes = reach.min(1 << window.ilog2());
        let starts: Vec<u32> =
            (0..window.div_ceil(piece_bytes)).map(|piece| (piece * piece_bytes).min(window - piece_bytes)).collect();
        let pieces: Vec<Reg> = (starts.iter())
            .map(|&start| {
                let low = self.load(from.plus(start), piece_bytes);
                if count == shape.count {
                    return low;
                }
                let high = self.load(from.plus(start + count * stride), piece_bytes);
                self.concatenate(low, high, piece_bytes)
            })
            .collect();
        let pick = |byte: u32| {
            let source = byte / size * stride + byte % size;
            let piece = (source / piece_bytes) as usize;
            Some((piece, source - starts[piece]))
        };
        let picks: Vec<BytePick> = (0..count * size).map(pick).collect();
        self.permute_bytes(&pieces, &picks).view(shape.register_bytes())
    }

    fn store_interleaved(&mut self, to: Mem, values: &[Reg], shape: Shape) {
        let (size, ways, reach) = (shape.bits / 8, values.len() as u32, self.permute_reach());
        if let (&[x, y], true) = (values, shape.used_bytes() > reach) {
            let [low, high] = [false, true].map(|is_high| self.interleave(shape.bits, is_high, x, y));
            for (offset, halves) in [(0, 0x20), (32, 0x31)] {
                let mixed = self.op2_immediate(Vperm2i128, low, high, halves);
                self.store(to.plus(offset), mixed, 32);
            }
            return;
        }
        let total = shape.used_bytes().min(reach) * ways;
        for start in (0..total).step_by(reach as usize) {
            let bytes = reach.min(total - start);
            let pick = |byte: u32| Some(((byte / size % ways) as usize, byte / size / ways * size + byte % size));
            let mixed = self.permute_bytes(values, &(start..start + bytes).map(pick).collect::<Vec<_>>());
            self.store(to.plus(start), mixed, bytes);
            if shape.used_bytes() > reach {
                let upper = self.extract(mixed, Shape { bits: 8, count: reach }, reach);
                self.store(to.plus(total + start), upper, bytes);
            }
        }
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
            return self.mask_from_bits(filled);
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
