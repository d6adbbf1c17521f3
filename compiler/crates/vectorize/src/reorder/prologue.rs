//! Fills the tables on the stack, and checks every row: its class, its length, and that no other subscripts lead to it.
//!
//! No collection can start while a kernel runs, and each reference is read once. So another thread cannot make the nest
//! leave an object, or meet a row that has not been checked.

use hotstub_ir::BinaryOp::{Add, And, Max, Min, Mul, Ushr};
use hotstub_ir::{Condition, Elem, FieldId, GuardKind, Node, Op, Ty};

use super::emit::Emitter;
use super::memory::{Memory, Owner, Place};
use super::tree::long;
use crate::polynomial::Polynomial;
use crate::regions::following;
use crate::{Repeat, Step, Stream};

/// The stack has room for so many addresses and packed values, of 8 bytes each.
pub const MAX_ENTRIES: i64 = 4096;
/// A set of rows is a hash table of 16-bit positions among the entries, counted from 1.
const SLOTS: [i64; 5] = [64, 256, 1024, 4096, 8192];
const SET_START: i64 = 8 * MAX_ENTRIES;
pub const TABLES_END: i64 = SET_START + 2 * SLOTS[SLOTS.len() - 1];
const HASH_FACTOR: i64 = 0x61c8_8646_80b5_83eb;

/// Where a table is among the entries, and which indices into each of its owners it covers.
#[derive(Clone)]
pub struct Extent {
    pub start: Polynomial,
    pub size: Polynomial,
    pub low: Polynomial,
    pub high: Polynomial,
    pub span: Polynomial,
}

type Steps = Vec<Step<Node>>;

impl Emitter<'_, '_> {
    /// Gives each table and each packed field its entries. Gives how many those are.
    pub fn lay_out(&mut self) -> Option<Node> {
        let mut used = Polynomial::constant(0);
        for table in self.nest.tables.clone() {
            let nest = &mut *self.nest;
            let (low, high) = (nest.exact_extreme(Min, &table.lows)?, nest.exact_extreme(Max, &table.highs)?);
            let [lowest, highest, span] =
                [low.clone(), high.clone(), (&high - &low).plus(1)].map(|it| long(&mut nest.graph, &it));
            let (span, graph) = (nest.graph.binary_with(Max, span, 0), &mut nest.graph);
            let mut stops = vec![graph.compare_with(Condition::Less, lowest, 0)];
            let size = match table.owner {
                Owner::Table(owner) => long(graph, &self.extents[owner].size),
                Owner::Array(array) => {
                    let length = graph.make(Ty::I32, Op::Length(array, None));
                    let length = graph.convert(Ty::I64, length);
                    let is_inside = graph.compare(Condition::Less, highest, length);
                    stops.push(graph.not(is_inside));
                    graph.long(1)
                }
            };
            let capped = graph.binary_with(Min, span, MAX_ENTRIES + 1);
            let size = graph.binary(Mul, size, capped);
            let size = Polynomial::factor(graph.binary_with(Min, size, MAX_ENTRIES + 1));
            stops.into_iter().for_each(|it| nest.stop_if(it, GuardKind::Safety));
            self.extents.push(Extent {
                start: used.clone(),
                size: size.clone(),
                low,
                high,
                span: Polynomial::factor(span),
            });
            used = &used + &size;
        }
        for (memory, it) in self.nest.memories.iter().enumerate() {
            if let Place::Packed(table, _) = it.place {
                self.starts.insert(memory, used.scaled(8));
                used = &used + &self.extents[table].size;
            }
        }
        let (used, most) = (long(&mut self.nest.graph, &used), self.nest.graph.long(MAX_ENTRIES));
        let overflows = self.nest.graph.compare(Condition::Less, most, used);
        self.nest.stop_if(overflows, GuardKind::Safety);
        Some(used)
    }

    /// An element at `base + bytes`.
    fn at(&mut self, base: Node, bytes: &Polynomial, elem: Elem) -> Stream {
        let displacement = Some(bytes.constant_term()).filter(|it| it.abs() < 1 << 20).unwrap_or(0);
        let index = long(&mut self.nest.graph, &bytes.plus(-displacement));
        Stream { base, index, scale: 1, displacement: displacement as i32, stride: 0, elem }
    }

    fn read(&mut self, steps: &mut Steps, base: Node, bytes: &Polynomial, elem: Elem) -> Node {
        let variable = self.nest.graph.new_variable(elem.ty());
        steps.push(Step::Read(variable, self.at(base, bytes, elem)));
        variable
    }

    fn put(&mut self, steps: &mut Steps, bytes: &Polynomial, elem: Elem, value: Node) {
        steps.push(Step::Write { to: self.at(self.scratch, bytes, elem), value, when: self.nest.graph.boolean(true) });
    }

