//! What retransforming a class would cost the frames of its methods that are running.
//!
//! HotSpot never compiles such a frame again, so its own loops run in the interpreter until it returns. That is harmless
//! for a frame that soon returns, and for one that only drives other methods.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use hotstub_jvm::{BranchProfile, Class, Env, MethodId};
use hotstub_policy::Millis;

use crate::agent::Agent;
use crate::time_shares::{SampledLoop, SampledMethod};

/// How many times as long the interpreter takes as C2's code, and what it takes for an iteration.
const SLOWDOWN: f64 = 30.0;
const ITERATION_MILLIS: f64 = 50e-6;

/// A frame that lasts may lose this part of the time for good.
const HARMLESS: f64 = 0.04;

/// HotSpot starts a profile after this many iterations at the latest, and stops it once C2 has the method, which is after
/// the second at the earliest.
const BEFORE_PROFILE: f64 = 60_000.0;
const BEFORE_C2: u64 = 15_000;

/// C2 takes a method as a whole only after this many calls.
const OFTEN_CALLED: u64 = 500;

/// A loop with a constant bound of at most this takes no time that matters.
const FEW_ITERATIONS: i32 = 1000;

/// JVMTI lists no frames of virtual threads. In a program that has some, a method counts as running for this long after
/// a sample.
const RECENT_MILLIS: u64 = 50;
const CARRIER_THREAD: &str = "jdk/internal/misc/CarrierThread";

/// The loop for which the class is to be retransformed.
#[derive(Clone, Copy)]
pub struct HotLoop {
    pub method: MethodId,
    pub millis: f64,
    pub trip: Option<f64>,
}

/// The error names a method with a frame that would lose too much.
pub fn cost(agent: &Agent, env: &Env, class: &Class, hot: HotLoop) -> Result<Millis, String> {
    let unknown = |_| "a method on a stack that is too deep to see".to_owned();
    let own: HashSet<MethodId> = env.method_ids(class).map_err(unknown)?.into_iter().collect();
    let recent = env.loaded_class(None, CARRIER_THREAD).map_or(0, |_| RECENT_MILLIS);
    let mut frames = BTreeSet::new();
    {
        let tally = agent.time_shares.catch_up(env, &agent.loops);
        let seen = own.iter().filter_map(|id| Some((*id, tally.activity.get(id)?.last_seen)));
        frames.extend(seen.filter(|(_, (at, _))| at + recent >= tally.millis).map(|(id, (_, bci))| (id, bci)));
    }
    // What the samples show may settle it without a safepoint.
    let sampled = total(agent, env, &frames, hot)?;
    let listed = env.stacks().map_err(unknown)?.into_iter().flatten().filter(|(id, _)| own.contains(id));
    Ok(sampled.max(total(agent, env, &listed.collect(), hot)?))
}

fn total(agent: &Agent, env: &Env, frames: &BTreeSet<(MethodId, u32)>, hot: HotLoop) -> Result<Millis, String> {
    let methods = frames.iter().filter_map(|&(id, bci)| Some((agent.time_shares.method(env, id, &agent.loops)?, bci)));
    methods.map(|(method, bci)| of_frame(agent, env, &method, bci, hot).ok_or_else(|| method.name.clone())).sum()
}

fn of_frame(agent: &Agent, env: &Env, method: &Arc<SampledMethod>, bci: u32, hot: HotLoop) -> Option<Millis> {
    let around = method.loops_at(bci);
    let is_around = |ahead: &SampledLoop| around.iter().any(|it| it.id == ahead.id);
    let mut ahead = method.distinct(method.tree.headers_ahead_of(bci)?.into_iter());
    let is_outermost = |it: &SampledLoop| method.loops_at(it.header).len() == 1;
    ahead.retain(|it| {
        !is_outermost(it) || method.tree.constant_bound(it.header).is_none_or(|bound| bound > FEW_ITERATIONS)
    });
    if ahead.is_empty() || method.is_block {
        return Some(0.0);
    }
    let profile = method.branch_profile(env);
    let trips = |of: &SampledLoop| profile.as_ref().and_then(|profile: &BranchProfile| of.trips_in(profile));
    let iterations: u64 = method.loops().iter().filter_map(trips).map(|it| it.iterations).sum();
    let calls = method.loops().iter().filter(|it| is_outermost(it)).filter_map(trips).map(|it| it.count).max();

    let counter_would_show = calls >= Some(OFTEN_CALLED) || ahead.iter().all(|it| method.tree.has_counter(it.header));

    let tally = agent.time_shares.tally();
    let activity = tally.activity.get(&method.id);
    let (millis, own_millis) = activity.map_or((0.0, 0.0), |it| (it.millis as f64, it.own_millis as f64));
    if let Some(longest) = activity.and_then(|it| it.calls.longest(tally.millis, counter_would_show)) {
        let by_profile = ITERATION_MILLIS * iterations as f64 / calls.unwrap_or(0).max(1) as f64;
        // Half of a call is left, on average.
        return Some(by_profile.max(SLOWDOWN * longest as f64 * own_millis / millis) / 2.0);
    }

    // It would never get to the hook.
    (hot.method != method.id).then_some(())?;
    // Nothing is known of a loop that has yet to run.
    ahead.iter().all(|it| is_around(it) || trips(it).is_some()).then_some(())?;
    let by_counts =
        (iterations < BEFORE_C2).then(|| ITERATION_MILLIS * (BEFORE_PROFILE + iterations as f64) / hot.millis);
    let by_samples = SLOWDOWN * (own_millis + 1.0) / hot.millis;
    // Each of its iterations makes a call, in which the hot loop makes a trip, at no less than a cycle for an iteration.
    let only_drives =
        ahead.iter().all(is_around) && method.tree.is_in_every_iteration(bci) && millis > hot.millis / 2.0;
    let by_trip = hot.trip.filter(|_| only_drives && own_millis < millis / 10.0).map(|trip| 4.0 * SLOWDOWN / trip);
    [by_counts, Some(by_samples), by_trip].into_iter().flatten().any(|share| share <= HARMLESS).then_some(0.0)
}
