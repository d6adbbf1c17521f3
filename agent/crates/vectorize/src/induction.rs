//! Puts carried values into standard forms, and replaces those that only count by the iteration number.

use std::collections::HashMap;

use hotstub_ir::{
    Access, Address, BinaryOp, Condition, Graph, Home, Loop, Node, Op, Phi, Rewriter, Stamp, Ty, UnaryOp,
};

use crate::checks::Checks;
use crate::linear::{assignment, linear, reduction};

/// How to get each of the loop's variables once the kernel has returned.
pub struct Finals {
    /// The phis as the front end gave them.
    pub variables: Vec<Phi>,
    /// In terms of the phis that are left, for each of `variables`.
    pub values: Vec<Node>,
}

impl Finals {
    pub fn substitute(&mut self, graph: &mut Graph, pairs: impl IntoIterator<Item = (Node, Node)>) {
        let mut rewriter = Rewriter::replacing(pairs);
        self.values.iter_mut().for_each(|value| *value = rewriter.substitute(graph, *value));
    }
}

pub fn remove_inductions(body: &mut Loop, checks: &mut Checks) -> Finals {
    let mut finals = Finals { variables: body.phis.clone(), values: body.phis.iter().map(|phi| phi.node).collect() };
    for position in 0..body.phis.len() {
        flag_as_reduction(body, position, checks);
        defer_narrowing(body, position, checks, &mut finals);
        carry_best_element(body, position);
    }
    let mut inductions = HashMap::new();
    let graph = &mut body.graph;
    body.phis.retain(|phi| {
        let step = linear(graph, phi.next, phi.node).filter(|step| step.factor == 1 && !graph.varies(step.rest));
        let Some(step) = step else { return true };
        let iteration = graph.iteration();
        let iteration = graph.convert(graph.ty(phi.node), iteration);
        let advance = graph.binary(BinaryOp::Mul, iteration, step.rest);
        inductions.insert(phi.node, graph.binary(BinaryOp::Add, phi.first, advance));
        false
    });
    let mut rewriter = Rewriter::replacing(inductions.clone());
    body.map_roots(|graph, root| rewriter.substitute(graph, root));
    finals.substitute(&mut body.graph, inductions);
    finals
}

/// `ok = ok && test` branches on the flag, but is `ok &= test`.
fn flag_as_reduction(body: &mut Loop, position: usize, checks: &mut Checks) {
    let (graph, phi) = (&mut body.graph, &mut body.phis[position]);
    if graph.ty(phi.node) != Ty::I32 || reduction(graph, phi.next, phi.node).is_some() {
        return;
    }
    let [from_clear, from_set] = [0, 1].map(|flag| {
        let flag = graph.int(flag);
        Rewriter::replacing([(phi.node, flag)]).substitute(graph, phi.next)
    });
    if ![from_clear, from_set].iter().all(|&next| graph.stamp(next).is_within(Stamp::new(0, 1))) {
        return;
    }
    phi.next = match (graph.as_constant(from_clear), graph.as_constant(from_set)) {
        (Some(0), _) => graph.binary(BinaryOp::And, phi.node, from_set),
        (_, Some(1)) => graph.binary(BinaryOp::Or, phi.node, from_clear),
        _ => return,
    };
    let is_flag = graph.compare_with(Condition::Below, phi.first, 2);
    checks.require(graph, is_flag);
}

/// The operand of a node that keeps its low bits and fills the rest in a fixed way.
fn narrowed_operand(graph: &Graph, node: Node) -> Option<Node> {
    match graph.op(node) {
        Op::Unary(UnaryOp::SignExtend8 | UnaryOp::SignExtend16, x) => Some(x),
        _ => graph
            .as_binary_with(BinaryOp::And, node)
            .filter(|&(_, mask)| mask > 0 && mask & mask.wrapping_add(1) == 0)
            .map(|(x, _)| x),
    }
}

