//! Removes what a nest does not need.

use std::collections::HashSet;

use hotstub_ir::{Graph, Nest, Node, Rewriter, Statement};

use super::needs::ends_of;

pub fn substitute(nest: &mut Nest, pairs: impl IntoIterator<Item = (Node, Node)>) {
    let mut rewriter = Rewriter::replacing(pairs);
    nest.map_nodes(|graph, node| rewriter.substitute(graph, node));
}

/// Drops the statements that cannot happen, and the variables of inner loops that nothing reads.
pub fn prune(nest: &mut Nest) {
    let graph = &nest.graph;
    for block in nest.loops.iter_mut().map(|inner| &mut inner.body).chain([&mut nest.body]) {
        block.retain(|statement| may_happen(graph, statement));
    }
    let checked = nest.statements().filter(|it| !matches!(it, Statement::Leave(..))).flat_map(Statement::nodes);
    let stores = nest.loops.iter().filter(|inner| inner.stores().next().is_some()).map(|inner| inner.entered);
    let mut pending: Vec<Node> = checked.chain(nest.loops.iter().flat_map(ends_of)).chain(stores).collect();
    pending.extend(nest.phis.iter().map(|phi| phi.next));
    let mut live = HashSet::new();
    while let Some(node) = pending.pop() {
        if !graph.varies(node) || !live.insert(node) {
            continue;
        }
        pending.extend(graph.op(node).operands());
        for inner in &nest.loops {
            pending.extend(inner.phis.iter().filter(|phi| phi.node == node).flat_map(|phi| [phi.first, phi.next]));
            let result = inner.results.iter().position(|&result| result == node);
            pending.extend(result.into_iter().flat_map(|result| inner.values_of(result)));
        }
    }
    let always = nest.graph.boolean(true);
    for inner in &mut nest.loops {
        inner.phis.retain(|phi| live.contains(&phi.node));
        inner.retain_results(|result| live.contains(&result));
        if inner.leaves().next().is_none() && inner.stores().next().is_none() {
            inner.entered = always;
        }
    }
}

fn may_happen(graph: &Graph, statement: &Statement) -> bool {
    match statement {
        Statement::Exit(exit) => graph.as_constant(exit.condition) != Some(0),
        Statement::Touch(touch) => graph.as_constant(touch.when) != Some(0),
        _ => true,
    }
}
