//! `(x & 1 << n) == 0` is `(x >>> n & 1) == 0`, the form in which bitmaps are recognised. Both shifts mask `n` alike.

use hotstub_ir::BinaryOp::{And, Shl, Ushr};
use hotstub_ir::{Condition, Graph, Node, Op, Rule};

use crate::checks::Checks;

pub fn rewrite(graph: &mut Graph, node: Node, _: &mut Checks) -> Option<Node> {
    let Op::Compare(Condition::Equal, masked, zero) = graph.op(node) else { return None };
    let (Op::Binary(And, x, y), Some(0)) = (graph.op(masked), graph.as_constant(zero)) else { return None };
    let (word, count) = [(x, y), (y, x)].into_iter().find_map(|(word, bit)| match graph.op(bit) {
        Op::Binary(Shl, one, count) if graph.as_constant(one) == Some(1) && graph.varies(count) => Some((word, count)),
        _ => None,
    })?;
    graph.record(Rule::BitTestAsShift);
    let shifted = graph.binary(Ushr, word, count);
    let bit = graph.binary_with(And, shifted, 1);
    Some(graph.compare(Condition::Equal, bit, zero))
}
