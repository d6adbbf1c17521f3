//! A variable that bits are shifted into, as in `work = work << 8 | next`, whose readers want only the new ones.
//!
//! `x << n | y` is a sum if `y` fits the `n` bits. If a value is `factor * variable + rest`, then its bits below the
//! factor's lowest are those of `rest`, whatever the variable is. Both hold in wrapping arithmetic, and need no check.

use hotstub_ir::BinaryOp::{Add, And, Or, Shl, Shr, Ushr};
use hotstub_ir::{Graph, Loop, Node, Op, Rewriter, Rule, Stamp, UnaryOp};

use crate::linear::linear;

pub fn drop_old_bits(body: &mut Loop, position: usize) {
    let (variable, next, graph) = (body.phis[position].node, body.phis[position].next, &mut body.graph);
    let summed =
        Rewriter::default().apply(graph, next, &mut |graph, node| as_sum(graph, node, variable).unwrap_or(node));
    if linear(graph, summed, variable).is_none_or(|it| it.factor & 1 == 1) {
        return;
    }
    let mut rewriter = Rewriter::default();
    body.map_roots(|graph, root| {
        rewriter.apply(graph, root, &mut |graph, node| {
            as_sum(graph, node, variable).or_else(|| without_variable(graph, node, variable)).unwrap_or(node)
        })
    });
}

fn as_sum(graph: &mut Graph, node: Node, variable: Node) -> Option<Node> {
    let Op::Binary(Or, x, y) = graph.op(node) else { return None };
    let is_apart = |(high, low): (Node, Node)| {
        let count = graph.as_binary_with(Shl, high).filter(|_| graph.depends_on(high, variable));
        count.is_some_and(|(_, count)| graph.stamp(low).is_within(Stamp::unsigned(count as u32)))
    };
    [(x, y), (y, x)].into_iter().any(is_apart).then(|| {
        graph.record(Rule::OrAsSum);
        graph.binary(Add, x, y)
    })
}

fn without_variable(graph: &mut Graph, node: Node, variable: Node) -> Option<Node> {
    let (field, width) = match graph.op(node) {
        Op::Unary(UnaryOp::SignExtend8, x) => (x, 8),
        Op::Unary(UnaryOp::SignExtend16, x) => (x, 16),
        _ => graph.as_binary_with(And, node).map(|(x, mask)| (x, 64 - mask.leading_zeros()))?,
    };
    let shifted = graph.low_bits_source(field, width);
    let (word, count) =
        [Shr, Ushr].into_iter().find_map(|op| graph.as_binary_with(op, shifted)).unwrap_or((shifted, 0));
    let end = Some(count as u32 + width).filter(|&end| end <= graph.ty(word).bits())?;
    let rest = linear(graph, word, variable).filter(|it| it.factor.trailing_zeros() >= end)?.rest;
    graph.record(Rule::OldBitsDropped);
    Some(Rewriter::replacing([(word, rest)]).substitute(graph, node))
}
