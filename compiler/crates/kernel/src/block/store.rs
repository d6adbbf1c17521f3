//! A block's stores.

use hotstub_ir::{Condition, Rule};
use hotstub_lanes::{Lane, LaneOp, LaneStore, Order};

use super::cursor::packs;
use crate::writer::Writer;
use crate::{BitOp, Mask, Mem, Reg, Shape, lane_bytes};

/// The lanes that a general register has bits for.
const LANES_IN_A_WORD: u32 = 64;

/// Some parts of one store, computed and waiting.
struct Ready {
    position: usize,
    first: u32,
    /// By part.
    values: Vec<Vec<Reg>>,
    masks: Vec<Mask>,
}

impl Writer<'_> {
    /// Puts the block's lanes side by side on the stack.
    pub fn spill(&mut self, values: Lane) -> Mem {
        if let LaneOp::Exported(export) = self.program.op(values) {
            return self.exports[export];
        }
        let shape = self.shape_of(values);
        let spilled = self.machine.scratch(self.block.lanes * shape.bits / 8);
        for part in self.parts(shape.bits) {
            let lanes = self.value(values, part);
            self.machine.store(spilled.plus(part * shape.used_bytes()), lanes, shape.used_bytes());
        }
        spilled
    }

    /// Whether a store has a condition and no instruction for that.
    fn goes_through_stack(&self, store: &LaneStore) -> bool {
        let has_mask = store.when.is_some() || self.block.first.is_some();
        has_mask && (self.is_reversed(store.stream) || !self.machine.masks_memory(store.stream.elem.bits()))
    }

    /// Such a store ends with a branch that the data decides, which a longer block takes less often.
    pub fn stores_through_stack(&self) -> bool {
        self.program.stores.iter().any(|store| self.goes_through_stack(store))
    }

    /// Takes the lanes in groups, in the order of their iterations. Each group's loads precede its stores, which
    /// may overwrite what they read. Returns the new cursors.
    pub fn store_all(&mut self) -> Vec<Vec<Reg>> {
        if self.program.copies > 1 {
            self.store_runs();
            return Vec::new();
        }
        let mut cursors = self.cursors_after_loads();
        let group_lanes = if self.stores_through_stack() { LANES_IN_A_WORD } else { self.natural_lanes() };
        let group_lanes = group_lanes.min(1 << self.block.lanes.trailing_zeros());
        let groups = self.block.lanes / group_lanes;
        for group in 0..groups {
            let first = group_lanes * if self.is_descending { groups - 1 - group } else { group };
            let (staged, direct): (Vec<_>, Vec<_>) =
                (0..self.program.stores.len()).partition(|&it| self.goes_through_stack(&self.program.stores[it]));
            let staged =
                Vec::from_iter(staged.into_iter().map(|position| self.stage_on_stack(position, first, group_lanes)));
            let ready = Vec::from_iter(direct.into_iter().map(|position| self.prepare(position, first, group_lanes)));
            ready.into_iter().for_each(|ready| self.commit(ready, &mut cursors));
            staged.into_iter().for_each(|staged| self.commit_from_stack(staged, &mut cursors));
        }
        cursors
    }

    fn store_runs(&mut self) {
        self.findings.rules.insert(Rule::CopiesAsOneRun);
        let (program, mut ready) = (self.program, Vec::new());
        for run in 0..program.copies {
            self.block.run = Some(run);
            for LaneStore { stream, values, .. } in &program.stores {
                let shape = self.shape(stream.elem.bits());
                for (part, value) in (0..).zip(self.all_parts(values[0])) {
                    ready.push((self.lane_address(*stream, part * shape.count), value, shape.used_bytes()));
                }
            }
            let earlier = std::mem::take(&mut self.emitted);
            (self.emitted.scalars, self.emitted.offsets) = (earlier.scalars, earlier.offsets);
        }
        self.block.run = None;
        ready.into_iter().for_each(|(to, value, bytes)| self.machine.store(to, value, bytes));
    }

    fn prepare(&mut self, position: usize, first: u32, lanes: u32) -> Ready {
        let &LaneStore { stream, ref values, when, .. } = &self.program.stores[position];
        let (shape, mut ready) =
            (self.shape(stream.elem.bits()), Ready { position, first, values: Vec::new(), masks: Vec::new() });
        for part in first / shape.count..(first + lanes) / shape.count {
            ready.values.push(values.iter().map(|&value| self.value(value, part)).collect());
            ready.masks.extend(self.store_mask(when, shape, part));
        }
        ready
    }

    pub fn store_mask(&mut self, when: Option<Lane>, shape: Shape, part: u32) -> Option<Mask> {
        let is_new = self.block.first.map(|first| {
            let numbers = lane_bytes(shape.bits, (part * shape.count..(part + 1) * shape.count).map(i64::from));
            let operands =
                [self.machine.constant(numbers, shape.register_bytes()), self.machine.broadcast(shape.bits, first)];
            !self.machine.compare_lanes((Condition::Less, Order::Signed), shape.bits, operands, false)
        });
        let masks = [when.map(|when| self.mask(when, part)), self.active_from(part * shape.count, shape), is_new];
        masks.into_iter().flatten().reduce(|x, y| self.machine.both(x, y))
    }

    /// The cursor of the store at a position, if it has one.
    pub fn cursor_of<'c>(&self, position: usize, cursors: &'c mut [Vec<Reg>]) -> Option<&'c mut Reg> {
        let stores = &self.program.stores;
        packs(&&stores[position]).then(|| &mut cursors[stores[..position].iter().filter(packs).count()][0])
    }

    fn commit(&mut self, Ready { position, first, values, masks }: Ready, cursors: &mut [Vec<Reg>]) {
        let (store, stream) = (&self.program.stores[position], self.program.stores[position].stream);
        let shape = self.shape(stream.elem.bits());
        self.findings.rules.extend(store.when.map(|_| Rule::MaskedMemory));
        for (number, mut values) in values.into_iter().enumerate() {
            let first = first + number as u32 * shape.count;
            match (masks.get(number), self.cursor_of(position, cursors)) {
                (Some(&mask), Some(cursor)) => {
                    let written = self.written_lanes(store, mask, first / shape.count);
                    let (packed, bits) =
                        (self.machine.compress(values[0], written, shape), self.machine.mask_bits(written, shape));
                    let count = self.machine.bits(BitOp::Count, bits);
                    let filled = self.machine.first_lanes(count, shape.bits);
                    self.machine.store_under(Mem::at(*cursor), packed, shape.bits, filled);
                    *cursor = match written.reg == mask.reg {
                        true => self.machine.address_of(Mem::at(*cursor).indexed(count, stream.elem.size())),
                        false => self.advanced(*cursor, stream, mask, shape),
                    };
                }
                (Some(&mask), None) => {
                    let (to, mask) = (self.lane_address(stream, first), self.machine.exact_mask(mask, shape));
                    self.machine.store_under(to, values[0], shape.bits, mask);
                }
                (None, _) => {
                    if self.is_reversed(stream) {
                        values.iter_mut().for_each(|value| *value = self.machine.reverse_lanes(*value, shape));
                    }
                    let to = self.lowest_address(stream, first, shape.count);
                    match values[..] {
                        [value] => self.machine.store(to, value, shape.used_bytes()),
                        _ => self.machine.store_interleaved(to, &values, shape),
                    }
                }
            }
        }
    }
}
