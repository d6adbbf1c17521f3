//! Keeps an access apart from the stores that it would otherwise miss: those that come before it in its own iteration,
//! and, if it is made before the tail, those of the lanes before its own.
//!
//! Two arrays are one object or disjoint. Where they are one, the difference of two indices that are both in bounds
//! fits an `int`, and so is exact. A store that is out of bounds ends the block, so then nothing depends on the answer.

use hotstub_ir::BinaryOp::{Add, Sub};
use hotstub_ir::{Condition, Elem, GuardKind, Node, Op, Rejection, Rule, Ty};

use super::{Lowered, Lowering, Phase};
use crate::nest::needs::Needs;
use crate::nest::overlap::{Overlap, StoreSite};
use crate::nest::plan::Entries;
use crate::nest::polynomial::Polynomial;

/// An access and a store.
#[derive(Clone, Copy)]
struct Pair {
    array: Node,
    index: Node,
    store: StoreSite,
    /// Within one iteration.
    limit: Option<Overlap>,
    /// Whether the store of an earlier lane counts too.
    across_lanes: bool,
}

impl Lowering<'_> {
    pub(super) fn keep_apart(&mut self, element: Node, array: Node, index: Node, elem: Elem) -> Lowered {
        for position in 0..self.overlaps.stores.len() {
            let (store, limit) =
                (self.overlaps.stores[position], self.overlaps.limits.get(&(element, position)).copied());
            let Op::Read(stored, stored_index, stored_elem) = self.graph.op(store.touch.element) else { continue };
            let is_early = self.phase != Phase::Tail;
            if stored_elem != elem || limit.is_none() && !is_early {
                continue;
            }
            let pair = Pair { array, index, store, limit, across_lanes: is_early };
            if is_early && self.needs(stored).has(Needs::LATE | Needs::ANY_LOOP) {
                return Err(self.dependence(array));
            }
            let are_rows = is_early && self.needs(array).has(Needs::LANE) && self.needs(stored).has(Needs::LANE);
            if are_rows {
                self.keep_rows_distinct(array, stored)?;
            }
            if are_rows && limit.is_none() {
                continue;
            }
            if self.are_one_array(array, stored) {
                self.keep_indices_apart(Pair { across_lanes: is_early && !are_rows, ..pair }, stored_index)?;
            } else {
                self.graph.record(Rule::ApartByArray);
                let are_one = self.graph.compare(Condition::Equal, array, stored);
                self.check(are_one, GuardKind::Shape)?;
            }
        }
        Ok(())
    }

    fn dependence(&self, array: Node) -> Rejection {
        Rejection::Dependence { array: self.graph.source_name(array) }
    }

    /// Either answer is safe: indices that are apart are so in any arrays.
    fn are_one_array(&self, first: Node, second: Node) -> bool {
        let sampled = |node| self.context.samples?.first(self.graph, node);
        first == second || sampled(first).is_some_and(|object| sampled(second) == Some(object))
    }

    fn keep_rows_distinct(&mut self, array: Node, stored: Node) -> Lowered {
        if !self.shape.has_head || self.needs(array).has(Needs::LATE | Needs::ANY_LOOP) {
            return Err(Rejection::VaryingObject);
        }
        self.graph.record(Rule::DistinctRows);
        let table = self
            .in_phase(Phase::Head, |it| it.need(array, 0, false).and_then(|()| it.export(Entries::Values(stored))))?;
        if !self.distinct.contains(&(array, table)) {
            self.distinct.push((array, table));
        }
        Ok(())
    }

    fn keep_indices_apart(&mut self, pair: Pair, stored_index: Node) -> Lowered {
        let refusal = self.dependence(pair.array);
        let (start, length) = self.extent(pair.store, stored_index).ok_or_else(|| refusal.clone())?;
        let distance = &Polynomial::of(self.graph, pair.index) - &start;
        let (own, mut shared) = self.by_lanes(&distance).ok_or_else(|| refusal.clone())?;
        let (start_needs, length_needs) = (self.needs_of(start.factors()), self.needs(length));
        let is_unknown =
            (start_needs | length_needs).has(Needs::LATE | Needs::ELEMENT) || length_needs.has(Needs::LANE);
        if self.phase != Phase::Tail && is_unknown || !pair.across_lanes && !own.is_zero() {
            return Err(refusal);
        }
        let (zero, last) = (self.graph.long(0), self.graph.long((self.shape.iterations - 1).into()));
        let (mut below, mut above) = (zero, zero);
        if pair.across_lanes {
            let store_stride = self.stride(&start).ok_or_else(|| refusal.clone())?;
            let drift = self.stride(&own).ok_or_else(|| refusal.clone())?;
            let stride = self.long(&store_stride);
            if drift.is_zero() {
                // Lane `b` is as far from the store of lane `b - m` as from its own, plus `m` strides.
                let nearest = self.graph.long(pair.limit.is_none().into());
                (below, above) = self.ends(nearest, last, stride);
            } else {
                shared = &shared + &drift.scaled_by(self.context.start);
                let own_stride = self.long(&(&drift + &store_stride));
                let (access, store) = (self.ends(zero, last, own_stride), self.ends(zero, last, stride));
                (below, above) = (self.graph.binary(Sub, access.0, store.1), self.graph.binary(Sub, access.1, store.0));
            }
        }
        self.graph.record(Rule::ApartByIndex);
        let reach = self.reach(&shared, length_needs);
        let graph = &mut *self.graph;
        let (low, high) = (graph.binary(Add, reach.low, below), graph.binary(Add, reach.high, above));
        let (starts_before_end, ends_before) =
            (graph.compare(Condition::Less, low, length), graph.compare(Condition::Less, high, zero));
        let reaches_start = graph.not(ends_before);
        let mut overlaps = graph.and(starts_before_end, reaches_start);
        if pair.limit == Some(Overlap::OnlyInStep) {
            let is_in_step = graph.compare(Condition::Equal, reach.first, zero);
            let is_out_of_step = graph.not(is_in_step);
            overlaps = graph.and(overlaps, is_out_of_step);
        }
        if graph.as_constant(overlaps) == Some(1) {
            return Err(refusal);
        }
        self.check_if(reach.runs, &[overlaps])
    }

    /// The first index that a store writes in an iteration, and how many, as a `long`.
    fn extent(&mut self, store: StoreSite, index: Node) -> Option<(Polynomial, Node)> {
        let index = Polynomial::of(self.graph, index);
        let Some(number) = store.sweep else { return Some((index, self.graph.long(1))) };
        let inner = &self.context.nest.loops[number];
        let (start, step) = index.line(inner.counter, |factor| self.needs(factor).has(Needs::inside(number)))?;
        (step.as_constant() == Some(1)).then_some((start, self.graph.convert(Ty::I64, inner.trips?)))
    }
}
