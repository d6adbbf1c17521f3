//! Limits a call to iterations in which loading before storing gives what Java would.
//!
//! Exact if, within a call, no load reads a byte that was stored before it and no byte is stored twice. Each store is set
//! against every other access that could be to the same memory: either their strides keep them so for good, or the call
//! ends before the ranges that they sweep meet. Arrays of different types never overlap, and neither do two
//! that a guard shows to be different objects.
//!
//! After a fault Java repeats the whole call, so a loop that may fault must not store to anything that it reads. And two
//! addresses can be one page of a file, so a store to such memory must be the only use of any.

use hotstub_ir::BinaryOp::{Add, Max, Sub};
use hotstub_ir::{Address, Condition, Graph, GuardKind, Node, Rejection, Rule, Samples};

use crate::checks::{Checks, iterations_within};

/// Under this many independent iterations, lanes cannot pay for a call.
const FEWEST_INDEPENDENT: i64 = 32;

/// From this many pairs of a store and an access, their bounds would be most of an entry.
const MANY_PAIRS: usize = 12;

/// Iteration `k` touches `size` bytes at `base + offset + stride * k`.
pub struct Footprint {
    pub address: Address,
    pub is_store: bool,
    pub base: Node,
    pub offset: i64,
    pub stride: i64,
    pub size: Node,
    /// A cursor may be anywhere from its first position to that one.
    pub may_lag: bool,
}

/// `footprints` are in program order.
pub fn keep_independent(
    graph: &mut Graph,
    footprints: &[Footprint],
    samples: Option<Samples<'_>>,
    checks: &mut Checks,
) -> Result<(), Rejection> {
    let pairs = footprints.len() * footprints.iter().filter(|footprint| footprint.is_store).count();
    let may_fault = footprints.iter().any(|footprint| graph.region(footprint.address.region).may_fault);
    let samples = samples.filter(|_| pairs >= MANY_PAIRS);
    for (position, store) in footprints.iter().enumerate().filter(|(_, footprint)| footprint.is_store) {
        for (other_position, other) in footprints.iter().enumerate() {
            let is_later = other_position > position;
            let (first, second) = (graph.region(store.address.region), graph.region(other.address.region));
            if first.array != second.array || (other.is_store && !is_later) {
                continue;
            }
            let unrepeatable = |graph: &Graph| Rejection::Unrepeatable { array: graph.memory_name(store.address) };
            if first.may_fault && second.may_fault && (first != second || !other.is_store) {
                return Err(unrepeatable(graph));
            }
            // Direct buffers may overlap anywhere, so they count as one array with absolute offsets.
            let shared = match first.array {
                Some(_) => graph.compare(Condition::Equal, first.base, second.base),
                None => graph.boolean(true),
            };
            if samples.is_some_and(|samples| samples.values(graph, shared).into_iter().max() == Some(0)) {
                graph.record(Rule::DistinctArrays);
                let distinct = graph.not(shared);
                checks.guard(graph, distinct, GuardKind::Value);
                continue;
            }
            let unlimited = graph.long(Graph::MAX_ITERATIONS.into());
            let distance = distance(graph, store, other);
            let apart = iterations_apart(graph, store, other, distance);
            let must_stay_apart = may_fault && !other.is_store;
            let is_safe = if must_stay_apart {
                graph.boolean(false)
            } else {
                never_conflict(graph, store, other, distance, is_later)
            };
            let if_shared = graph.select(is_safe, unlimited, apart);
            let limit = graph.select(shared, if_shared, unlimited);
            if graph.stamp(limit).high < FEWEST_INDEPENDENT {
                let array = graph.memory_name(store.address);
                return Err(if must_stay_apart { unrepeatable(graph) } else { Rejection::Dependence { array } });
            }
            graph.record(Rule::DependenceBound);
            checks.bound(graph, limit);
        }
    }
    Ok(())
}

/// From the store's first byte to the other's, in iteration 0.
fn distance(graph: &mut Graph, store: &Footprint, other: &Footprint) -> Node {
    let between_bases = graph.binary(Sub, other.base, store.base);
    graph.binary_with(Add, between_bases, other.offset - store.offset)
}

/// For how long the two touch disjoint ranges.
fn iterations_apart(graph: &mut Graph, store: &Footprint, other: &Footprint, distance: Node) -> Node {
    let backwards = graph.negate(distance);
    let [other_above, other_below] =
        [(store, other, distance), (other, store, backwards)].map(|(lower, upper, distance)| {
            let room = graph.binary(Sub, distance, lower.size);
            match lower.stride.max(0) - upper.stride.min(0) {
                0 => {
                    let overlaps = graph.compare_with(Condition::Less, room, 0);
                    let (none, unlimited) = (graph.long(0), graph.long(Graph::MAX_ITERATIONS.into()));
                    graph.select(overlaps, none, unlimited)
                }
                closing_speed => iterations_within(graph, room, closing_speed),
            }
        });
    graph.binary(Max, other_above, other_below)
}

/// Whether their ranges may overlap without harm: a load that stays ahead of the store, or interleaved stores.
fn never_conflict(graph: &mut Graph, store: &Footprint, other: &Footprint, distance: Node, is_later: bool) -> Node {
    let (store_size, other_size) = (i64::from(store.address.elem.size()), i64::from(other.address.elem.size()));
    let speed = store.stride.abs();
    if other.stride * store.stride.signum() < speed || other.may_lag {
        return graph.boolean(false);
    }
    let in_step = other.stride == store.stride && !store.may_lag;
    let mirrored = graph.long(store_size - other_size);
    let lead = if store.stride > 0 { distance } else { graph.binary(Sub, mirrored, distance) };
    let mut lead_within = |low: i64, high: Option<i64>| {
        let is_less = graph.compare_with(Condition::Less, lead, low);
        let at_least = graph.not(is_less);
        let at_most = high.map(|high| graph.compare_with(Condition::LessOrEqual, lead, high));
        at_most.map_or(at_least, |at_most| graph.and(at_least, at_most))
    };
    let clear_of_earlier_stores = store_size - speed;
    if !other.is_store && !is_later {
        return lead_within(clear_of_earlier_stores, None);
    }
    let ahead = lead_within(store_size, other.is_store.then_some(speed - other_size));
    let just_behind = lead_within(clear_of_earlier_stores, Some(-other_size));
    match (in_step, other.is_store) {
        (true, _) => graph.or(ahead, just_behind),
        (false, false) => ahead,
        (false, true) => graph.boolean(false),
    }
}
