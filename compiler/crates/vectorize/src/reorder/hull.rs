//! The extremes of what is affine in the counters, which let a call be checked whole before its first store.
//!
//! Java's `int` is congruent to the exact polynomial, and so equal to it once that is shown to be in an `int`'s range.
//! The extremes over a loop without a pass mean nothing, but can only stop a call. What a loop's counter is not in is
//! checked whether that loop has a pass or not, so it may be read before that loop.

use hotstub_ir::{BinaryOp, Condition, GuardKind, Node, Ty};

use super::nest::Nest;
use super::tree::extreme;
use crate::polynomial::Polynomial;

/// A counter, which starts at 0, and its number of passes.
pub type Extent = (Node, Polynomial);

/// Larger ones could wrap around in the substitutions that find extremes and dependences.
const LARGEST_COEFFICIENT: u64 = 1 << 20;
const LARGEST_IN_TRIPS: u64 = 1 << 6;
const LARGEST_CONSTANT: u64 = 1 << 31;

/// Values that must be at least 0, and values that must be under an invariant `int`.
#[derive(Default)]
pub struct Limits {
    pub lows: Vec<Polynomial>,
    pub highs: Vec<(Node, Polynomial)>,
}

impl Nest<'_> {
    /// The least (`side` is -1) or the greatest (1) that a value is in these loops, of which the outermost is first.
    pub fn hull(&mut self, value: &Polynomial, extents: &[Extent], side: i64) -> Option<Polynomial> {
        extents.iter().rev().try_fold(value.clone(), |value, (counter, trips)| {
            let slope = value.slope(*counter);
            let is_last = !slope.is_zero() && self.sign_of(&slope)? == side;
            Some(value.with(*counter, &if is_last { trips.plus(-1) } else { Polynomial::constant(0) }))
        })
    }

    pub fn keep_below(
        &mut self,
        limits: &mut Limits,
        value: &Polynomial,
        limit: Node,
        extents: &[Extent],
    ) -> Option<()> {
        limits.lows.push(self.hull(value, extents, -1)?);
        limits.highs.push((limit, self.hull(value, extents, 1)?));
        Some(())
    }

    pub fn exact_extreme(&mut self, op: BinaryOp, values: &[Polynomial]) -> Option<Polynomial> {
        values.iter().try_for_each(|value| self.exact(value).map(drop))?;
        Some(extreme(&mut self.graph, op, values))
    }

    pub fn require(&mut self, limits: Limits) -> Option<()> {
        let mut rooms = Vec::new();
        let highs = limits.highs.iter().map(|(limit, high)| {
            let limit = self.graph.as_constant(*limit).map_or(Polynomial::factor(*limit), Polynomial::constant);
            (&limit - high).plus(-1)
        });
        for room in limits.lows.into_iter().chain(highs) {
            match rooms.iter_mut().find_map(|known: &mut Polynomial| Some((known.distance_to(&room)?, known))) {
                Some((..0, known)) => *known = room,
                Some(_) => {}
                None => rooms.push(room),
            }
        }
        rooms.iter().try_for_each(|room| self.require_natural(room, GuardKind::Safety))
    }

    /// An `int` as a sum in which no term has more than one counter.
    pub fn affine(&mut self, value: Node, extents: &[Extent]) -> Option<Polynomial> {
        (self.graph.ty(value) == Ty::I32).then_some(())?;
        let mut sum = Polynomial::wide(Polynomial::of(&mut self.graph, value).terms());
        let strides = sum.each_term().filter(|(factors, _)| factors.iter().any(|&it| self.graph.varies(it)));
        for stride in Vec::from_iter(strides.flat_map(|(factors, _)| factors.to_vec())) {
            let is_one = |it: hotstub_ir::Samples<'_>| it.only_value(&self.graph, stride) == Some(1);
            if !self.graph.varies(stride) && self.samples.is_some_and(is_one) {
                let holds = self.graph.compare_with(Condition::Equal, stride, 1);
                self.checks.guard(&self.graph, holds, GuardKind::Value);
                sum = self.graph.by(hotstub_ir::Rule::UnitStride, sum.with(stride, &Polynomial::constant(1)));
            }
        }
        let is_plain = sum.each_term().all(|(factors, coefficient)| {
            let mut varying = factors.iter().filter(|&&it| self.graph.varies(it));
            let is_counted = varying.next().is_none_or(|&first| extents.iter().any(|it| it.0 == first));
            let largest = if factors.is_empty() { LARGEST_CONSTANT } else { LARGEST_COEFFICIENT };
            is_counted && varying.next().is_none() && coefficient.unsigned_abs() <= largest
        });
        is_plain.then_some(sum)
    }

    /// A number of passes, which may be negative. It comes with the limits that make it exact.
    pub fn passes(&mut self, limits: &mut Limits, trips: Node, extents: &[Extent]) -> Option<Polynomial> {
        let floored = self.graph.as_binary_with(BinaryOp::Max, trips).filter(|it| it.1 == 0);
        let trips = self.affine(floored.map_or(trips, |it| it.0), extents)?;
        let is_gentle =
            trips.each_term().all(|(factors, it)| factors.is_empty() || it.unsigned_abs() <= LARGEST_IN_TRIPS);
        let range = self.graph.int(i32::MAX);
        self.keep_below(limits, &trips.plus(1 << 30), range, extents)?;
        is_gentle.then_some(trips)
    }
}
