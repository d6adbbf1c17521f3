//! Estimates the cycles of one pass through a body, on a core with four vector units and two caches. They only choose
//! among orders; the agent's clock decides whether the one chosen pays.

use std::rc::Rc;

use super::dependence::Dependence;
use super::profile::{Profile, Touch};
use super::tree::{Bits, Group, Range};

const OPERATIONS_PER_CYCLE: f64 = 3.0;
const LOADS_PER_CYCLE: f64 = 2.0;
const ISSUED_PER_CYCLE: f64 = 5.0;
/// Rows are seldom aligned, so every other vector crosses a line.
const VECTOR_STORE: f64 = 1.4;
const MASKED_STORE: f64 = 6.0;
/// A vector load of what earlier stores have just written in pieces.
const STALL: f64 = 12.0;
/// A chain through the copies of one pass runs beside those of so many passes.
const OVERLAPPING_PASSES: f64 = 2.5;
const THROUGH_MEMORY: f64 = 6.0;
const ADDRESS_REGISTERS: f64 = 12.0;
const TEMPORARY_REGISTERS: f64 = 2.0;
/// A walk down more rows than this finds neither its pages nor its lines at hand.
const PAGES_IN_REACH: f64 = 512.0;
const PAGE_MISS: f64 = 4.0;
const LINE_BYTES: f64 = 64.0;
/// For data that is used again after so many bytes of its own kind, the cycles for each byte.
const CACHES: [(f64, f64); 3] = [(16e3, 0.0), (400e3, 1.0 / 32.0), (f64::INFINITY, 1.0 / 14.0)];

/// A level around a body.
#[derive(Clone)]
pub struct Around {
    pub range: Rc<Range>,
    pub bit: Bits,
    pub group: Group,
    pub passes: f64,
    /// The counter's mean value.
    pub middle: f64,
}

#[derive(Default)]
struct Counts {
    operations: f64,
    divider: f64,
    loads: f64,
    stores: f64,
    traffic: f64,
    latency: f64,
    addresses: f64,
    /// The registers for what a pass changes, and for what it only reads.
    carried: f64,
    held: f64,
}

pub struct Pass<'a> {
    pub profile: &'a Profile,
    /// The last is the body's own.
    pub levels: &'a [Around],
    pub live: &'a [Dependence],
    pub is_innermost: bool,
    /// Whether it is C2's code, which checks each row. It may have small arrays in registers, but no other element.
    pub is_java: bool,
    pub registers: u32,
}

fn rate(footprint: f64) -> f64 {
    CACHES.into_iter().find(|cache| footprint <= cache.0).map_or(0.0, |cache| cache.1)
}

