//! Carries out what the policy decides, and tells it what came of that.

mod hooks;

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use hotstub_compiler::{Outlook, Rejection};
use hotstub_jvm::Env;
use hotstub_policy::{Action, Event, Millis, Policy, State};
use hotstub_report::{Loop, Status};

use super::builder::StubBuilder;
use super::screening::{self, Screened};
use super::trial::Trial;
use super::watch::Watch;
use crate::agent::{Active, Agent};
use crate::error::{Error, Result};
use crate::live::Sample;
use crate::loops::{HookedLoop, LoopId};
use crate::stalls::processor_time;
use crate::time_shares::{Hit, SampledLoop};

/// What the JDK takes to generate its first method handles, which the first try pays for.
const MILLIS_TO_PREPARE: Millis = 20.0;

/// What a companion adds to a try.
const COMPANION_PRICE: Millis = 5.0;

/// With this many frames in one sample, a method recurses deeply, and a hook would make each of its frames larger.
const DEEP_RECURSION: usize = 12;

pub struct Tries<'env> {
    agent: &'static Agent,
    active: &'static Active,
    env: &'env Env,
    /// Opened for the first try, so a program without one has no further classes defined.
    pub builder: Option<StubBuilder<'env>>,
    pub policy: Policy<LoopId>,
    watch: Watch,
    trials: BTreeMap<LoopId, Trial>,
    /// The hooks that cost their method its inlining and could not be taken out yet, each with the times of the first
    /// attempt and the next.
    harmful: HashMap<LoopId, (Instant, Instant)>,
}

/// A failure or a panic costs one loop its stubs, and nothing else.
fn guarded<T>(action: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(action)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Rejection::Internal { detail: message.unwrap_or("a panic").to_owned() }.into())
    })
}

impl<'env> Tries<'env> {
    pub fn new(agent: &'static Agent, active: &'static Active, env: &'env Env) -> Self {
        let (policy, watch) = (Policy::default(), Watch::default());
        Self { agent, active, env, builder: None, policy, watch, trials: BTreeMap::new(), harmful: HashMap::new() }
    }