    fn each(
        &mut self,
        count: &Polynomial,
        body: impl FnOnce(&mut Self, Polynomial) -> Option<Steps>,
    ) -> Option<Step<Node>> {
        let graph = &mut self.nest.graph;
        let (counter, limit) = (graph.new_variable(Ty::I32), Some(long(graph, count)));
        let position = graph.convert(Ty::I64, counter);
        let (steps, (phis, results, at_end)) = (body(self, Polynomial::factor(position))?, Default::default());
        Some(Step::Loop(Box::new(Repeat {
            counter,
            position,
            limit,
            typical_passes: Some(4),
            phis,
            steps,
            results,
            at_end,
        })))
    }

    pub fn field_offset(&self, field: FieldId) -> Option<i32> {
        self.nest.samples.map_or(Some(0), |it| it.heap.field_offset(self.nest.graph.field(field)))
    }

    pub fn prologue(&mut self) -> Option<Steps> {
        let mut steps = Vec::new();
        for table in 0..self.nest.tables.len() {
            if let Owner::Array(array) = self.nest.tables[table].owner {
                let object = self.pass(array, None);
                let object =
                    self.nest.graph.binary_with(Add, object, (-self.layout?.element_offset(Some(Elem::Int))).into());
                steps.push(self.fill(table, object, &Polynomial::constant(0))?);
            }
        }
        steps.extend(self.keep_rows_apart()?);
        Some(self.nest.stops.iter().map(|&it| Step::Stop(it)).chain(steps).collect())
    }

    /// Follows the references of one owner, which has this position in its own table.
    fn fill(&mut self, table: usize, owner: Node, position: &Polynomial) -> Option<Step<Node>> {
        let (extent, own, layout) = (self.extents[table].clone(), self.nest.tables[table].clone(), self.layout?);
        let class_word = self.nest.samples.map_or(Some(0), |it| it.heap.class_word(own.class))?;
        hotstub_ir::position_or_push(&mut self.classes, own.class);
        self.each(&extent.span, |it, step| {
            let offset = own.field.map_or(Some(layout.element_offset(None)), |field| it.field_offset(field))?;
            let bytes = (&extent.low + &step).scaled(layout.reference_size().into()).plus(offset.into());
            let from = it.at(owner, &bytes, if layout.compression.is_some() { Elem::Int } else { Elem::Long });
            let object = it.nest.graph.new_variable(Ty::Ref);
            let mut steps = Vec::from(following(&mut it.nest.graph, layout, from, class_word, object));
            let (address, position) =
                (it.nest.graph.reinterpret(Ty::I64, object), &position.times(&extent.span) + &step);
            it.put(&mut steps, &(&extent.start + &position).scaled(8), Elem::Long, address);
            it.check_length(&mut steps, table, address)?;
            for (memory, Memory { place, elem, .. }) in it.nest.memories.clone().into_iter().enumerate() {
                if let (Place::Packed(_, field), true) = (place, place.table() == Some(table)) {
                    let value =
                        it.read(&mut steps, address, &Polynomial::constant(it.field_offset(field)?.into()), elem);
                    it.put(&mut steps, &(&it.starts[&memory] + &position.scaled(elem.size().into())), elem, value);
                }
            }
            it.keep_from_arrays(&mut steps, table, address)?;
            for inner in 0..it.nest.tables.len() {
                if it.nest.tables[inner].owner == Owner::Table(table) {
                    steps.push(it.fill(inner, address, &position)?);
                }
            }
            Some(steps)
        })
    }

    fn check_length(&mut self, steps: &mut Steps, table: usize, address: Node) -> Option<()> {
        let own = self.nest.tables[table].clone();
        let inner = self
            .nest
            .tables
            .iter()
            .zip(&self.extents)
            .filter(|it| it.0.owner == Owner::Table(table) && it.0.field.is_none());
        let mut lasts = Vec::from_iter(inner.map(|it| it.1.high.clone()));
        if !own.last_elements.is_empty() {
            lasts.push(self.nest.exact_extreme(Max, &own.last_elements)?);
        } else if lasts.is_empty() && own.length.is_none() {
            return Some(());
        }
        let length = self.read(steps, address, &Polynomial::constant(self.layout?.length_offset.into()), Elem::Int);
        let graph = &mut self.nest.graph;
        let mut holds = Vec::from_iter(own.length.map(|expected| graph.compare(Condition::Equal, length, expected)));
        for last in lasts {
            let (last, length) = (long(graph, &last), graph.convert(Ty::I64, length));
            holds.push(graph.compare(Condition::Less, last, length));
        }
        steps.extend(holds.into_iter().map(|it| Step::Stop(graph.not(it))));
        Some(())
    }

