//! Foresees which loops C2's SuperWord pass vectorises by itself.

use hotstub_ir::{BinaryOp, Loop, Node, Op, UnaryOp};
use hotstub_vectorize::{Carried, Plan, Store};

use crate::cost::nodes_from_loads;
use crate::{Isa, Target};

/// From here on C2 also handles casts, and no longer reduces across lanes inside the loop (JDK-8302652).
const FIRST_ABLE_JDK: u32 = 21;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Superword {
    Fails,
    /// It depends on the release, or on how the source was written.
    MaySucceed,
    Succeeds,
}

/// It takes straight-line code over whole elements, all at the same index.
pub fn foresee(body: &Loop, plan: &Plan, target: Target) -> Superword {
    let (graph, streams) = (&body.graph, plan.streams());
    let is_in_step = streams.iter().all(|stream| {
        let array = plan.pointers[stream.pointer].array.map(|array| plan.entry.arrays[array].1);
        array == Some(stream.elem) && stream.stride == stream.elem.size() as i32
    });
    let has_one_index = body
        .accesses
        .iter()
        .filter(|access| graph.varies(access.address.index))
        .map(|access| access.address.index)
        .is_sorted_by(PartialEq::eq);
    let stores_always = plan.stores.iter().all(|store| matches!(store, Store::Stream { when: None, .. }));
    let uses_counter = plan.lane_nodes().into_iter().any(|node| plan.graph().op(node) == Op::Iteration);
    if !is_in_step
        || !has_one_index
        || !stores_always
        || uses_counter
        || plan.exit.is_some()
        || !plan.entry.writes.is_empty()
    {
        return Superword::Fails;
    }
    let bits = streams[0].elem.bits();
    let has_floats = graph.reachable(body.roots()).into_iter().any(|node| graph.ty(node).is_float());
    let has_narrow_integers = !has_floats && streams.iter().any(|stream| stream.elem.bits() < 32);
    let if_able =
        if target.jdk >= FIRST_ABLE_JDK && !has_narrow_integers { Superword::MaySucceed } else { Superword::Fails };
    let sizes = if streams.iter().all(|stream| stream.elem.bits() == bits) { Superword::Succeeds } else { if_able };
    let operators = nodes_from_loads(body).into_iter().map(|node| of_operator(body, node, bits, if_able, target));
    let reductions = plan.carried.iter().map(|carried| match *carried {
        Carried::Reduce { op: BinaryOp::Min | BinaryOp::Max, .. } => Superword::Fails,
        // C2 takes a reduction of bare elements not to be worth it.
        Carried::Reduce { term, .. } if plan.loads.contains_key(&term) || if_able == Superword::Fails => {
            Superword::Fails
        }
        Carried::Reduce { .. } => Superword::Succeeds,
        _ => Superword::Fails,
    });
    operators.chain(reductions).fold(sizes, Superword::min)
}

fn of_operator(body: &Loop, node: Node, element_bits: u32, if_able: Superword, target: Target) -> Superword {
    let graph = &body.graph;
    let succeeds_if = |condition: bool| if condition { Superword::Succeeds } else { Superword::Fails };
    let is_whole_lane = graph.ty(node).bits() == element_bits;
    match graph.op(node) {
        Op::Load(_) | Op::Unary(UnaryOp::SignExtend8 | UnaryOp::SignExtend16 | UnaryOp::Negate | UnaryOp::Sqrt, _) => {
            Superword::Succeeds
        }
        Op::Unary(UnaryOp::Abs, _) => succeeds_if(is_whole_lane),
        Op::Unary(UnaryOp::BitCount, _) if target.isa == Isa::Avx512 => {
            succeeds_if(is_whole_lane && if_able != Superword::Fails)
        }

        Op::Unary(..) => if_able,
        Op::Binary(op, _, count) if op.is_shift() => {
            succeeds_if(!graph.varies(count) && (is_whole_lane || op == BinaryOp::Shl))
        }
        Op::Binary(BinaryOp::Div | BinaryOp::Rem, ..) => succeeds_if(graph.ty(node).is_float()),
        // These may have been written as branches, which C2 keeps.
        Op::Binary(BinaryOp::Min | BinaryOp::Max, ..) if is_whole_lane => Superword::MaySucceed,
        Op::Binary(BinaryOp::Min | BinaryOp::Max, ..) => Superword::Fails,
        Op::Binary(..) => Superword::Succeeds,
        _ => Superword::Fails,
    }
}
