//! Loads and stores at cursors that move only for some lanes. A block's state has each cursor as an address: first those
//! of the stores, and then those of the loads.

use hotstub_lanes::{Lane, LaneStore, Placement, Stream};

use crate::writer::Writer;
use crate::{BitOp, Mask, Shape};
use crate::{Mem, Reg};

pub fn packs(store: &&LaneStore) -> bool {
    store.placement != Placement::InStep
}

impl Writer<'_> {
    pub fn first_cursors(&mut self) -> Vec<Vec<Reg>> {
        let written = self.program.stores.iter().filter(packs).map(|store| store.stream);
        let streams = written.chain(self.program.expansions().map(|(_, stream, _)| stream));
        let starts = Vec::from_iter(streams.map(|stream| self.start_of(stream)));
        starts.into_iter().map(|start| vec![self.machine.address_of(start)]).collect()
    }

    /// Those of the loads have passed the whole block, and those of the stores have not moved yet.
    pub fn cursors_after_loads(&mut self) -> Vec<Vec<Reg>> {
        let stores = self.program.stores.iter().filter(packs).count();
        let mut cursors = self.block.state[self.program.states.len()..][..stores].to_vec();
        for (lane, stream, when) in self.program.expansions() {
            cursors.push(vec![self.load_cursor(lane, stream, when, self.parts(self.program.bits(lane)).end)]);
        }
        cursors
    }

    pub fn advanced(&mut self, cursor: Reg, stream: Stream, mask: Mask, shape: Shape) -> Reg {
        let selected = self.machine.mask_bits(mask, shape);
        let count = self.machine.bits(BitOp::Count, selected);
        self.machine.address_of(Mem::at(cursor).indexed(count, stream.elem.size()))
    }

    fn load_cursor(&mut self, lane: Lane, stream: Stream, when: Lane, part: u32) -> Reg {
        if part == 0 {
            let later = self.program.expansions().filter(|&(other, ..)| other > lane).count();
            return self.block.state[self.block.state.len() - 1 - later][0];
        }
        let cursor = self.emitted.cursors.get(&(lane, part)).copied().unwrap_or_else(|| {
            let (before, mask) = (self.load_cursor(lane, stream, when, part - 1), self.mask(when, part - 1));
            self.advanced(before, stream, mask, self.shape_of(lane))
        });
        self.emitted.cursors.insert((lane, part), cursor);
        cursor
    }

    /// It reads an element for each lane, which the entry has room for: it takes the cursor to move in every iteration.
    pub fn expand(&mut self, lane: Lane, stream: Stream, when: Lane, part: u32) -> Reg {
        let (cursor, mask, shape) =
            (self.load_cursor(lane, stream, when, part), self.mask(when, part), self.shape_of(lane));
        let packed = self.machine.load_elements(Mem::at(cursor), stream.elem, shape.count);
        self.machine.expand(packed, mask, shape)
    }

    /// The lanes of a part that a store at a cursor writes. Of those that would be overwritten, only the block's last is
    /// not, by the time that the block ends.
    pub fn written_lanes(&mut self, store: &LaneStore, mask: Mask, part: u32) -> Mask {
        let shape = self.shape(store.stream.elem.bits());
        if store.placement != Placement::Overwriting || part + 1 < self.parts(shape.bits).end {
            return mask;
        }
        let last = self.machine.last_lane(shape);
        self.machine.either(mask, last)
    }
}
