//! From the loops as they run to a kernel's steps.

use std::rc::Rc;

use hotstub_ir::BinaryOp::{Add, Mul};
use hotstub_ir::{ClassId, Elem, InnerPhi, Node, ObjectLayout, Op, Ty};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

use super::bundle::{bundles, place};
use super::expand::{Flat, Lanes};
use super::memory::{Owner, Place};
use super::nest::Nest;
use super::pack::{Move, Packing};
use super::prologue::{Extent, TABLES_END};
use super::tree::{Access, Item, long};
use crate::polynomial::Polynomial;
use crate::regions::{Passed, pass};
use crate::{Repeat, Step, Stream, Transfer};

/// Displacements and scales up to so many elements fit an instruction.
const LARGEST_OFFSET: i64 = 1 << 20;
const LONG_WALK: u32 = 256;
const VECTOR_BYTES: i32 = 32;
const LINE_BYTES: i32 = 64;
const MAX_SCRATCH_BYTES: i64 = TABLES_END + 4096;

pub struct Emitter<'a, 'b> {
    pub nest: &'a mut Nest<'b>,
    pub layout: Option<ObjectLayout>,
    pub scratch: Node,
    pub scratch_bytes: i64,
    pub extents: Vec<Extent>,
    /// For memory on the stack, its distance in bytes from `scratch`.
    pub starts: HashMap<usize, Polynomial>,
    pub passed: Vec<Passed>,
    pub classes: Vec<ClassId>,
    /// The variables that have a value for each lane.
    pub vectors: HashSet<Node>,
    open: Vec<Scope>,
}

#[derive(Default)]
struct Scope {
    counter: Option<Node>,
    /// Whether a row that is the same in all passes is looked up before them.
    lifts_rows: bool,
    steps: Vec<Step<Node>>,
    rows: HashMap<Polynomial, Node>,
}

impl<'a, 'b> Emitter<'a, 'b> {
    pub fn new(nest: &'a mut Nest<'b>) -> Self {
        let (extents, starts, passed, classes, vectors) = Default::default();
        Emitter {
            layout: nest.samples.map_or(Some(ObjectLayout::USUAL), |it| it.heap.layout()),
            scratch: nest.graph.new_variable(Ty::I64),
            scratch_bytes: if nest.tables.is_empty() { 0 } else { TABLES_END },
            open: vec![Scope::default()],
            nest,
            extents,
            starts,
            passed,
            classes,
            vectors,
        }
    }

    pub fn pass(&mut self, object: Node, elem: Option<Elem>) -> Node {
        pass(&mut self.nest.graph, &mut self.passed, object, elem)
    }

    /// By node, whether lanes have a value each.
    pub fn differs(&self) -> Vec<bool> {
        let (graph, mut differs) = (&self.nest.graph, Vec::new());
        for node in graph.nodes() {
            differs.push(self.vectors.contains(&node) || graph.op(node).operands().any(|it| differs[it.index()]));
        }
        differs
    }

    pub fn steps(&mut self, items: &[Item<Box<Flat>>]) -> Option<Vec<Step<Node>>> {
        let mut loops = Vec::from_iter(items.iter().filter_map(Item::as_loop));
        let mut phis = Vec::new();
        while let Some(flat) = loops.pop() {
            loops.extend(flat.items.iter().filter_map(Item::as_loop));
            phis.extend(flat.phis.iter().zip(&flat.results));
            self.vectors.extend(flat.packing.iter().flat_map(|it| &it.vectors));
            self.vectors.extend(flat.lanes.map(|it| it.numbers));
            self.vectors.extend(flat.items.iter().filter_map(|item| match item {
                Item::Read(variable, from) if flat.lanes.is_some_and(|it| from.has(it.numbers)) => Some(*variable),
                _ => None,
            }));
        }
        while {
            let differs = self.differs();
            let mut spread =
                phis.extract_if(.., |(phi, _)| differs[phi.first.index()] || differs[phi.next.index()]).peekable();
            let has_spread = spread.peek().is_some();
            self.vectors.extend(spread.flat_map(|(phi, &result)| [phi.node, result]));
            has_spread
        } {}
        let differs = self.differs();
        items.iter().filter_map(Item::as_loop).try_for_each(|flat| self.repeat(flat, None, &differs))?;
        (self.scratch_bytes <= MAX_SCRATCH_BYTES).then(|| std::mem::take(&mut self.open[0].steps))
    }

