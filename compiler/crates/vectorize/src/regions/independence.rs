//! Sets each access against every store that could reach the same memory.
//!
//! Two arrays or objects are one or disjoint, and memory off the heap may overlap anywhere. The test of
//! [`dependence`](crate::dependence) is made on entry if it can be, and else for each block. Two accesses of the tail
//! keep Java's order between iterations, and need it only within one.
//!
//! After a fault Java repeats the whole call, so a loop that may fault must not store to anything that it reads. And two
//! addresses can be one page of a file, so a store to such memory must be the only use of any.

use hotstub_ir::BinaryOp::{Add, Mul, Sub};
use hotstub_ir::{Condition, Graph, GuardKind, Node, Rejection, Rewriter, Rule, Ty, position_or_push};

use super::access::Site;
use super::{Obstacle, Planned, Planner};
use crate::Caller;
use crate::dependence::{Footprint, Independence, Relation};
use crate::needs::Needs;

/// Under this many independent iterations, lanes cannot pay for a call.
const FEWEST_INDEPENDENT: i64 = 32;
/// From this many pairs of a store and an access, their bounds would be most of an entry.
const MANY_PAIRS: usize = 12;

/// The iterations that must be independent.
#[derive(Clone, Copy, PartialEq)]
enum Run {
    Call,
    Block,
    Iteration,
}

