//! A block's stores.

use hotstub_ir::Rule;
use hotstub_lanes::{Lane, LaneStore};

use super::cursor::packs;
use super::{BlockWriter, Emitted};
use crate::machine::{Mem, Reg};
use crate::simd::{Mask, Shape};

/// One part of one store, computed and waiting.
struct Ready {
    position: usize,
    first: u32,
    values: Vec<Reg>,
    mask: Option<Mask>,
}

impl BlockWriter<'_> {
    /// Puts the block's lanes side by side on the stack.
    pub(super) fn spill(&mut self, values: Lane) -> Mem {
        let shape = self.shape_of(values);
        let spilled = self.simd.code.scratch(self.block.lanes * shape.bits / 8);
        for (part, lanes) in (0..).zip(self.all_parts(values)) {
            self.simd.store(spilled.plus(part * shape.used_bytes()), lanes, shape.used_bytes());
        }
        spilled
    }

    /// Takes the lanes in groups, in the order of their iterations. Each group's loads precede its stores, which
    /// may overwrite what they read. Returns the new cursors.
    pub fn store_all(&mut self) -> Vec<Vec<Reg>> {
        if self.program.copies > 1 {
            self.store_runs();
            return Vec::new();
        }
        let mut cursors = self.cursors_after_loads();
        let group_lanes = self.natural_lanes().min(self.block.lanes);
        let groups = self.block.lanes / group_lanes;
        for group in 0..groups {
            let first = group_lanes * if self.is_descending { groups - 1 - group } else { group };
            let ready: Vec<Ready> = (0..self.program.stores.len())
                .flat_map(|position| self.prepare(position, first, group_lanes))
                .collect();
            ready.into_iter().for_each(|ready| self.commit(ready, &mut cursors));
        }
        cursors
    }

    fn store_runs(&mut self) {
        self.rules.insert(Rule::CopiesAsOneRun);
        let (program, mut ready) = (self.program, Vec::new());
        for run in 0..program.copies {
            self.block.run = Some(run);
            for LaneStore { stream, values, .. } in &program.stores {
                let shape = self.shape(stream.elem.bits());
                for (part, value) in (0..).zip(self.all_parts(values[0])) {
                    ready.push((self.lane_address(*stream, part * shape.count), value, shape.used_bytes()));
                }
            }
            let offsets = std::mem::take(&mut self.block.emitted.offsets);
            self.block.emitted = Emitted { offsets, ..Emitted::default() };
        }
        self.block.run = None;
        ready.into_iter().for_each(|(to, value, bytes)| self.simd.store(to, value, bytes));
    }

    fn prepare(&mut self, position: usize, first: u32, lanes: u32) -> Vec<Ready> {
        let &LaneStore { stream, ref values, when, .. } = &self.program.stores[position];
        let shape = self.shape(stream.elem.bits());
        let ready = (first / shape.count..(first + lanes) / shape.count).map(|part| Ready {
            position,
            first: part * shape.count,
            values: values.iter().map(|&value| self.value(value, part)).collect(),
            mask: self.store_mask(when, shape, part),
        });
        ready.collect()
    }

    fn store_mask(&mut self, when: Option<Lane>, shape: Shape, part: u32) -> Option<Mask> {
        let masks = [when.map(|when| self.mask(when, part)), self.active_from(part * shape.count, shape)];
        masks.into_iter().flatten().reduce(|x, y| self.simd.both(x, y))
    }

    fn commit(&mut self, Ready { position, first, mut values, mask }: Ready, cursors: &mut [Vec<Reg>]) {
        let (stores, stream) = (&self.program.stores, self.program.stores[position].stream);
        let shape = self.shape(stream.elem.bits());
        match mask {
            Some(mask) if packs(&&stores[position]) => {
                let cursor = &mut cursors[stores[..position].iter().filter(packs).count()][0];
                *cursor = self.pack(&stores[position], *cursor, values[0], mask, first);
            }
            Some(mask) => {
                let (to, size) = (self.lane_address(stream, first), stream.elem.size() as i32);
                self.simd.store_selected(
                    to,
                    if self.is_reversed(stream) { -size } else { size },
                    values[0],
                    mask,
                    shape,
                );
            }
            None => {
                if self.is_reversed(stream) {
                    values.iter_mut().for_each(|value| *value = self.simd.reverse_lanes(*value, shape));
                }
                let to = self.lowest_address(stream, first, shape.count);
                match values[..] {
                    [value] => self.simd.store(to, value, shape.used_bytes()),
                    _ => self.simd.store_interleaved(to, &values, shape),
                }
            }
        }
    }
}