    fn push(&mut self, step: Step<Node>) {
        self.open.last_mut().expect("the call is a scope").steps.push(step);
    }

    fn repeat(&mut self, flat: &Flat, around: Option<Lanes>, differs: &[bool]) -> Option<()> {
        if let Some(packing) = &flat.packing {
            return self.packed(flat, packing);
        }
        self.open_loop(flat);
        flat.lanes.iter().filter(|_| around.is_none()).for_each(|it| self.push(Step::Widen(it.numbers, it.count)));
        let (bundles, ready) = (bundles(self.nest, flat), self.ready_after_each_item(flat));
        for (position, item) in flat.items.iter().enumerate() {
            let Some((_, writes)) = item.access() else {
                self.repeat(item.as_loop()?, flat.lanes, differs)?;
                continue;
            };
            let members = bundles.iter().find(|it| it.contains(&position)).cloned().unwrap_or_else(|| vec![position]);
            if place(&members, writes) == position {
                self.access(&Vec::from_iter(members.into_iter().map(|it| &flat.items[it])), flat.lanes, differs)?;
            }
            ready[position].iter().for_each(|&value| self.push(Step::Compute(value)));
        }
        self.prefetch_next_columns(flat);
        self.close_loop(flat, &flat.phis, &flat.results)
    }

    fn packed(&mut self, flat: &Flat, packing: &Packing) -> Option<()> {
        let numbers = self.nest.graph.new_variable(Ty::I32);
        self.vectors.insert(numbers);
        self.push(Step::Widen(numbers, packing.lanes));
        self.moves(&packing.before)?;
        self.open_loop(flat);
        self.moves(&packing.inside)?;
        self.close_loop(flat, &packing.phis, &packing.results)?;
        self.moves(&packing.after)
    }

    fn moves(&mut self, moves: &[Move]) -> Option<()> {
        for step in moves.iter().cloned() {
            let step = match step {
                Move::Read(variable, from) => Step::Read(variable, self.stream(&from)?),
                Move::Write { to, value, when } => Step::Write { to: self.stream(&to)?, value, when },
                Move::Fetch(values, from) => Step::Fetch(Transfer { values, places: self.places(&from)? }),
                Move::Put(value, to) => Step::Put(Transfer { values: vec![value], places: self.places(&[to])? }, None),
                Move::Arrange(variable, sources) => Step::Arrange(variable, sources),
                Move::Compute(value) => Step::Compute(value),
            };
            self.push(step);
        }
        Some(())
    }

    /// A single access is the first of a run.
    fn places(&mut self, accesses: &[Rc<Access>]) -> Option<Vec<Stream>> {
        let stride = |it: Stream| if accesses.len() == 1 { it.elem.size() as i32 } else { 0 };
        accesses.iter().map(|access| self.stream(access).map(|it| Stream { stride: stride(it), ..it })).collect()
    }

    fn open_loop(&mut self, flat: &Flat) {
        self.open.push(Scope { counter: Some(flat.counter), lifts_rows: !flat.is_branch, ..Scope::default() });
    }

    fn close_loop(&mut self, flat: &Flat, phis: &[InnerPhi], results: &[Node]) -> Option<()> {
        let repeat = Repeat {
            counter: flat.counter,
            position: self.nest.graph.convert(Ty::I64, flat.counter),
            limit: Some(flat.passes),
            typical_passes: Some(flat.typical_passes),
            phis: phis.iter().map(|phi| [phi.node, phi.first, phi.next]).collect(),
            steps: self.open.pop()?.steps,
            results: results.to_vec(),
            at_end: phis.iter().map(|phi| phi.node).collect(),
        };
        self.push(Step::Loop(Box::new(repeat)));
        Some(())
    }

