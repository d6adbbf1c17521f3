//! Foresees which loops C2's SuperWord pass vectorises by itself, which spares them a try.

use hotstub_ir::{BinaryOp, ElementAccess, Loop, Node, Op, Samples, Statements, UnaryOp};
use hotstub_vectorize::{Carried, Choices, Plan, Store, vectorize};

use crate::cost::nodes_from_loads;
use crate::{Isa, Target};

/// From here on C2 no longer reduces across lanes inside the loop (JDK-8302652).
const FIRST_ABLE_JDK: u32 = 21;

/// Where it depends on the release, or on how the source was written, the answer is no.
pub fn is_sure(body: &Loop, plan: &Plan, target: Target) -> bool {
    takes(body, &body.statements, plan, target)
}

/// Whether C2 takes the one inner loop, and no element serves two of its trips. Another order then saves nothing.
pub fn is_sure_of_nest(nest: &Loop, samples: Option<Samples<'_>>, target: Target) -> bool {
    let [inner] = &nest.loops[..] else { return false };
    let moves_on = |access: &ElementAccess| {
        let sources = nest.graph.reachable([access.address.region.base, access.address.index]);
        nest.phis.iter().any(|phi| sources.contains(&phi.node))
    };
    let takes_sweep = |plan: Plan| plan.sweeps.first().is_some_and(|it| takes(nest, &inner.statements, it, target));
    let choices = Choices { has_inner_lanes: true, is_cautious: true };
    inner.stores()
        && inner.statements.accesses().all(moves_on)
        && vectorize(nest.clone(), samples, choices).is_ok_and(takes_sweep)
}

/// It takes straight-line code over whole elements of one size, all at the same index.
fn takes(body: &Loop, statements: &Statements, plan: &Plan, target: Target) -> bool {
    let (graph, streams) = (&body.graph, plan.streams());
    let is_in_step = plan.regions.are_empty()
        && streams.iter().all(|stream| stream.stride == stream.elem.size() as i32)
        && statements.accesses().all(|access| access.address.is_whole_element());
    let indices = statements.accesses().map(|access| access.address.index);
    let has_one_index = indices.filter(|&index| graph.varies(index)).is_sorted_by(PartialEq::eq);
    let stores_always = plan.stores.iter().all(|store| matches!(store, Store::Stream { when: None, .. }));
    let uses_counter = plan.lane_nodes().into_iter().any(|node| plan.graph().op(node) == Op::Iteration);
    if !is_in_step
        || !has_one_index
        || !stores_always
        || uses_counter
        || plan.exit.is_some()
        || !plan.entry.writes.is_empty()
    {
        return false;
    }
    let bits = streams[0].elem.bits();
    let has_floats = graph.reachable(body.roots()).into_iter().any(|node| graph.ty(node).is_float());
    let is_able = target.jdk >= FIRST_ABLE_JDK && (has_floats || bits >= 32);
    let takes_carried = |carried: &Carried| match *carried {
        Carried::Reduce { op: BinaryOp::Min | BinaryOp::Max, .. } => false,
        // C2 takes a reduction of bare elements not to be worth it.
        Carried::Reduce { term, .. } => is_able && !plan.loads.contains_key(&term),
        _ => false,
    };
    streams.iter().all(|stream| stream.elem.bits() == bits)
        && nodes_from_loads(body).into_iter().all(|node| takes_operator(body, node, bits, is_able, target))
        && plan.carried.iter().all(takes_carried)
}

fn takes_operator(body: &Loop, node: Node, element_bits: u32, is_able: bool, target: Target) -> bool {
    let graph = &body.graph;
    let is_whole_lane = graph.ty(node).bits() == element_bits;
    match graph.op(node) {
        Op::Load(_) | Op::Unary(UnaryOp::SignExtend8 | UnaryOp::SignExtend16 | UnaryOp::Negate | UnaryOp::Sqrt, _) => {
            true
        }
        Op::Unary(UnaryOp::Abs, _) => is_whole_lane,
        Op::Unary(UnaryOp::BitCount, _) => target.isa == Isa::Avx512 && is_whole_lane && is_able,
        Op::Binary(op, _, count) if op.is_shift() => !graph.varies(count) && (is_whole_lane || op == BinaryOp::Shl),
        Op::Binary(BinaryOp::Div | BinaryOp::Rem, ..) => graph.ty(node).is_float(),
        // These may have been written as branches, which C2 keeps.
        Op::Binary(BinaryOp::Min | BinaryOp::Max, ..) => false,
        Op::Binary(..) => true,
        _ => false,
    }
}
