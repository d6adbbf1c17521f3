//! `i / 2`, where `i` rises by 2, is a counter itself, and so can index a stream.
//!
//! Exact if the divisor divides the step, while the dividend is not negative and has not wrapped around. Checks on entry
//! limit a call to those iterations. Either right shift is then a division too.

use hotstub_ir::BinaryOp::{Add, Div, Mul, Shr, Ushr};
use hotstub_ir::{Graph, Node, Op, Rule, Ty};

use crate::affine::Affine;
use crate::checks::Checks;

pub fn rewrite(graph: &mut Graph, node: Node, checks: &mut Checks) -> Option<Node> {
    let Op::Binary(op @ (Div | Shr | Ushr), dividend, operand) = graph.op(node) else { return None };
    let operand = graph.as_constant(operand).filter(|&operand| operand > 0 && graph.ty(node) == Ty::I32)?;
    let divisor = if op == Div { operand } else { 1 << operand };
    let counter = Affine::of(graph, dividend).filter(|counter| counter.stride % divisor == 0)?;
    graph.record(Rule::QuotientAsCounter);
    let start = counter.start(graph, checks);
    checks.keep_room(graph, start, -counter.stride);
    counter.keep_below_maximum(graph, checks);
    let (first, iteration) = (graph.binary_with(Div, start, divisor), graph.iteration());
    let (first, advance) = (graph.convert(Ty::I32, first), graph.binary_with(Mul, iteration, counter.stride / divisor));
    Some(graph.binary(Add, first, advance))
}
