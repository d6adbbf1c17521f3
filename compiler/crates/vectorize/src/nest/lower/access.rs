//! Where an access finds its elements, and the checks that they lie within its array.
//!
//! An index is split into what differs between lanes and what moves with a loop. The parts are added as `long`s. That
//! sum is congruent to Java's index, and so equal to it once it has been checked to be in bounds. Each part is a line,
//! so its ends bound it.

use hotstub_ir::BinaryOp::{Add, Max, Min, Mul, Sub};
use hotstub_ir::{Condition, Elem, GuardKind, Node, Op, Rejection, Rule, Ty};

use super::{Lowered, Lowering, Phase};
use crate::memory::position_or_push;
use crate::nest::counting::runs;
use crate::nest::needs::Needs;
use crate::nest::plan::{Across, Entries, Place, Step};
use crate::nest::polynomial::Polynomial;

/// In elements.
const LARGEST_DISPLACEMENT: i32 = 1 << 20;

/// What a line of the cache takes to come from main memory, and the bytes that come in a cycle.
const CYCLES_PER_LINE: i64 = 16;
const BYTES_PER_CYCLE: i64 = 4;

/// The values that the shared part of an index takes. All nodes but `runs` are `long`s.
pub struct Reach {
    /// `base + displacement` is the first.
    base: Node,
    displacement: i32,
    /// The loop that it moves with, and by how much.
    slope: Option<(usize, Node)>,
    pub first: Node,
    pub low: Node,
    pub high: Node,
    /// Whether it takes any.
    pub runs: Node,
}

/// The part of an index that differs between lanes.
enum LanePart {
    None,
    /// A `long` for each lane.
    Stride(Node),
    /// A `long` that the head computes.
    Each(Node),
}

