//! Moves data between lanes, and between lane widths.

use hotstub_ir::{Stamp, Tabulation};

use super::{BytePick, Reg, Shape, Vectors};

pub trait Shuffles: Vectors {
    /// Moves `shape.count` lanes, from lane `first` on, to the bottom of a register.
    fn extract(&mut self, x: Reg, shape: Shape, first: u32) -> Reg;
    /// `low` and then `high`, each of `half_bytes`, which is at least 16 or half of a register.
    fn concatenate(&mut self, low: Reg, high: Reg, half_bytes: u32) -> Reg;
    /// Within each 16 bytes, the lanes of the low or the high halves of `x` and `y`, in turns.
    fn interleave(&mut self, bits: u32, is_high: bool, x: Reg, y: Reg) -> Reg;
    fn extend(&mut self, x: Reg, from_bits: u32, to: Shape, is_signed: bool) -> Reg;
    /// Keeps the low half of each lane of one or two registers. `range` holds the lanes' values.
    fn truncate(&mut self, low: Reg, high: Option<Reg>, from_bits: u32, range: Stamp) -> Reg;
    /// The bytes within which one instruction moves bytes at will.
    fn permute_reach(&self) -> u32;
    /// The even or the odd lanes of two whole registers.
    fn every_other(&mut self, pair: [Reg; 2], bits: u32, is_odd: bool) -> Reg;
    /// The entry for each byte.
    fn tabulated(&mut self, table: &Tabulation, index: Reg) -> Reg;
    /// Each of the first lanes, of 32 or 64 bits, gets the one that `order` names. `x` has at most 32 bytes.
    fn permute(&mut self, x: Reg, bits: u32, order: &[u32]) -> Reg;
    /// Moves `x` up by `distance` bytes, a multiple of 4 and at most half the register, with the top of `below` under it.
    fn shift_in(&mut self, below: Reg, x: Reg, distance: u32) -> Reg;
    /// One lane of 32 or 64 bits, in all the lanes of a whole register.
    fn broadcast_lane(&mut self, bits: u32, x: Reg, lane: u32) -> Reg;
    /// Splits a table's registers into the pieces that one instruction of [`Shuffles::look_up`] can index.
    fn table_pieces(&mut self, bits: u32, table: &[Reg]) -> Vec<Reg>;
    /// A lane whose index is past the table gets anything. Not every target has it for 16 and 64 bits.
    fn look_up(&mut self, bits: u32, pieces: &[Reg], index: Reg) -> Reg;
    /// Within each 16 bytes, each byte gets the one that its `control` names, or zero for 0x80.
    fn shuffle_bytes(&mut self, x: Reg, control: Reg) -> Reg;
    /// There are at most [`Shuffles::permute_reach`] picks, and each such piece of the sources is permuted alike.
    fn permute_bytes(&mut self, sources: &[Reg], picks: &[BytePick]) -> Reg;

    fn reverse_lanes(&mut self, x: Reg, shape: Shape) -> Reg {
        let (size, span) = (shape.bits / 8, shape.used_bytes().min(self.permute_reach()));
        if shape.count == 1 {
            return x;
        }
        let picks: Vec<_> = (0..span).map(|byte| Some((0, span - size - byte / size * size + byte % size))).collect();
        let reversed = self.permute_bytes(&[x], &picks);
        if span < shape.used_bytes() { self.permute(reversed, 64, &[2, 3, 0, 1]) } else { reversed }
    }

    /// Puts the given bytes of each lane in its 16-bit pieces, and clears the rest.
    fn spread_bytes(&mut self, bits: u32, x: Reg, bytes: &[u32]) -> Reg {
        const CLEAR: u8 = 0x80;
        let size = bits / 8;
        let pick = |at: u32| {
            let byte = bytes.get((at % size / 2) as usize).filter(|_| at.is_multiple_of(2));
            byte.map_or(CLEAR, |byte| (at % 16 / size * size + byte) as u8)
        };
        let control = self.constant((0..x.bytes).map(pick).collect(), x.bytes);
        self.shuffle_bytes(x, control)
    }

    /// Two registers of `short`s for one of indices, from tables of their low and their high bytes.
    fn look_up_shorts(&mut self, tables: [&[Reg]; 2], index: Reg) -> [Reg; 2] {
        // Interleaving works within 16 bytes; this order of a wider register's quarters makes up for that.
        let index = if self.vector_bytes() > 16 { self.permute(index.view(32), 64, &[0, 2, 1, 3]) } else { index };
        let [low, high] = tables.map(|pieces| self.look_up(8, pieces, index));
        [false, true].map(|is_high| self.interleave(8, is_high, low, high))
    }

    /// To the left, by a multiple of 8.
    fn rotate_bytes(&mut self, bits: u32, x: Reg, count: u32) -> Reg {
        let source = |byte: u32| byte / (bits / 8) * (bits / 8) + (byte + (bits - count) / 8) % (bits / 8);
        self.permute_bytes(&[x], &Vec::from_iter((0..16).map(|byte| Some((0, source(byte))))))
    }
}
