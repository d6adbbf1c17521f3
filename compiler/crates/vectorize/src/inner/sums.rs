//! A sum, or another reduction, that goes on through several levels of loops starts anew in each inner one. That loop
//! then needs nothing from the iterations before it.
//!
//! Exact because the operator can be reordered, and because nothing but its own update and the loop's results reads the
//! inner variable.

use hotstub_ir::{Loop, Rule, semantics};

use crate::linear::reduction;

pub fn start_sums_anew(nest: &mut Loop) {
    for number in 0..nest.loops.len() {
        (0..nest.loops[number].phis.len()).for_each(|position| _ = start_anew(nest, number, position));
    }
}

fn start_anew(nest: &mut Loop, number: usize, position: usize) -> Option<()> {
    let phi = Some(nest.loops[number].phis[position]).filter(|phi| nest.graph.varies(phi.first))?;
    let (op, _) = reduction(&mut nest.graph, phi.next, phi.node)?;
    let (graph, mut others) = (&mut nest.graph, nest.loops.clone());
    let (inner, ty) = (&nest.loops[number], graph.ty(phi.node));
    let is_sum = |&result: &usize| inner.values_of(result).all(|value| value == phi.node || value == phi.next);
    let sums = Vec::from_iter((0..inner.results.len()).filter(is_sum).map(|result| inner.results[result]));
    others[number].phis.remove(position);
    others[number].retain_results(|result| !sums.contains(&result));
    (!graph.reachable(others.iter().flat_map(|it| it.nodes())).contains(&phi.node)).then_some(())?;

    graph.record(Rule::SumOverLevels);
    let inner = &mut nest.loops[number];
    inner.phis[position].first = graph.constant(ty, semantics::identity(op, ty));
    let results = inner.results.iter_mut().filter(|result| sums.contains(result));
    let totals = Vec::from_iter(results.map(|result| {
        let own = graph.new_variable(ty);
        (std::mem::replace(result, own), graph.binary(op, phi.first, own))
    }));
    nest.substitute(totals);
    Some(())
}
