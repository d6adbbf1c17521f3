//! The arguments that a loop was seen with.

use crate::{Bits, Evaluator, Graph, Heap, Node};

/// What the hook was called with, a few times.
#[derive(Clone, Copy)]
pub struct Samples<'a> {
    pub heap: &'a dyn Heap,
    /// The first list decides classes and invariant branches; values must agree in all of them.
    pub inputs: &'a [Vec<Bits>],
    /// Whether values that never varied may become guarded constants.
    pub speculate: bool,
}

impl Samples<'_> {
    /// An invariant's value in the first sample.
    pub fn first(&self, graph: &Graph, node: Node) -> Option<Bits> {
        Evaluator::new(graph, self.heap, self.inputs.first()?).value(node)
    }

    /// An invariant's value in each sample that gives it one, or nothing if speculation is off.
    pub fn values(&self, graph: &Graph, node: Node) -> Vec<Bits> {
        let samples = if self.speculate { self.inputs } else { &[] };
        samples.iter().filter_map(|inputs| Evaluator::new(graph, self.heap, inputs).value(node)).collect()
    }

    /// The one value that an invariant has had.
    pub fn only_value(&self, graph: &Graph, node: Node) -> Option<Bits> {
        let values = self.values(graph, node);
        values.first().copied().filter(|first| values.iter().all(|value| value == first))
    }
}
