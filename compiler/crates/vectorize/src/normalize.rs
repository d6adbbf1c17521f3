//! Rewrites of carried values that let more of them pass as reductions.

use hotstub_ir::{BinaryOp, Condition, Graph, Loop, Node, Op, Phi, Rewriter, Rule, Samples, Stamp, Ty, UnaryOp};
use rustc_hash::FxHashMap as HashMap;

use crate::checks::Checks;
use crate::finals::Finals;
use crate::linear::{assignment, dependents, linear, reduction};

/// `ok = ok && test` branches on the flag, but is `ok &= test`. A flag that is set only if it is clear does not
/// depend on itself at all.
///
/// Exact if the flag is always 0 or 1: a guard shows that of its first value, and stamps show it of both values that can
/// follow. Refused for a flag in an index, since the loads that it would become have no accesses to check them.
pub fn flag_as_reduction(body: &mut Loop, position: usize, samples: Option<Samples<'_>>, checks: &mut Checks) {
    let (graph, phi) = (&mut body.graph, &mut body.phis[position]);
    let is_tested = assignment(graph, phi.next, phi.node).is_none_or(|(when, _)| graph.depends_on(when, phi.node));
    let is_an_index = body.statements.index_needs(graph, phi.node);
    let starts_as_flag =
        samples.and_then(|samples| samples.first(graph, phi.first)).is_none_or(|first| first & !1 == 0);
    if graph.ty(phi.node) != Ty::I32
        || !is_tested
        || is_an_index
        || !starts_as_flag
        || reduction(graph, phi.next, phi.node).is_some()
    {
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
        _ if from_clear == from_set => from_set,
        (Some(0), _) => graph.binary(BinaryOp::And, phi.node, from_set),
        (_, Some(1)) => graph.binary(BinaryOp::Or, phi.node, from_clear),
        _ => return,
    };
    graph.record(Rule::FlagAsReduction);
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

/// `root` without the narrowings of values from `phi` that only its low bits depend on. Those under a comparison, a
/// right shift or a division stay: there `(byte) x` and `x` differ.
fn with_same_low_bits(
    graph: &mut Graph,
    root: Node,
    phi: Node,
    unwrapped: &dyn Fn(&Graph, Node) -> Option<Node>,
) -> Node {
    use BinaryOp::{Add, And, Mul, Or, Shl, Sub, Xor};
    let mut wide: HashMap<Node, Node> = HashMap::default();
    for node in dependents(graph, root, phi) {
        let (ty, of) = (graph.ty(node), |operand: Node| wide.get(&operand).copied().unwrap_or(operand));
        let same_low_bits = match (unwrapped(graph, node), graph.op(node)) {
            _ if !ty.is_integer() => node,
            (Some(x), _) => of(x),
            (_, Op::Binary(Shl, x, count)) => graph.binary(Shl, of(x), count),
            (_, Op::Select(condition, x, y)) => graph.select(condition, of(x), of(y)),
            (_, op @ (Op::Binary(Add | Sub | Mul | And | Or | Xor, ..) | Op::Unary(UnaryOp::Convert, _))) => {
                graph.make(ty, op.map_operands(of))
            }
            _ => node,
        };
        wide.insert(node, same_low_bits);
    }
    wide.get(&root).copied().unwrap_or(root)
}

/// `sum = (byte) (sum + x)` may run wide, and be narrowed wherever it is read.
///
/// Exact if the wide variable always has the narrow one's low bits. A guard shows that it starts narrow. A sum, product,
/// bitwise reduction or polynomial then keeps it so, since its low bits depend only on low bits. A minimum or maximum
/// does only if its terms are narrow too, and it then never leaves the narrow range.
pub fn defer_narrowing(body: &mut Loop, position: usize, checks: &mut Checks, finals: &mut Finals) {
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
    let wide = with_same_low_bits(graph, next, phi, &unwrapped);
    let narrowed = graph.make(ty, narrowing_of(phi));
    let is_exact = match reduction(graph, wide, phi) {
        Some((BinaryOp::Min | BinaryOp::Max, term)) => graph.stamp(term).is_within(graph.stamp(narrowed)),
        other => other.is_some() || linear(graph, wide, phi).is_some(),
    };
    if !is_exact {
        return;
    }
    graph.record(Rule::DeferredNarrowing);
    let narrowed_first = graph.make(ty, narrowing_of(first));
    let starts_narrow = graph.compare(Condition::Equal, first, narrowed_first);
    checks.require(graph, starts_narrow);
    finals.substitute(graph, [(phi, narrowed)]);
    // The next value is mostly read as `narrow(wide)`, which spares the lanes a second scan.
    let narrowed_next = graph.make(ty, narrowing_of(wide));
    body.substitute([(phi, narrowed), (next, narrowed_next)]);
    body.phis[position].next = wide;
}
