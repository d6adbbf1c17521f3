//! Java masks a shift count; vector shifts do not. The mask is made explicit, and folds away where the stamp allows.

use hotstub_ir::{BinaryOp, Graph, Node, Op, Rule};

use crate::checks::Checks;

pub fn rewrite(graph: &mut Graph, node: Node, _: &mut Checks) -> Option<Node> {
    let Op::Binary(op, x, count) = graph.op(node) else { return None };
    let masked = op.is_shift().then(|| graph.binary_with(BinaryOp::And, count, (graph.ty(x).bits() - 1).into()))?;
    (masked != count).then(|| {
        graph.record(Rule::MaskedShiftCount);
        graph.binary(op, x, masked)
    })
}
