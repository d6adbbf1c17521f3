//! The worker's main loop: messages from the program's threads, and the things that are due.

use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use hotstub_jvm::Env;
use hotstub_policy::Event;

use super::tries::Tries;
use crate::agent::{Active, Agent};
use crate::loops::HookedLoop;
use crate::mailbox::{Envelope, Message};
use crate::reporting;

/// How often to take the samples: while there are some, and at least.
const READING_INTERVAL: (Duration, Duration) = (Duration::from_millis(10), Duration::from_millis(320));

/// Code stays mapped for this long after samples have clustered or a loop has had a chance, and after an attach.
const MAPPING_TIME: (Duration, Duration) = (Duration::from_millis(300), Duration::from_secs(30));

/// Unloaded classes and unused kernels are looked for after this time, or after so many more loops have been hooked.
const SWEEP_INTERVAL: Duration = Duration::from_secs(5);
const LOOPS_BETWEEN_SWEEPS: u64 = 1024;

/// Returns the message that ended it, whose sender waits until the thread has been detached.
pub(super) fn run(
    agent: &'static Agent,
    env: &Env,
    mut first: Option<Envelope>,
    inbox: &Receiver<Envelope>,
) -> hotstub_jvm::Result<Option<Envelope>> {
    let (now, active) = (Instant::now(), agent.active().ok_or(hotstub_jvm::Error::Missing("hooks"))?);
    // Never dropped, since the program's threads may be in its kernels until the process ends.
    let mut scheduler = ManuallyDrop::new(Scheduler {
        agent,
        active,
        env,
        tries: Tries::new(agent, active, env),
        paused: Vec::new(),
        watches_for_archive: agent.vm.has_archive(),
        maps_until: now,
        reading: (now, READING_INTERVAL.0, 0),
        next_sweep: (now + SWEEP_INTERVAL, LOOPS_BETWEEN_SWEEPS),
    });
    agent.recording.connect(agent, env);
    loop {
        let wait = || inbox.recv_timeout(scheduler.next_deadline().saturating_duration_since(Instant::now()));
        match first.take().map_or_else(wait, Ok) {
            Ok(last @ Envelope { message: Message::Exit, .. }) => return Ok(Some(last)),
            Ok(Envelope { message, _handled }) => scheduler.handle(message),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
        }
        scheduler.do_what_is_due();
    }
}

struct Scheduler<'env> {
    agent: &'static Agent,
    active: &'static Active,
    env: &'env Env,
    tries: Tries<'env>,
    /// The hooks that `eager` opens again once the agent is back on.
    paused: Vec<Arc<HookedLoop>>,
    /// Whether class files are still being watched, though the JVM has an archive of them.
    watches_for_archive: bool,
    maps_until: Instant,
    /// When to take the samples next, the interval until then, and the program's time at the last reading.
    reading: (Instant, Duration, u64),
    next_sweep: (Instant, u64),
}

