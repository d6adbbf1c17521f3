//! Puts counters in closed form, and finds how many passes an inner loop makes.

use hotstub_ir::{
    BinaryOp, Condition, ElementAccess, Evaluator, Graph, InnerLoop, Loop, Node, Op, Rewriter, Rule, Samples, Stamp,
    Statement, Ty,
};

use crate::linear::{counted, flatten};
use crate::needs::{Analysis, Needs};
use crate::polynomial::Polynomial;

const LARGEST_STEP: i64 = 1 << 20;

/// The ends of a counted loop are checked to lie within this distance of zero. Then neither the counter nor the distance
/// between the ends, with a step added, can wrap around.
fn largest_end(ty: Ty) -> i64 {
    1 << (ty.bits() - 3)
}

pub fn close_inner_loops(nest: &mut Loop) {
    for number in 0..nest.loops.len() {
        forget_passed_tests(nest, number);
        while remove_inner_induction(nest, number) {}
        if count(nest, number).is_some() {
            close_results(nest, number);
        }
    }
}

/// Only the passes that did not leave at a test come to what follows it.
fn forget_passed_tests(nest: &mut Loop, number: usize) {
    for position in 0..nest.loops[number].statements.len() {
        let Statement::Leave(condition, _) = nest.loops[number].statements[position] else { continue };
        let Loop { graph, loops, statements: outermost, .. } = nest;
        let nested = loops_within(loops, &loops[number].statements[position + 1..]);
        let known = flatten(graph, BinaryOp::Or, condition).into_iter().map(|part| {
            let (test, is_negated) = graph.without_not(part);
            (test, graph.boolean(is_negated))
        });
        let mut rewriter = Rewriter::replacing(Vec::from_iter(known));
        // What was read before the test keeps the address at which it was checked.
        let others = (0..loops.len()).filter(|it| *it != number && !nested.contains(it));
        let before = others.flat_map(|it| loops[it].statements.iter()).chain(&loops[number].statements[..position]);
        for statement in before.chain(outermost.iter()) {
            let read = match *statement {
                Statement::Access(ElementAccess { address, stored: None, .. }) => graph.load(address),
                Statement::Follow(object) => object,
                _ => continue,
            };
            rewriter.replace(read, read);
        }
        let map = &mut |node| rewriter.substitute(graph, node);
        loops[number].statements[position + 1..].iter_mut().for_each(|statement| statement.map_nodes(map));
        loops[number].phis.iter_mut().for_each(|phi| phi.next = map(phi.next));
        nested.into_iter().for_each(|inner| loops[inner].map_nodes(map));
    }
}

/// At any depth.
fn loops_within(loops: &[InnerLoop], statements: &[Statement]) -> Vec<usize> {
    let direct = statements.iter().filter_map(|it| if let Statement::Loop(it) = *it { Some(it) } else { None });
    direct.flat_map(|it| [vec![it], loops_within(loops, &loops[it].statements)].concat()).collect()
}

fn remove_inner_induction(nest: &mut Loop, number: usize) -> bool {
    let analysis = Analysis::new(nest);
    let (graph, inner) = (&mut nest.graph, &mut nest.loops[number]);
    let mut closed = Vec::new();
    inner.phis.retain(|phi| {
        let moves = |graph: &Graph, node| analysis.of(graph, node).has(Needs::inside(number));
        let Some(value) = counted(graph, [phi.node, phi.first, phi.next], inner.counter, moves) else { return true };
        graph.record(Rule::InnerInduction);
        closed.push((phi.node, value));
        false
    });
    let has_changed = !closed.is_empty();
    nest.substitute(closed);
    has_changed
}

