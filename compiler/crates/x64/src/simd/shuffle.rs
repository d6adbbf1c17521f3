//! Moves data between lanes, and between lane widths.

use hotstub_ir::{BinaryOp, Stamp, Tabulation};
use hotstub_kernel::*;
use iced_x86::Mnemonic::*;

use super::Simd;
use hotstub_kernel::code::Arg;

impl Shuffles for Simd {
    fn extract(&mut self, x: Reg, shape: Shape, first: u32) -> Reg {
        let (offset, bytes) = (first * shape.bits / 8, shape.register_bytes());
        let chunk = match offset / bytes {
            0 => x.view(bytes),
            position => {
                let mnemonic = if bytes == 32 { Vextracti64x4 } else { self.by_isa(Vextracti128, Vextracti32x4) };
                self.vector(mnemonic, bytes, &[x.into(), Arg::Imm(position.into())])
            }
        };
        if offset % bytes == 0 { chunk } else { self.op_immediate(Vpsrldq, chunk, offset % bytes) }
    }

    fn concatenate(&mut self, low: Reg, high: Reg, half_bytes: u32) -> Reg {
        let mnemonic = if half_bytes == 32 { Vinserti64x4 } else { self.by_isa(Vinserti128, Vinserti32x4) };
        self.vector(
            mnemonic,
            2 * half_bytes,
            &[low.view(2 * half_bytes).into(), high.view(half_bytes).into(), Arg::Imm(1)],
        )
    }

    fn interleave(&mut self, bits: u32, is_high: bool, x: Reg, y: Reg) -> Reg {
        let forms = if is_high {
            [Vpunpckhbw, Vpunpckhwd, Vpunpckhdq, Vpunpckhqdq]
        } else {
            [Vpunpcklbw, Vpunpcklwd, Vpunpckldq, Vpunpcklqdq]
        };
        self.op2(by_width(bits, forms), x, y)
    }

    fn extend(&mut self, x: Reg, from_bits: u32, to: Shape, is_signed: bool) -> Reg {
        let forms = match (from_bits, to.bits) {
            (8, 16) => [Vpmovzxbw, Vpmovsxbw],
            (8, 32) => [Vpmovzxbd, Vpmovsxbd],
            (8, _) => [Vpmovzxbq, Vpmovsxbq],
            (16, 32) => [Vpmovzxwd, Vpmovsxwd],
            (16, _) => [Vpmovzxwq, Vpmovsxwq],
            _ => [Vpmovzxdq, Vpmovsxdq],
        };
        let source = x.view(Shape { bits: from_bits, ..to }.register_bytes());
        self.vector(forms[usize::from(is_signed)], to.register_bytes(), &[source.into()])
    }

    fn truncate(&mut self, low: Reg, high: Option<Reg>, from_bits: u32, range: Stamp) -> Reg {
        let half = from_bits / 2;
        if self.is_wide() {
            let Some(high) = high else {
                let mnemonic = by_width(from_bits, [INVALID, Vpmovwb, Vpmovdw, Vpmovqd]);
                return self.vector(mnemonic, (low.bytes / 2).max(16), &[low.into()]);
            };
            let source_byte = |byte: u32| byte + byte / (half / 8) * (half / 8);
            let picks: Vec<_> = (0..low.bytes)
                .map(source_byte)
                .map(|byte| Some(((byte / low.bytes) as usize, byte % low.bytes)))
                .collect();
            return self.permute_bytes(&[low, high], &picks);
        }
        if from_bits == 64 || range.is_within(Stamp::signed(half)) || range.is_within(Stamp::unsigned(half)) {
            return self.pack(low, high, from_bits, range.low < 0);
        }
        let mut cleared = |x| self.and_with(from_bits, x, Stamp::unsigned(half).high);
        let (low, high) = (cleared(low), high.map(cleared));
        self.pack(low, high, from_bits, false)
    }

    fn permute_reach(&self) -> u32 {
        self.by_isa(16, 64)
    }

