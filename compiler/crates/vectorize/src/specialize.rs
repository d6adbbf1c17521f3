//! Replaces invariants by what the samples say of them, under guards.

use hotstub_ir::{
    BinaryOp, Condition, Elem, Exit, Graph, GuardKind, Loop, Node, Op, Rule, Samples, Stamp, Statement, Ty,
};

pub fn specialize(body: &mut Loop, samples: Option<Samples<'_>>) {
    let is_nest = !body.loops.is_empty();
    replace(body, Rule::SampledOperand, |graph, node| {
        // A nest does as well with any length of its rows.
        let is_needless = is_nest && matches!(graph.op(node), Op::Binary(BinaryOp::Mul, ..));
        let operand = constant_candidate(graph, node).filter(|&operand| !graph.varies(operand) && !is_needless)?;
        Some((operand, graph.constant(graph.ty(operand), samples?.only_value(graph, operand)?)))
    });
    specialize_steps(body, samples);
    replace(body, Rule::NarrowedInvariant, |graph, node| narrowed_operand(graph, node, samples));
}

/// Whether the loop has a factor, a divisor, a step or a counter's limit that samples could make a constant.
pub fn could_use_samples(body: &Loop) -> bool {
    let graph = &body.graph;
    let is_unknown = |node: Node| !graph.varies(node) && graph.as_constant(node).is_none();
    let mut varying = graph.reachable(body.roots()).into_iter().filter(|&node| graph.varies(node));
    let mut counters = body.phis.iter().map(|phi| phi.next).filter(|&next| !graph.needs_load(next));
    varying.any(|node| constant_candidate(graph, node).is_some_and(is_unknown))
        || counters.any(|next| graph.reachable([next]).into_iter().any(is_unknown))
}

/// Applies each `(invariant, replacement)` that `find` gives for a varying node. Exact whatever it gives, since
/// a guard requires the two to be equal.
fn replace(body: &mut Loop, rule: Rule, mut find: impl FnMut(&mut Graph, Node) -> Option<(Node, Node)>) {
    let mut pairs: Vec<(Node, Node)> = Vec::new();
    let mut guards = Vec::new();
    for node in body.graph.reachable(body.roots()) {
        let graph = &mut body.graph;
        let Some((old, new)) = graph.varies(node).then(|| find(graph, node)).flatten() else { continue };
        if old != new && pairs.iter().all(|&(known, _)| known != old) {
            let same = graph.compare(Condition::Equal, old, new);
            guards.push(Statement::Exit(Exit { condition: graph.not(same), kind: GuardKind::Value }));
            graph.record(rule);
            pairs.push((old, new));
        }
    }
    body.substitute(pairs);
    body.statements.extend(guards);
}

/// A divisor, a shift count, a stride or a polynomial's factor: the code is much better, or only possible,
/// with a constant there.
fn constant_candidate(graph: &Graph, node: Node) -> Option<Node> {
    let Op::Binary(op, x, y) = graph.op(node) else { return None };
    let (varying, other) = if graph.varies(x) { (x, y) } else { (y, x) };
    match op {
        _ if !graph.ty(node).is_integer() => None,
        BinaryOp::Div | BinaryOp::Rem | BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr => Some(y),
        BinaryOp::Mul => (!graph.needs_load(varying)).then_some(other),
        _ => None,
    }
}

/// `i += step` makes a stream only once the step is a constant.
fn specialize_steps(body: &mut Loop, samples: Option<Samples<'_>>) {
    let indices = body.graph.reachable(body.statements.accesses().map(|access| access.address.index));
    let cursors: Vec<_> =
        body.phis.iter().filter(|phi| indices.contains(&phi.node)).map(|phi| (phi.node, phi.next)).collect();
    replace(body, Rule::SampledStep, |graph, node| {
        let &(phi, _) = cursors.iter().find(|&&(_, next)| next == node)?;
        let step = match graph.op(node) {
            Op::Binary(BinaryOp::Add | BinaryOp::Sub, x, y) if x == phi => y,
            Op::Binary(BinaryOp::Add, x, y) if y == phi => x,
            _ => return None,
        };
        let value = samples.filter(|_| !graph.varies(step))?.only_value(graph, step)?;
        Some((step, graph.constant(graph.ty(step), value)))
    });
}

/// An `int` that is compared with narrow values usually fits their lanes, though the JVM does not promise it.
fn narrowed_operand(graph: &mut Graph, node: Node, samples: Option<Samples<'_>>) -> Option<(Node, Node)> {
    let (Op::Compare(_, x, y) | Op::Binary(BinaryOp::Min | BinaryOp::Max, x, y)) = graph.op(node) else { return None };
    let (varying, invariant) = if graph.varies(x) { (x, y) } else { (y, x) };
    if graph.varies(invariant) || graph.ty(x) != Ty::I32 || graph.as_constant(invariant).is_some() {
        return None;
    }
    let values = samples.map(|samples| samples.values(graph, invariant));
    let fits = |range: Stamp| {
        graph.stamp(varying).is_within(range)
            && values
                .as_ref()
                .is_none_or(|values| !values.is_empty() && values.iter().all(|&value| range.contains(value)))
    };
    let lanes = [Stamp::unsigned(8), Stamp::signed(8), Stamp::unsigned(16), Stamp::signed(16)];
    let range = lanes.into_iter().find(|&range| fits(range))?;
    let narrowed = match range.low {
        0 => graph.binary_with(BinaryOp::And, invariant, range.high),
        -128 => graph.narrow(Elem::Byte, invariant),
        _ => graph.narrow(Elem::Short, invariant),
    };
    Some((invariant, narrowed))
}
