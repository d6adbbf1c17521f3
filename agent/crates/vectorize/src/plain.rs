//! The loops that C2's SuperWord pass vectorises well by itself.

use hotstub_ir::{BinaryOp, Op, UnaryOp};

use crate::{Carried, Load, Plan, Store};

/// Until this release C2 reduces across lanes inside the loop (JDK-8302652).
const FIRST_JDK_WITH_FAST_REDUCTIONS: u32 = 21;

impl Plan {
    /// Straight-line code over whole elements of one size, all at the same index. `counts_bits_in_lanes` says that
    /// the processor has an instruction for that.
    pub fn is_plain_enough_for_c2(&self, jdk: u32, counts_bits_in_lanes: bool) -> bool {
        let (graph, streams) = (self.graph(), self.streams());
        let size = streams[0].elem.size();
        let start = |position: usize| (self.pointers[streams[position].pointer].offset, streams[position].displacement);
        let is_in_step = streams.iter().enumerate().all(|(position, stream)| {
            let array = self.pointers[stream.pointer].array.map(|array| self.entry.arrays[array].1);
            array == Some(stream.elem)
                && stream.stride == size as i32
                && stream.is_contiguous()
                && start(position) == start(0)
        });
        let has_plain_operators = self.lane_nodes().into_iter().filter(|&node| graph.varies(node)).all(|node| {
            let is_whole_lane = graph.ty(node).bits() == 8 * size;
            match graph.op(node) {
                Op::Load(_) => matches!(self.loads.get(&node), Some(Load::Stream(_))),
                Op::Unary(UnaryOp::SignExtend8 | UnaryOp::SignExtend16 | UnaryOp::Negate | UnaryOp::Sqrt, _) => true,
                Op::Unary(UnaryOp::Abs, _) => is_whole_lane,
                Op::Unary(UnaryOp::BitCount, _) => {
                    is_whole_lane && jdk >= FIRST_JDK_WITH_FAST_REDUCTIONS && counts_bits_in_lanes
                }
                Op::Binary(BinaryOp::Shr | BinaryOp::Ushr, _, count) => is_whole_lane && !graph.varies(count),
                Op::Binary(BinaryOp::Shl, _, count) => !graph.varies(count),
                // A minimum may have been written as a branch, which C2 keeps.
                Op::Binary(op, ..) => !matches!(op, BinaryOp::Min | BinaryOp::Max | BinaryOp::MulHigh),
                _ => false,
            }
        });
        let is_plain_store = |store: &Store| matches!(store, Store::Stream { when: None, .. });
        let is_plain_reduction = |carried: &Carried| match *carried {
            Carried::Reduce { op: BinaryOp::Min | BinaryOp::Max, .. } => false,
            Carried::Reduce { term, .. } => {
                // C2 takes a reduction of bare elements not to be worth it.
                jdk >= FIRST_JDK_WITH_FAST_REDUCTIONS
                    && graph.ty(term).bits() == 8 * size
                    && !self.loads.contains_key(&term)
            }
            _ => false,
        };
        self.exit.is_none()
            && self.entry.writes.is_empty()
            && is_in_step
            && has_plain_operators
            && self.stores.iter().all(is_plain_store)
            && self.carried.iter().all(is_plain_reduction)
    }
}
