//! Small tables, in registers. Nothing past the entries is read: a table that does not fill its registers is copied first.

use hotstub_ir::{BinaryOp, Elem, Stamp};
use hotstub_lanes::{Lane, Table};

use super::Block;
use crate::Mask;
use crate::writer::{CALL, Writer};
use crate::{Mem, Reg};

impl Writer<'_> {
    /// Emits, at the start of the kernel, code for a block whose lanes are the table's entries.
    fn over_entries(
        &mut self,
        table: Table,
        key: (Lane, Option<u32>),
        emit: impl FnOnce(&mut Self) -> Vec<Reg>,
    ) -> Vec<Reg> {
        self.in_scope(CALL, |it| {
            let pieces = it.emitted.tables.get(&key).cloned().unwrap_or_else(|| {
                let start = Mem::at(it.scalar(table.pointer));
                let entries = Some(it.padded(start, table.entries, table.elem));
                let block = Block::new(table.entries.next_power_of_two(), it.block.iteration, Vec::new());
                let outer = std::mem::replace(&mut it.block, Block { entries, ..block });
                let parts = emit(it);
                it.block = outer;
                it.machine.table_pieces(if key.1.is_some() { 8 } else { it.program.bits(key.0) }, &parts)
            });
            it.emitted.tables.entry(key).or_insert(pieces).clone()
        })
    }

    /// The entries in a place from which a power of two of them may be read.
    fn padded(&mut self, table: Mem, entries: u32, elem: Elem) -> Mem {
        if entries.is_power_of_two() {
            return table;
        }
        let bytes = entries * elem.size();
        let (copy, piece) =
            (self.machine.scratch(bytes.next_power_of_two()), self.machine.vector_bytes().min(1 << bytes.ilog2()));
        for start in (0..bytes).step_by(piece as usize).map(|start| start.min(bytes - piece)) {
            let loaded = self.machine.load(table.plus(start), piece);
            self.machine.store(copy.plus(start), loaded, piece);
        }
        copy
    }

    pub fn look_up(&mut self, found: Lane, table: Table, contents: Lane, index: Lane, part: u32) -> Reg {
        let bits = self.program.bits(found);
        if self.program.bits(index) == bits {
            let pieces = self.over_entries(table, (contents, None), |it| it.all_parts(contents));
            let index = self.value(index, part);
            return self.machine.look_up(bits, &pieces, index);
        }
        // The low and the high bytes of two parts' entries are found apart, and then joined.
        let bytes =
            [0, 1].map(|byte| self.over_entries(table, (contents, Some(byte)), |it| it.bytes_of(contents, byte)));
        let per_index = self.shape(8).count / self.shape(16).count;
        let index = self.value(index, part / per_index);
        let parts = self.machine.look_up_shorts([&bytes[0], &bytes[1]], index);
        if per_index == 2 {
            self.emitted.values.insert((found, part ^ 1), parts[(part as usize ^ 1) % 2]);
        }
        parts[(part % per_index) as usize]
    }

    /// One byte of each lane of 16 bits.
    fn bytes_of(&mut self, shorts: Lane, byte: u32) -> Vec<Reg> {
        let parts = self.parts(8).map(|part| {
            let (low, high) = self.halves(self.shape(8), part, |it, part| match (it.value(shorts, part), byte) {
                (lanes, 0) => it.machine.and_with(16, lanes, 0xff),
                (lanes, _) => it.machine.shift(BinaryOp::Ushr, 16, lanes, 8),
            });
            self.machine.truncate(low, high, 16, Stamp::unsigned(8))
        });
        parts.collect()
    }

    /// The outcomes are kept as one bit each.
    pub fn test_table(&mut self, table: Table, outcomes: Lane, index: Lane, part: u32) -> Mask {
        let pieces = self.over_entries(table, (outcomes, None), |it| {
            let (packed, shape) = (it.machine.scratch(32), it.shape(8));
            for part in it.parts(8) {
                let mask = it.mask(outcomes, part);
                let bits = it.machine.mask_bits(mask, shape).view(shape.count / 8);
                it.machine.store_scalar(packed.plus(part * shape.count / 8), bits);
            }
            let (bytes, whole) = ((it.block.lanes / 8).max(16), it.machine.vector_bytes());
            (0..bytes).step_by(whole as usize).map(|at| it.machine.load(packed.plus(at), bytes.min(whole))).collect()
        });
        let index = self.value(index, part);
        let (byte_number, bit_number) =
            (self.machine.shift(BinaryOp::Ushr, 8, index, 3), self.machine.and_with(8, index, 7));
        let byte = self.machine.look_up(8, &pieces, byte_number);
        let bits = self.machine.splat(64, i64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]), index.bytes);
        let bit = self.machine.look_up(8, &[bits], bit_number);
        self.machine.test_bits(8, byte, bit)
    }
}