    fn permute_bytes(&mut self, sources: &[Reg], picks: &[BytePick]) -> Reg {
        let mut used: Vec<usize> = picks.iter().flatten().map(|&(source, _)| source).collect();
        used.sort_unstable();
        used.dedup();
        let bytes = sources[0].bytes.max((picks.len() as u32).next_power_of_two());
        if !self.is_wide() {
            const ZERO: u8 = 0x80;
            let parts: Vec<Reg> = (used.iter())
                .map(|&source| {
                    let pick = |byte| picks.get(byte as usize % 16).copied().flatten().filter(|pick| pick.0 == source);
                    let control = self
                        .constant((0..bytes).map(|byte| pick(byte).map_or(ZERO, |pick| pick.1 as u8)).collect(), bytes);
                    self.op2(Vpshufb, sources[source], control)
                })
                .collect();
            return parts[1..].iter().fold(parts[0], |joined, &part| self.or(joined, part));
        }
        let first = sources[used[0]].view(bytes);
        if used.len() == 1 {
            let control = self.constant(picks.iter().map(|pick| pick.map_or(0, |pick| pick.1 as u8)).collect(), bytes);
            return self.op2(Vpermb, control, first);
        }
        used[1..].iter().fold(first, |so_far, &source| {
            let control = (0..).zip(picks).map(|(position, &pick)| match pick {
                Some((from, byte)) if from == source => (bytes + byte) as u8,
                Some((from, byte)) if from == used[0] && source == used[1] => byte as u8,
                _ => position,
            });
            let control = self.constant(control.collect(), bytes);
            self.code.update(Vpermt2b, so_far, &[control.into(), sources[source].view(bytes).into()])
        })
    }

    fn shuffle_bytes(&mut self, x: Reg, control: Reg) -> Reg {
        self.op2(Vpshufb, x, control)
    }

    fn every_other(&mut self, pair: [Reg; 2], bits: u32, is_odd: bool) -> Reg {
        let (size, bytes) = (bits / 8, pair[0].bytes);
        if self.is_wide() {
            let sources = (0..bytes).map(|byte| byte + (byte / size + u32::from(is_odd)) * size);
            return self
                .permute_bytes(&pair, &Vec::from_iter(sources.map(|at| Some(((at / bytes) as usize, at % bytes)))));
        }
        let mixed = match bits {
            64 => self.op2(if is_odd { Vpunpckhqdq } else { Vpunpcklqdq }, pair[0], pair[1]),
            32 => self.op2_immediate(Vshufps, pair[0], pair[1], if is_odd { 0b11_01_11_01 } else { 0b10_00_10_00 }),
            _ if is_odd => {
                let [low, high] = pair.map(|x| self.shift(BinaryOp::Ushr, 2 * bits, x, bits));
                return self.pack(low, Some(high), 2 * bits, false);
            }
            _ => return self.truncate(pair[0], Some(pair[1]), 2 * bits, Stamp::signed(2 * bits)),
        };
        self.op_immediate(Vpermq, mixed, 0b11_01_10_00)
    }

    fn tabulated(&mut self, table: &Tabulation, index: Reg) -> Reg {
        if self.is_wide() {
            let pieces = Vec::from_iter(table.bytes.chunks(64).map(|piece| self.constant(piece.to_vec(), 64)));
            return self.look_up(8, &pieces, index);
        }
        // It looks only in the rows that have something unusual. A byte of another row saturates, and finds zero.
        let usual = self.splat(8, table.usual.into(), index.bytes);
        table.uncommon_rows().fold(usual, |found, (first, row)| {
            let (within, lift) = (self.xor_with(8, index, first as i64), self.splat(8, 0x70, index.bytes));
            let control = self.op2(Vpaddusb, within, lift);
            let changes = self.constant(row.iter().map(|byte| byte ^ table.usual).cycle().take(32).collect(), 32);
            let change = self.op2(Vpshufb, changes.view(index.bytes), control);
            self.xor(found, change)
        })
    }

    fn permute(&mut self, x: Reg, bits: u32, order: &[u32]) -> Reg {
        let immediate = |order: &[u32]| order.iter().rfold(0, |all, lane| all << 2 | lane);
        let ints = Vec::from_iter(order.iter().flat_map(|&lane| lane * bits / 32..(lane + 1) * bits / 32));
        let (low, high) = ints.split_at(ints.len().min(4));
        if low.iter().all(|&it| it < 4) && high.iter().zip(low).all(|(&high, &low)| high == low + 4) {
            self.op_immediate(Vpshufd, x, immediate(low))
        } else if bits == 64 {
            self.op_immediate(Vpermq, x, immediate(order))
        } else {
            let control = self.constant(lane_bytes(32, ints.into_iter().map(i64::from)), x.bytes);
            self.op2(Vpermd, control, x)
        }
    }

