//! Outer iterations that each sweep over the same elements are run together, with the elements in registers.
//!
//! Exact, because each element still gets its updates in Java's order, and because every other access of those
//! iterations is made to come after the store, and so is checked not to overlap it.

use hotstub_ir::{BinaryOp, Graph, Nest, Node, Op, Rewriter, Rule, Statement, Touch};

use super::needs::{Analysis, Needs};

/// A nest of which one iteration is `factor` of `nest`'s. Both use `graph`.
pub fn jam(graph: &mut Graph, nest: &Nest, analysis: &Analysis, factor: u32) -> Option<Nest> {
    let [sweep] = &nest.loops[..] else { return None };
    let [store] = Vec::from_iter(sweep.stores())[..] else { return None };
    let is_shared = !analysis.of_all(graph, [store.element, sweep.trips?]).has(Needs::LANE);
    let is_alone = nest.phis.is_empty() && nest.stores().next().is_none() && sweep.results.is_empty();
    let (Op::Read(_, _, elem), true, Some(1)) =
        (graph.op(store.element), is_shared && is_alone, graph.as_constant(store.when))
    else {
        return None;
    };
    let (mut outside, mut inside, mut value) = (vec![Statement::Loop(0)], Vec::new(), store.element);
    let iteration = graph.iteration();
    for copy in 0..factor {
        let (number, so_far) = (graph.binary_with(BinaryOp::Add, iteration, copy.into()), graph.narrow(elem, value));
        let mut rewriter = Rewriter::replacing([(iteration, number), (store.element, so_far)]);
        for (from, to) in [(&nest.body, &mut outside), (&sweep.body, &mut inside)] {
            let is_copied = |it: &&Statement| !matches!(it, Statement::Loop(_)) && !is_access_to(it, store);
            for statement in from.iter().filter(is_copied) {
                // Such a load would be taken for the value in the register, which under another key it need not be.
                if matches!(statement, Statement::Touch(touch) if touch.element == store.element) {
                    return None;
                }
                to.push(statement.clone());
                to.last_mut()?.map_nodes(&mut |node: Node| rewriter.substitute(graph, node));
            }
        }
        value = rewriter.substitute(graph, store.stored?);
    }
    graph.record(Rule::JammedSweeps);
    inside.insert(0, Statement::Touch(Touch { stored: Some(value), ..store }));
    let mut jammed = Nest { body: outside, ..nest.clone() };
    jammed.loops[0].body = inside;
    Some(jammed)
}

fn is_access_to(statement: &Statement, store: Touch) -> bool {
    matches!(statement, Statement::Touch(touch) if touch.key == store.key)
}
