//! `if (empty) { empty = false; best = x; } else best = min(best, x)` is a reduction that starts from its identity.
//!
//! Exact, since `identity op x` is `x`, and the flag is set by just those iterations that update the variable. While it
//! is not set, the variable keeps its first value.

use hotstub_ir::{Condition, Graph, Loop, Node, Op, Phi, Rewriter, Rule, semantics};

use crate::finals::Finals;
use crate::linear::{assignment, dependents, reduction};

pub fn start_from_identity(body: &mut Loop, position: usize, finals: &mut Finals) {
    let (phi, graph) = (body.phis[position].clone(), &mut body.graph);
    let Some((flag, is_empty, next, identity)) = body.phis.iter().find_map(|flag| rewritten(graph, &phi, flag)) else {
        return;
    };
    // Whatever else reads the variable would see the identity.
    let others = body.phis.iter().filter(|other| other.node != phi.node).map(|other| other.next);
    if graph.reachable(others.chain(body.statements.iter().flat_map(|it| it.nodes()))).contains(&phi.node) {
        return;
    }
    // Without the flag, a load whose index has it would be another one than its access checks.
    if body.statements.index_needs(graph, flag.node) {
        return;
    }
    graph.record(Rule::FirstTermAsStart);
    let starts_empty = Rewriter::replacing([(flag.node, flag.first)]).substitute(graph, is_empty);
    (body.phis[position].first, body.phis[position].next) = (graph.select(starts_empty, identity, phi.first), next);
    let last = graph.select(is_empty, phi.first, phi.node);
    finals.substitute(graph, [(phi.node, last)]);
}

/// The flag, its test for no term so far, the variable's next value without that test, and the identity.
fn rewritten(graph: &mut Graph, phi: &Phi, flag: &Phi) -> Option<(Phi, Node, Node, Node)> {
    let (when, set) = match graph.as_constant(flag.next) {
        Some(_) => (graph.boolean(true), flag.next),
        None => assignment(graph, flag.next, flag.node)?,
    };
    let is_test = |graph: &Graph, node| matches!(graph.op(node), Op::Compare(Condition::Equal, x, y) if x == flag.node && graph.as_constant(y).is_some());
    let test = dependents(graph, phi.next, flag.node).into_iter().find(|&node| is_test(graph, node))?;
    let once_set = Rewriter::replacing([(flag.node, set)]).substitute(graph, test);
    let is_filled =
        graph.as_constant(once_set).filter(|_| flag.node != phi.node && graph.as_constant(set).is_some())? == 1;
    let given = |graph: &mut Graph, outcome: bool, root: Node| {
        let outcome = graph.boolean(outcome);
        Rewriter::replacing([(test, outcome)]).substitute(graph, root)
    };
    let (later, first, fills) =
        (given(graph, is_filled, phi.next), given(graph, !is_filled, phi.next), given(graph, !is_filled, when));
    let (op, term) = reduction(graph, later, phi.node)?;
    let identity = graph.constant(graph.ty(phi.node), semantics::identity(op, graph.ty(phi.node)));
    let (is_assigned, value) = match graph.depends_on(first, phi.node) {
        true => assignment(graph, first, phi.node)?,
        false => (graph.boolean(true), first),
    };
    let fits =
        is_assigned == fills && graph.select(fills, value, identity) == term && !graph.depends_on(later, flag.node);
    fits.then(|| (flag.clone(), if is_filled { graph.not(test) } else { test }, later, identity))
}