/// Replaces a loop's first test by its number of passes, if that test compares a counter with a fixed end and nothing
/// that changes comes before it. Checks take the test's place.
fn count(nest: &mut Loop, number: usize) -> Option<()> {
    let analysis = Analysis::new(nest);
    let (graph, inner) = (&mut nest.graph, &mut nest.loops[number]);
    let moves = |graph: &Graph, node| analysis.of(graph, node).has(Needs::inside(number));
    let is_fixed = |it: &Statement| {
        !matches!(it, Statement::Loop(_) | Statement::Leave(..) | Statement::Write(_))
            && !it.nodes().into_iter().any(|it| moves(graph, it))
    };
    let position = inner.statements.iter().position(|statement| !is_fixed(statement))?;
    let Statement::Leave(condition, values) = inner.statements[position].clone() else { return None };
    let (trips, checks) = passes_until(graph, condition, inner.counter, &moves)?;
    let mut at_end = Rewriter::replacing([(inner.counter, trips)]);
    inner.at_end = values.into_iter().map(|value| at_end.substitute(graph, value)).collect();
    inner.trips = Some(trips);
    // Also a loop without a pass makes its first test, and all before it.
    let before: Vec<Statement> = inner.statements.drain(..=position).take(position).chain(checks).collect();
    // Java loads these again after each pass, so they stay among the accesses that the loop's stores must miss.
    if inner.stores() {
        inner.statements.extend(before.iter().filter(|it| it.access().is_some_and(|it| it.stored.is_none())).cloned());
    }
    graph.record(Rule::CountedInnerLoop);
    nest.insert_before(number, before);
    Some(())
}

/// How many passes a loop makes before a comparison of its counter with a fixed end holds, and the checks under which no
/// side of that wraps around.
pub fn passes_until(
    graph: &mut Graph,
    condition: Node,
    counter: Node,
    moves: &dyn Fn(&Graph, Node) -> bool,
) -> Option<(Node, Vec<Statement>)> {
    let (test, stays_while_true) = graph.without_not(condition);
    let Op::Compare(order, x, y) = graph.op(test) else { return None };
    let ty = Some(graph.ty(x)).filter(|ty| ty.is_integer())?;
    let (counter, largest) = (graph.convert(ty, counter), largest_end(ty));
    let [x, y] = [x, y].map(|side| Polynomial::of(graph, side).line(counter, |it| moves(graph, it)));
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
            checks.extend(between(graph, end, -largest, largest));
        }
    }
    let (step, whole_distance) = (speed.node(graph), distance.node(graph));
    checks.extend(between(graph, step, 1, LARGEST_STEP));
    // A counter that starts past its end would go all the way round.
    checks.extend((order == Condition::Equal).then(|| between(graph, whole_distance, 0, 2 * largest)).flatten());
    let rounded_up = (&distance + &speed).plus(-gap).node(graph);
    let rounded_up = graph.binary_with(BinaryOp::Max, rounded_up, 0);
    let trips = graph.binary(BinaryOp::Div, rounded_up, step);

    checks.extend((ty == Ty::I64).then(|| between(graph, trips, 0, i32::MAX.into())).flatten());
    let trips = graph.convert(Ty::I32, trips);
    let trips = if ty == Ty::I64 { graph.binary_with(BinaryOp::Max, trips, 0) } else { trips };
    Some((trips, checks))
}

/// A check that `low <= value <= high`, unless the value's stamp shows it.
pub fn between(graph: &mut Graph, value: Node, low: i64, high: i64) -> Option<Statement> {
    if graph.stamp(value).is_within(Stamp::new(low, high)) {
        return None;
    }
    let above_low = graph.binary_with(BinaryOp::Sub, value, low);
    let is_inside = graph.compare_with(Condition::Below, above_low, high - low + 1);
    Some(Statement::exit_if(graph.not(is_inside)))
}

/// A result that needs no pass of a counted loop is computed without it. A phi that is only ever set to a fixed value
/// ends with that one, unless there was no pass.
fn close_results(nest: &mut Loop, number: usize) {
    let analysis = Analysis::new(nest);
    let (graph, inner) = (&mut nest.graph, &mut nest.loops[number]);
    let (Some(trips), false) = (inner.trips, inner.may_leave()) else { return };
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
    nest.substitute(closed);
}

/// Whether a counted loop makes a pass.
pub fn runs(graph: &mut Graph, trips: Node) -> Node {
    let zero = graph.int(0);
    graph.compare(Condition::Less, zero, trips)
}

/// The passes of a counted loop in the first sample's first iteration, or always.
pub fn typical_trips(graph: &Graph, trips: Node, samples: Option<Samples<'_>>) -> Option<u32> {
    let sampled = || {
        let mut evaluator = Evaluator::new(graph, samples?.heap, samples?.inputs.first()?);
        evaluator.iteration = Some(0);
        evaluator.value(trips)
    };
    graph.as_constant(trips).or_else(sampled).filter(|&trips| trips > 0).map(|trips| trips as u32)
}
