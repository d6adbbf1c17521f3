//! A counter that goes round a short cycle, as in `modulus = (modulus + 1) % 3`, decides what each iteration does.
//! With a whole cycle as one iteration it is a constant in each part, and its branches fold.
//!
//! Exact because a guard requires the counter to be at the cycle's start, and the parts are the iterations in order. Their
//! accesses stay in order too, so the dependence check keeps each part from what an earlier one stored. A counter that moves only under a condition exits where that fails.

use hotstub_ir::{
    BinaryOp, Condition, Exit, Graph, GuardKind, Loop, Node, Op, Phi, Rewriter, Rule, Samples, Statement, Statements,
    Ty,
};

use crate::inner::prune::prune;
use crate::linear::{dependents, flatten};

/// As many as stores can be interleaved.
pub const LONGEST_PERIOD: usize = 8;

/// The same loop, with a cycle of one of its counters as an iteration, and the cycle's length.
pub fn unroll_by_period(body: &Loop, samples: Option<Samples<'_>>) -> Option<(Loop, u32)> {
    let is_candidate = |phi: &Phi| body.graph.ty(phi.node) == Ty::I32 && body.graph.depends_on(phi.next, phi.node);
    (0..body.phis.len()).filter(|&position| is_candidate(&body.phis[position])).find_map(|position| {
        let mut body = body.clone();
        assume_it_moves(&mut body, position);
        assume_sampled_limits(&mut body, position, samples)?;
        let (start, period) = cycle(&mut body.graph, &body.phis[position])?;
        Some((unroll(body, position, start, period), period as u32))
    })
}

/// Replaces nodes by constants, with an exit for each where it is anything else.
fn assume(body: &mut Loop, pairs: Vec<(Node, Node)>, kind: GuardKind) {
    body.substitute(pairs.iter().copied());
    for (node, constant) in pairs {
        let graph = &mut body.graph;
        let condition = match graph.ty(node) {
            Ty::Bool => graph.binary(BinaryOp::Xor, node, constant),
            _ => {
                let is_same = graph.compare(Condition::Equal, node, constant);
                graph.not(is_same)
            }
        };
        body.statements.push(Statement::Exit(Exit { condition, kind }));
    }
}

fn assume_it_moves(body: &mut Loop, position: usize) {
    let (graph, Phi { node, mut next, .. }) = (&mut body.graph, body.phis[position].clone());
    let mut pairs = Vec::new();
    while let Op::Select(condition, x, y) = graph.op(next)
        && (x == node || y == node)
        && !graph.depends_on(condition, node)
    {
        let moves = if x == node { graph.not(condition) } else { condition };
        for part in flatten(graph, BinaryOp::And, moves) {
            let (test, is_negated) = graph.without_not(part);
            pairs.push((test, graph.boolean(!is_negated)));
        }
        next = if x == node { y } else { x };
    }
    // A load under one of the tests would become another node than the one in its exit, which has no access then.
    let has_rows = body.statements.accesses().any(|it| it.address.region.varies());
    pairs.retain(|&(test, _)| !has_rows && !body.statements.index_needs(graph, test));
    assume(body, pairs, GuardKind::Safety);
}

/// `None` if the counter needs anything but itself and invariants that the samples agree on.
fn assume_sampled_limits(body: &mut Loop, position: usize, samples: Option<Samples<'_>>) -> Option<()> {
    let (graph, phi) = (&mut body.graph, &body.phis[position]);
    let own = dependents(graph, phi.next, phi.node);
    let mut others = Vec::from_iter(own.iter().flat_map(|&node| graph.op(node).operands()));
    others.retain(|&node| !own.contains(&node) && graph.as_constant(node).is_none());
    let pairs = others.into_iter().map(|node| {
        let is_number = !graph.varies(node) && !graph.ty(node).is_float();
        let value = samples.filter(|_| is_number)?.only_value(graph, node)?;
        Some((node, graph.constant(graph.ty(node), value)))
    });
    let pairs = pairs.collect::<Option<_>>()?;
    assume(body, pairs, GuardKind::Value);
    Some(())
}

/// The first value, from 0 on, that comes again, and after how many iterations.
fn cycle(graph: &mut Graph, phi: &Phi) -> Option<(Node, usize)> {
    let mut values = vec![graph.int(0)];
    for _ in 0..2 * LONGEST_PERIOD {
        let next = Rewriter::replacing([(phi.node, values[values.len() - 1])]).substitute(graph, phi.next);
        graph.as_constant(next)?;
        if let Some(position) = values.iter().position(|&value| value == next) {
            return Some((next, values.len() - position)).filter(|(_, period)| (2..=LONGEST_PERIOD).contains(period));
        }
        values.push(next);
    }
    None
}

/// An element at an index that has become invariant is read once, as the front end would have it. Only a constant
/// will do, since the entry reads it whichever path an iteration takes.
fn as_element(graph: &mut Graph, node: Node) -> Node {
    match graph.op(node) {
        Op::Load(address)
            if graph.as_constant(address.index).is_some() && address.is_whole_element() && !address.region.varies() =>
        {
            graph.make(graph.ty(node), Op::Element(address.region.base, address.index, Some(address.elem)))
        }
        _ => node,
    }
}

fn unroll(mut body: Loop, position: usize, start: Node, period: usize) -> Loop {
    let is_at_start = body.graph.compare(Condition::Equal, body.phis[position].first, start);
    let mut statements = Statements(vec![Statement::exit_if(body.graph.not(is_at_start))]);
    let mut values = Vec::from_iter(body.phis.iter().map(|phi| phi.node));
    values[position] = start;
    for _ in 0..period {
        let (mut part, mut rewriter) =
            (body.clone(), Rewriter::replacing(body.phis.iter().map(|it| it.node).zip(values)));
        part.map_roots(|graph, root| rewriter.apply(graph, root, &mut as_element));
        values = part.phis.iter().map(|phi| phi.next).collect();
        body.graph = part.graph;
        statements.extend(part.statements.0);
    }
    values[position] = body.phis[position].node;
    body.phis.iter_mut().zip(values).for_each(|(phi, next)| phi.next = next);
    let mut body = Loop { statements, ..body };
    prune(&mut body);
    body.graph.record(Rule::UnrolledByPeriod);
    body
}