    pub fn builder(&mut self) -> hotstub_jvm::Result<&mut StubBuilder<'env>> {
        let builder = self.builder.take().map_or_else(|| StubBuilder::open(self.agent, self.env), Ok)?;
        Ok(self.builder.insert(builder))
    }

    pub fn deadline(&self, now: Instant) -> Option<Instant> {
        self.trials.values().filter_map(|trial| trial.deadline(now)).min()
    }

    /// Charges the budget for the worker's time.
    pub fn charged<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (start, result) = (processor_time(), work(self));
        self.policy.apply(Event::Spent((processor_time() - start).as_secs_f64() * 1e3));
        result
    }

    pub fn add_hit(&mut self, hit: Hit) {
        let state = self.policy.state(hit.of.id);
        let is_settled = !matches!(state, None | Some(State::Unscreened | State::Waiting));
        let mut event = self.watch.add(self.agent, self.env, hit, is_settled);
        if let Event::Sampled(_, _, facts) = &mut event {
            facts.price += if self.builder.is_none() { MILLIS_TO_PREPARE } else { 0.0 };
        }
        self.policy.apply(event);
    }

    /// Attends to the trials, and then does all that the policy asks for.
    pub fn advance(&mut self) {
        for id in Vec::from_iter(self.trials.keys().copied()) {
            if let Some(verdict) = self.with_trial(id, Trial::attend) {
                self.policy.apply(Event::Judged(id, verdict));
            }
        }
        while let Some(action) = self.policy.next_action() {
            match action {
                Action::Screen(id) => self.charged(|it| it.screen(id)),
                Action::Try { id, most, companions } => self.begin(id, most, companions),
                Action::Retire(id) => self.retire(id),
            }
        }
        self.take_harmful_hooks_out();
    }

    /// The loop in the code that its method has now.
    fn current(&self, id: LoopId) -> Result<SampledLoop> {
        let method = self.agent.time_shares.method(self.env, id.method, &self.agent.loops).ok_or(Error::Unloaded)?;
        method.loops().into_iter().find(|it| it.id == id).ok_or(Error::CodeChanged)
    }

    fn record(&self, id: LoopId, status: Status, reason: String) {
        let watched = self.watch.loops.get(&id).map(|it| it.of.clone());
        let place = || Some(watched.or_else(|| self.current(id).ok())?.row(self.env));
        if let Some(row) = self.agent.findings.row(id).or_else(place) {
            self.agent.findings.record(id, None, Loop { status, reason, ..row });
        }
    }

    /// For a loop that has never had a stub, whose reason would say more.
    fn record_wait(&self, id: LoopId, reason: String) {
        if self.agent.findings.row(id).is_none_or(|row| row.status == Status::NotTried) {
            self.record(id, Status::NotTried, reason);
        }
    }

    pub fn screen(&mut self, id: LoopId) {
        let traces = Vec::from_iter(self.watch.loops.get(&id).into_iter().flat_map(|it| it.traces.iter().cloned()));
        match guarded(|| screening::screen(self.agent, self.active, self.env, &self.current(id)?, traces)) {
            Ok(Screened { name, outlook, calls_back, break_even, status, reason }) => {
                self.record(id, status, reason);
                self.watch.loops.entry(id).and_modify(|it| (it.name, it.calls_back) = (Some(name), calls_back));
                self.policy.apply(Event::Estimated(id, break_even));
                self.policy.apply(match outlook {
                    Outlook::None | Outlook::Unlikely if calls_back => Event::Deferred(id, Outlook::None),
                    Outlook::Doubtful if calls_back => Event::Deferred(id, outlook),
                    _ => Event::Screened(id, outlook),
                });
            }
            Err(error @ Error::Jvm(hotstub_jvm::Error::FullHeap)) => self.postpone(id, error.to_string()),
            Err(error) => {
                self.record(id, error.status(), error.to_string());
                self.policy.apply(Event::Ended(id));
            }
        }
    }

    fn postpone(&mut self, id: LoopId, reason: String) {
        self.record_wait(id, reason);
        self.policy.apply(Event::Postponed(id));
    }

    fn begin(&mut self, id: LoopId, most: Millis, mut companions: Vec<LoopId>) {
        let recurses = |id: &LoopId| {
            self.agent.time_shares.tally().activity.get(&id.method).is_some_and(|it| it.depth >= DEEP_RECURSION)
        };
        companions.retain(|id| !recurses(id));
        if recurses(&id) {
            self.record(
                id,
                Status::NoHook,
                "its method recurses deeply, and a hook would make each frame larger".into(),
            );
            return self.policy.apply(Event::Ended(id));
        }
        // C2 may vectorise the loop, now that it has its function inside it.
        if self.watch.loops.get_mut(&id).is_some_and(|it| it.calls_back && it.forget_inlined_calls()) {
            return self.charged(|it| it.screen(id));
        }
        let price = match guarded(|| self.hook(id, most, &companions)) {
            Ok(Some(price)) => price,
            Ok(None) => return self.policy.apply(Event::Postponed(id)),
            Err(error @ Error::Jvm(hotstub_jvm::Error::FullHeap)) => return self.postpone(id, error.to_string()),
            Err(error) => return self.fail(id, &error),
        };
        for (id, price) in [(id, price)].into_iter().chain(companions.into_iter().map(|it| (it, COMPANION_PRICE))) {
            let hooked = self.current(id).ok().and_then(|it| self.agent.loops.get(it.number()?));
            if let Some(hooked) = hooked {
                self.policy.apply(Event::Began(id, price));
                self.open(id, hooked);
            }
        }
    }

    /// Under `eager`, a loop is being entered for the first time.
    pub fn entered(&mut self, hooked: Arc<HookedLoop>) {
        let Some(id) = hooked.id(self.env) else { return };
        // Another agent may have given the method other code, and so the loop another hook.
        if self.trials.get(&id).is_some_and(|trial| trial.hooked.number != hooked.number) {
            self.close(id, false);
        }
        if !self.trials.contains_key(&id) {
            self.open(id, hooked);
        }
    }

    fn open(&mut self, id: LoopId, hooked: Arc<HookedLoop>) {
        self.harmful.remove(&id);
        match guarded(|| Trial::begin(self.builder()?, id, hooked.clone())) {
            Ok(trial) => drop(self.trials.insert(id, trial)),
            Err(error) => {
                self.builder
                    .iter()
                    .for_each(|builder| drop(builder.sites.make_dormant(self.env, hooked.number, false)));
                self.agent.findings.record(id, Some(&hooked), Loop { status: Status::NotTried, ..hooked.row() });
                self.fail(id, &error);
            }
        }
    }

    pub fn add_sample(&mut self, number: i32, sample: Sample) {
        let id = self.agent.loops.get(number).and_then(|hooked| hooked.id(self.env));
        if let Some(id) = id.filter(|id| self.trials.get(id).is_some_and(|trial| trial.hooked.number == number)) {
            self.with_trial(id, |trial, builder| trial.add_sample(builder, sample));
        }
    }

    fn with_trial<T>(
        &mut self,
        id: LoopId,
        action: impl FnOnce(&mut Trial, &mut StubBuilder) -> Result<T>,
    ) -> Option<T> {
        let (trial, builder) = (self.trials.get_mut(&id)?, self.builder.as_mut()?);
        guarded(|| action(trial, builder)).map_err(|error| self.fail(id, &error)).ok()
    }

    fn fail(&mut self, id: LoopId, error: &Error) {
        match (self.trials.get_mut(&id), &self.builder) {
            (Some(trial), Some(builder)) => trial.record(builder, error.status(), error.to_string()),
            _ => self.record(id, error.status(), error.to_string()),
        }
        let was_open = matches!(self.policy.state(id), Some(State::OnTrial { .. } | State::Winning { .. }));
        let may_pass_later = error.may_pass_later() || self.watch.loops.get(&id).is_some_and(|it| it.calls_back);
        self.policy.apply(if may_pass_later && was_open { Event::Lost(id) } else { Event::Ended(id) });
        self.close(id, false);
        if was_open {
            self.take_hook_out(id, Instant::now());
        }
    }

    fn retire(&mut self, id: LoopId) {
        let has_runner_up = self.with_trial(id, |trial, builder| {
            trial.retire(builder);
            trial.try_runner_up(builder)
        });
        match (has_runner_up, self.policy.state(id)) {
            (Some(true), Some(State::OnTrial { price, .. } | State::Winning { price })) => {
                self.policy.apply(Event::Began(id, price));
            }
            (_, Some(State::OnTrial { .. } | State::Winning { .. })) => {
                self.policy.apply(Event::Lost(id));
                self.close(id, false);
                self.take_hook_out(id, Instant::now());
            }
            _ => {}
        }
    }

    /// If even this fails, the hook goes on calling what it has, which is slow at worst.
    fn close(&mut self, id: LoopId, may_reopen: bool) -> Option<Arc<HookedLoop>> {
        let (trial, builder) = (self.trials.remove(&id)?, self.builder.as_ref()?);
        let hooked = trial.hooked.clone();
        trial.close(builder, may_reopen).ok().map(|()| hooked)
    }

    /// Ends the trials whose stubs have code from a class that has been redefined.
    pub fn close_spoilt(&mut self) {
        let spoilt = self.trials.iter().filter(|(_, trial)| self.agent.redefinitions.has_spoilt(trial.hooked.number));
        for id in Vec::from_iter(spoilt.map(|(&id, _)| id)) {
            self.interrupt(id, "a class whose code was in its stub has been redefined", true);
        }
    }

    /// The loops of these methods may be others from now on.
    pub fn forget_verdicts(&mut self, methods: &[hotstub_jvm::MethodId]) {
        let changed =
            self.watch.loops.keys().filter(|id| methods.contains(&id.method) && !self.trials.contains_key(id));
        for id in Vec::from_iter(changed.copied()) {
            self.forget(id);
        }
    }

    /// Takes out every stub, and returns the hooks that had one.
    pub fn close_all(&mut self) -> Vec<Arc<HookedLoop>> {
        let open = Vec::from_iter(self.trials.keys().copied());
        open.into_iter().filter_map(|id| self.interrupt(id, "the agent was turned off", false)).collect()
    }

    fn interrupt(&mut self, id: LoopId, reason: &str, may_reopen: bool) -> Option<Arc<HookedLoop>> {
        self.trials.get_mut(&id)?.record(self.builder.as_ref()?, Status::Retired, reason.to_owned());
        self.policy.apply(Event::Interrupted(id));
        self.close(id, may_reopen)
    }

    pub fn forget(&mut self, id: LoopId) {
        self.close(id, false);
        self.watch.loops.remove(&id);
        self.harmful.remove(&id);
        self.policy.apply(Event::Forgotten(id));
    }
}
