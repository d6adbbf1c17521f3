//! Runs a loop: the reference for tests, and the way to try a loop on sampled objects.

use rustc_hash::FxHashMap as HashMap;

use crate::{Address, Bits, ElementAccess, Evaluator, FieldId, Heap, InnerLoop, Loop, Node, Op, Statement, Storage};

/// Each pass reads the running program's heap, so an iteration with more is taken to stand for the rest.
const MAX_INNER_PASSES: u32 = 1024;

/// A byte of memory: its object's handle (0 off the heap), the field if it is in one, and an offset or address.
type Location = (Bits, Option<FieldId>, i64);

/// Runs a loop one iteration at a time. Stores go to `written`; the heap never changes.
pub struct Interpreter<'a> {
    body: &'a Loop,
    evaluator: Evaluator<'a>,
    /// For each node, the `epoch` in which it was last computed.
    computed: Vec<u32>,
    /// It grows whenever a variable changes.
    epoch: u32,
    inner_passes: u32,
    /// The value of each phi.
    pub carried: Vec<Bits>,
    pub written: HashMap<Location, u8>,
}

impl<'a> Interpreter<'a> {
    /// `None` if a phi has no first value.
    pub fn new(body: &'a Loop, heap: &'a dyn Heap, inputs: &'a [Bits]) -> Option<Interpreter<'a>> {
        let mut evaluator = Evaluator::new(&body.graph, heap, inputs);
        let carried = body.phis.iter().map(|phi| evaluator.value(phi.first)).collect::<Option<_>>()?;
        let computed = vec![0; body.graph.node_count()];
        Some(Interpreter { body, evaluator, computed, epoch: 0, inner_passes: 0, carried, written: HashMap::default() })
    }

    /// Runs uneventful iterations, at most `limit`, and says how many.
    pub fn run(&mut self, limit: usize) -> usize {
        let count = (0..limit).take_while(|_| self.step().is_some()).count();
        if self.inner_passes > MAX_INNER_PASSES { limit } else { count }
    }

    fn step(&mut self) -> Option<()> {
        let body = self.body;
        self.assign(body.phis.iter().map(|phi| phi.node), self.carried.clone());
        self.statements(&body.statements)?;
        self.carried = self.finish(&body.statements, body.phis.iter().map(|phi| phi.next))?;
        Some(())
    }

    fn assign(&mut self, variables: impl Iterator<Item = Node>, values: Vec<Bits>) {
        variables.zip(values).for_each(|(variable, value)| self.evaluator.set(variable, Some(value)));
        self.epoch += 1;
    }

    fn value(&mut self, node: Node) -> Option<Bits> {
        let op = self.body.graph.op(node);
        let is_given = !self.body.graph.varies(node) || matches!(op, Op::Phi(_));
        if !is_given && std::mem::replace(&mut self.computed[node.index()], self.epoch) != self.epoch {
            let value = if let Op::Select(condition, x, y) = op {
                self.value(condition).and_then(|holds| self.value(if holds == 1 { x } else { y }))
            } else {
                op.operands().for_each(|operand| _ = self.value(operand));
                match op {
                    Op::Load(address) => self.locate(address).map_or(Some(0), |start| self.load(address, start)),
                    _ => self.evaluator.compute(node),
                }
            };
            self.evaluator.set(node, value);
        }
        self.evaluator.value(node)
    }

    fn values(&mut self, nodes: impl Iterator<Item = Node>) -> Option<Vec<Bits>> {
        nodes.map(|node| self.value(node)).collect()
    }

    /// `None` at an exit, and otherwise the results if a statement leaves its loop.
    fn statements(&mut self, statements: &[Statement]) -> Option<Option<Vec<Bits>>> {
        for statement in statements {
            match statement {
                Statement::Exit(exit) => (self.value(exit.condition)? == 0).then_some(())?,
                Statement::Follow(object) => _ = self.value(*object)?,
                Statement::Leave(condition, values) if self.value(*condition)? == 1 => {
                    return self.values(values.iter().copied()).map(Some);
                }
                Statement::Loop(inner) => self.inner_loop(&self.body.loops[*inner])?,
                Statement::Read(..) | Statement::Write(_) => return None,
                Statement::Leave(..) | Statement::Access(_) => {}
            }
        }
        Some(None)
    }

    /// Only as the front end gives it, which is with every way out as a statement.
    fn inner_loop(&mut self, inner: &InnerLoop) -> Option<()> {
        let mut values = self.values(inner.phis.iter().map(|phi| phi.first))?;
        let mut results = (self.value(inner.entered)? == 0).then(|| vec![0; inner.results.len()]);
        while results.is_none() {
            self.inner_passes += 1;
            (self.inner_passes <= MAX_INNER_PASSES).then_some(())?;
            self.assign(inner.phis.iter().map(|phi| phi.node), values.clone());
            results = self.statements(&inner.statements)?;
            if results.is_none() {
                values = self.finish(&inner.statements, inner.phis.iter().map(|phi| phi.next))?;
            }
        }
        self.assign(inner.results.iter().copied(), results?);
        Some(())
    }

    /// Makes the accesses among the statements, and gives the next values of their loop.
    fn finish(&mut self, statements: &[Statement], next: impl Iterator<Item = Node>) -> Option<Vec<Bits>> {
        let mut pending: Vec<(Address, Location, u8)> = Vec::new();
        for &ElementAccess { address, when, stored } in statements.iter().filter_map(Statement::access) {
            if self.value(when)? == 0 {
                continue;
            }
            let (memory, field, start) = self.locate(address)?;
            for byte in 0..i64::from(address.elem.size()) {
                let location = (memory, field, start + byte);
                if pending.iter().any(|&(other, stored, _)| stored == location && other != address) {
                    return None;
                }
                if let Some(value) = stored {
                    pending.push((address, location, (self.value(value)? >> (8 * byte)) as u8));
                }
            }
        }
        let next = self.values(next)?;
        self.written.extend(pending.into_iter().map(|(_, location, byte)| (location, byte)));
        Some(next)
    }

    /// `None` if out of bounds.
    fn locate(&mut self, Address { region, index, scale, elem }: Address) -> Option<Location> {
        let (base, offset) = (self.value(region.base)?, self.value(index)? * i64::from(scale));
        let bytes = self.value(region.length)? * i64::from(region.unit());
        (offset >= 0 && offset + i64::from(elem.size()) <= bytes).then(|| match region.storage {
            Storage::Array(_) | Storage::Row(_) => (base, None, offset),
            Storage::Field(field, _) => (base, Some(field), offset),
            Storage::Direct | Storage::Foreign => (0, None, base + offset),
        })
    }

    fn load(&self, address: Address, (memory, field, start): Location) -> Option<Bits> {
        let (heap, unit) = (self.evaluator.heap, i64::from(address.region.unit()));
        let (mut raw, mut last_read) = (0, None);
        for offset in (start..start + i64::from(address.elem.size())).rev() {
            let byte = match self.written.get(&(memory, field, offset)) {
                Some(&byte) => byte,
                None if memory == 0 => heap.off_heap_byte(offset)?,
                None => {
                    let index = offset / unit;
                    let element = match (last_read, field) {
                        (Some((known, element)), _) if known == index => element,
                        (_, Some(field)) => heap.field(Some(memory), self.body.graph.field(field))?,
                        (_, None) => heap.element(memory, index as i32)?,
                    };
                    last_read = Some((index, element));
                    (element >> (8 * (offset % unit))) as u8
                }
            };
            raw = raw << 8 | i64::from(byte);
        }
        Some(address.elem.extend(raw))
    }
}
