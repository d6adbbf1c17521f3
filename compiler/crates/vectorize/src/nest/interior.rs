//! Tests for the edge of an image or a signal, and clamps to it, are taken to come out as they do in the middle.
//!
//! Exact, because each becomes an exit that is made wherever the test has a value. Java runs the edges.

use std::collections::HashSet;

use hotstub_ir::{
    BinaryOp, Bits, Condition, Evaluator, Exit, GuardKind, Nest, Node, Op, Rewriter, Rule, Samples, Statement, Ty,
};

use super::needs::{Analysis, Needs};
use super::polynomial::Polynomial;
use super::prune::{prune, substitute};

const MAX_TESTS: usize = 32;

/// `counts` are the iterations that each sample has ahead of it.
pub fn assume_interior(nest: &mut Nest, samples: Samples<'_>, counts: &[Option<Bits>]) {
    let mut seen = HashSet::new();
    while seen.len() < MAX_TESTS {
        let analysis = Analysis::new(&nest.graph, nest, &[]);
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
        substitute(nest, [(node, value)]);
        let exit = Statement::Exit(Exit { condition: nest.graph.not(stays), kind: GuardKind::Safety });
        scope.map_or(&mut nest.body, |inner| &mut nest.loops[inner].body).insert(0, exit);
        nest.graph.record(Rule::InteriorAssumed);
        regroup_trips(nest);
        prune(nest);
    }
}

/// The operands of a test of order, a minimum or a maximum. The floor under a count of passes is none of them.
fn compared(nest: &Nest, node: Node) -> Option<(Node, Node)> {
    match nest.graph.op(node) {
        _ if nest.loops.iter().any(|inner| inner.trips == Some(node)) => None,
        Op::Compare(Condition::Less, x, y) | Op::Binary(BinaryOp::Min | BinaryOp::Max, x, y) => {
            (nest.graph.ty(x) == Ty::I32).then_some((x, y))
        }
        _ => None,
    }
}

/// A clamp that only ends a window is an edge. One that ends a triangle, as in `j < min(i, n)`, has much on both sides.
fn evens_trips(nest: &Nest, clamp: Node, value: Node) -> bool {
    let mut trial = nest.clone();
    substitute(&mut trial, [(clamp, value)]);
    regroup_trips(&mut trial);
    let analysis = Analysis::new(&trial.graph, &trial, &[]);
    !analysis.of_all(&trial.graph, trial.loops.iter().filter_map(|inner| inner.trips)).has(Needs::LANE)
}

/// What inner loops compute, apart from their checks and their ends.
fn computed(nest: &Nest) -> Vec<Node> {
    let touches = nest.statements().filter_map(|it| if let Statement::Touch(touch) = it { Some(touch) } else { None });
    let loops = nest.loops.iter().flat_map(|inner| inner.phis.iter().map(|phi| phi.next));
    touches.filter(|touch| touch.stored.is_none()).flat_map(|touch| [touch.element, touch.when]).chain(loops).collect()
}

/// The least and the greatest sign of `x - y`, around the middle of the outer loop and all through the inner ones.
fn signs(nest: &Nest, samples: Samples<'_>, counts: &[Option<Bits>], x: Node, y: Node) -> (Bits, Bits) {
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
fn regroup_trips(nest: &mut Nest) {
    let graph = &mut nest.graph;
    let regrouped = nest.loops.iter().filter_map(|inner| inner.trips).map(|trips| {
        let regroup = &mut |graph: &mut _, node| match hotstub_ir::Graph::ty(graph, node) {
            Ty::I32 => Polynomial::of(graph, node).node(graph),
            _ => node,
        };
        (trips, Rewriter::default().apply(graph, trips, regroup))
    });
    let regrouped = Vec::from_iter(regrouped);
    substitute(nest, regrouped);
}
