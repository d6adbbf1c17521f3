//! `x op y` clamped to the range of its operands' lanes, which is one instruction.
//!
//! Exact if both operands fit those lanes, so that Java's sum is the true one, and if the limits cut the sum's range
//! where the lanes' limits would. The order of the clamps does not matter while no lower limit exceeds an upper one.

use hotstub_ir::{BinaryOp, Graph, Node, Op, Stamp};

use crate::Order;

pub struct Saturating {
    pub op: BinaryOp,
    pub order: Order,
    pub x: Node,
    pub y: Node,
    pub bits: u32,
}

pub fn saturating(graph: &Graph, node: Node) -> Option<Saturating> {
    let (mut inner, mut limits) = (node, Stamp::full(graph.ty(node)));
    while let Op::Binary(op @ (BinaryOp::Min | BinaryOp::Max), x, limit) = graph.op(inner) {
        let limit = graph.as_constant(limit).filter(|_| graph.ty(x).is_integer())?;
        limits = if op == BinaryOp::Min {
            Stamp::new(limits.low, limits.high.min(limit))
        } else {
            Stamp::new(limits.low.max(limit), limits.high)
        };
        inner = x;
    }
    let Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), x, y) = graph.op(inner) else { return None };
    let exact = Some(graph.stamp(inner)).filter(|_| inner != node)?;
    let clamped = |range: Stamp| (exact.low.max(range.low), exact.high.min(range.high));
    let ranges = [Stamp::signed(8), Stamp::unsigned(8), Stamp::signed(16), Stamp::unsigned(16)];
    let range = ranges.into_iter().find(|&range| {
        limits.low <= limits.high
            && graph.stamp(x).union(graph.stamp(y)).is_within(range)
            && clamped(range) == clamped(limits)
    })?;
    let order = if range.low < 0 { Order::Signed } else { Order::Unsigned };
    Some(Saturating { op, order, x, y, bits: range.lane_bits() })
}
