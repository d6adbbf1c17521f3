//! The [`Polynomial`]s that advance by a constant in each iteration, and so can be checked on entry.

use hotstub_ir::{BinaryOp, Condition, Graph, Node, Op, Rewriter, Stamp, Ty, UnaryOp};

use crate::checks::Checks;
use crate::polynomial::Polynomial;

const LARGEST_START: i64 = 1 << 60;
const LARGEST_OFFSET: i64 = 1 << 20;
const LARGEST_STRIDE: i64 = 1 << 30;

// The difference of two values fits a `long` throughout a call, and an offset in bytes fits a displacement.
const _: () = {
    assert!(LARGEST_START + LARGEST_OFFSET + LARGEST_STRIDE * (Graph::MAX_ITERATIONS as i64 + 1) < i64::MAX / 2);
    assert!(LARGEST_OFFSET * (size_of::<i64>() as i64) < i32::MAX as i64 / 2);
};

/// The exact `base + offset + stride * k`. The node equals it wherever that is in the range of the node's type: the two
/// are congruent, as sums and constant multiples wrap around alike. Widening an `int` breaks that unless the `int` has its
/// exact value, which [`Affine::start`] therefore checks.
#[derive(Clone, Debug)]
pub struct Affine {
    /// An invariant `long`.
    pub base: Node,
    pub offset: i64,
    pub stride: i64,
    ty: Ty,
    /// The `int`s that were widened on the way, and so must not wrap around.
    widened: Vec<Affine>,
}

impl Affine {
    pub fn of(graph: &mut Graph, node: Node) -> Option<Affine> {
        let ty = Some(graph.ty(node)).filter(|ty| ty.is_integer())?;
        let mut widened = Vec::new();
        let stride = stride_of(graph, node, &mut widened)?;
        let (iteration, zero) = (graph.iteration(), graph.int(0));
        let start = Rewriter::replacing([(iteration, zero)]).substitute(graph, node);
        (!graph.varies(start)).then_some(())?;
        let is_small = |&(_, offset): &(Node, i64)| offset.unsigned_abs() < LARGEST_OFFSET as u64;
        let constant = graph.as_constant(start).map(|offset| (zero, offset));
        let (base, offset) =
            graph.as_binary_with(BinaryOp::Add, start).or(constant).filter(is_small).unwrap_or((start, 0));
        let affine = Affine { base: graph.convert(Ty::I64, base), offset, stride, ty, widened };
        (stride.unsigned_abs() <= LARGEST_STRIDE as u64).then_some(affine)
    }

    /// Whether it always has the value that `leader` had one iteration earlier.
    pub fn follows(&self, leader: &Affine) -> bool {
        let is_plain = self.widened.is_empty() && leader.widened.is_empty();
        is_plain && (self.base, self.stride, self.offset + self.stride) == (leader.base, leader.stride, leader.offset)
    }

    /// The value in iteration 0, with the checks that let it be used in `long` arithmetic.
    pub fn start(&self, graph: &mut Graph, checks: &mut Checks) -> Node {
        for inner in &self.widened {
            inner.keep_in_type(graph, checks);
        }
        if !graph.stamp(self.base).is_within(Stamp::new(-LARGEST_START, LARGEST_START)) {
            let shifted = graph.binary_with(BinaryOp::Add, self.base, LARGEST_START);
            let is_moderate = graph.compare_with(Condition::Below, shifted, 2 * LARGEST_START);
            checks.require(graph, is_moderate);
        }
        graph.binary_with(BinaryOp::Add, self.base, self.offset)
    }

    /// Limits the iterations to those in which the node has its exact value.
    pub fn keep_in_type(&self, graph: &mut Graph, checks: &mut Checks) {
        self.keep_above_minimum(graph, checks);
        self.keep_below_maximum(graph, checks);
    }

    pub fn keep_above_minimum(&self, graph: &mut Graph, checks: &mut Checks) {
        let start = self.start(graph, checks);
        if self.ty == Ty::I32 {
            let room = graph.binary_with(BinaryOp::Sub, start, i32::MIN.into());
            checks.keep_room(graph, room, -self.stride);
        }
    }

    pub fn keep_below_maximum(&self, graph: &mut Graph, checks: &mut Checks) {
        let start = self.start(graph, checks);
        if self.ty == Ty::I32 {
            let maximum = graph.long(i32::MAX.into());
            let room = graph.binary(BinaryOp::Sub, maximum, start);
            checks.keep_room(graph, room, self.stride);
        }
    }
}

fn stride_of(graph: &mut Graph, node: Node, widened: &mut Vec<Affine>) -> Option<i64> {
    let (ty, iteration, mut stride) = (graph.ty(node), graph.iteration(), 0i64);
    for (factors, coefficient) in Polynomial::of(graph, node).terms() {
        let speed = match factors[..] {
            _ if !factors.iter().any(|&factor| graph.varies(factor)) => 0,
            [factor] if factor == graph.convert(ty, iteration) => 1,
            [factor] => match graph.op(factor) {
                Op::Unary(UnaryOp::Convert, narrow) if ty == Ty::I64 => {
                    widened.push(Affine::of(graph, narrow)?);
                    widened.last()?.stride
                }
                _ => return None,
            },
            _ => return None,
        };
        stride = stride.wrapping_add(speed.wrapping_mul(coefficient));
    }
    Some(ty.wrap(stride))
}
