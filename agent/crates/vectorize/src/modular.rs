//! `sum = (sum + x) % m` with nothing negative is the remainder of a plain sum, which a `long` holds exactly.

use hotstub_ir::{BinaryOp, Condition, Graph, Loop, Node, Op, Phi, Rule, Stamp, Ty};

use crate::checks::Checks;
use crate::induction::Finals;

/// With terms and a modulus up to this, a call's sum of running sums still fits a `long`.
const LARGEST: i64 = (1 << 30) - 1;
const MAX_TERMS: u32 = 16;

/// Replaces the sums that share a modulus, all together, since one may add up another as in Adler-32.
pub fn defer_remainders(body: &mut Loop, checks: &mut Checks, finals: &mut Finals) -> Option<()> {
    let graph = &mut body.graph;
    let reduced = |phi: &Phi| graph.as_binary_with(BinaryOp::Rem, phi.next).filter(|_| graph.ty(phi.node).is_integer());
    let (_, modulus) = body.phis.iter().find_map(reduced).filter(|(_, modulus)| (1..=LARGEST).contains(modulus))?;
    let (sums, others): (Vec<Phi>, Vec<Phi>) =
        body.phis.iter().cloned().partition(|phi| reduced(phi).is_some_and(|(_, same)| same == modulus));
    let rest = Loop { phis: others, ..body.clone() };
    if sums.iter().any(|sum| rest.graph.reachable(rest.roots()).contains(&sum.node)) {
        return None;
    }
    let graph = &mut body.graph;
    let mut widened = Vec::new();
    for sum in &sums {
        let (next, _) = widen(graph, sum.next, &sums, modulus, &mut { MAX_TERMS })?;
        widened.push(Phi { node: wide_phi(graph, sum), first: graph.convert(Ty::I64, sum.first), next, ..sum.clone() });
    }
    for (sum, wide) in sums.iter().zip(&widened) {
        let is_reduced = graph.compare_with(Condition::Below, sum.first, modulus);
        checks.require(graph, is_reduced);
        let remainder = graph.binary_with(BinaryOp::Rem, wide.node, modulus);
        let value = graph.convert(graph.ty(sum.node), remainder);
        finals.substitute(graph, [(sum.node, value)]);
    }
    graph.record(Rule::ModularSum);
    body.phis = [rest.phis, widened].concat();
    Some(())
}

fn wide_phi(graph: &mut Graph, sum: &Phi) -> Node {
    graph.make(Ty::I64, graph.op(sum.node))
}

/// A `long` with the same remainder as `node`, and the largest value of `node` itself, which does not wrap around.
fn widen(graph: &mut Graph, node: Node, sums: &[Phi], modulus: i64, fuel: &mut u32) -> Option<(Node, i64)> {
    *fuel = fuel.checked_sub(1)?;
    if let Some(sum) = sums.iter().find(|sum| sum.node == node) {
        return Some((wide_phi(graph, sum), modulus - 1));
    }
    if sums.iter().all(|sum| !graph.depends_on(node, sum.node)) {
        let range = Some(graph.stamp(node)).filter(|range| range.is_within(Stamp::new(0, LARGEST)))?;
        return Some((graph.convert(Ty::I64, node), range.high));
    }
    match graph.op(node) {
        Op::Binary(BinaryOp::Rem, x, y) if graph.as_constant(y) == Some(modulus) => {
            Some((widen(graph, x, sums, modulus, fuel)?.0, modulus - 1))
        }
        Op::Binary(BinaryOp::Add, x, y) => {
            let (x, y) = (widen(graph, x, sums, modulus, fuel)?, widen(graph, y, sums, modulus, fuel)?);
            Stamp::full(graph.ty(node)).contains(x.1 + y.1).then(|| (graph.binary(BinaryOp::Add, x.0, y.0), x.1 + y.1))
        }
        _ => None,
    }
}