impl Scheduler<'_> {
    fn handle(&mut self, message: Message) {
        match message {
            Message::Entered(hooked) if self.agent.is_on() => self.tries.entered(hooked),
            Message::Entered(hooked) => self.pause(hooked),
            Message::Sampled(number, sample) => self.tries.add_sample(number, sample),
            Message::Intrinsic(number) => {
                // After a failure the method has no handle, and so runs its Java body.
                let _ = self.tries.builder().map(|it| catch_unwind(AssertUnwindSafe(|| it.link_intrinsic(number))));
            }
            Message::Redefining(class) => {
                self.tries.close_spoilt();
                let methods = self.env.as_class(class).and_then(|class| self.env.method_ids(&class));
                self.tries.forget_verdicts(&methods.unwrap_or_default());
            }
            Message::Switched => self.switch(),
            Message::Reporting => {
                let mut shares = self.agent.time_shares.shares(self.env, &self.agent.loops);
                // The report has been taken at another moment.
                (shares.millis, shares.recent_millis) = (shares.millis / 2, shares.recent_millis / 2);
                let listed = shares.loops.iter().filter(|(_, (_, time))| reporting::is_listed(time, &shares));
                self.read_samples(Instant::now());
                for (&id, _) in listed.filter(|&(&id, _)| self.agent.findings.row(id).is_none()) {
                    self.tries.screen(id);
                }
            }
            Message::Exit => {}
        }
    }

    fn pause(&mut self, hooked: Arc<HookedLoop>) {
        if self.tries.builder().and_then(|builder| builder.sites.make_dormant(self.env, hooked.number, false)).is_ok() {
            self.paused.push(hooked);
        }
    }

    fn switch(&mut self) {
        let (is_on, is_eager) = (self.agent.is_on(), self.agent.options().eager);
        // The worker's own time is not the program's.
        self.agent.time_shares.forget_this_thread();
        self.agent.map_code(is_on);
        if is_on {
            self.maps_until = Instant::now() + MAPPING_TIME.1;
            self.reading = (Instant::now(), READING_INTERVAL.0, self.reading.2);
            self.paused.drain(..).for_each(|hooked| self.tries.entered(hooked));
        } else {
            self.paused.extend(self.tries.close_all().into_iter().filter(|_| is_eager));
        }
    }

    fn next_deadline(&self) -> Instant {
        // Nothing is being timed in a program that does not run.
        let is_timing = self.reading.1 < READING_INTERVAL.1 && !self.agent.options().eager;
        let trials = is_timing.then(|| self.tries.deadline(Instant::now())).flatten();
        trials.map_or(self.reading.0, |deadline| deadline.min(self.reading.0))
    }

    fn do_what_is_due(&mut self) {
        let now = Instant::now();
        if self.reading.0 <= now {
            self.read_samples(now);
            self.spare_archive();
        }
        if self.agent.is_on() && !self.agent.options().eager {
            self.tries.advance();
        }
        if self.next_sweep.0 <= now || self.next_sweep.1 <= self.agent.loops.count() {
            self.next_sweep = (now + SWEEP_INTERVAL, self.agent.loops.count() + LOOPS_BETWEEN_SWEEPS);
            self.sweep();
            self.agent.recording.connect(self.agent, self.env);
        }
    }

    fn read_samples(&mut self, now: Instant) {
        let agent = self.agent;
        agent.review_threads();
        let mut tally = agent.time_shares.catch_up(self.env, &agent.loops);
        let (millis, hits, has_cluster) =
            (tally.millis, std::mem::take(&mut tally.hits), std::mem::take(&mut tally.has_cluster));
        drop(tally);
        let (_, interval, millis_before) = self.reading;
        let interval = if millis > millis_before { READING_INTERVAL.0 } else { (2 * interval).min(READING_INTERVAL.1) };
        self.reading = (now + interval, interval, millis);
        if agent.options().eager || !agent.is_on() {
            return;
        }
        self.tries.policy.apply(Event::Ran((millis - millis_before) as f64));
        hits.into_iter().for_each(|hit| self.tries.add_hit(hit));
        if has_cluster && !self.tries.policy.is_in_debt() || self.tries.policy.is_hopeful() {
            self.maps_until = self.maps_until.max(now + MAPPING_TIME.0);
        }
        let maps = now < self.maps_until || agent.is_observed();
        if maps != agent.time_shares.is_mapping() {
            self.tries.charged(|_| agent.map_code(maps));
        }
    }

    /// While class files are watched, HotSpot reads each archived class from its jar after all. That ends after the
    /// program's first classes, unless it has stubs, has named its classes, or may use the Java library.
    fn spare_archive(&mut self) {
        let Self { agent, active, env, .. } = *self;
        if self.watches_for_archive && agent.scans.has_seen_the_first_classes() {
            self.watches_for_archive = false;
            let is_needed = self.tries.builder.is_some() || agent.options().eager || agent.options().names_classes();
            if !is_needed && matches!(active.runtime.sees_library(env), Ok(false)) {
                let _ = agent.vm.watch_class_files(false);
            }
        }
    }

    fn sweep(&mut self) {
        let (agent, env) = (self.agent, self.env);
        let hooks = agent.loops.take_unloaded(env);
        let mut gone = agent.time_shares.tally().unloaded(env);
        gone.extend(hooks.iter().filter_map(|hooked| hooked.id(env)));
        let shares = (!gone.is_empty()).then(|| agent.time_shares.shares(env, &agent.loops));
        for id in std::collections::BTreeSet::from_iter(gone) {
            let listing = shares.as_ref().and_then(|shares| reporting::listing(agent, env, id, shares));
            self.tries.forget(id);
            agent.time_shares.tally().forget_loop(id);
            agent.findings.unload(id, listing);
        }
        self.paused.retain(|hooked| !hooked.class.is_unloaded(env));
        let options = agent.options();
        if let Some(builder) = &mut self.tries.builder {
            let mut used = hooks.iter().filter(|hooked| hooked.id(env).is_some());
            if used.try_for_each(|hooked| builder.sites.reset(env, hooked.number, options.eager)).is_err() {
                return;
            }
            // A perf map can give an address only one name.
            if !options.perf_map {
                builder.kernels.free_unused(env);
            }
        }
        agent.loops.free(&hooks);
    }
}