impl Planner<'_> {
    pub(super) fn keep_independent(&mut self, position: usize) -> Planned {
        let other = self.sites[position].clone();
        for store_position in (0..self.sites.len()).filter(|&it| it != position) {
            let (store, is_later) = (&self.sites[store_position], position > store_position);
            let may_overlap = store.access.address.region.may_overlap(other.access.address.region);
            if store.access.stored.is_some() && may_overlap && (is_later || other.access.stored.is_none()) {
                self.keep_pair_independent(&store.clone(), &other, is_later)?;
            }
        }
        Ok(())
    }

    fn keep_pair_independent(&mut self, store: &Site, other: &Site, is_later: bool) -> Planned {
        let (first, second, is_load) =
            (store.access.address.region, other.access.address.region, other.access.stored.is_none());
        let is_repeated = is_load && self.body.may_fault();
        if first.may_fault() && second.may_fault() && (first != second || is_load)
            || is_repeated && (first.varies() || second.varies())
        {
            return Err(self.unrepeatable(store));
        }
        let [from, to] = [store, other]
            .map(|it| it.access.address)
            .map(|it| self.graph.as_constant(it.index).filter(|_| it.is_whole_element()));
        if from.zip(to).is_some_and(|(from, to)| from != to) {
            return Ok(());
        }
        let is_held = store.is_held || other.is_held;
        let relation = match (is_load, is_later) {
            _ if is_held => Relation::Unordered,
            (false, _) => Relation::LaterStore,
            // The tail runs after all stores of the lanes.
            _ if is_repeated || other.is_serial => Relation::Unordered,
            // No later block reads it again.
            _ if self.is_read_on_entry(other.access.address) => Relation::Unordered,
            (_, true) => Relation::LaterLoad,
            (_, false) => Relation::EarlierLoad,
        };
        // Sweeps run in Java's order, and each has tested its own accesses.
        let are_swept = store.sweep.is_some() && other.sweep.is_some_and(|it| self.body.loops[it].stores());
        let run = match store.is_serial && other.is_serial && (is_load || !self.task.finals.has_stored_element) {
            _ if is_repeated || is_held => Run::Call,
            false if self.is_heavy() || first.varies() || second.varies() => Run::Block,
            false => Run::Call,
            true if is_later && (!are_swept || self.task.is_jammed) => Run::Iteration,
            true => return Ok(()),
        };
        let is_one = if first.elem().is_some() {
            self.graph.compare(Condition::Equal, first.base, second.base)
        } else {
            self.graph.boolean(true)
        };
        if run == Run::Call {
            return self.bound_call(store, other, relation, is_one);
        }
        let [stored, read] = [first, second].map(|region| self.needs(region.base));
        if run == Run::Block && !stored.is_early() {
            return Err(self.conflict(store, other));
        }
        if run == Run::Block && stored.has(Needs::LANE) && read.has(Needs::LANE) {
            if !read.is_early() {
                return Err(self.conflict(store, other));
            }
            self.graph.record(Rule::DistinctRows);
            let pair = (second.base, self.export(first.base)?);
            position_or_push(&mut self.head.distinct, pair);
            return if is_later { self.check_run(store, other, (Run::Iteration, relation), is_one) } else { Ok(()) };
        }
        self.check_run(store, other, (run, relation), is_one)
    }

    fn unrepeatable(&self, store: &Site) -> Obstacle {
        Rejection::Unrepeatable { array: self.graph.memory_name(store.access.address) }.into()
    }

    /// Hands one of the two to the tail, unless that cannot help.
    fn conflict(&mut self, store: &Site, other: &Site) -> Obstacle {
        let (array, address) = (self.graph.memory_name(store.access.address), other.access.address);
        let why = match store.stride.or(store.moves_when) {
            None => Rejection::ScatteredStore { array },
            Some(_) => Rejection::Dependence { array },
        };
        match other.access.stored {
            None if !other.is_serial && other.is_used && !self.is_read_on_entry(address) => {
                Obstacle::Serial(self.graph.load(address), why)
            }
            Some(_) if !other.is_serial => Obstacle::SerialStore(address, why),
            _ if other.is_serial && !store.is_serial => Obstacle::SerialStore(store.access.address, why),
            _ => why.into(),
        }
    }

    fn bound_call(&mut self, store: &Site, other: &Site, relation: Relation, is_one: Node) -> Planned {
        let pairs = self.sites.len() * self.sites.iter().filter(|it| it.access.stored.is_some()).count();
        let seen = self.task.samples.and_then(|samples| samples.values(self.graph, is_one).into_iter().max());
        let is_known = self.graph.as_constant(is_one).is_some();
        let kind = match self.task.caller {
            Caller::Java => (seen == Some(0) && pairs >= MANY_PAIRS).then_some(GuardKind::Value),
            Caller::Kernel { .. } => (!is_known && seen != Some(1)).then_some(GuardKind::Shape),
        };
        if let Some(kind) = kind {
            self.graph.record(Rule::DistinctArrays);
            return self.check(is_one, kind);
        }
        let footprints = [store, other].map(|site| self.footprint(site, Run::Call));
        let is_whole = footprints.iter().any(Option::is_none);
        let [stored, touched] = [(store, footprints[0]), (other, footprints[1])]
            .map(|(site, it)| it.unwrap_or_else(|| self.whole_region(site)));
        let (count, unlimited) = (
            Independence::of(self.graph, stored, touched, relation).count(self.graph),
            self.graph.long(Graph::MAX_ITERATIONS.into()),
        );
        let limit = self.graph.select(is_one, count, unlimited);
        let is_array = store.access.address.region.elem().is_some();
        if self.graph.stamp(limit).high < FEWEST_INDEPENDENT || is_whole && is_array && self.was_one(is_one) {
            return Err(if self.body.may_fault() && other.access.stored.is_none() {
                self.unrepeatable(store)
            } else {
                self.conflict(store, other)
            });
        }
        self.graph.record(Rule::DependenceBound);
        self.checks.bound(self.graph, limit);
        Ok(())
    }

    fn was_one(&self, is_one: Node) -> bool {
        self.graph.as_constant(is_one).or_else(|| self.task.samples?.first(self.graph, is_one)) == Some(1)
    }

    /// Either the arrays differ or the indices do, and the sample says which to test. Both are safe.
    fn check_run(&mut self, store: &Site, other: &Site, (run, relation): (Run, Relation), is_one: Node) -> Planned {
        let (mut condition, mut kind) = (is_one, GuardKind::Shape);
        if self.was_one(is_one) {
            // The distance between two that are in step is the same in every block.
            let is_in_step = [store, other].iter().all(|it| it.reach.affine.is_some()) && store.stride == other.stride;
            let [stored, touched] =
                [store, other].map(|site| self.footprint(site, if is_in_step { Run::Call } else { run }));
            let [stored, touched] = match (stored, touched) {
                (Some(stored), Some(touched)) => [Some(stored), Some(touched)],
                _ => [store, other].map(|site| self.footprint(site, run)),
            };
            if store.access.address.region.elem().is_some() && stored.and(touched).is_none() {
                return Err(self.conflict(store, other));
            }
            let [stored, touched] =
                [(store, stored), (other, touched)].map(|(site, it)| it.unwrap_or_else(|| self.whole_region(site)));
            let (last, relation) = match run {
                Run::Iteration => (self.graph.long(0), Relation::Unordered),
                _ => (self.graph.binary_with(Sub, self.frame.lanes, 1), relation),
            };
            (condition, kind) = (
                Independence::of(self.graph, stored, touched, relation).ends_before(self.graph, last),
                GuardKind::Safety,
            );
        }
        self.graph.record(if kind == GuardKind::Shape { Rule::DistinctArrays } else { Rule::ApartByIndex });
        let needs = self.needs(condition);
        let is_closed = |number| {
            needs.has(Needs::inside(number))
                && self.open.iter().all(|it| it.number != number || other.sweep == Some(number))
        };
        if self.graph.as_constant(condition) == Some(1) || (0..self.body.loops.len()).any(is_closed) {
            return Err(self.conflict(store, other));
        } else if needs.has(Needs::ANY_LOOP) {
            return self.check(condition, kind);
        }
        self.last_checks.push((condition, kind));
        Ok(())
    }

    /// From the first iteration of a run. `None` if no more is known than that it is in its region.
    fn footprint(&mut self, Site { access, reach, stride, moves_when, .. }: &Site, run: Run) -> Option<Footprint> {
        let (address, extent) = (access.address, [reach.below, reach.above]);
        let (first, offset, stride) = match run {
            Run::Call => {
                let affine = reach.affine.as_ref().filter(|_| extent.iter().all(|&it| !self.graph.varies(it)))?;
                (affine.base, affine.offset, self.graph.long(affine.stride))
            }
            Run::Block => {
                let (stride, needs) = ((*stride)?, self.needs_of(extent));
                let is_known =
                    !needs.has(Needs::LANE) && (access.stored.is_none() || (needs | self.needs(reach.rest)).is_early());
                let start = is_known.then(|| self.graph.convert(Ty::I32, self.frame.start))?;
                let first = Rewriter::replacing([(self.frame.iteration, start)]).substitute(self.graph, reach.rest);
                // A factor that cancels may be one that only the lanes have.
                (Some(self.graph.convert(Ty::I64, first)).filter(|&it| !self.needs(it).has(Needs::LANE))?, 0, stride)
            }
            Run::Iteration => (self.graph.convert(Ty::I64, reach.rest), 0, self.graph.long(0)),
        };
        let (lowest, width) =
            (self.graph.binary(Add, first, reach.below), self.graph.binary(Sub, reach.above, reach.below));
        let [base, stride, width] =
            [lowest, stride, width].map(|it| self.graph.binary_with(Mul, it, address.scale.into()));
        let base =
            if address.region.elem().is_some() { base } else { self.graph.binary(Add, address.region.base, base) };
        let size = self.graph.binary_with(Add, width, address.elem.size().into());
        Some(Footprint {
            base,
            offset: offset * i64::from(address.scale),
            stride,
            size,
            may_lag: moves_when.is_some() && run == Run::Call,
        })
    }

    fn whole_region(&mut self, site: &Site) -> Footprint {
        let (region, zero) = (site.access.address.region, self.graph.long(0));
        let base = if region.elem().is_some() { zero } else { region.base };
        Footprint { base, offset: 0, stride: zero, size: self.region_bytes(site.access.address), may_lag: false }
    }
}
