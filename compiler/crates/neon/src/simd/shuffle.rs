//! Moves data between lanes, and between lane widths.

use hotstub_ir::{BinaryOp, Stamp, Tabulation};
use hotstub_kernel::code::Arg;
use hotstub_kernel::*;
use hotstub_lanes::Order;

use super::{Simd, VECTOR_BYTES};
use crate::machine::Opcode;

/// A table is in neighbouring registers, which the allocator cannot choose. One of 256 bytes fits from here on.
const FIRST_OF_A_TABLE: usize = 16;
const PIECES_AT_ONCE: usize = 4;

/// It leaves the bytes whose control is past the table as they are.
const SHUFFLE_INTO: Opcode = opcode!([d, n, m] tbx V(d).B16, {V(n).B16 * 1}, V(m).B16);

impl Shuffles for Simd {
    fn extract(&mut self, x: Reg, shape: Shape, first: u32) -> Reg {
        let offset = first * shape.bits / 8;
        if offset == 0 {
            return x.view(VECTOR_BYTES);
        }
        let lowered = self.shift_in(x, x, VECTOR_BYTES - offset);
        self.extracted.insert(lowered.id, (x, offset));
        lowered
    }

    fn concatenate(&mut self, low: Reg, high: Reg, half_bytes: u32) -> Reg {
        self.interleave(8 * half_bytes, false, low, high)
    }

    fn interleave(&mut self, bits: u32, is_high: bool, x: Reg, y: Reg) -> Reg {
        self.op2(if is_high { of_width!(bits, zip2 2) } else { of_width!(bits, zip1 2) }, x, y)
    }

    fn extend(&mut self, x: Reg, from_bits: u32, to: Shape, is_signed: bool) -> Reg {
        let is_aligned = |(_, offset): &(Reg, u32)| offset.is_multiple_of(VECTOR_BYTES * from_bits / to.bits);
        let (x, offset) = self.extracted.get(&x.id).copied().filter(is_aligned).unwrap_or((x, 0));
        self.extend_from(x, offset, [from_bits, to.bits], is_signed)
    }

    fn truncate(&mut self, low: Reg, high: Option<Reg>, from_bits: u32, _: Stamp) -> Reg {
        self.every_other([low, high.unwrap_or(low)], from_bits / 2, false)
    }

    fn permute_reach(&self) -> u32 {
        VECTOR_BYTES
    }

    fn shuffle_bytes(&mut self, x: Reg, control: Reg) -> Reg {
        self.op2(opcode!([d, n, m] tbl V(d).B16, {V(n).B16 * 1}, V(m).B16), x, control)
    }

    fn permute_bytes(&mut self, sources: &[Reg], picks: &[BytePick]) -> Reg {
        let mut permuted = None;
        for (number, &source) in sources.iter().enumerate() {
            let own = Vec::from_iter(picks.iter().map(|pick| pick.filter(|it| it.0 == number).map(|it| it.1 as u8)));
            if own.iter().any(Option::is_some) {
                let control =
                    self.constant(own.into_iter().map(|byte| byte.unwrap_or(u8::MAX)).collect(), VECTOR_BYTES);
                permuted = Some(match permuted {
                    Some(so_far) => self.code.update(SHUFFLE_INTO, so_far, &[source.into(), control.into()]),
                    None => self.shuffle_bytes(source, control),
                });
            }
        }
        permuted.expect("some byte is wanted")
    }

    fn every_other(&mut self, [low, high]: [Reg; 2], bits: u32, is_odd: bool) -> Reg {
        self.op2(if is_odd { of_width!(bits, uzp2 2) } else { of_width!(bits, uzp1 2) }, low, high)
    }

    /// It looks only in the rows that have something unusual.
    fn tabulated(&mut self, table: &Tabulation, index: Reg) -> Reg {
        let usual = self.splat(8, table.usual.into(), VECTOR_BYTES);
        table.uncommon_rows().fold(usual, |found, (first, row)| {
            let (within, row) = (self.counted_from(index, first), self.constant(row.to_vec(), VECTOR_BYTES));
            self.code.update(SHUFFLE_INTO, found, &[row.into(), within.into()])
        })
    }

    fn permute(&mut self, x: Reg, bits: u32, order: &[u32]) -> Reg {
        let (size, count) = (bits / 8, 8 * VECTOR_BYTES / bits);
        if (order[0]..).zip(order).all(|(next, &lane)| lane == next % count) {
            return self.extract(x, Shape { bits, count }, order[0]);
        } else if order.iter().all(|&lane| lane == order[0]) {
            return self.broadcast_lane(bits, x, order[0]);
        }
        let bytes = order.iter().flat_map(|&lane| lane * size..(lane + 1) * size);
        self.permute_bytes(&[x], &Vec::from_iter(bytes.map(|byte| Some((0, byte)))))
    }

