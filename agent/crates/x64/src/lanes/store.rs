//! A block's stores.

use hotstub_ir::{Node, Rule};
use hotstub_vectorize::Store;

use super::{Emitted, Lanes, copies};
use crate::machine::{Mem, Reg};
use crate::simd::{Mask, Shape};

/// One part of one store, computed and waiting.
struct Ready {
    position: usize,
    first: u32,
    values: Vec<Reg>,
    mask: Option<Mask>,
}

impl Lanes<'_> {
    /// Where each compress starts.
    pub fn first_cursors(&mut self) -> Vec<Vec<Reg>> {
        let compresses =
            self.plan.stores.iter().filter(|store| matches!(store, Store::Compress { .. })).map(Store::stream);
        compresses
            .map(|stream| {
                vec![self.simd.code.address_of(Mem::at(self.pointers[stream.pointer]).plus(stream.displacement))]
            })
            .collect()
    }

    /// Takes the lanes in groups, in the order of their iterations. Each group's loads precede its stores, which
    /// may overwrite what they read. Returns the compresses' new cursors.
    pub fn store_all(&mut self) -> Vec<Vec<Reg>> {
        if let Some(copies) = copies::count(self.plan) {
            self.store_runs(copies);
            return Vec::new();
        }
        let mut cursors = self.block.state[self.plan.carried.len()..].to_vec();
        let group_lanes = self.natural_lanes().min(self.block.lanes);
        let groups = self.block.lanes / group_lanes;
        for group in 0..groups {
            let first = group_lanes * if self.is_descending { groups - 1 - group } else { group };
            let ready: Vec<Ready> =
                (0..self.plan.stores.len()).flat_map(|position| self.prepare(position, first, group_lanes)).collect();
            ready.into_iter().for_each(|ready| self.commit(ready, &mut cursors));
        }
        cursors
    }

    fn store_runs(&mut self, copies: u32) {
        self.rules.insert(Rule::CopiesAsOneRun);
        let (plan, mut ready) = (self.plan, Vec::new());
        for run in 0..copies {
            self.block.run = Some(run);
            for store in &plan.stores {
                let Store::Stream { stream, values, .. } = store else { unreachable!("copies store to streams") };
                let shape = self.shape(stream.elem.bits());
                for (part, value) in (0..).zip(self.all_parts(values[0], shape.bits)) {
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
        let store = &self.plan.stores[position];
        let shape = self.shape(store.stream().elem.bits());
        let (values, when) = match store {
            Store::Stream { values, when, .. } => (&values[..], *when),
            Store::Compress { value, when, .. } => (std::slice::from_ref(value), Some(*when)),
        };
        let ready = (first / shape.count..(first + lanes) / shape.count).map(|part| Ready {
            position,
            first: part * shape.count,
            values: values.iter().map(|&value| self.value(value, shape.bits, part)).collect(),
            mask: self.store_mask(when, shape, part),
        });
        ready.collect()
    }

    fn store_mask(&mut self, when: Option<Node>, shape: Shape, part: u32) -> Option<Mask> {
        let masks = [when.map(|when| self.mask(when, shape.bits, part)), self.active_from(part * shape.count, shape)];
        masks.into_iter().flatten().reduce(|x, y| self.simd.both(x, y))
    }

    fn commit(&mut self, Ready { position, first, mut values, mask }: Ready, cursors: &mut [Vec<Reg>]) {
        let (stores, stream) = (&self.plan.stores, self.plan.stores[position].stream());
        let shape = self.shape(stream.elem.bits());
        match (&stores[position], mask) {
            (Store::Compress { .. }, Some(mask)) => {
                let cursor = &mut cursors
                    [stores[..position].iter().filter(|store| matches!(store, Store::Compress { .. })).count()][0];
                *cursor = self.simd.store_compressed(*cursor, values[0], mask, shape);
            }
            (_, Some(mask)) => {
                let (to, size) = (self.lane_address(stream, first), stream.elem.size() as i32);
                self.simd.store_selected(
                    to,
                    if self.is_reversed(stream) { -size } else { size },
                    values[0],
                    mask,
                    shape,
                );
            }
            (_, None) => {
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