impl Pass<'_> {
    fn own(&self) -> &Around {
        &self.levels[self.levels.len() - 1]
    }

    fn copies(&self, bits: Bits) -> f64 {
        self.levels.iter().filter(|it| it.bit & bits != 0).map(|it| it.group.copies).product::<u32>().into()
    }

    fn lanes(&self, bits: Bits) -> Option<&Around> {
        self.levels.iter().find(|it| it.bit & bits != 0 && it.group.lanes > 1)
    }

    fn touch(&self, id: u32) -> Option<&Touch> {
        self.profile.touches.iter().find(|it| it.id == id)
    }

    /// Whether it stays in a register for the whole loop.
    fn is_promoted(&self, touch: &Touch) -> bool {
        let is_other = |id| self.touch(id).is_none_or(|it| it.cell != touch.cell || it.is_conditional);
        let meets_other =
            |it: &Dependence| it.from == touch.id && is_other(it.to) || it.to == touch.id && is_other(it.from);
        if self.is_java {
            return touch.has_constant_index;
        }
        self.is_innermost && touch.moves & self.own().bit == 0 && !self.live.iter().any(meets_other)
    }

    /// Also gives the cycles that it adds to each start of the loop. `None` if lanes cannot make its stores.
    pub fn cycles(&self) -> Option<(f64, f64)> {
        let (profile, own, mut counts, mut hoisted) = (self.profile, self.own(), Counts::default(), 0.0);
        for &(bits, plain, slow) in profile.operations.iter().filter(|it| it.0 & own.bit != 0) {
            counts.operations += self.copies(bits) * plain;
            counts.divider += self.copies(bits) * slow;
        }
        let held = profile.operands.iter().filter(|(operand, user)| (user & !operand) & own.bit != 0);
        counts.held = held.map(|it| self.copies(it.0)).sum();
        for &(bits, cycles) in &profile.phis {
            counts.carried += self.copies(bits & !own.bit);
            counts.latency = counts.latency.max(cycles * f64::from(own.group.copies));
        }
        for touch in &profile.touches {
            let is_plain = |lanes: &Around| touch.steps & lanes.bit != 0 && touch.bytes >= 4.0;
            (!touch.is_conditional || self.lanes(Bits::MAX).is_none_or(is_plain)).then_some(())?;
            // A dependence rules out one element for all lanes, except in a loop that can have no pass.
            (!touch.writes || self.lanes(!touch.moves).is_none()).then_some(())?;
            if self.is_promoted(touch) {
                let kept = if touch.writes { self.copies(touch.moves) } else { 0.0 };
                (counts.carried, counts.held) = (counts.carried + kept, counts.held - kept);
                hoisted += self.copies(touch.moves)
                    * self.lanes(touch.moves & !touch.steps).map_or(1.0, |it| it.group.lanes.into());
            } else if self.reaches_memory(touch) {
                self.count_access(touch, &mut counts);
            }
        }
        self.count_dependences(&mut counts);
        Some((self.combine(counts), hoisted))
    }

    fn reaches_memory(&self, touch: &Touch) -> bool {
        if touch.writes { self.is_java || !touch.is_overwritten } else { touch.cell == touch.id }
    }

    fn count_access(&self, touch: &Touch, counts: &mut Counts) {
        let (own, copies, lanes) = (self.own(), self.copies(touch.moves), self.lanes(touch.moves));
        let (mut pieces, mut rows) = (1.0, self.copies(touch.changes_row));
        if let Some(lanes) = lanes.filter(|it| touch.steps & it.bit == 0) {
            let in_passes = if touch.steps & own.bit != 0 { own.group.copies } else { 1 };
            let together = 16.0 / touch.bytes;
            let is_transposed = touch.bytes >= 4.0 && f64::from(in_passes.max(touch.neighbours)) >= together;
            pieces = f64::from(lanes.group.lanes) / if is_transposed { together } else { 1.0 };
            counts.operations += copies * 1.5 * if is_transposed { together.log2() + 0.5 } else { pieces };
            rows *= if touch.changes_row & lanes.bit != 0 { lanes.group.lanes.into() } else { 1.0 };
        }
        match touch.writes {
            false => counts.loads += copies * pieces,
            true if lanes.is_some() && touch.is_conditional => counts.stores += copies * MASKED_STORE,
            true if lanes.is_some() && pieces == 1.0 => counts.stores += copies * VECTOR_STORE,
            true => counts.stores += copies * pieces * if touch.is_conditional { 2.0 } else { 0.8 },
        }
        if !touch.follows {
            *if touch.changes_row & own.bit != 0 { &mut counts.loads } else { &mut counts.addresses } += rows;
            if self.is_java && touch.changes_row & own.bit != 0 {
                (counts.loads, counts.operations) = (counts.loads + 1.0, counts.operations + 3.0);
            }
        }
        if !touch.is_fetched {
            counts.traffic += self.traffic(touch, copies * lanes.map_or(1.0, |it| it.group.lanes.into()));
        }
    }

    /// A line comes from the cache that has held it since its last use.
    fn traffic(&self, touch: &Touch, elements: f64) -> f64 {
        let (own, useful) = (self.own(), elements * touch.bytes);
        let streams = touch.steps & own.bit != 0 || touch.neighbours > 1 && touch.changes_row & own.bit == 0;
        let side_by_side = self.levels.iter().rfind(|it| it.bit & touch.steps != 0).map_or(1, |it| it.group.size());
        let run = f64::from(side_by_side) * touch.bytes;
        let wasted = if streams { 0.0 } else { useful / run * (LINE_BYTES - touch.bytes) };
        let (mut footprint, mut waste_rate) = (useful + wasted, None);
        for level in self.levels.iter().rev().take_while(|it| it.bit & touch.moves != 0) {
            if !streams && level.bit & touch.steps != 0 && waste_rate.is_none() {
                waste_rate = Some(rate(footprint));
                footprint *= useful / (useful + wasted);
            }
            footprint *= level.passes.max(1.0);
        }
        let misses_pages = !streams && touch.moves & own.bit != 0 && own.passes * useful / run > PAGES_IN_REACH;
        let pages = if misses_pages { useful / run * PAGE_MISS } else { 0.0 };
        pages + useful * rate(footprint) + wasted * waste_rate.unwrap_or(rate(footprint))
    }

    fn count_dependences(&self, counts: &mut Counts) {
        let own = self.own();
        for dependence in self.live {
            let Some((from, to)) = self.touch(dependence.from).zip(self.touch(dependence.to)) else { continue };
            let chain = self.profile.chains.iter().find(|it| (it.0, it.1) == (from.id, to.id)).map(|it| it.2);
            let cycles = chain.unwrap_or(0.0);
            if from.writes && !to.writes && self.lanes(dependence.forward).is_some() {
                counts.latency = counts.latency.max((STALL + cycles) * self.copies(to.moves));
            } else if dependence.forward == own.bit && chain.is_some() {
                let is_forwarded = if self.is_java {
                    from.has_constant_index
                } else {
                    self.is_innermost && !from.is_conditional && from.moves == to.moves
                };
                let links = self.copies(own.bit | !from.moves);
                counts.latency = counts.latency.max(links * (cycles + if is_forwarded { 0.0 } else { THROUGH_MEMORY }));
                counts.carried += if from.moves & own.bit != 0 { self.copies(from.moves & !own.bit) } else { 0.0 };
            } else if dependence.forward & own.bit == 0 {
                counts.latency = counts.latency.max(self.copies(dependence.forward) * cycles / OVERLAPPING_PASSES);
            }
        }
    }

    fn combine(&self, mut counts: Counts) -> f64 {
        let free = f64::from(self.registers) - TEMPORARY_REGISTERS - self.shared_in_a_pass();
        let spilled = (counts.carried - free).max(0.0);
        let reloaded = (counts.held - (free - counts.carried).max(0.0)).max(0.0);
        counts.loads += 4.0 * spilled + 1.5 * reloaded + (counts.addresses - ADDRESS_REGISTERS).max(0.0);
        counts.stores += 4.0 * spilled;
        let issued = (counts.operations + counts.loads + counts.stores + 3.0) / ISSUED_PER_CYCLE;
        let units = [counts.operations / OPERATIONS_PER_CYCLE, counts.loads / LOADS_PER_CYCLE, counts.stores, issued];
        let limits = units.into_iter().chain([counts.divider, counts.traffic, counts.latency]);
        // Limits that are near each other do not overlap perfectly.
        limits.clone().fold(0.0, f64::max) + 0.1 * limits.sum::<f64>()
    }

    /// The registers for what the later copies of a pass use again.
    fn shared_in_a_pass(&self) -> f64 {
        let own = self.own().bit;
        let outermost = self.levels.iter().find(|it| it.group.copies > 1 && it.bit != own).map_or(0, |it| it.bit);
        let shared = self
            .profile
            .operands
            .iter()
            .filter(|(operand, user)| operand & own != 0 && user & !operand & outermost != 0);
        shared.map(|it| self.copies(it.0 & !own)).sum()
    }
}
