//! Follows the time of every hooked loop that has had a sample, and picks those to try.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::time::Instant;

use hotstub_jvm::Env;

use super::footprint::Footprint;
use super::heat::{Doubt, Heat, Price, can_afford, can_screen, is_hot};
use crate::time_shares::{Hit, SampledLoop};

/// Few enough that the calls which C1 left soon drop out, once C2 has inlined them.
const REMEMBERED_SAMPLES: usize = 16;

struct Watched {
    of: SampledLoop,
    /// The loops inside it that its latest such sample was in.
    inner: Vec<SampledLoop>,
    samples_since_inner: usize,
    /// Where its latest sample was.
    code: Range<usize>,
    /// [`Hit::callee`] of its latest samples.
    callees: VecDeque<Option<usize>>,
    /// Whether it compiles without samples, callees and all.
    compiles: bool,
    heat: Heat,
    trip: Option<f64>,
    /// While it is retired.
    footprint: Option<Footprint>,
}

impl Watched {
    fn price(&mut self, env: &Env, earlier_tries: u32) -> Price {
        self.trip = self.trip.or_else(|| Some(self.of.trips(env)?.mean_length));
        let passes: f64 = self.inner.iter().filter_map(|inner| Some(inner.trips(env)?.mean_length)).product();
        let callees = if self.compiles { 0 } else { BTreeSet::from_iter(self.callees.iter().flatten()).len() };
        Price::new(self.code.len(), self.trip.map(|trip| trip * passes), earlier_tries).with_callees(callees)
    }
}

/// By the ids of the loops.
#[derive(Default)]
pub struct Watch {
    loops: BTreeMap<u64, Watched>,
    program: Heat,
    program_millis: u64,
}

impl Watch {
    /// Returns the loops among the hits that are hot, in order of their first hit.
    pub fn add(&mut self, program_millis: u64, hits: Vec<Hit>, now: Instant) -> Vec<SampledLoop> {
        self.program.add((program_millis - self.program_millis) as u32, now);
        self.program_millis = program_millis;
        let (mut seen, mut hot) = (BTreeSet::new(), Vec::new());
        for Hit { of, inner, millis, pc, code, callee } in hits {
            let Some(id) = of.hooked.as_ref().map(|hooked| hooked.id) else { continue };
            let new = || Watched {
                of,
                inner: Vec::new(),
                samples_since_inner: 0,
                code: 0..0,
                callees: VecDeque::new(),
                compiles: false,
                heat: Heat::default(),
                trip: None,
                footprint: None,
            };
            let watched = self.loops.entry(id).or_insert_with(new);
            watched.code = code;
            watched.callees.push_front(callee);
            watched.callees.truncate(REMEMBERED_SAMPLES);
            watched.samples_since_inner = if inner.is_empty() { watched.samples_since_inner + 1 } else { 0 };
            if !inner.is_empty() || watched.samples_since_inner > REMEMBERED_SAMPLES {
                watched.inner = inner;
            }
            watched.heat.add(millis, now);
            watched.footprint.iter_mut().for_each(|footprint| footprint.add(watched.code.start, pc, program_millis));
            if is_hot(&watched.heat, &self.program, now) && seen.insert(id) {
                hot.push(watched.of.clone());
            }
        }
        hot
    }

    /// The hooked loops inside a loop that it spends its time in, each with whether its trips are long enough to go first.
    /// In a recursion, loops are inside each other or themselves, and none must wait for the other.
    pub fn inner_loops(&mut self, env: &Env, id: u64) -> Vec<(u64, bool)> {
        let inside = |id| {
            let inner = self.loops.get(&id).into_iter().flat_map(|watched| &watched.inner);
            inner.filter_map(|inner| Some(inner.hooked.as_ref()?.id))
        };
        let ids = Vec::from_iter(inside(id).filter(|&inner| inside(inner).all(|further| further != id)));
        ids.into_iter()
            .map(|id| (id, self.loops.get_mut(&id).is_some_and(|it| it.price(env, 0).is_promising())))
            .collect()
    }

    pub fn note_that_it_compiles(&mut self, id: u64) {
        self.loops.entry(id).and_modify(|watched| watched.compiles = true);
    }

    pub fn can_screen(&self, id: u64, wasted_millis: f64) -> bool {
        self.loops.get(&id).is_some_and(|watched| can_screen(&watched.heat, &self.program, wasted_millis))
    }

    /// What a try costs, if the program can afford it.
    pub fn affordable_price(
        &mut self,
        env: &Env,
        id: u64,
        earlier_tries: u32,
        doubt: Doubt,
        at_risk: f64,
    ) -> Option<f64> {
        let watched = self.loops.get_mut(&id)?;
        let mut price = watched.price(env, earlier_tries).with(doubt);
        if earlier_tries > 0 && !watched.footprint.get_or_insert_default().has_changed() {
            price = price.if_unchanged();
        }
        can_afford(price, &watched.heat, &self.program, at_risk).then_some(price.millis)
    }

    /// The loop's time so far has paid for a try. Returns the other hot loops that are recompiled with it anyway,
    /// unless their trips are too short to give them a chance.
    pub fn spend(&mut self, env: &Env, id: u64, now: Instant) -> Vec<SampledLoop> {
        let Some(watched) = self.loops.get_mut(&id) else { return Vec::new() };
        (watched.heat, watched.footprint) = (Heat::default(), None);
        let code = watched.code.clone();
        let others =
            self.loops.values_mut().filter(|other| other.code == code && is_hot(&other.heat, &self.program, now));
        others.filter_map(|other| other.price(env, 0).has_a_chance().then(|| other.of.clone())).collect()
    }

    pub fn forget(&mut self, id: u64) {
        self.loops.remove(&id);
    }
}
