//! Loads and stores at cursors that move only for some lanes. A block's state has each cursor as an address: first those
//! of the stores, and then those of the loads.

use hotstub_lanes::{Lane, LaneStore, Placement, Stream};
use iced_x86::Mnemonic;

use super::BlockWriter;
use crate::machine::{Mem, Reg};
use crate::simd::{Mask, Shape};

pub fn packs(store: &&LaneStore) -> bool {
    store.placement != Placement::InStep
}

impl BlockWriter<'_> {
    pub fn first_cursors(&mut self) -> Vec<Vec<Reg>> {
        let written = self.program.stores.iter().filter(packs).map(|store| store.stream);
        let streams = written.chain(self.program.expansions().map(|(_, stream, _)| stream));
        let starts = streams.map(|stream| Mem::at(self.pointers[stream.pointer]).plus(stream.displacement));
        starts.map(|start| vec![self.simd.code.address_of(start)]).collect()
    }

    /// Those of the loads have passed the whole block, and those of the stores have not moved yet.
    pub(super) fn cursors_after_loads(&mut self) -> Vec<Vec<Reg>> {
        let stores = self.program.stores.iter().filter(packs).count();
        let mut cursors = self.block.state[self.program.states.len()..][..stores].to_vec();
        for (lane, stream, when) in self.program.expansions() {
            cursors.push(vec![self.load_cursor(lane, stream, when, self.parts(self.program.bits(lane)).end)]);
        }
        cursors
    }

    fn advanced(&mut self, cursor: Reg, stream: Stream, mask: Mask, shape: Shape) -> Reg {
        let selected = self.simd.mask_bits(mask, shape);
        let count = self.simd.code.general(Mnemonic::Popcnt, &[selected.into()]);
        self.simd.code.address_of(Mem::at(cursor).indexed(count, stream.elem.size()))
    }

    fn load_cursor(&mut self, lane: Lane, stream: Stream, when: Lane, part: u32) -> Reg {
        if part == 0 {
            let later = self.program.expansions().filter(|&(other, ..)| other > lane).count();
            return self.block.state[self.block.state.len() - 1 - later][0];
        }
        let cursor = self.block.emitted.cursors.get(&(lane, part)).copied().unwrap_or_else(|| {
            let (before, mask) = (self.load_cursor(lane, stream, when, part - 1), self.mask(when, part - 1));
            self.advanced(before, stream, mask, self.shape_of(lane))
        });
        self.block.emitted.cursors.insert((lane, part), cursor);
        cursor
    }

    /// It reads an element for each lane, which the entry has room for: it takes the cursor to move in every iteration.
    pub(super) fn expand(&mut self, lane: Lane, stream: Stream, when: Lane, part: u32) -> Reg {
        let (cursor, mask, shape) =
            (self.load_cursor(lane, stream, when, part), self.mask(when, part), self.shape_of(lane));
        let packed = self.simd.load_elements(Mem::at(cursor), stream.elem, shape.count);
        self.simd.expand(packed, mask, shape)
    }

    /// Stores the part whose first lane is `first`, and gives the new cursor. Of the lanes that would be overwritten, only
    /// the block's last is not, by the time that the block ends.
    pub(super) fn pack(&mut self, store: &LaneStore, cursor: Reg, values: Reg, mask: Mask, first: u32) -> Reg {
        let shape = self.shape(store.stream.elem.bits());
        if store.placement == Placement::Packed || first + shape.count < self.block.lanes {
            return self.simd.store_compressed(cursor, values, mask, shape);
        }
        let last = self.simd.last_lane(shape);
        let stored = self.simd.either(mask, last);
        self.simd.store_compressed(cursor, values, stored, shape);
        self.advanced(cursor, store.stream, mask, shape)
    }
}
