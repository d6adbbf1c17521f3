//! The values of nodes, for given arguments and objects.

use crate::heap::NoObjects;
use crate::{Bits, Graph, Heap, Node, Op, semantics};

/// Evaluates invariant nodes, and varying ones whose leaves were given a value.
pub struct Evaluator<'a> {
    graph: &'a Graph,
    pub(crate) heap: &'a dyn Heap,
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

    pub(crate) fn compute(&mut self, node: Node) -> Option<Bits> {
        let (graph, heap, ty) = (self.graph, self.heap, self.graph.ty(node));
        Some(match graph.op(node) {
            Op::Const(bits) => bits,
            Op::Input(position) => *self.inputs.get(usize::from(position))?,
            Op::Iteration => self.iteration?,
            Op::Result(position) => ty.wrap(*self.results.get(usize::from(position))?),
            Op::Phi(_) | Op::Load(_) | Op::Call(..) => return None,
            Op::Checked(object, class) => self.value(object).filter(|&it| heap.class_of(it) == Some(class))?,
            Op::Fma(x, y, z) => semantics::fma(ty, self.value(x)?, self.value(y)?, self.value(z)?),
            Op::Math(function, x, None) => graph.routine(function).apply(self.value(x)?, None),
            Op::Math(function, x, Some(y)) => graph.routine(function).apply(self.value(x)?, Some(self.value(y)?)),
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
