//! Puts counters in closed form, and finds how many passes an inner loop makes.

use hotstub_ir::{BinaryOp, Condition, Graph, Nest, Node, Op, Phi, Rewriter, Rule, Stamp, Statement, Ty};

use super::needs::{Analysis, Needs};
use super::polynomial::Polynomial;
use super::prune::substitute;
use super::schedule::is_sweep;
use crate::linear::flatten;

/// The ends of a counted loop are checked to lie within this distance of zero, and its step to be at most that.
const LARGEST_END: i64 = 1 << 29;
const LARGEST_STEP: i32 = 1 << 20;

// Neither the counter nor the distance between the ends, with a step added, can wrap around.
const _: () = assert!(2 * LARGEST_END + LARGEST_STEP as i64 <= i32::MAX as i64);

pub fn close_inner_loops(nest: &mut Nest) {
    for number in 0..nest.loops.len() {
        forget_passed_tests(nest, number);
        while remove_inner_induction(nest, number) {}
        if count(nest, number).is_some() {
            close_results(nest, number);
        }
    }
}

/// What an `int` phi adds in each pass, if none of that `moves`.
fn step_of(graph: &Graph, phi: Node, next: Node, moves: impl Fn(Node) -> bool) -> Option<Polynomial> {
    (graph.ty(phi) == Ty::I32).then_some(())?;
    let step = &Polynomial::of(graph, next) - &Polynomial::of(graph, phi);
    let is_fixed = !step.factors().any(moves);
    is_fixed.then_some(step)
}

/// `first + counter * step` wraps around just as the repeated additions do.
fn closed_form(graph: &mut Graph, first: Node, counter: Node, step: &Polynomial) -> Node {
    let advance = step.scaled_by(counter).node(graph);
    graph.binary(BinaryOp::Add, first, advance)
}

/// Returns the outer loop's counters, each with its value after [`Op::Iteration`] iterations.
pub fn remove_outer_inductions(nest: &mut Nest) -> Vec<(Phi, Node)> {
    let mut removed = Vec::new();
    loop {
        let graph = &mut nest.graph;
        let step = |phi: &Phi| step_of(graph, phi.node, phi.next, |factor| graph.varies(factor));
        let found = nest.phis.iter().enumerate().find_map(|(position, phi)| Some((position, step(phi)?)));
        let Some((position, step)) = found else { return removed };
        let (phi, iteration) = (nest.phis.remove(position), graph.iteration());
        let value = closed_form(graph, phi.first, iteration, &step);
        substitute(nest, [(phi.node, value)]);
        removed.push((phi, value));
    }
}

/// Only the passes that did not leave at a test come to what follows it.
fn forget_passed_tests(nest: &mut Nest, number: usize) {
    for position in 0..nest.loops[number].body.len() {
        let Statement::Leave(condition, _) = nest.loops[number].body[position] else { continue };
        let Nest { graph, loops, .. } = nest;
        let known = flatten(graph, BinaryOp::Or, condition).into_iter().map(|part| {
            let (test, is_negated) = graph.without_not(part);
            (test, graph.boolean(is_negated))
        });
        let mut rewriter = Rewriter::replacing(Vec::from_iter(known));
        let map = &mut |node| rewriter.substitute(graph, node);
        let later = &mut loops[number].body[position + 1..];
        let mut nested =
            Vec::from_iter(later.iter().filter_map(|it| if let Statement::Loop(it) = it { Some(*it) } else { None }));
        later.iter_mut().for_each(|statement| statement.map_nodes(map));
        loops[number].phis.iter_mut().for_each(|phi| phi.next = map(phi.next));
        while let Some(inner) = nested.pop() {
            loops[inner].map_nodes(map);
            nested.extend(loops[inner].children());
        }
    }
}

fn remove_inner_induction(nest: &mut Nest, number: usize) -> bool {
    let analysis = Analysis::new(&nest.graph, nest, &[]);
    let (graph, inner) = (&mut nest.graph, &mut nest.loops[number]);
    let mut closed = Vec::new();
    inner.phis.retain(|phi| {
        let step = step_of(graph, phi.node, phi.next, |it| analysis.of(graph, it).has(Needs::inside(number)));
        let Some(step) = step else { return true };
        graph.record(Rule::InnerInduction);
        closed.push((phi.node, closed_form(graph, phi.first, inner.counter, &step)));
        false
    });
    let has_changed = !closed.is_empty();
    substitute(nest, closed);
    has_changed
}