    fn shift_in(&mut self, below: Reg, x: Reg, distance: u32) -> Reg {
        let sources = [below.into(), x.into(), Arg::Imm((VECTOR_BYTES - distance).into())];
        self.vector(opcode!([d, n, m, i] ext V(d).B16, V(n).B16, V(m).B16, i.small()), &sources)
    }

    fn broadcast_lane(&mut self, bits: u32, x: Reg, lane: u32) -> Reg {
        let forms = [
            opcode!([d, n, i] dup V(d).B16, V(n).B[i.small()]),
            opcode!([d, n, i] dup V(d).H8, V(n).H[i.small()]),
            opcode!([d, n, i] dup V(d).S4, V(n).S[i.small()]),
            opcode!([d, n, i] dup V(d).D2, V(n).D[i.small()]),
        ];
        self.op_immediate(by_width(bits, forms), x, lane)
    }

    fn table_pieces(&mut self, _: u32, table: &[Reg]) -> Vec<Reg> {
        table.to_vec()
    }

    fn look_up(&mut self, bits: u32, pieces: &[Reg], index: Reg) -> Reg {
        let control = if bits == 8 { index } else { self.byte_numbers(bits, index) };
        if let [only] = *pieces {
            return self.shuffle_bytes(only, control);
        }
        let mut found = None;
        for (first, group) in (0..).step_by(PIECES_AT_ONCE).zip(pieces.chunks(PIECES_AT_ONCE)) {
            let (start, within) = (FIRST_OF_A_TABLE + first, self.counted_from(control, first * VECTOR_BYTES as usize));
            let table = group.iter().zip(start..).map(|(&piece, number)| Arg::FixedUse(piece, number));
            let sources = Vec::from_iter([Arg::Imm(start as i64), within.into()].into_iter().chain(table));
            found = Some(match (found, group.len()) {
                (None, 2) => self.vector(opcode!([d, n, m] tbl V(d).B16, {V(n).B16 * 2}, V(m).B16), &sources),
                (None, _) => {
                    self.vector(opcode!([d, n, m] tbl V(d).B16, {V(n).B16 * 4}, V(m).B16).taking(1.5), &sources)
                }
                (Some(so_far), _) => {
                    let opcode = opcode!([d, n, m] tbx V(d).B16, {V(n).B16 * 4}, V(m).B16).taking(2.5);
                    self.code.update(opcode, so_far, &sources)
                }
            });
        }
        found.expect("a table has a piece")
    }
}

impl Simd {
    /// As many lanes as fill a register, from the byte at `offset` on.
    pub(super) fn extend_from(&mut self, x: Reg, offset: u32, [from, to]: [u32; 2], is_signed: bool) -> Reg {
        let forms = match (offset >= VECTOR_BYTES / 2, is_signed) {
            _ if from == to => return x,
            (false, false) => [arranged!(uxtl H8 B8), arranged!(uxtl S4 H4), arranged!(uxtl D2 S2)],
            (false, true) => [arranged!(sxtl H8 B8), arranged!(sxtl S4 H4), arranged!(sxtl D2 S2)],
            (true, false) => [arranged!(uxtl2 H8 B16), arranged!(uxtl2 S4 H8), arranged!(uxtl2 D2 S4)],
            (true, true) => [arranged!(sxtl2 H8 B16), arranged!(sxtl2 S4 H8), arranged!(sxtl2 D2 S4)],
        };
        let half = self.op1(forms[from.ilog2() as usize - 3], x);
        self.extend_from(half, 2 * offset % VECTOR_BYTES, [2 * from, to], is_signed)
    }

    /// Bytes under `first` wrap around, and so are past any piece of a table of 256.
    fn counted_from(&mut self, bytes: Reg, first: usize) -> Reg {
        if first == 0 {
            return bytes;
        }
        let first = self.splat(8, first as i64, VECTOR_BYTES);
        self.integer_op(BinaryOp::Sub, Order::Unsigned, 8, bytes, first)
    }

    /// Those of each lane's entry, in a table of at most 256 bytes.
    fn byte_numbers(&mut self, bits: u32, index: Reg) -> Reg {
        let [sizes, offsets] = [[bits as u8 / 8; 8], [0, 1, 2, 3, 4, 5, 6, 7]]
            .map(|bytes| self.splat(bits, i64::from_le_bytes(bytes), VECTOR_BYTES));
        let starts = self.integer_op(BinaryOp::Mul, Order::Unsigned, bits, index, sizes);
        self.integer_op(BinaryOp::Or, Order::Unsigned, bits, starts, offsets)
    }
}
