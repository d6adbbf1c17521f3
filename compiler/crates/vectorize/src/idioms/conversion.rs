//! Java's casts from floats saturate, and give 0 for NaN; x86 gives `MIN_VALUE` for all of those.
//!
//! `MIN_VALUE` is right below the range, so only NaN and values from `2^31` or `2^63` up are replaced. Those powers are
//! exact in both float types.

use hotstub_ir::{Condition, Graph, Node, Op, Rule, Ty, UnaryOp, semantics};

use crate::checks::Checks;

pub fn rewrite(graph: &mut Graph, node: Node, _: &mut Checks) -> Option<Node> {
    let Op::Unary(UnaryOp::Convert, x) = graph.op(node) else { return None };
    let to = graph.ty(node);
    if !graph.ty(x).is_float() || !to.is_integer() {
        return None;
    }
    graph.record(Rule::FloatToInteger);
    let x = if to == Ty::I64 { graph.convert(Ty::F64, x) } else { x };
    let past_maximum = semantics::from_f64(graph.ty(x), -(semantics::sign_bit(to) as f64));
    let (truncated, maximum) =
        (graph.make(to, Op::Unary(UnaryOp::Truncate, x)), graph.constant(to, !semantics::sign_bit(to)));
    let (is_number, zero) = (graph.compare(Condition::Equal, x, x), graph.constant(to, 0));
    let special = graph.select(is_number, maximum, zero);
    let is_in_range = graph.compare_with(Condition::Less, x, past_maximum);
    Some(graph.select(is_in_range, truncated, special))
}
