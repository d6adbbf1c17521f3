//! Java masks a shift count; vector shifts do not.

use hotstub_ir::{BinaryOp, Graph, Node, Op};

use crate::checks::Checks;

pub fn rewrite(graph: &mut Graph, node: Node, _: &mut Checks) -> Option<Node> {
    let Op::Binary(op, x, count) = graph.op(node) else { return None };
    op.is_shift().then(|| {
        let count = graph.binary_with(BinaryOp::And, count, (graph.ty(x).bits() - 1).into());
        graph.binary(op, x, count)
    })
}