impl Lowering<'_> {
    pub(super) fn long(&mut self, value: &Polynomial) -> Node {
        let node = value.node(self.graph);
        self.graph.convert(Ty::I64, node)
    }

    pub(super) fn position(&mut self, inner: usize) -> Node {
        let counter = self.graph.op(self.context.nest.loops[inner].counter);
        self.graph.make(Ty::I64, counter)
    }

    /// The least and the greatest of `from * step` and `to * step`, for `from <= to`.
    pub(super) fn ends(&mut self, from: Node, to: Node, step: Node) -> (Node, Node) {
        let [near, far] = [from, to].map(|count| self.graph.binary(Mul, count, step));
        match self.graph.as_constant(step) {
            Some(0..) => (near, far),
            Some(_) => (far, near),
            None => (self.graph.binary(Min, near, far), self.graph.binary(Max, near, far)),
        }
    }

    /// The terms that differ between lanes, and the others. `None` if the former are not known when a block begins.
    pub(super) fn by_lanes(&self, index: &Polynomial) -> Option<(Polynomial, Polynomial)> {
        let has_lanes = matches!(self.phase, Phase::Prologue | Phase::Lanes);
        let (own, shared) = index.partition(|factor| has_lanes && self.needs(factor).has(Needs::LANE));
        (!self.needs_of(own.factors()).has(Needs::ANY_LOOP | Needs::LATE)).then_some((own, shared))
    }

    /// By how much a value grows from one outer iteration to the next.
    pub(super) fn stride(&mut self, value: &Polynomial) -> Option<Polynomial> {
        let iteration = self.graph.iteration();
        value.line(iteration, |factor| self.needs(factor).has(Needs::LANE)).map(|(_, stride)| stride)
    }

    /// Over all passes of the innermost loop that it moves with, if that is counted and leaves `others` unchanged.
    pub(super) fn reach(&mut self, index: &Polynomial, others: Needs) -> Reach {
        let depth = self.depth(self.needs_of(index.factors()));
        let number = self.drafts[self.phase as usize].scopes[depth].inner.filter(|_| self.depth(others) < depth);
        let line = number.and_then(|number| {
            let inner = &self.context.nest.loops[number];
            let (start, step) = index.line(inner.counter, |factor| self.needs(factor).has(Needs::inside(number)))?;
            Some((number, inner.trips?, start, step))
        });
        let start = line.as_ref().map_or(index, |(_, _, start, _)| start);
        let displacement =
            Some(start.constant_term()).filter(|it| it.unsigned_abs() < LARGEST_DISPLACEMENT as u32).unwrap_or(0);
        let base = self.long(&(start - &Polynomial::constant(displacement)));
        let (first, always) = (self.graph.binary_with(Add, base, displacement.into()), self.graph.boolean(true));
        let at_point = Reach { base, displacement, slope: None, first, low: first, high: first, runs: always };
        let Some((number, trips, _, step)) = line else { return at_point };

        self.graph.record(Rule::CheckedAtCorners);
        let (step, zero, count) = (self.long(&step), self.graph.long(0), self.graph.convert(Ty::I64, trips));
        let last = self.graph.binary_with(Sub, count, 1);
        let (down, up) = self.ends(zero, last, step);
        let [low, high] = [down, up].map(|distance| self.graph.binary(Add, first, distance));
        Reach { slope: Some((number, step)), low, high, runs: runs(self.graph, trips), ..at_point }
    }

    /// Checks that `0 <= index < length`. `None` if the index is no sum of a lane's part and a shared one.
    fn check_range(&mut self, index: Node, length: Node, needs_addresses: bool) -> Lowered<Option<(LanePart, Reach)>> {
        let Some((own, mut shared)) = self.by_lanes(&Polynomial::of(self.graph, index)) else { return Ok(None) };
        let (bounds, room, zero) = (self.needs(length), self.graph.convert(Ty::I64, length), self.graph.long(0));
        let has_own_length = self.phase == Phase::Lanes && bounds.has(Needs::LANE);
        let stride = self.stride(&own).filter(|it| !needs_addresses || it.as_constant() == Some(1));
        let (part, below, above, room) = match stride {
            _ if own.is_zero() && !has_own_length => (LanePart::None, zero, zero, room),
            // A head's spare lanes would count as well, so with a head only elements that the lanes read are so checked.
            Some(stride) if !has_own_length && (needs_addresses || !self.shape.has_head) => {
                shared = &shared + &stride.scaled_by(self.context.start);
                let (stride, last) = (self.long(&stride), self.graph.long((self.shape.iterations - 1).into()));
                let (below, above) = self.ends(zero, last, stride);
                (LanePart::Stride(stride), below, above, room)
            }
            _ if self.shape.has_head && !bounds.has(Needs::ANY_LOOP | Needs::LATE) => {
                let start = self.long(&own);
                let room = self.graph.binary(Sub, room, start);
                (LanePart::Each(start), self.least(start)?, zero, self.least(room)?)
            }
            _ => return Ok(None),
        };
        let reach = self.reach(&shared, bounds);
        if let (LanePart::None, None) = (&part, reach.slope) {
            let is_inside = self.graph.compare(Condition::Below, index, length);
            let is_outside = self.graph.not(is_inside);
            // The address must come from the very value that is checked.
            let (base, displacement) = (self.graph.convert(Ty::I64, index), 0);
            self.check(is_outside, GuardKind::Safety)?;
            return Ok(Some((part, Reach { base, displacement, ..reach })));
        }
        let (low, high) = (self.graph.binary(Add, reach.low, below), self.graph.binary(Add, reach.high, above));
        let (is_negative, is_inside) =
            (self.graph.compare(Condition::Less, low, zero), self.graph.compare(Condition::Less, high, room));
        let is_beyond = self.graph.not(is_inside);
        self.check_if(reach.runs, &[is_negative, is_beyond])?;
        Ok(Some((part, reach)))
    }

    pub(super) fn check_within(&mut self, value: Node, length: Node) -> Lowered {
        let is_outer = !self.needs_of([value, length]).has(Needs::ANY_LOOP);
        if is_outer || self.check_range(value, length, false)?.is_none() {
            let is_inside = self.graph.compare(Condition::Below, value, length);
            let is_outside = self.graph.not(is_inside);
            self.check(is_outside, GuardKind::Safety)?;
        }
        Ok(())
    }

    /// Makes all checks of an access to an element.
    pub(super) fn locate(&mut self, element: Node) -> Lowered<Place> {
        if let Some(&known) = self.draft().located.get(&element) {
            return Ok(known);
        }
        let (array, index, elem) = match self.graph.op(element) {
            Op::Read(array, index, elem) => (array, index, Some(elem)),
            Op::Element(array, index, None) => (array, index, None),
            op => unreachable!("{op:?} is no element of a nest"),
        };
        let length = self.graph.make(Ty::I32, Op::Length(array, elem));
        let Some((part, reach)) = self.check_range(index, length, true)? else {
            return Err(self.only_gathers(element, array));
        };
        let zero = self.graph.long(0);
        let (fixed, moving) = match reach.slope {
            Some((inner, step)) => {
                let position = self.position(inner);
                (reach.base, self.graph.binary(Mul, position, step))
            }
            None => (zero, reach.base),
        };
        let is_sequential = reach.slope.is_some_and(|(_, step)| self.graph.as_constant(step) == Some(1));
        let lanes = self.across(element, array, elem, part, is_sequential)?;
        let place = Place { array, elem, fixed, moving, displacement: reach.displacement, lanes };
        self.prepare(place, self.depth(self.needs(element)), is_sequential)?;
        self.draft().located.insert(element, place);
        elem.map_or(Ok(()), |elem| self.keep_apart(element, array, index, elem))?;
        Ok(place)
    }

    fn only_gathers(&self, element: Node, array: Node) -> Rejection {
        let graph = &self.graph;
        let mut sources = graph.reachable(graph.op(element).operands()).into_iter();
        let is_indirect = sources.any(|node| matches!(graph.op(node), Op::Read(..)));
        Rejection::OnlyGathers { array: graph.source_name(array), is_indirect }
    }

    fn across(
        &mut self,
        element: Node,
        array: Node,
        elem: Option<Elem>,
        part: LanePart,
        is_sequential: bool,
    ) -> Lowered<Across> {
        if let (Some(elem), false) = (elem, self.graph.varies(array)) {
            position_or_push(&mut self.demands.arrays, (array, elem));
        }
        Ok(match (part, elem) {
            (LanePart::None, _) if !self.is_vector(element) => Across::Same,
            (LanePart::None, _) if is_sequential && self.phase == Phase::Tail => Across::Neighbours,
            (LanePart::Stride(stride), _) if self.graph.as_constant(stride) == Some(1) => {
                self.demands.has_neighbours = self.graph.by(Rule::NeighbouringLanes, true);
                Across::Neighbours
            }
            (LanePart::Each(start), Some(elem)) => {
                self.demands.has_rows = self.graph.by(Rule::RowForEachLane, true);
                Across::Rows(self.in_phase(Phase::Head, |it| it.export(Entries::Addresses(array, elem, start)))?)
            }
            _ => return Err(self.only_gathers(element, array)),
        })
    }

    /// Provides the parts of an address that is used at some depth, and counts the work of the access.
    fn prepare(&mut self, place: Place, depth: usize, is_sequential: bool) -> Lowered {
        let is_row = matches!(place.lanes, Across::Rows(_));
        let parts = [place.fixed, place.array];
        let parts = &parts[..if is_row { 1 } else { 2 }];
        let is_pointed = !is_row && self.depth(self.needs_of(parts.iter().copied())) < depth;
        let user_depth = if is_pointed { depth - 1 } else { depth };
        parts.iter().try_for_each(|&part| self.need(part, user_depth, false))?;
        if is_pointed {
            self.push(user_depth, Step::Point(place));
        }
        if self.phase != Phase::Tail || place.lanes == Across::Same {
            self.need(place.moving, depth, false)?;
        }
        let lanes = i64::from(if self.phase == Phase::Lanes && place.lanes != Across::Same {
            self.shape.iterations
        } else {
            1
        });
        let streaming = (lanes * i64::from(place.elem.map_or(8, Elem::size)) + BYTES_PER_CYCLE - 1) / BYTES_PER_CYCLE;
        let scope = &mut self.draft().scopes[depth];
        scope.work += match (is_sequential, is_row) {
            (true, _) => streaming,
            (false, true) => lanes * CYCLES_PER_LINE,
            (false, false) => streaming.max(CYCLES_PER_LINE),
        };
        scope.rows.extend((is_row && is_sequential).then_some(place));
        Ok(())
    }
}
