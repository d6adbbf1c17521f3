//! Gathers, for each loop that has had a sample, the facts that the policy goes by.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use hotstub_hook::LoopName;
use hotstub_jvm::{Env, MethodId};
use hotstub_policy::{Event, Facts, Millis};
use hotstub_profiler::Trace;

use super::stranding::HotLoop;
use crate::agent::Agent;
use crate::loops::LoopId;
use crate::time_shares::{Hit, SampledLoop};

/// Few enough that the calls which C1 left soon drop out, once C2 has inlined them.
const REMEMBERED_SAMPLES: usize = 16;
/// A loop that calls in each iteration has most of its time there, and seldom so many samples in a row outside.
const SAMPLES_WITHOUT_CALLS: usize = 6;

/// HotSpot's profile and the code map are read at this heat, and again each time that it has grown by half.
const FIRST_LOOK: Millis = 8.0;

/// The compiler weighs a short constant trip, or a method, by its work. One that passes has the chance of this trip.
const FIXED_TRIP: f64 = 40.0;

/// Two compilations by C2, for each byte of its code, and what linking a stub takes.
const MILLIS_PER_BYTE: f64 = 0.02;
const MILLIS_TO_LINK: Millis = 10.0;

pub struct Watched {
    /// As of its latest sample.
    pub of: SampledLoop,
    /// Set once it has been screened.
    pub name: Option<LoopName>,
    /// The loops inside it that its latest such sample was in.
    inner: Vec<SampledLoop>,
    samples_since_inner: usize,
    /// [`Hit::callee`] of its latest samples.
    callees: VecDeque<Option<MethodId>>,
    /// Of its latest samples that were in different code, the newest first.
    pub traces: VecDeque<Trace<MethodId>>,
    pub calls_back: bool,
    millis: Millis,
    next_look: Millis,
    /// Its own iterations for each entry, and those times the passes of the loops inside it.
    own_trip: Option<f64>,
    trip: Option<f64>,
    passes: f64,
    price: Millis,
}

impl Watched {
    pub fn hot_loop(&self) -> HotLoop {
        HotLoop { method: self.of.id.method, millis: self.millis, trip: self.trip }
    }

    /// Drops the traces of calls that C2 has inlined since, and says whether there were any.
    pub fn forget_inlined_calls(&mut self) -> bool {
        let known = self.traces.len();
        let is_without_calls = self.callees.iter().take(SAMPLES_WITHOUT_CALLS).all(Option::is_none);
        if is_without_calls && self.traces.front().is_some_and(Trace::is_one_frame) {
            self.traces.retain(Trace::is_one_frame);
        }
        self.traces.len() < known
    }

    /// HotSpot's profile is of Java's iterations, so it is read only while no stub takes them.
    fn look(&mut self, agent: &Agent, env: &Env, known_trips: &[(LoopId, f64)]) {
        self.next_look = 1.5 * self.millis;
        let has_stub = |it: &SampledLoop| agent.time_shares.tally().with_stubs.contains(&it.id);
        if !has_stub(&self.of) && !self.inner.iter().any(has_stub) {
            let read = |of: &SampledLoop| Some(of.trips(env)?.mean_length);
            let known = |of: &SampledLoop| known_trips.iter().find(|it| it.0 == of.id).map(|it| it.1);
            let passes: f64 = self.inner.iter().filter_map(|inner| known(inner).or_else(|| read(inner))).product();
            self.passes = passes;
            self.own_trip = if self.of.is_method() { Some(1.0) } else { read(&self.of) };
            let own = if self.of.is_method() { Some(FIXED_TRIP) } else { self.own_trip };
            let least = if self.of.method.tree.has_few_iterations(self.of.header) { FIXED_TRIP } else { 0.0 };
            self.trip = own.map(|own| least.max(own * passes)).or(self.trip);
        }
        self.price = price(agent, env, &self.of, self.of.number().is_none());
    }
}

/// What HotSpot must compile again for a try: the code that has the loop's method in it, or any method of its class if
/// that must be retransformed.
pub fn price(agent: &Agent, env: &Env, of: &SampledLoop, retransforms: bool) -> Millis {
    let of_class = of.method.class(env).filter(|_| retransforms).and_then(|class| env.method_ids(&class).ok());
    let changed = BTreeSet::from_iter(of_class.unwrap_or_else(|| vec![of.id.method]));
    MILLIS_TO_LINK + MILLIS_PER_BYTE * agent.time_shares.code_size_with(|method| changed.contains(&method)) as f64
}

#[derive(Default)]
pub struct Watch {
    pub loops: BTreeMap<LoopId, Watched>,
}

impl Watch {
    /// `is_settled` is for a loop whose price and trip no longer matter.
    pub fn add(&mut self, agent: &Agent, env: &Env, hit: Hit, is_settled: bool) -> Event<LoopId> {
        let Hit { of, inner, outer, millis, compiled_into, callee, trace } = hit;
        let known_trips =
            Vec::from_iter(inner.iter().filter_map(|it| Some((it.id, self.loops.get(&it.id)?.own_trip?))));
        let watched = self.loops.entry(of.id).or_insert_with(|| Watched {
            of: of.clone(),
            name: None,
            inner: Vec::new(),
            samples_since_inner: 0,
            callees: VecDeque::new(),
            traces: VecDeque::new(),
            calls_back: false,
            millis: 0.0,
            next_look: FIRST_LOOK,
            own_trip: None,
            trip: None,
            passes: 1.0,
            price: MILLIS_TO_LINK,
        });
        let mut group = DefaultHasher::new();
        match of.number() {
            Some(_) => compiled_into.hash(&mut group),
            None => of.method.class_name.hash(&mut group),
        }
        watched.of = of;
        watched.callees.push_front(callee);
        watched.callees.truncate(REMEMBERED_SAMPLES);
        watched.traces.retain(|known| !known.has_same_code(&trace));
        watched.traces.push_front(trace);
        watched.traces.truncate(if is_settled { 0 } else { REMEMBERED_SAMPLES });
        watched.samples_since_inner = if inner.is_empty() { watched.samples_since_inner + 1 } else { 0 };
        if !inner.is_empty() || watched.samples_since_inner > REMEMBERED_SAMPLES {
            watched.inner = inner;
        }
        watched.millis += f64::from(millis);
        if watched.millis >= watched.next_look && !is_settled {
            watched.look(agent, env, &known_trips);
        }
        let facts = Facts {
            trip: watched.trip,
            passes: watched.passes,
            outer,
            price: watched.price,
            group: group.finish() as usize,
            inner: watched.inner.iter().map(|inner| inner.id).collect(),
            drives_callees: !watched.calls_back && BTreeSet::from_iter(watched.callees.iter().flatten()).len() > 1,
        };
        Event::Sampled(watched.of.id, millis.into(), facts)
    }
}