/// Replaces a loop's first test by its number of passes, if that test compares a counter with a fixed end and nothing
/// that changes comes before it. Exact while no side wraps around, which the checks that take the test's place ensure.
fn count(nest: &mut Nest, number: usize) -> Option<()> {
    let analysis = Analysis::new(&nest.graph, nest, &[]);
    let (graph, inner) = (&mut nest.graph, &mut nest.loops[number]);
    let moves = |node| analysis.of(graph, node).has(Needs::inside(number));
    let is_fixed =
        |it: &Statement| !matches!(it, Statement::Loop(_) | Statement::Leave(..)) && !it.nodes().into_iter().any(moves);
    let position = inner.body.iter().position(|statement| !is_fixed(statement))?;
    let Statement::Leave(condition, values) = inner.body[position].clone() else { return None };
    let (test, stays_while_true) = graph.without_not(condition);
    let Op::Compare(order, x, y) = graph.op(test) else { return None };
    (graph.ty(x) == Ty::I32).then_some(())?;
    let [x, y] = [x, y].map(|side| Polynomial::of(graph, side).line(inner.counter, moves));
    let (x, y) = x.zip(y).filter(|(x, y)| x.1.is_zero() != y.1.is_zero())?;
    // The loop goes on while `low + gap <= high`.
    let (low, high, gap) = match (order, stays_while_true, (&x.1 - &y.1).as_constant()) {
        (Condition::Less, true, _) | (Condition::Equal, false, Some(1)) => (x, y, 1),
        (Condition::Less, false, _) => (y, x, 0),
        (Condition::Equal, false, Some(-1)) => (y, x, 1),
        _ => return None,
    };
    let speed = &low.1 - &high.1;
    speed.as_constant().is_none_or(|speed| (1..=LARGEST_STEP).contains(&speed)).then_some(())?;

    let distance = &high.0 - &low.0;
    let mut checks = Vec::new();
    if !(low.0.is_zero() && speed.as_constant() == Some(1) && gap == 1) {
        for end in [low.0.node(graph), high.0.node(graph)] {
            checks.extend(between(graph, end, -LARGEST_END, LARGEST_END));
        }
    }
    let (step, whole_distance) = (speed.node(graph), distance.node(graph));
    checks.extend(between(graph, step, 1, LARGEST_STEP.into()));
    // A counter that starts past its end would go all the way round.
    checks.extend((order == Condition::Equal).then(|| between(graph, whole_distance, 0, 2 * LARGEST_END)).flatten());
    let rounded_up = (&(&distance + &speed) - &Polynomial::constant(gap)).node(graph);
    let rounded_up = graph.binary_with(BinaryOp::Max, rounded_up, 0);
    let trips = graph.binary(BinaryOp::Div, rounded_up, step);

    let mut at_end = Rewriter::replacing([(inner.counter, trips)]);
    inner.at_end = values.into_iter().map(|value| at_end.substitute(graph, value)).collect();
    inner.trips = Some(trips);
    // Also a loop without a pass makes its first test, and all before it.
    let before: Vec<Statement> = inner.body.drain(..=position).take(position).chain(checks).collect();
    // Java loads these again after each pass, so they stay among the accesses that the loop's stores must miss.
    if is_sweep(inner) {
        inner
            .body
            .extend(before.iter().filter(|it| matches!(it, Statement::Touch(it) if it.stored.is_none())).cloned());
    }
    graph.record(Rule::CountedInnerLoop);
    let around = match nest.parent_of(number) {
        Some(parent) => &mut nest.loops[parent].body,
        None => &mut nest.body,
    };
    let place = around.iter().position(|it| matches!(it, Statement::Loop(it) if *it == number))?;
    around.splice(place..place, before);
    Some(())
}

/// A check that `low <= value <= high`, unless the value's stamp shows it.
pub fn between(graph: &mut Graph, value: Node, low: i64, high: i64) -> Option<Statement> {
    if graph.stamp(value).is_within(Stamp::new(low, high)) {
        return None;
    }
    Some(Statement::Within(graph.binary_with(BinaryOp::Sub, value, low), graph.int((high - low + 1) as i32)))
}

/// A result that needs no pass of a counted loop is computed without it. A phi that is only ever set to a fixed value
/// ends with that one, unless there was no pass.
fn close_results(nest: &mut Nest, number: usize) {
    let analysis = Analysis::new(&nest.graph, nest, &[]);
    let (graph, inner) = (&mut nest.graph, &mut nest.loops[number]);
    let (Some(trips), None) = (inner.trips, inner.leaves().next()) else { return };
    let moves = |graph: &Graph, node| analysis.of(graph, node).has(Needs::inside(number));
    let runs = runs(graph, trips);
    let set = Vec::from_iter(inner.phis.iter().filter(|phi| !moves(graph, phi.next)));
    let last_values = set.into_iter().map(|phi| (phi.node, graph.select(runs, phi.next, phi.first)));
    let mut rewriter = Rewriter::replacing(Vec::from_iter(last_values));
    let mut closed = Vec::new();
    for (&result, &value) in inner.results.iter().zip(&inner.at_end) {
        let value = rewriter.substitute(graph, value);
        if !moves(graph, value) {
            closed.push((result, value));
        }
    }
    if closed.iter().any(|&(_, value)| graph.as_constant(value).is_none()) {
        graph.record(Rule::ResultInClosedForm);
    }
    substitute(nest, closed);
}

/// Whether a counted loop makes a pass.
pub fn runs(graph: &mut Graph, trips: Node) -> Node {
    let zero = graph.int(0);
    graph.compare(Condition::Less, zero, trips)
}
