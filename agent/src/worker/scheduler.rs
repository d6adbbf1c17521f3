//! The worker's main loop: messages from the program's threads, and the things that are due.

use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use hotstub_compiler::Rejection;
use hotstub_jvm::Env;

use super::builder::StubBuilder;
use super::heat::Doubt;
use super::hot_loop::{HotLoop, Phase};
use super::watch::Watch;
use crate::agent::Agent;
use crate::error::Result;
use crate::judge::processor_time;
use crate::loops::HookedLoop;
use crate::mailbox::{Envelope, Message};
use crate::time_shares::SampledLoop;

/// How often to take the samples: while there are some, and at least.
const READING_INTERVAL: (Duration, Duration) = (Duration::from_millis(20), Duration::from_millis(320));

/// Unloaded classes and unused kernels are looked for after this time, or after so many more loops have been hooked.
const SWEEP_INTERVAL: Duration = Duration::from_secs(5);
const LOOPS_BETWEEN_SWEEPS: u64 = 4096;

/// A stub whose samples paid for another's try is still at risk until it has won.
const COMPANION_PRICE: f64 = 1.0;

/// Returns the message that ended it, whose sender waits until the thread has been detached.
pub(super) fn run(
    agent: &'static Agent,
    env: &Env,
    mut first: Option<Envelope>,
    inbox: &Receiver<Envelope>,
) -> hotstub_jvm::Result<Option<Envelope>> {
    let now = Instant::now();
    // Never dropped, since the program's threads may be in its kernels until the process ends.
    let mut scheduler = ManuallyDrop::new(Scheduler {
        agent,
        env,
        builder: None,
        watch: Watch::default(),
        loops: BTreeMap::new(),
        wasted_millis: 0.0,
        reading: (now, READING_INTERVAL.0, 0),
        next_sweep: (now + SWEEP_INTERVAL, LOOPS_BETWEEN_SWEEPS),
    });
    loop {
        let wait = || inbox.recv_timeout(scheduler.next_deadline().saturating_duration_since(Instant::now()));
        match first.take().map_or_else(wait, Ok) {
            Ok(last @ Envelope { message: Message::Exit, .. }) => return Ok(Some(last)),
            Ok(Envelope { message, _handled }) => scheduler.handle(message)?,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
        }
        scheduler.do_what_is_due()?;
    }
}

struct Scheduler<'env> {
    agent: &'static Agent,
    env: &'env Env,
    /// Opened for the first hot loop, so a program without one has no further classes defined.
    builder: Option<StubBuilder<'env>>,
    watch: Watch,
    /// By id.
    loops: BTreeMap<u64, HotLoop>,
    /// On screening loops that did not compile.
    wasted_millis: f64,
    /// When to take the samples next, the interval until then, and the program's time at the last reading.
    reading: (Instant, Duration, u64),
    next_sweep: (Instant, u64),
}

