//! Tests for the edge of an image or a signal, and clamps to it, are taken to come out as they do in the middle.
//!
//! Exact, because each becomes an exit that is made wherever the test has a value. Java runs the edges.

use hotstub_ir::{BinaryOp, Bits, Condition, Evaluator, Graph, Loop, Node, Op, Rewriter, Rule, Samples, Statement, Ty};
use rustc_hash::FxHashSet as HashSet;

use super::prune::prune;
use crate::needs::{Analysis, Needs};
use crate::polynomial::Polynomial;

const MAX_TESTS: usize = 32;

/// `counts` are the iterations that each sample has ahead of it.
pub fn assume_interior(nest: &mut Loop, samples: Samples<'_>, counts: &[Option<Bits>]) {
    let mut seen = HashSet::default();
    while samples.speculate && seen.len() < MAX_TESTS {
        let analysis = Analysis::new(nest);
        let mut is_new_test = |&node: &Node| {
            let needs = analysis.of(&nest.graph, node);
            needs.has(Needs::LANE) && !needs.has(Needs::DATA) && compared(nest, node).is_some() && seen.insert(node)
        };
        let in_passes = nest.graph.reachable(computed(nest)).into_iter().find(&mut is_new_test);
        let in_trips =
            || nest.graph.reachable(nest.loops.iter().filter_map(|it| it.trips)).into_iter().find(is_new_test);
        let Some(node) = in_passes.or_else(in_trips) else { break };
        let Some((x, y)) = compared(nest, node) else { break };
        let is_less = nest.graph.compare(Condition::Less, x, y);
        let (lowest, highest) = signs(nest, samples, counts, x, y);
        let (value, stays) = match nest.graph.op(node) {
            _ if lowest > highest => break,
            Op::Compare(..) if highest < 0 => (nest.graph.boolean(true), is_less),
            Op::Compare(..) if lowest >= 0 => (nest.graph.boolean(false), nest.graph.not(is_less)),
            Op::Binary(op, ..) if lowest >= 0 => (if op == BinaryOp::Min { y } else { x }, nest.graph.not(is_less)),
            Op::Binary(op, ..) if highest <= 0 => {
                (if op == BinaryOp::Min { x } else { y }, nest.graph.compare(Condition::LessOrEqual, x, y))
            }
            _ => continue,
        };
        if in_passes.is_none() && !(analysis.of(&nest.graph, value).has(Needs::LANE) && evens_trips(nest, node, value))
        {
            continue;
        }
        // Of the loops that it depends on, the innermost has the lowest number.
        let scope = (0..nest.loops.len()).find(|&inner| analysis.of(&nest.graph, node).has(Needs::inside(inner)));
        nest.substitute([(node, value)]);
        let exit = Statement::exit_if(nest.graph.not(stays));
        scope.map_or(&mut nest.statements, |inner| &mut nest.loops[inner].statements).insert(0, exit);
        nest.graph.record(Rule::InteriorAssumed);
        regroup_trips(nest);
        prune(nest);
    }
}

/// The operands of a test of order, a minimum or a maximum. The floor under a count of passes is none of them.
fn compared(nest: &Loop, node: Node) -> Option<(Node, Node)> {
    match nest.graph.op(node) {
        _ if nest.loops.iter().any(|inner| inner.trips == Some(node)) => None,
        Op::Compare(Condition::Less, x, y) | Op::Binary(BinaryOp::Min | BinaryOp::Max, x, y) => {
            (nest.graph.ty(x) == Ty::I32).then_some((x, y))
        }
        _ => None,
    }
}

/// A clamp that only ends a window is an edge. One that ends a triangle, as in `j < min(i, n)`, has much on both sides.
fn evens_trips(nest: &Loop, clamp: Node, value: Node) -> bool {
    let mut trial = nest.clone();
    trial.substitute([(clamp, value)]);
    regroup_trips(&mut trial);
    let analysis = Analysis::new(&trial);
    !analysis.of_all(&trial.graph, trial.loops.iter().filter_map(|inner| inner.trips)).has(Needs::LANE)
}

/// What inner loops compute, apart from their checks and their ends.
fn computed(nest: &Loop) -> Vec<Node> {
    let loads = nest.all_accesses().filter(|access| access.stored.is_none());
    let loops = nest.loops.iter().flat_map(|inner| inner.phis.iter().map(|phi| phi.next));
    loads.flat_map(|load| Op::Load(load.address).operands().chain([load.when])).chain(loops).collect()
}

/// The least and the greatest sign of `x - y`, around the middle of the outer loop and all through the inner ones.
fn signs(nest: &Loop, samples: Samples<'_>, counts: &[Option<Bits>], x: Node, y: Node) -> (Bits, Bits) {
    let (mut lowest, mut highest) = (1, -1);
    for (inputs, count) in samples.inputs.iter().zip(counts).filter_map(|(inputs, count)| Some((inputs, (*count)?))) {
        for (quarters, halves) in (1..=3).flat_map(|quarters| (0..=2).map(move |halves| (quarters, halves))) {
            let mut evaluator = Evaluator::new(&nest.graph, samples.heap, inputs);
            evaluator.iteration = Some(count * quarters / 4);
            for inner in nest.loops.iter().rev() {
                let trips = inner.trips.and_then(|trips| evaluator.value(trips)).unwrap_or(0);
                evaluator.set(inner.counter, Some((trips - 1).max(0) * halves / 2));
            }
            let Some((x, y)) = evaluator.value(x).zip(evaluator.value(y)) else { return (-1, 1) };
            (lowest, highest) = (lowest.min((x - y).signum()), highest.max((x - y).signum()));
        }
    }
    (lowest, highest)
}

/// Without its clamps, a window around the outer index has the same length in every lane.
fn regroup_trips(nest: &mut Loop) {
    let graph = &mut nest.graph;
    // What is read must stay the node that its statement names.
    let reads = graph.nodes().filter(|&node| matches!(graph.op(node), Op::Load(_) | Op::Checked(..)));
    let mut rewriter = Rewriter::replacing(reads.map(|node| (node, node)));
    let regroup = &mut |graph: &mut Graph, node| match graph.ty(node) {
        Ty::I32 => Polynomial::of(graph, node).node(graph),
        _ => node,
    };
    let trips = nest.loops.iter().filter_map(|inner| inner.trips);
    let regrouped = trips.map(|trips| (trips, rewriter.apply(graph, trips, regroup)));
    let regrouped = Vec::from_iter(regrouped);
    nest.substitute(regrouped);
}
