//! Loads and stores. A store writes exactly the bytes that it is asked to, since another thread may own the rest.

use hotstub_ir::{BinaryOp, Elem};
use iced_x86::ConditionCode;
use iced_x86::Mnemonic::{self, *};

use super::shuffle::BytePick;
use super::{Mask, Shape, Simd, by_width, lane_bytes};
use crate::machine::{Arg, Class, Fill, Mem, Reg};

/// A guess for the cost of storing a lane at a time: one lane in this many is selected, and takes a cycle.
const LANES_PER_SELECTED: u32 = 4;

const MASKED_MOVES: [Mnemonic; 4] = [Vmovdqu8, Vmovdqu16, Vmovdqu32, Vmovdqu64];

impl Simd {
    /// A power of two of bytes.
    pub fn load(&mut self, from: Mem, bytes: u32) -> Reg {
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

    /// `count` neighbouring elements, as lanes of their type.
    pub fn load_elements(&mut self, from: Mem, elem: Elem, count: u32) -> Reg {
        let raw = self.load(from, elem.size() * count);
        if elem.size() >= 4 {
            raw
        } else {
            self.extend(raw, elem.bits(), Shape { bits: 32, count }, elem != Elem::Char)
        }
    }

    /// AVX-512 only. The lanes outside the mask are zero, and do not fault.
    pub fn load_under(&mut self, from: Mem, shape: Shape, mask: Reg) -> Reg {
        let loaded = self.vector(by_width(shape.bits, MASKED_MOVES), shape.register_bytes(), &[from.into()]);
        self.code.mask_last(mask.into());
        loaded
    }

    /// The low `bytes` of `x`, which may be any number.
    pub fn store(&mut self, to: Mem, x: Reg, bytes: u32) {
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

    /// Lanes that lie `stride` bytes apart. It may read up to 15 bytes past the last.
    pub fn load_strided(&mut self, from: Mem, stride: u32, shape: Shape) -> Reg {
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

    /// Lane 0 of each value, then lane 1 of each, and so on.
    pub fn store_interleaved(&mut self, to: Mem, values: &[Reg], shape: Shape) {
        let (size, ways, reach) = (shape.bits / 8, values.len() as u32, self.permute_reach());
        if let (&[x, y], true) = (values, shape.used_bytes() > reach) {
            let low = self.op2(by_width(shape.bits, [Vpunpcklbw, Vpunpcklwd, Vpunpckldq, Vpunpcklqdq]), x, y);
            let high = self.op2(by_width(shape.bits, [Vpunpckhbw, Vpunpckhwd, Vpunpckhdq, Vpunpckhqdq]), x, y);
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

    /// Lane `j` goes to `to + j * stride`, where the stride is the lane's size or its negative.
    pub fn store_selected(&mut self, to: Mem, stride: i32, x: Reg, mask: Mask, shape: Shape) {
        if stride > 0 && (self.is_wide() || shape.bits >= 32) {
            let mask = self.exact_mask(mask, shape);
            return self.store_under(to, x, shape.bits, mask);
        }
        let first = self.code.address_of(to);
        self.each_selected_lane(x, mask, shape, first, &mut |simd, first, lane, value| {
            let lane = if stride < 0 { simd.code.update(Neg, lane, &[]) } else { lane };
            simd.code.effect(Mov, &[Mem::at(first).indexed(lane, value.bytes).into(), value.into()]);
            first
        });
    }

    /// Stores the selected lanes one after the other at `cursor`, and returns where they end.
    pub fn store_compressed(&mut self, cursor: Reg, x: Reg, mask: Mask, shape: Shape) -> Reg {
        if !self.is_wide() && shape.bits < 32 {
            return self.each_selected_lane(x, mask, shape, cursor, &mut |simd, cursor, _, value| {
                simd.code.effect(Mov, &[Mem::at(cursor).into(), value.into()]);
                simd.code.address_of(Mem::at(cursor).plus(value.bytes))
            });
        }
        // AVX2 moves a 64-bit lane as two of 32.
        let shape = if self.is_wide() { shape } else { Shape { bits: 32, count: shape.used_bytes() / 4 } };
        let selected = self.mask_bits(mask, shape);
        let count = self.code.general(Popcnt, &[selected.into()]);
        let (packed, filled) = if self.is_wide() {
            // Compressing straight to memory is microcoded on Zen 4.
            let mask = self.exact_mask(mask, shape);
            let packed = self.op1(by_width(shape.bits, [Vpcompressb, Vpcompressw, Vpcompressd, Vpcompressq]), x);
            self.code.mask_last(mask.into());
            let ones = self.in_setup(|simd| simd.code.immediate(-1));
            let filled = self.code.general(Bzhi, &[ones.into(), count.into()]);
            (packed, self.mask_from_bits(filled))
        } else {
            let set_bits = |byte: u32| (0..8u8).filter(move |bit| byte >> bit & 1 == 1).chain([0; 8]).take(8);
            let orders = self.table_row(&(0..256).flat_map(set_bits).collect::<Vec<_>>(), selected);
            let prefixes = self.table_row(&lane_bytes(8, (0..72).map(|byte| -i64::from(byte % 8 < byte / 8))), count);
            (self.op2(Vpermd, orders, x), prefixes)
        };
        self.store_under(Mem::at(cursor), packed, shape.bits, filled);
        self.code.address_of(Mem::at(cursor).indexed(count, shape.bits / 8))
    }

    /// Gives the selected lanes, of 32 or 64 bits, the first ones of `packed`.
    pub fn expand(&mut self, packed: Reg, mask: Mask, shape: Shape) -> Reg {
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

    /// Row `row` of a table of eight bytes a row, as eight lanes of 32 bits.
    fn table_row(&mut self, table: &[u8], row: Reg) -> Reg {
        let table = self.code.pooled(table);
        let table = self.code.address_of(table);
        let bytes = self.load(Mem::at(table).indexed(row, 8), 8);
        self.extend(bytes, 8, Shape { bits: 32, count: 8 }, true)
    }

    /// A scalar loop. `visit` takes a pointer, a lane's number and its value, and gives the next pointer.
    fn each_selected_lane(
        &mut self,
        x: Reg,
        mask: Mask,
        shape: Shape,
        pointer: Reg,
        visit: &mut dyn FnMut(&mut Simd, Reg, Reg, Reg) -> Reg,
    ) -> Reg {
        let (size, lanes, selected) = (shape.bits / 8, self.code.scratch(x.bytes), self.mask_bits(mask, shape));
        self.store(lanes, x, x.bytes);
        self.each_set_bit(selected, shape.count, pointer, &mut |simd, pointer, lane| {
            let source = [lanes.indexed(lane, size).sized(size).into()];
            let value = match size {
                8 => simd.code.general(Mov, &source),
                _ => simd.code.general32(if size == 4 { Mov } else { Movzx }, &source),
            };
            visit(simd, pointer, lane, value.view(size))
        })
    }

    /// A scalar loop over the bits of `count` lanes. `visit` takes what is carried and a bit's number, and gives the next.
    pub fn each_set_bit(
        &mut self,
        bits: Reg,
        count: u32,
        first: Reg,
        visit: &mut dyn FnMut(&mut Simd, Reg, Reg) -> Reg,
    ) -> Reg {
        self.extra_cycles += count / LANES_PER_SELECTED;
        let (again, done) = (self.code.label(&[bits, first]), self.code.label(&[first]));
        self.code.compare_and_jump(bits, ConditionCode::e, Arg::Imm(0), done, &[first]);
        let carried = self.code.fall_into(again, &[bits, first]);
        let lane = self.code.general(Tzcnt, &[carried[0].into()]);
        let next = visit(self, carried[1], lane);
        let rest = self.code.general(Blsr, &[carried[0].into()]);
        self.code.compare_and_jump(rest, ConditionCode::ne, Arg::Imm(0), again, &[rest, next]);
        self.code.fall_into(done, &[next])[0]
    }

    /// Loads `size` bytes at each unsigned offset, which is first brought within a region of `region_bytes`, at least 8.
    /// The lanes are 64 bits wide for a size of 8. Otherwise they are 32, and only their low `size` bytes count.
    pub fn gather(&mut self, base: Reg, offsets: Reg, region_bytes: Reg, size: u32, count: u32) -> Reg {
        let shape = Shape { bits: 8 * size.max(4), count };
        let lane_bytes = self.splat(32, (shape.bits / 8).into(), offsets.bytes);
        let last = self.sub(32, region_bytes.view(offsets.bytes), lane_bytes);
        let starts = self.extreme(BinaryOp::Min, 32, false, offsets, last);
        let (bytes, mnemonic) = (shape.register_bytes(), if size == 8 { Vpgatherdq } else { Vpgatherdd });
        let gathered = self.code.register(Class::Vector, bytes);
        let mut args = vec![Arg::Fresh(gathered, Fill::Zeros), Mem::at(base).indexed(starts, 1).into()];
        if self.is_wide() {
            self.code.effect(mnemonic, &args);
            let pending = self.code.register(Class::Mask, 8);
            self.code.mask_last(Arg::Fresh(pending, Fill::Ones));
        } else {
            args.push(Arg::Fresh(self.code.register(Class::Vector, bytes), Fill::Ones));
            self.code.effect(mnemonic, &args);
        }
        self.extra_cycles += 8 * bytes / shape.bits;
        if size >= 4 {
            return gathered;
        }
        let skipped = self.sub(32, offsets, starts);
        let skipped_bits = self.shift(BinaryOp::Shl, 32, skipped, 3);
        self.op2(Vpsrlvd, gathered, skipped_bits)
    }
}