impl<'env> Scheduler<'env> {
    fn builder(&mut self) -> hotstub_jvm::Result<&mut StubBuilder<'env>> {
        let builder = self.builder.take().map_or_else(|| StubBuilder::open(self.agent, self.env), Ok)?;
        Ok(self.builder.insert(builder))
    }

    fn handle(&mut self, message: Message) -> hotstub_jvm::Result<()> {
        match message {
            Message::Entered(hooked) => {
                self.builder()?;
                if self.loops.entry(hooked.id).or_insert_with(|| HotLoop::new(hooked.clone())).phase == Phase::Waiting {
                    self.with_loop(hooked.id, |hot, builder| hot.begin_try(builder, 0.0));
                }
            }
            Message::Sampled(id, sample) => self.with_loop(id, |hot, builder| hot.add_sample(builder, sample)),
            Message::Intrinsic(number) => {
                let builder = self.builder()?;
                // After a panic the method has no handle, and so runs its Java body.
                let _ = catch_unwind(AssertUnwindSafe(|| builder.link_intrinsic(number)));
            }
            Message::Redefining(class) => self.with_each_loop(|hot, builder| hot.forget_code_of(builder, &class)),
            Message::Exit => {}
        }
        Ok(())
    }

    fn with_loop(&mut self, id: u64, action: impl FnOnce(&mut HotLoop, &mut StubBuilder) -> Result<()>) {
        if let (Some(hot), Some(builder)) = (self.loops.get_mut(&id), &mut self.builder) {
            step(hot, builder, action);
        }
    }

    fn with_each_loop(&mut self, action: impl Fn(&mut HotLoop, &mut StubBuilder) -> Result<()>) {
        let Some(builder) = &mut self.builder else { return };
        self.loops.values_mut().filter(|hot| hot.phase == Phase::Live).for_each(|hot| step(hot, builder, &action));
    }

    fn next_deadline(&self) -> Instant {
        let now = Instant::now();
        let live = self.loops.values().filter(|hot| hot.phase == Phase::Live && !self.agent.options.eager);
        // Nothing is being timed in a program that does not run.
        let is_idle = self.reading.1 == READING_INTERVAL.1;
        live.filter(|_| !is_idle).filter_map(|hot| hot.deadline(now)).fold(self.reading.0, Instant::min)
    }

    fn do_what_is_due(&mut self) -> hotstub_jvm::Result<()> {
        let now = Instant::now();
        if self.reading.0 <= now {
            self.read_samples(now)?;
        }
        if !self.agent.options.eager {
            self.with_each_loop(HotLoop::attend);
        }
        if self.next_sweep.0 <= now || self.next_sweep.1 <= self.agent.loops.count() {
            self.next_sweep = (now + SWEEP_INTERVAL, self.agent.loops.count() + LOOPS_BETWEEN_SWEEPS);
            self.sweep()?;
        }
        Ok(())
    }

    fn read_samples(&mut self, now: Instant) -> hotstub_jvm::Result<()> {
        self.agent.review_threads();
        let (millis, hits) = self.agent.time_shares.take_hits(self.env, &self.agent.loops);
        let (_, interval, millis_before) = self.reading;
        let interval = if millis > millis_before { READING_INTERVAL.0 } else { (2 * interval).min(READING_INTERVAL.1) };
        self.reading = (now + interval, interval, millis);
        if self.agent.options.eager {
            return Ok(());
        }
        for (hooked, sampled) in with_hooks(self.watch.add(millis, hits, now)) {
            let Some(tries) = self.earlier_tries_if_ready(&hooked, &sampled)? else { continue };
            let Some(doubt) = self.doubt_if_its_turn(hooked.id) else { continue };
            let at_risk = self.loops.values().map(HotLoop::at_risk).sum();
            let Some(price) = self.watch.affordable_price(self.env, hooked.id, tries, doubt, at_risk) else { continue };
            self.with_loop(hooked.id, |hot, builder| hot.begin_try(builder, price));
            for (companion, sampled) in with_hooks(self.watch.spend(self.env, hooked.id, now)) {
                if self.earlier_tries_if_ready(&companion, &sampled)? == Some(0)
                    && self.loops[&companion.id].doubt == Doubt::None
                {
                    self.with_loop(companion.id, |hot, builder| hot.begin_try(builder, COMPANION_PRICE));
                    self.watch.spend(self.env, companion.id, now);
                }
            }
        }
        Ok(())
    }

    /// `None` unless a try of this hot loop makes sense now.
    fn earlier_tries_if_ready(
        &mut self,
        hooked: &Arc<HookedLoop>,
        sampled: &SampledLoop,
    ) -> hotstub_jvm::Result<Option<u32>> {
        if !self.loops.contains_key(&hooked.id) {
            // A sample can outlive its loop, whose number may be another's by now.
            if hooked.class.is_unloaded(self.env) || !self.watch.can_screen(hooked.id, self.wasted_millis) {
                return Ok(None);
            }
            self.builder()?;
            self.loops.insert(hooked.id, HotLoop::new(hooked.clone()));
            let start = processor_time();
            self.with_loop(hooked.id, |hot, builder| hot.screen(builder, sampled));
            let hot = &self.loops[&hooked.id];
            if hot.compiles_without_samples {
                self.watch.note_that_it_compiles(hooked.id);
            }
            if hot.phase != Phase::Waiting || hot.doubt != Doubt::None {
                self.wasted_millis += (processor_time() - start).as_secs_f64() * 1e3;
            }
        }
        let hot = &self.loops[&hooked.id];
        Ok((hot.phase == Phase::Waiting).then_some(hot.tries))
    }

    /// The levels of a nest are tried from the inside out, and each is timed against what the inner ones have become.
    fn doubt_if_its_turn(&mut self, id: u64) -> Option<Doubt> {
        let (mut doubt, inner_loops) = (self.loops.get(&id)?.doubt, self.watch.inner_loops(self.env, id));
        for (inner, is_promising) in inner_loops {
            let Some(inner) = self.loops.get(&inner) else { continue };
            match inner.phase {
                Phase::Live if inner.is_on_trial() => return None,
                Phase::Live => doubt = doubt.max(Doubt::InnerWins),
                Phase::Waiting if inner.tries == 0 && inner.doubt == Doubt::None && is_promising => return None,
                _ => {}
            }
        }
        Some(doubt)
    }

    fn sweep(&mut self) -> hotstub_jvm::Result<()> {
        let (agent, env) = (self.agent, self.env);
        let unloaded = agent.loops.unloaded(env);
        for hooked in &unloaded {
            self.watch.forget(hooked.id);
            if let (Some(_), Some(builder)) = (self.loops.remove(&hooked.id), &self.builder) {
                agent.findings.close(hooked.id, builder.sites.reset(env, hooked.number, agent.options.eager)?);
            }
        }
        if !unloaded.is_empty() {
            agent.loops.remove(&unloaded);
            agent.time_shares.forget_unloaded(env);
        }
        // A perf map can give an address only one name.
        if let Some(builder) = self.builder.as_mut().filter(|_| agent.perf_map.is_none()) {
            builder.kernels.free_unused(env);
        }
        Ok(())
    }
}

fn with_hooks(loops: Vec<SampledLoop>) -> impl Iterator<Item = (Arc<HookedLoop>, SampledLoop)> {
    loops.into_iter().filter_map(|sampled| Some((sampled.hooked.clone()?, sampled)))
}

/// A failure or a panic costs that loop its stubs, and nothing else.
fn step(
    hot: &mut HotLoop,
    builder: &mut StubBuilder,
    action: impl FnOnce(&mut HotLoop, &mut StubBuilder) -> Result<()>,
) {
    let outcome = catch_unwind(AssertUnwindSafe(|| action(hot, builder))).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Rejection::Internal { detail: message.unwrap_or("a panic").to_owned() }.into())
    });
    if let Err(error) = outcome {
        hot.give_up(builder, &error);
    }
}
