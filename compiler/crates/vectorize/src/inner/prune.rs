//! Removes what a loop does not need.

use hotstub_ir::{Graph, Loop, Node, Op, Statement};
use rustc_hash::FxHashSet as HashSet;

use crate::needs::ends_of;

/// Drops the statements that cannot happen, and the variables of inner loops that nothing reads.
pub fn prune(nest: &mut Loop) {
    let (graph, used) = (&nest.graph, nest.graph.reachable(nest.roots()));
    for block in nest.loops.iter_mut().map(|inner| &mut inner.statements).chain([&mut nest.statements]) {
        block.retain(|statement| may_happen(graph, statement, &used));
    }
    let checked = nest.all_statements().filter(|it| !matches!(it, Statement::Leave(..))).flat_map(Statement::nodes);
    let storing = Vec::from_iter((0..nest.loops.len()).map(|number| nest.stores_within(number)));
    let stores = nest.loops.iter().zip(&storing).filter(|(_, stores)| **stores).map(|(inner, _)| inner.entered);
    let mut pending: Vec<Node> = checked.chain(nest.loops.iter().flat_map(ends_of)).chain(stores).collect();
    pending.extend(nest.phis.iter().map(|phi| phi.next));
    let mut live = HashSet::default();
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
    for (inner, stores) in nest.loops.iter_mut().zip(storing) {
        inner.phis.retain(|phi| live.contains(&phi.node));
        inner.retain_results(|result| live.contains(&result));
        if !inner.may_leave() && !stores {
            inner.entered = always;
        }
    }
}

fn may_happen(graph: &Graph, statement: &Statement, used: &[Node]) -> bool {
    match statement {
        Statement::Exit(exit) => graph.as_constant(exit.condition) != Some(0),
        Statement::Access(access) if graph.as_constant(access.when) == Some(0) => {
            access.stored.is_none() && used.iter().any(|&node| graph.op(node) == Op::Load(access.address))
        }
        _ => true,
    }
}
