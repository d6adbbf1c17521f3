//! Outer iterations that each sweep over the same elements are run together, with the elements in registers.
//!
//! Exact, because the passes store to separate elements, each of which still gets its updates in Java's order, and because
//! every other access of those iterations is made to come after the store, and so is checked not to overlap it.

use hotstub_ir::{BinaryOp, ElementAccess, Graph, Loop, Node, Rewriter, Rule, Statement, Statements};

use crate::needs::{Analysis, Needs};
use crate::polynomial::Polynomial;

const FACTOR: i64 = 4;

/// Makes one iteration of several. Returns how many of Java's are complete after `k` of those.
pub fn jam(nest: &mut Loop) -> Option<Node> {
    let [sweep] = &nest.loops[..] else { return None };
    let [&store] = Vec::from_iter(sweep.statements.stores())[..] else { return None };
    let (analysis, graph) = (Analysis::new(nest), &mut nest.graph);
    let element = graph.load(store.address);
    let is_shared = !analysis.of_all(graph, [element, sweep.trips?, sweep.entered]).has(Needs::LANE);
    let is_alone = nest.phis.is_empty() && nest.statements.stores().next().is_none() && sweep.results.is_empty();
    let is_plain = sweep.phis.is_empty() && !sweep.may_leave() && graph.as_constant(store.when) == Some(1);
    // A load that a rewrite has brought to the store's address must not be taken for the value in the register.
    let is_own = |it: &Statement| it.access().is_some_and(|it| it.address == store.address);
    let ends_with_store = sweep.statements.iter().rfind(|it| is_own(it)) == Some(&Statement::Access(store));
    let moves = |graph: &Graph, node| analysis.of(graph, node).has(Needs::inside(0));
    let index = Polynomial::of(graph, store.address.index);
    let step = index.line(sweep.counter, |it| moves(graph, it)).and(index.slope(sweep.counter).as_constant())?;
    let are_apart = step.unsigned_abs() * u64::from(store.address.scale) >= store.address.elem.size().into();
    (is_shared && is_alone && is_plain && ends_with_store && are_apart).then_some(())?;

    let (mut outside, mut inside, mut value) = (Vec::new(), Vec::new(), element);
    let iteration = graph.iteration();
    let complete = graph.binary_with(BinaryOp::Mul, iteration, FACTOR);
    for copy in 0..FACTOR {
        let (number, so_far) =
            (graph.binary_with(BinaryOp::Add, complete, copy), graph.narrow(store.address.elem, value));
        let mut rewriter = Rewriter::replacing([(iteration, number), (element, so_far)]);
        for (from, to) in [(&nest.statements, &mut outside), (&sweep.statements, &mut inside)] {
            for mut statement in from.iter().filter(|it| !matches!(it, Statement::Loop(_)) && !is_own(it)).cloned() {
                statement.map_nodes(&mut |node| rewriter.substitute(graph, node));
                (!is_own(&statement)).then_some(())?;
                to.push(statement);
            }
        }
        value = rewriter.substitute(graph, store.stored?);
    }
    graph.record(Rule::JammedSweeps);
    let own = [None, Some(value)].map(|stored| Statement::Access(ElementAccess { stored, ..store }));
    nest.loops[0].statements = Statements([own.to_vec(), inside].concat());
    // The loop needs the values of the loads, and they must also come after its store.
    let loads = outside.iter().filter(|it| it.access().is_some()).cloned();
    nest.statements = Statements(outside.iter().cloned().chain([Statement::Loop(0)]).chain(loads).collect());
    Some(complete)
}