/// `sum = (byte) (sum + x)` may run wide, and be narrowed wherever it is read.
fn defer_narrowing(body: &mut Loop, position: usize, checks: &mut Checks, finals: &mut Finals) {
    let Phi { node: phi, first, next, .. } = body.phis[position];
    let graph = &mut body.graph;
    let mut arms = vec![next];
    let mut narrowings = Vec::new();
    while let Some(arm) = arms.pop() {
        match graph.op(arm) {
            Op::Select(_, x, y) if narrowings.len() + arms.len() < 16 => arms.extend([x, y]),
            _ if arm == phi => {}
            _ => narrowings.push(arm),
        }
    }
    let Some((&example, inner)) = narrowings.first().and_then(|arm| Some((arm, narrowed_operand(graph, *arm)?))) else {
        return;
    };
    let (ty, op) = (graph.ty(example), graph.op(example));
    let narrowing_of = |x: Node| op.map_operands(|operand| if operand == inner { x } else { operand });
    let unwrapped =
        |graph: &Graph, node: Node| narrowed_operand(graph, node).filter(|&x| graph.op(node) == narrowing_of(x));
    if narrowings.iter().any(|&arm| unwrapped(graph, arm).is_none()) {
        return;
    }
    let wide = Rewriter::default().apply(graph, next, &mut |graph, node| {
        unwrapped(graph, node).filter(|&x| graph.depends_on(x, phi)).unwrap_or(node)
    });
    let narrowed = graph.make(ty, narrowing_of(phi));
    let is_exact = match reduction(graph, wide, phi) {
        Some((BinaryOp::Min | BinaryOp::Max, term)) => graph.stamp(term).is_within(graph.stamp(narrowed)),
        other => other.is_some() || linear(graph, wide, phi).is_some(),
    };
    if !is_exact {
        return;
    }
    let narrowed_first = graph.make(ty, narrowing_of(first));
    let starts_narrow = graph.compare(Condition::Equal, first, narrowed_first);
    checks.require(graph, starts_narrow);
    finals.substitute(graph, [(phi, narrowed)]);
    // The next value is mostly read as `narrow(wide)`, which spares the lanes a second scan.
    let narrowed_next = graph.make(ty, narrowing_of(wide));
    let mut rewriter = Rewriter::replacing([(phi, narrowed), (next, narrowed_next)]);
    body.map_roots(|graph, root| rewriter.substitute(graph, root));
    body.phis[position].next = wide;
}

/// `if (a[i] > a[best]) best = i` gets a variable for `a[best]`, and so becomes an arg-max with a key.
fn carry_best_element(body: &mut Loop, position: usize) {
    let Phi { node: best, first, next, .. } = body.phis[position];
    let at_best = body.accesses.iter().map(|access| access.address).find(|address| address.index == best);
    let Some(address) = at_best.filter(|_| body.stores().next().is_none()) else { return };
    let graph = &mut body.graph;
    let region = graph.region(address.region);
    let Some((when, index)) = assignment(graph, next, best) else { return };
    if region.array != Some(address.elem) || address.scale != address.elem.size() {
        return;
    }
    let ty = address.elem.ty();
    let at_index = Address { index, ..address };
    // Numbered past the front end's phis, one for each.
    let key = graph.make(ty, Op::Phi((usize::from(u16::MAX) - position) as u16));
    let (old, candidate) = (graph.make(ty, Op::Load(address)), graph.make(ty, Op::Load(at_index)));
    body.phis.push(Phi {
        node: key,
        first: graph.make(ty, Op::Element(region.base, first, region.array)),
        next: graph.select(when, candidate, old),
        home: Home::Local,
        name: format!("the element at {}", body.phis[position].name),
    });
    let always = graph.boolean(true);
    body.accesses.retain(|access| access.address != address);
    body.accesses.push(Access { address: at_index, when: always, stored: None });
    let mut rewriter = Rewriter::replacing([(old, key)]);
    body.map_roots(|graph, root| rewriter.substitute(graph, root));
}
