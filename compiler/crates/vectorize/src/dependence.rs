//! The one test of dependence: for how many iterations in a row a store and another access leave each other alone.
//!
//! Lanes load before they store. That gives what Java would if, within those iterations, no load reads a byte that was
//! stored before it and no byte is stored twice. Either the strides keep the two so for good, or the run ends before the
//! ranges that they sweep meet.

use hotstub_ir::BinaryOp::{Add, Max, Min, Mul, Sub};
use hotstub_ir::{Condition, Graph, Node, UnaryOp};

use crate::checks::iterations_within;

/// Iteration `k` of the run touches no more than `size` bytes at `base + offset + stride * k`. All nodes are `long`s.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub base: Node,
    pub offset: i64,
    pub stride: Node,
    pub size: Node,
    /// A cursor may be anywhere from its first position to that one.
    pub may_lag: bool,
}

/// What the other access is to the store.
#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    EarlierLoad,
    LaterLoad,
    LaterStore,
    /// It must not touch what the store does, whichever iteration comes first.
    Unordered,
}

pub struct Independence {
    holds_for_good: Node,
    /// With the other above the store, and below it: the bytes between them, and by how many each iteration closes in.
    gaps: [(Node, Node); 2],
}

impl Independence {
    pub fn of(graph: &mut Graph, store: Footprint, other: Footprint, relation: Relation) -> Self {
        let between_bases = graph.binary(Sub, other.base, store.base);
        let distance = graph.binary_with(Add, between_bases, other.offset - store.offset);
        let backwards = graph.negate(distance);
        let gaps = [(store, other, distance), (other, store, backwards)].map(|(lower, upper, distance)| {
            let (rise, fall) = (graph.binary_with(Max, lower.stride, 0), graph.binary_with(Min, upper.stride, 0));
            (graph.binary(Sub, distance, lower.size), graph.binary(Sub, rise, fall))
        });
        Self { holds_for_good: never_conflict(graph, store, other, distance, relation), gaps }
    }

    /// How long the run may be. The strides must be constants.
    pub fn count(&self, graph: &mut Graph) -> Node {
        let [above, below] = self.gaps.map(|(room, speed)| {
            let speed = graph.as_constant(speed).expect("the strides are constants");
            iterations_within(graph, room, speed)
        });
        let (apart, unlimited) = (graph.binary(Max, above, below), graph.long(Graph::MAX_ITERATIONS.into()));
        graph.select(self.holds_for_good, unlimited, apart)
    }

    /// Whether a run from iteration 0 to `last` is too long.
    pub fn ends_before(&self, graph: &mut Graph, last: Node) -> Node {
        let conflicts = graph.not(self.holds_for_good);
        self.gaps.into_iter().fold(conflicts, |so_far, (room, speed)| {
            let needed = graph.binary(Mul, last, speed);
            let meets = graph.compare(Condition::Less, room, needed);
            graph.and(so_far, meets)
        })
    }
}

/// Whether their ranges may overlap without harm: a load that stays ahead of the store, or interleaved stores.
fn never_conflict(graph: &mut Graph, store: Footprint, other: Footprint, distance: Node, relation: Relation) -> Node {
    if relation == Relation::Unordered || other.may_lag {
        return graph.boolean(false);
    }
    // A store that descends is seen in a mirror.
    let descends = graph.compare_with(Condition::Less, store.stride, 0);
    let (excess, reversed) = (graph.binary(Sub, store.size, other.size), graph.negate(other.stride));
    let mirrored = graph.binary(Sub, excess, distance);
    let (lead, other_speed) =
        (graph.select(descends, mirrored, distance), graph.select(descends, reversed, other.stride));
    let speed = graph.unary(UnaryOp::Abs, store.stride);
    let (past_earlier_stores, just_behind) = (graph.binary(Sub, store.size, speed), graph.negate(other.size));
    let before_next_store = graph.binary(Add, speed, just_behind);
    let mut at_least = |x, y| graph.compare(Condition::LessOrEqual, y, x);
    let [keeps_up, is_clear, is_ahead, is_behind, is_close] = [
        (other_speed, speed),
        (lead, past_earlier_stores),
        (lead, store.size),
        (just_behind, lead),
        (before_next_store, lead),
    ]
    .map(|(x, y)| at_least(x, y));
    let is_in_step =
        if store.may_lag { graph.boolean(false) } else { graph.compare(Condition::Equal, other.stride, store.stride) };
    let follows = [is_clear, is_behind].into_iter().fold(is_in_step, |all, it| graph.and(all, it));
    let (leads, others): (&[Node], _) = match relation {
        Relation::EarlierLoad => (&[is_clear], graph.boolean(false)),
        Relation::LaterLoad => (&[is_ahead], follows),
        _ => (&[is_ahead, is_close, is_in_step], follows),
    };
    let leads = leads.iter().fold(keeps_up, |all, &it| graph.and(all, it));
    graph.or(leads, others)
}
