//! Memory that is known only by its address. It may have gone, so a kernel that touches it must survive a fault.
//!
//! It counts as a region of 2 GB around the first iteration's address. An exit keeps each index the exact distance.

use hotstub_ir::BinaryOp::{Add, Shl, Shr, Sub, Ushr};
use hotstub_ir::{Address, Elem, Graph, Node, Op, Region, Rewriter, Storage, Ty, UnaryOp};

use crate::pass::Pass;
use crate::state::State;

/// It leaves room for a gather's last element.
const REGION_BYTES: i32 = i32::MAX - 16;

/// In elements: how far a backward loop gets in one call, and the largest constant that stays in an index.
const ROOM_BELOW: i64 = 1 << 18;

/// A `long` as the sum of an invariant, a constant, and what moves: `units << shift`.
pub struct Terms {
    pub fixed: Node,
    pub constant: i64,
    pub units: Node,
    pub shift: i64,
}

impl Terms {
    pub fn of(graph: &mut Graph, sum: Node) -> Terms {
        let zero = graph.long(0);
        let (mut fixed, mut constant, mut moving) = (zero, 0i64, sum);
        loop {
            let (term, rest) = match graph.op(moving) {
                _ if moving == zero => break,
                _ if !graph.varies(moving) => (moving, zero),
                Op::Binary(Add, x, y) if !graph.varies(x) => (x, y),
                Op::Binary(Add, x, y) if !graph.varies(y) => (y, x),
                _ => break,
            };
            match graph.as_constant(term) {
                Some(value) => constant = constant.wrapping_add(value),
                None => fixed = graph.binary(Add, fixed, term),
            }
            moving = rest;
        }
        let (units, shift) = graph.as_binary_with(Shl, moving).filter(|&(_, shift)| shift <= 3).unwrap_or((moving, 0));
        Terms { fixed, constant, units, shift }
    }
}

impl Pass<'_> {
    pub(super) fn foreign_address(&mut self, state: &State, address: Node, elem: Elem) -> Address {
        let graph = &mut *self.graph;
        let Terms { fixed, constant, units, shift } = Terms::of(graph, address);
        let narrow = match graph.op(units) {
            Op::Unary(UnaryOp::Convert, x) if graph.ty(x) == Ty::I32 => Some(x),
            _ => None,
        };
        // A bitmap's index must stay recognisable, and one that comes from memory has no first value.
        let first = Rewriter::replacing(self.phis.iter().map(|phi| (phi.node, phi.first))).substitute(graph, units);
        let is_slowed = narrow.is_some_and(|x| matches!(graph.op(x), Op::Binary(Shr | Ushr, ..)));
        let (first, room) = if is_slowed || graph.varies(first) { (graph.long(0), 0) } else { (first, ROOM_BELOW) };
        let is_kept = room > 0 && constant.unsigned_abs() < room as u64 && constant % (1 << shift) == 0;
        let kept = if is_kept { constant >> shift } else { 0 };

        let moved = graph.binary(Sub, units, first);
        let offset = graph.binary_with(Add, moved, room + kept);
        let [narrow_units, narrow_first] = [units, first].map(|wide| graph.convert(Ty::I32, wide));
        let narrow_moved = graph.binary(Sub, narrow_units, narrow_first);
        let index = graph.binary_with(Add, narrow_moved, room + kept);
        let first_byte = graph.binary_with(Shl, first, shift);
        let start = graph.binary(Add, fixed, first_byte);
        let base = graph.binary_with(Add, start, constant.wrapping_sub((room + kept) << shift));
        let (length, limit) = (graph.int(REGION_BYTES), graph.long(i64::from(REGION_BYTES) >> shift));
        let region = Region { base, length, storage: Storage::Foreign };
        self.check_index(state, offset, limit);
        Address { region, index, scale: 1 << shift, elem }
    }
}
