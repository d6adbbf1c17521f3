//! When a hook is worth putting into a loaded class for a try, and taking out after it.

use std::time::{Duration, Instant};

use hotstub_policy::{Event, Millis};

use super::{Tries, guarded};
use crate::error::{Error, Result};
use crate::loops::LoopId;
use crate::time_shares::SampledLoop;
use crate::worker::{late_hooks, stranding, watch};

/// The most that running frames may lose in the interpreter, as a part of the time that the hot loop has had.
const STRANDING_SHARE: f64 = 0.2;

/// Between two attempts to take out a harmful hook.
const LEAST_GAP: Duration = Duration::from_millis(20);

impl Tries<'_> {
    /// Sees to it that the loop has a hook, and returns the price of its try. `None` if that must wait.
    pub(super) fn hook(&mut self, id: LoopId, most: Millis, companions: &[LoopId]) -> Result<Option<Millis>> {
        let (agent, env, sampled) = (self.agent, self.env, self.current(id)?);
        let (watched, retransforms) = (self.watch.loops.get(&id).ok_or(Error::Unloaded)?, sampled.number().is_none());
        let (mut price, hot) = (watch::price(agent, env, &sampled, retransforms), watched.hot_loop());
        if !retransforms {
            return self.builder().map(|_| Some(price)).map_err(Error::from);
        }
        if price > most {
            return Ok(None);
        }
        let class = sampled.method.class(env).ok_or(Error::Unloaded)?;
        // A better moment often comes, when none of the class's methods is running.
        let bearable = (most - price).min(price.max(STRANDING_SHARE * hot.millis));
        let is_bearable = |cost| cost <= bearable;
        // The JDK's first method handles take long enough for the stacks to change.
        for is_prepared in [self.builder.is_some(), true] {
            match self.charged(|_| stranding::cost(agent, env, &class, hot)) {
                Ok(cost) if is_bearable(cost) && is_prepared => {
                    price += cost;
                    break;
                }
                Ok(cost) if is_bearable(cost) => drop(self.builder()?),
                Ok(_) => {
                    self.record_wait(id, "it waits for a moment when no long call of its class is running".to_owned());
                    return Ok(None);
                }
                Err(method) => {
                    let why = format!("a hook would leave a running frame of `{method}` in the interpreter");
                    self.record_wait(id, format!("{why}; move the loop to a method of another class"));
                    return Ok(None);
                }
            }
        }
        let name = |id| self.watch.loops.get(id)?.name.clone();
        let names = Vec::from_iter([&id].into_iter().chain(companions).filter_map(name));
        let refused = late_hooks::change_hooks(agent, self.active, env, &class, |hooks| hooks.extend(names))?;
        self.after_retransformation(&sampled);
        match refused.into_iter().find(|(it, _)| Some(it) == self.watch.loops[&id].name.as_ref()) {
            Some((_, skip)) => Err(skip.into()),
            None => self.current(id)?.number().map(|_| Some(price)).ok_or(Error::CodeChanged),
        }
    }

    fn after_retransformation(&mut self, of: &SampledLoop) {
        for trial in self.trials.values().filter(|trial| trial.hooked.class.name == of.method.class_name) {
            self.builder.iter().for_each(|builder| drop(builder.sites.expect_linking(self.env, trial.hooked.number)));
        }
        self.close_spoilt();
    }

    /// A class that is retransformed also starts a new profile, without what the try has put into it. It is done if
    /// the hook costs its method the inlining, or else if little more must be compiled than the method anyway.
    pub(super) fn take_hook_out(&mut self, id: LoopId, since: Instant) {
        let (agent, env, Ok(sampled)) = (self.agent, self.env, self.current(id)) else { return };
        let (Some(hooked), Some(class)) = (&sampled.method.hooked, sampled.method.class(env)) else { return };
        let Some((name, hot)) = self.watch.loops.get(&id).and_then(|it| Some((it.name.clone()?, it.hot_loop()))) else {
            return;
        };
        let [own, whole] = [false, true].map(|retransforms| watch::price(agent, env, &sampled, retransforms));
        let has_neighbours = self.trials.values().any(|trial| trial.hooked.class.name == sampled.method.class_name);
        let is_harmful = hooked.costs_inlining && self.trials.keys().all(|other| other.method != id.method);
        let is_cheap = |extra: Millis| extra <= own / 2.0 && !has_neighbours;
        if !is_harmful && !is_cheap((whole - own) / 2.0) {
            return;
        }
        let extra = self.charged(|_| stranding::cost(agent, env, &class, hot)).map(|cost| cost + (whole - own) / 2.0);
        let waited = since.elapsed().as_secs_f64() * 1e3;
        match extra {
            Ok(extra) if is_cheap(extra) || is_harmful && extra <= whole + waited / 10.0 => {
                self.policy.apply(Event::Spent(extra));
                let change = || {
                    late_hooks::change_hooks(agent, self.active, env, &class, |hooks| hooks.retain(|it| *it != name))
                };
                if guarded(change).is_ok() {
                    self.after_retransformation(&sampled);
                }
            }
            _ if is_harmful => drop(self.harmful.insert(id, (since, Instant::now() + since.elapsed().max(LEAST_GAP)))),
            _ => {}
        }
    }

    pub(super) fn take_harmful_hooks_out(&mut self) {
        let now = Instant::now();
        for (id, (since, _)) in Vec::from_iter(self.harmful.extract_if(|_, (_, due)| *due <= now)) {
            self.take_hook_out(id, since);
        }
    }
}