    /// The memory outside a table that it must not share an object with.
    fn rivals(&self, table: usize) -> Vec<Memory> {
        let memories = &self.nest.memories;
        let own = memories.iter().filter(|it| it.place.table() == Some(table));
        let clashes = |x: &Memory| own.clone().any(|y| x.is_like(y) && (x.is_written || y.is_written));
        memories.iter().filter(|it| it.place.table() != Some(table) && clashes(it)).cloned().collect()
    }

    fn keep_from_arrays(&mut self, steps: &mut Steps, table: usize, address: Node) -> Option<()> {
        for Memory { place, elem, .. } in self.rivals(table) {
            if let Place::Array(array) = place {
                let (elements, offset) = (self.pass(array, Some(elem)), self.layout?.element_offset(Some(elem)));
                let object = self.nest.graph.binary_with(Add, elements, (-offset).into());
                steps.push(Step::Stop(self.nest.graph.compare(Condition::Equal, object, address)));
            }
        }
        Some(())
    }

    /// Puts the rows that are written in a set, and looks there for those that could be the same.
    fn keep_rows_apart(&mut self) -> Option<Steps> {
        let is_written = |table| self.nest.memories.iter().any(|it| it.is_written && it.place.table() == Some(table));
        let (written, mut read): (Vec<usize>, Vec<usize>) = (0..self.extents.len()).partition(|&it| is_written(it));
        read.retain(|&table| self.rivals(table).iter().any(|it| it.place.table().is_some()));
        let Some(count) = written.iter().map(|&it| self.extents[it].size.clone()).reduce(|x, y| &x + &y) else {
            return Some(Vec::new());
        };
        let graph = &mut self.nest.graph;
        let (count, most, zero) = (long(graph, &count), graph.long(SLOTS[SLOTS.len() - 1]), graph.long(0));
        let slots = SLOTS.into_iter().rfold(most, |larger, slots| {
            let (fits, slots) = (graph.compare_with(Condition::Less, count, slots / 6), graph.long(slots));
            graph.select(fits, slots, larger)
        });
        let (words, mask) = (graph.binary_with(Ushr, slots, 4), graph.binary_with(Add, slots, -1));
        let mut steps = vec![self.each(&Polynomial::factor(words), |it, word| {
            let mut steps = Vec::new();
            (0..4).for_each(|part| it.put(&mut steps, &word.scaled(32).plus(SET_START + 8 * part), Elem::Long, zero));
            Some(steps)
        })?];
        for (table, adds) in written.into_iter().map(|it| (it, true)).chain(read.into_iter().map(|it| (it, false))) {
            let Extent { start, size, .. } = self.extents[table].clone();
            steps.push(self.each(&size, |it, step| Some(it.look_up(&(&start + &step), mask, adds)))?);
        }
        Some(steps)
    }

    /// Stops if the set has an entry's row. The search ends, since there are more slots than entries.
    fn look_up(&mut self, entry: &Polynomial, mask: Node, adds: bool) -> Steps {
        let (mut steps, mut probe) = (Vec::new(), Vec::new());
        let row = self.read(&mut steps, self.scratch, &entry.scaled(8), Elem::Long);
        let graph = &mut self.nest.graph;
        let [slot, free, counter] = [Ty::I64, Ty::I64, Ty::I32].map(|ty| graph.new_variable(ty));
        let hash = graph.binary_with(Mul, row, HASH_FACTOR);
        let [first, next] =
            [graph.binary_with(Ushr, hash, 51), graph.binary_with(Add, slot, 1)].map(|it| graph.binary(And, it, mask));
        let place = |slot| Polynomial::factor(slot).scaled(2).plus(SET_START);
        let taken = self.read(&mut probe, self.scratch, &place(slot), Elem::Char);
        probe.push(Step::Leave(self.nest.graph.compare_with(Condition::Equal, taken, 0), vec![slot]));
        let other = self.read(&mut probe, self.scratch, &Polynomial::factor(taken).plus(-1).scaled(8), Elem::Long);
        let graph = &mut self.nest.graph;
        probe.push(Step::Stop(graph.compare(Condition::Equal, other, row)));
        steps.push(Step::Loop(Box::new(Repeat {
            counter,
            position: graph.convert(Ty::I64, counter),
            limit: None,
            typical_passes: Some(1),
            phis: vec![[slot, first, next]],
            steps: probe,
            results: vec![free],
            at_end: Vec::new(),
        })));
        if adds {
            let number = super::tree::int(graph, &entry.plus(1));
            self.put(&mut steps, &place(free), Elem::Char, number);
        }
        steps
    }
}