    /// No processor foresees a walk down many rows. The next walk mostly takes the columns beside these.
    fn prefetch_next_columns(&mut self, flat: &Flat) {
        let is_long = flat.typical_passes >= LONG_WALK && flat.lanes.is_some_and(|it| it.bit != flat.bit);
        let Some(scope) = self.open.last_mut().filter(|_| is_long) else { return };
        let (graph, position) = (&self.nest.graph, flat.counter);
        let walks = scope.steps.iter().filter_map(|step| match step {
            Step::Fetch(Transfer { places, .. })
                if let [only] = places[..]
                    && only.stride > 0 =>
            {
                Some(only)
            }
            _ => None,
        });
        let is_far = |it: &Stream| {
            scope.rows.values().any(|&row| graph.depends_on(it.base, row))
                || graph.depends_on(it.index, position) && !matches!(graph.op(it.index), Op::Unary(..))
        };
        let walks = Vec::from_iter(walks.filter(is_far));
        for walk in &walks {
            let is_beside = |it: &&Stream| (it.base, it.index) == (walk.base, walk.index);
            let bytes = walks.iter().filter(is_beside).count() as i32 * VECTOR_BYTES;
            let ahead = Stream { displacement: walk.displacement + bytes + LINE_BYTES - 1, ..*walk };
            scope.steps.extend(
                (walks.iter().filter(is_beside).position(|it| it == walk).is_some_and(|it| it % 2 == 0))
                    .then_some(Step::Prefetch(ahead)),
            );
        }
    }

    /// The sums, and what is stored or carried, each after the last read that it needs. Left until they are used, their
    /// operands would all hold registers.
    fn ready_after_each_item(&self, flat: &Flat) -> Vec<Vec<Node>> {
        let (graph, mut places, mut roots) = (&self.nest.graph, HashMap::default(), Vec::new());
        for (position, item) in flat.items.iter().enumerate() {
            match item {
                Item::Read(variable, _) => _ = places.insert(*variable, position),
                Item::Write { value, when, .. } => {
                    roots.extend((graph.as_constant(*when) == Some(1)).then_some(*value))
                }
                Item::Loop(inner) => places.extend(inner.results.iter().map(|&it| (it, position))),
            }
        }
        roots.extend(flat.phis.iter().map(|phi| phi.next));
        let mut ready = vec![Vec::new(); flat.items.len()];
        for node in graph.reachable(roots.iter().copied()) {
            if let Some(last) = graph.op(node).operands().filter_map(|it| places.get(&it).copied()).max() {
                let is_sum = graph.ty(node).is_float()
                    && matches!(graph.op(node), Op::Binary(Add | hotstub_ir::BinaryOp::Sub, ..));
                ready[last].extend((is_sum || roots.contains(&node)).then_some(node));
                places.insert(node, last);
            }
        }
        ready
    }

    /// One read or write, or a bundle of them.
    fn access(&mut self, items: &[&Item<Box<Flat>>], lanes: Option<Lanes>, differs: &[bool]) -> Option<()> {
        let (lowest, _) = items[0].access()?;
        let Some(lanes) = lanes.filter(|it| lowest.has(it.numbers)) else {
            let place = self.stream(lowest)?;
            self.push(match *items[0] {
                Item::Write { value, when, .. } => Step::Write { to: place, value, when },
                Item::Read(variable, _) => Step::Read(variable, place),
                Item::Loop(_) => return None,
            });
            return Some(());
        };
        let mut of_lane = |lane: u32| self.stream(&lowest.with(lanes.numbers, &Polynomial::constant(lane.into())));
        let places = match lowest.unit_step(lanes.numbers) {
            Some(step) => vec![of_lane(0).map(|it| Stream { stride: step as i32 * it.elem.size() as i32, ..it })?],
            None => (0..lanes.count).map(of_lane).collect::<Option<_>>()?,
        };
        let values = items.iter().map(|item| match **item {
            Item::Read(value, _) | Item::Write { value, .. } => Some(value),
            Item::Loop(_) => None,
        });
        let (graph, transfer) = (&mut self.nest.graph, Transfer { values: values.collect::<Option<_>>()?, places });
        let step = match *items[0] {
            Item::Write { when, .. } if differs[when.index()] => {
                let ty = if transfer.places[0].elem.size() == 8 { Ty::I64 } else { Ty::I32 };
                let (set, clear) = (graph.constant(ty, -1), graph.constant(ty, 0));
                Step::Put(transfer, Some(graph.select(when, set, clear)))
            }
            Item::Write { when, .. } => Step::Put(transfer, Some(when).filter(|&it| graph.as_constant(it) != Some(1))),
            _ => Step::Fetch(transfer),
        };
        self.push(step);
        Some(())
    }

