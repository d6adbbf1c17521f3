//! Inner loops whose lanes would make different numbers of passes.

use hotstub_ir::{BinaryOp, Condition, Evaluator, InnerPhi, Loop, Node, Rewriter, Rule, Samples, Statement, Ty};

use crate::needs::{Analysis, Needs, ends_of};

const SAMPLED_ROWS: i64 = 16;

/// Lanes that are done wait for the others, and keep the results that they left with. The loop ends when all have left.
pub fn mask(nest: &mut Loop, number: usize, analysis: &Analysis) {
    Vec::from_iter(nest.loops[number].statements.loops()).into_iter().for_each(|child| mask(nest, child, analysis));
    let (graph, inner) = (&mut nest.graph, &mut nest.loops[number]);
    if let Some(trips) = inner.trips.take_if(|trips| analysis.of(graph, *trips).has(Needs::LANE)) {
        let goes_on = graph.compare(Condition::Less, inner.counter, trips);
        inner.statements.insert(0, Statement::Leave(graph.not(goes_on), std::mem::take(&mut inner.at_end)));
    }
    if !analysis.of_all(graph, ends_of(inner)).has(Needs::LANE) {
        return;
    }
    graph.record(Rule::MaskedInnerLoop);
    let active = graph.new_variable(Ty::Bool);
    let kept = Vec::from_iter(inner.results.iter().map(|&result| graph.new_variable(graph.ty(result))));
    let (mut is_active, mut results) = (active, kept.clone());
    for statement in inner.statements.iter_mut() {
        match statement {
            Statement::Leave(condition, values) => {
                values.iter_mut().zip(&results).for_each(|(value, &old)| *value = graph.select(is_active, *value, old));
                if analysis.of(graph, *condition).has(Needs::LANE) {
                    let stays = graph.not(*condition);
                    (is_active, results) = (graph.and(is_active, stays), values.clone());
                    *condition = graph.not(is_active);
                }
            }
            Statement::Access(access) => access.when = graph.and(is_active, access.when),
            _ => {}
        }
    }
    inner.at_end.iter_mut().zip(&kept).for_each(|(value, &old)| *value = graph.select(active, *value, old));
    inner.phis.push(InnerPhi { node: active, first: inner.entered, next: is_active });
    for (node, next) in kept.into_iter().zip(results) {
        inner.phis.push(InnerPhi { node, first: graph.constant(graph.ty(node), 0), next });
    }
}

/// Whether the first iterations of a sample all make the same number of passes.
pub fn looks_even(nest: &Loop, trips: Node, samples: Option<Samples<'_>>) -> bool {
    let Some((samples, inputs)) = samples.and_then(|it| Some((it, it.inputs.first()?))) else { return true };
    let counts = (0..SAMPLED_ROWS).filter_map(|iteration| {
        let mut evaluator = Evaluator::new(&nest.graph, samples.heap, inputs);
        evaluator.iteration = Some(iteration);
        evaluator.value(trips)
    });
    counts.is_sorted_by(PartialEq::eq)
}

/// All lanes make `least` passes, which is a `long`. A copy of the loop then makes the rest of each lane's, after the
/// stores of the lanes before it. That is what lets a triangle read the results of the rows above.
pub fn split(nest: &mut Loop, number: usize, trips: Node, least: Node) {
    let (graph, mut rest) = (&mut nest.graph, nest.loops[number].clone());
    graph.record(Rule::UnevenTrips);
    let (counter, shared) = (graph.new_variable(Ty::I32), graph.convert(Ty::I32, least));
    let mut new_variables = || Vec::from_iter(rest.phis.iter().map(|phi| graph.new_variable(graph.ty(phi.node))));
    let (handed_over, phis) = (new_variables(), new_variables());
    let renamed = rest.phis.iter().map(|phi| phi.node).zip(phis.iter().copied());
    let mut rewriter =
        Rewriter::replacing(renamed.chain([(rest.counter, graph.binary(BinaryOp::Add, counter, shared))]));
    rest.map_nodes(&mut |node| rewriter.substitute(graph, node));
    for ((phi, node), &first) in rest.phis.iter_mut().zip(phis).zip(&handed_over) {
        *phi = InnerPhi { node, first, next: phi.next };
    }
    (rest.counter, rest.trips) = (counter, Some(graph.binary(BinaryOp::Sub, trips, shared)));

    let common = &mut nest.loops[number];
    (common.trips, common.results) = (Some(shared), handed_over);
    common.at_end = common.phis.iter().map(|phi| phi.node).collect();
    let position = nest.statements.iter().position(|it| *it == Statement::Loop(number));
    nest.statements.insert(position.map_or(0, |position| position + 1), Statement::Loop(nest.loops.len()));
    nest.loops.push(rest);
}