    fn shift_in(&mut self, below: Reg, x: Reg, distance: u32) -> Reg {
        if self.is_wide() {
            return self.op2_immediate(Valignd, x, below, (x.bytes - distance) / 4);
        }
        let below = if x.bytes == 32 { self.op2_immediate(Vperm2i128, below.view(32), x, 0x21) } else { below };
        if distance == 16 { below } else { self.op2_immediate(Vpalignr, x, below, 16 - distance) }
    }

    fn broadcast_lane(&mut self, bits: u32, x: Reg, lane: u32) -> Reg {
        let (words, bytes) = (bits / 32, self.vector_bytes());
        let control =
            self.constant(lane_bytes(32, (0..bytes / 4).map(|word| (lane * words + word % words).into())), bytes);
        self.op2(Vpermd, control, x)
    }

    fn table_pieces(&mut self, bits: u32, table: &[Reg]) -> Vec<Reg> {
        if self.is_wide() || bits == 32 {
            return table.to_vec();
        }
        let halves = table.iter().flat_map(|&part| (0..part.bytes / 16).map(move |half| (part.view(32), half)));
        halves.map(|(part, half)| self.op2_immediate(Vperm2i128, part, part, 0x11 * half)).collect()
    }

    fn look_up(&mut self, bits: u32, pieces: &[Reg], index: Reg) -> Reg {
        let bytes = if self.is_wide() || bits == 32 { index.bytes.max(pieces[0].bytes).max(32) } else { index.bytes };
        let wide_index = index.view(bytes);
        let (mut found, entries): (Vec<Reg>, u32) = match (self.is_wide(), bits) {
            (true, _) if pieces.len() > 1 => {
                let mnemonic = by_width(bits, [Vpermi2b, Vpermi2w, Vpermi2d, Vpermi2q]);
                (
                    pieces
                        .chunks(2)
                        .map(|pair| self.code.update(mnemonic, wide_index, &[pair[0].into(), pair[1].into()]))
                        .collect(),
                    1024 / bits,
                )
            }
            (true, _) | (_, 32) => {
                let mnemonic = by_width(bits, [Vpermb, Vpermw, Vpermd, Vpermq]);
                (pieces.iter().map(|&piece| self.op2(mnemonic, wide_index, piece)).collect(), 8)
            }
            _ => {
                // A byte number with its top bit set would give zero.
                let control = if pieces.len() > 8 { self.and_with(8, index, 15) } else { index };
                (pieces.iter().map(|&piece| self.op2(Vpshufb, piece.view(bytes), control)).collect(), 16)
            }
        };
        let mut bit = entries;
        while found.len() > 1 {
            let selector = self.splat(bits, bit.into(), bytes);
            let is_upper = self.test_bits(bits, wide_index, selector);
            found = found.chunks(2).map(|pair| self.select(bits, is_upper, pair[1], pair[0])).collect();
            bit *= 2;
        }
        found[0].view(index.bytes)
    }
}

impl Simd {
    /// AVX2's narrowing of lanes that already fit. Packs work within 128-bit halves, which are then put in order.
    pub(super) fn pack(&mut self, low: Reg, high: Option<Reg>, from_bits: u32, is_signed: bool) -> Reg {
        let second = high.unwrap_or(low);
        let packed = match (from_bits, is_signed) {
            (64, _) => self.op2_immediate(Vshufps, low, second, 0b10_00_10_00),
            (32, true) => self.op2(Vpackssdw, low, second),
            (32, false) => self.op2(Vpackusdw, low, second),
            (_, true) => self.op2(Vpacksswb, low, second),
            (_, false) => self.op2(Vpackuswb, low, second),
        };
        if low.bytes == 16 {
            return packed;
        }
        self.op_immediate(Vpermq, packed, 0b11_01_10_00).view(if high.is_some() { 32 } else { 16 })
    }

    pub fn reverse_bytes(&mut self, bits: u32, x: Reg) -> Reg {
        let control = self.constant((0..x.bytes).map(|byte| ((byte % 16) ^ (bits / 8 - 1)) as u8).collect(), x.bytes);
        self.op2(Vpshufb, x, control)
    }
}