    fn stream(&mut self, access: &Access) -> Option<Stream> {
        let (memory, index) = (self.nest.memories[access.memory].clone(), access.element());
        let (base, offset, index) = match memory.place {
            Place::Array(array) => (self.pass(array, Some(memory.elem)), 0, index.clone()),
            Place::Direct(address) => (address, 0, index.clone()),
            Place::Rows(table) => {
                (self.row(table, access.rows()), self.layout?.element_offset(Some(memory.elem)), index.clone())
            }
            Place::Field(table, field) => (self.row(table, access.rows()), self.field_offset(field)?, index.clone()),
            Place::Packed(table, _) => (self.on_stack(access.memory, 0), 0, index - &self.extents[table].low),
            Place::Scratch(length) => (self.on_stack(access.memory, length * memory.elem.size()), 0, index.clone()),
        };
        let stream = self.indexed(base, &index, memory.elem, self.open.len() - 1);
        Some(Stream { displacement: stream.displacement + offset, ..stream })
    }

    fn on_stack(&mut self, memory: usize, bytes: u32) -> Node {
        let start = self.starts.entry(memory).or_insert_with(|| {
            self.scratch_bytes += i64::from(bytes);
            Polynomial::constant(self.scratch_bytes - i64::from(bytes))
        });
        let start = long(&mut self.nest.graph, start);
        self.nest.graph.binary(Add, self.scratch, start)
    }

    /// What stays the same in a scope goes into the base, so that a pass computes little.
    fn indexed(&mut self, base: Node, index: &Polynomial, elem: Elem, scope: usize) -> Stream {
        let (graph, size) = (&mut self.nest.graph, i64::from(elem.size()));
        let constant = Some(index.constant_term()).filter(|it| it.abs() < LARGEST_OFFSET).unwrap_or(0);
        let (rest, displacement) = (index.plus(-constant), (constant * size) as i32);
        let Some(counter) = self.open[scope].counter.filter(|&it| rest.has(it)) else {
            return Stream { base, index: long(graph, &rest), scale: size as i32, displacement, stride: 0, elem };
        };
        let (moving, fixed) = rest.partition(|factor| factor == counter);
        let step = moving.slope(counter).as_constant().filter(|it| it.abs() < LARGEST_OFFSET);
        let index = long(graph, &if step.is_some() { Polynomial::factor(counter) } else { moving });
        let fixed = long(graph, &fixed);
        let fixed = graph.binary_with(Mul, fixed, size);
        let scale = (size * step.unwrap_or(1)) as i32;
        Stream { base: graph.binary(Add, base, fixed), index, scale, displacement, stride: 0, elem }
    }

    /// Within a table.
    fn position(&self, table: usize, subscripts: &[Polynomial]) -> Polynomial {
        let (extent, last) = (&self.extents[table], subscripts.len() - 1);
        let own = &subscripts[last] - &extent.low;
        match self.nest.tables[table].owner {
            Owner::Table(owner) => &self.position(owner, &subscripts[..last]).times(&extent.span) + &own,
            Owner::Array(_) => own,
        }
    }

    fn row(&mut self, table: usize, subscripts: &[Polynomial]) -> Node {
        let entry = &self.extents[table].start + &self.position(table, subscripts);
        if let Some(&known) = self.open.iter().rev().take(2).find_map(|scope| scope.rows.get(&entry)) {
            return known;
        }
        let innermost = &self.open[self.open.len() - 1];
        let is_lifted = innermost.lifts_rows && innermost.counter.is_some_and(|it| !self.needs(&entry, it));
        let (scope, row) = (self.open.len() - 1 - usize::from(is_lifted), self.nest.graph.new_variable(Ty::I64));
        let from = self.indexed(self.scratch, &entry, Elem::Long, scope);
        self.open[scope].steps.push(Step::Read(row, from));
        self.open[scope].rows.insert(entry, row);
        row
    }

    fn needs(&self, value: &Polynomial, counter: Node) -> bool {
        value
            .factors()
            .any(|factor| factor == counter || factor > counter && self.nest.graph.depends_on(factor, counter))
    }
}
