//! Runs the IR: the reference for tests, and the way to try a loop on sampled objects.

use std::collections::HashMap;

use crate::heap::NoObjects;
use crate::{Address, Bits, Graph, Heap, Loop, Node, Op, semantics};

/// Evaluates invariant nodes, and varying ones whose leaves were given a value.
pub struct Evaluator<'a> {
    graph: &'a Graph,
    heap: &'a dyn Heap,
    inputs: &'a [Bits],
    values: Vec<Option<Option<Bits>>>,
    pub iteration: Option<Bits>,
    pub results: Vec<Bits>,
}

impl<'a> Evaluator<'a> {
    pub fn new(graph: &'a Graph, heap: &'a dyn Heap, inputs: &'a [Bits]) -> Evaluator<'a> {
        Evaluator { graph, heap, inputs, values: vec![None; graph.node_count()], iteration: None, results: Vec::new() }
    }

    /// For arithmetic alone.
    pub fn without_heap(graph: &'a Graph) -> Evaluator<'a> {
        Evaluator::new(graph, &NoObjects, &[])
    }

    pub fn set(&mut self, node: Node, value: Option<Bits>) {
        self.values[node.index()] = Some(value);
    }

    /// `None` if a partial node that it needs has no value.
    pub fn value(&mut self, node: Node) -> Option<Bits> {
        self.values[node.index()].unwrap_or_else(|| {
            let value = self.compute(node);
            self.set(node, value);
            value
        })
    }

    fn compute(&mut self, node: Node) -> Option<Bits> {
        let (graph, heap, ty) = (self.graph, self.heap, self.graph.ty(node));
        Some(match graph.op(node) {
            Op::Const(bits) => bits,
            Op::Input(position) => self.inputs[usize::from(position)],
            Op::Iteration => self.iteration?,
            Op::Result(position) => ty.wrap(*self.results.get(usize::from(position))?),
            Op::Phi(_) | Op::Load(_) | Op::Read(..) | Op::Checked(..) | Op::Call(..) => return None,
            Op::Fma(x, y, z) => semantics::fma(ty, self.value(x)?, self.value(y)?, self.value(z)?),
            Op::Tabulated(table, x) => graph.tabulation(table).at(self.value(x)?),
            Op::Unary(op, x) => semantics::unary(op, graph.ty(x), ty, self.value(x)?),
            // A varying division by zero is on a path not taken, or an exit stops the iteration.
            Op::Binary(op, x, y) => {
                semantics::binary(op, ty, self.value(x)?, self.value(y)?).or(graph.varies(node).then_some(0))?
            }
            Op::Compare(condition, x, y) => {
                semantics::compare(condition, graph.ty(x), self.value(x)?, self.value(y)?).into()
            }
            Op::Select(condition, x, y) => {
                let (x, y) = (self.value(x)?, self.value(y)?);
                if self.value(condition)? == 1 { x } else { y }
            }
            Op::Field(None, field) => heap.field(None, graph.field(field))?,
            Op::Field(Some(object), field) => heap.field(Some(self.value(object)?), graph.field(field))?,
            Op::Length(array, elem) => heap.array(self.value(array)?).filter(|info| info.elem == elem)?.length.into(),
            Op::Element(array, index, elem) => {
                let array = self.value(array)?;
                heap.array(array).filter(|info| info.elem == elem)?;
                heap.element(array, self.value(index)? as i32)?
            }
            Op::IsExactly(object, class) => (heap.class_of(self.value(object)?) == Some(class)).into(),
            Op::IsInstance(object, class) => heap.is_instance(self.value(object)?, class).into(),
            // A sample's thread got as far as the hook.
            Op::IsCurrentThread(object) => (self.value(object)? != 0).into(),
            Op::IsPlainDirect(object) => heap.is_plain_direct(self.value(object)?).into(),
        })
    }
}

/// A byte of memory: the array's handle (0 off the heap) and an offset or address.
type Location = (Bits, i64);

/// Runs a loop one iteration at a time. Stores go to `written`; the heap never changes.
pub struct Interpreter<'a> {
    body: &'a Loop,
    evaluator: Evaluator<'a>,
    varying: Vec<Node>,
    /// The value of each phi.
    pub carried: Vec<Bits>,
    pub written: HashMap<Location, u8>,
}

impl<'a> Interpreter<'a> {
    /// `None` if a phi has no first value.
    pub fn new(body: &'a Loop, heap: &'a dyn Heap, inputs: &'a [Bits]) -> Option<Interpreter<'a>> {
        let mut evaluator = Evaluator::new(&body.graph, heap, inputs);
        let carried = body.phis.iter().map(|phi| evaluator.value(phi.first)).collect::<Option<_>>()?;
        let mut varying = body.graph.reachable(body.roots());
        varying.retain(|&node| body.graph.varies(node));
        Some(Interpreter { body, evaluator, varying, carried, written: HashMap::new() })
    }

    /// Runs uneventful iterations, at most `limit`, and says how many.
    pub fn run(&mut self, limit: usize) -> usize {
        (0..limit).take_while(|_| self.step().is_some()).count()
    }

    fn step(&mut self) -> Option<()> {
        let body = self.body;
        body.phis.iter().zip(&self.carried).for_each(|(phi, &value)| self.evaluator.set(phi.node, Some(value)));
        for index in 0..self.varying.len() {
            let node = self.varying[index];
            let value = match body.graph.op(node) {
                Op::Phi(_) => continue,
                Op::Load(address) => self.locate(address).map_or(Some(0), |start| self.load(address, start)),
                _ => self.evaluator.compute(node),
            };
            self.evaluator.set(node, value);
        }
        for exit in &body.exits {
            (self.evaluator.value(exit.condition)? == 0).then_some(())?;
        }
        let stores = self.pending_stores()?;
        self.carried = body.phis.iter().map(|phi| self.evaluator.value(phi.next)).collect::<Option<_>>()?;
        self.written.extend(stores.into_iter().map(|(_, location, byte)| (location, byte)));
        Some(())
    }

    fn pending_stores(&mut self) -> Option<Vec<(Address, Location, u8)>> {
        let mut pending: Vec<(Address, Location, u8)> = Vec::new();
        for access in &self.body.accesses {
            if self.evaluator.value(access.when)? == 0 {
                continue;
            }
            let (memory, start) = self.locate(access.address)?;
            for byte in 0..i64::from(access.address.elem.size()) {
                let location = (memory, start + byte);
                if pending.iter().any(|&(address, stored, _)| stored == location && address != access.address) {
                    return None;
                }
                if let Some(value) = access.stored {
                    pending.push((access.address, location, (self.evaluator.value(value)? >> (8 * byte)) as u8));
                }
            }
        }
        Some(pending)
    }

    /// `None` if out of bounds.
    fn locate(&mut self, address: Address) -> Option<Location> {
        let region = self.body.graph.region(address.region);
        let offset = self.evaluator.value(address.index)? * i64::from(address.scale);
        let bytes = self.evaluator.value(region.length)? * i64::from(region.unit());
        let base = self.evaluator.value(region.base)?;
        let is_inside = offset >= 0 && offset + i64::from(address.elem.size()) <= bytes;
        is_inside.then(|| if region.array.is_some() { (base, offset) } else { (0, base + offset) })
    }

    fn load(&self, address: Address, (memory, start): Location) -> Option<Bits> {
        let heap = self.evaluator.heap;
        let unit = i64::from(self.body.graph.region(address.region).unit());
        let mut raw = 0;
        for offset in (start..start + i64::from(address.elem.size())).rev() {
            let byte = match self.written.get(&(memory, offset)) {
                Some(&byte) => byte,
                None if memory == 0 => heap.off_heap_byte(offset)?,
                None => (heap.element(memory, (offset / unit) as i32)? >> (8 * (offset % unit))) as u8,
            };
            raw = raw << 8 | i64::from(byte);
        }
        Some(address.elem.extend(raw))
    }
}
