//! Bitmaps: `words[i >> 6] >>> i & 1`, and the same for narrower elements, is bit `i` of little-endian memory.
//!
//! Exact while `i` is not negative and has not wrapped around, which checks on entry see to: either right shift is then a
//! division, and the count is the remainder.

use hotstub_ir::BinaryOp::{And, Shr, Ushr};
use hotstub_ir::{Address, Graph, Node, Op, Ty, UnaryOp};

use crate::affine::Affine;
use crate::checks::Checks;

/// `position >> shift`, of an `int` that rises by one in each iteration.
pub struct Slowed {
    pub position: Node,
    pub affine: Affine,
    pub shift: i64,
}

impl Slowed {
    pub fn of(graph: &mut Graph, node: Node) -> Option<Slowed> {
        let node = match graph.op(node) {
            Op::Unary(UnaryOp::Convert, narrow) if graph.ty(node) == Ty::I64 => narrow,
            _ => node,
        };
        let (position, shift) = [Shr, Ushr].into_iter().find_map(|op| graph.as_binary_with(op, node))?;
        let affine = Affine::of(graph, position).filter(|it| it.stride == 1 && graph.ty(position) == Ty::I32)?;
        Some(Slowed { position, affine, shift })
    }

    /// The `long` position in iteration 0, with the checks that keep the shift a division.
    pub fn start(&self, graph: &mut Graph, checks: &mut Checks) -> Node {
        let start = self.affine.start(graph, checks);
        checks.keep_room(graph, start, 0);
        self.affine.keep_below_maximum(graph, checks);
        start
    }
}

/// Where the node is read from, if it is a bit of a bitmap.
pub fn bit_source(graph: &mut Graph, node: Node) -> Option<(Address, Slowed)> {
    let (shifted, _) = graph.as_binary_with(And, node).filter(|&(_, mask)| mask == 1)?;
    let Op::Binary(Shr | Ushr, word, count) = graph.op(graph.low_bits_source(shifted, 1)) else { return None };
    let (counted, last) = graph.as_binary_with(And, count)?;
    let Op::Load(address) = graph.op(graph.low_bits_source(word, u32::try_from(last).ok()? + 1)) else { return None };
    let index = Slowed::of(graph, address.index)?;
    let is_exact = address.scale == address.elem.size()
        && 1 << index.shift == i64::from(address.elem.bits())
        && last + 1 == 1 << index.shift
        && counted == index.position;
    is_exact.then_some((address, index))
}
