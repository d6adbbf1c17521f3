//! The worker's main loop: messages from the program's threads, and the things that are due.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use hotstub_compiler::Rejection;
use hotstub_jvm::Env;

use super::hot_loop::HotLoop;
use super::lookout::Lookout;
use super::workshop::Workshop;
use super::{Envelope, Message, epochs};
use crate::agent::Agent;
use crate::error::Result;

/// How often to look for unloaded classes and unused kernels.
const SWEEP_INTERVAL: Duration = Duration::from_secs(5);

/// Returns the message that ended it, whose sender waits until the thread has been detached.
pub(super) fn run(
    agent: &'static Agent,
    env: &Env,
    inbox: &Receiver<Envelope>,
) -> hotstub_jvm::Result<Option<Envelope>> {
    let started = Instant::now();
    // Never dropped, since the program's threads may be in its kernels until the process ends.
    let mut scheduler = ManuallyDrop::new(Scheduler {
        workshop: Workshop::open(agent, env)?,
        lookout: Lookout::default(),
        loops: BTreeMap::new(),
        seen: BTreeSet::new(),
        started,
        last_epoch: started,
        next_sweep: started + SWEEP_INTERVAL,
    });
    loop {
        match inbox.recv_timeout(scheduler.next_deadline().saturating_duration_since(Instant::now())) {
            Ok(last @ Envelope { message: Message::Exit, .. }) => return Ok(Some(last)),
            Ok(Envelope { message, _handled }) => scheduler.handle(message),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
        }
        scheduler.do_what_is_due();
    }
}

struct Scheduler<'env> {
    workshop: Workshop<'env>,
    lookout: Lookout,
    loops: BTreeMap<i32, HotLoop>,
    /// Several threads may find the same loop hot.
    seen: BTreeSet<i32>,
    started: Instant,
    last_epoch: Instant,
    next_sweep: Instant,
}

impl Scheduler<'_> {
    fn handle(&mut self, message: Message) {
        match message {
            Message::Busy(suspect) => self.lookout.watch(suspect),
            Message::Hot(number) => self.begin(number, Instant::now()),
            Message::Sampled(number, sample) => {
                self.with_loop(number, |hot, workshop| hot.add_sample(workshop, sample))
            }
            Message::Winning(number) => self.with_loop(number, HotLoop::confirm),
            Message::Overdrawn(number) => self.with_loop(number, HotLoop::judge),
            // After a panic the method has no handle, and so runs its Java body.
            Message::Intrinsic(number) => _ = catch_unwind(AssertUnwindSafe(|| self.workshop.link_intrinsic(number))),
            Message::Exit => {}
            Message::Redefining(class) => {
                for hot in self.loops.values_mut() {
                    step(hot, &mut self.workshop, |hot, workshop| hot.forget_code_of(workshop, &class));
                }
            }
        }
    }

    fn begin(&mut self, number: i32, hot_since: Instant) {
        let loops = &self.workshop.agent.loops;
        let Some(hooked) = loops.get(number).filter(|_| !self.seen.contains(&number)) else { return };
        self.workshop.agent.scepticism.turned_hot();
        // Each would have the method recompiled, and together they need that only once.
        let siblings = loops.siblings(&hooked).into_iter().filter(|sibling| sibling.heat.lock().is_busy());
        for hooked in siblings.chain([hooked]) {
            let number = hooked.number;
            if self.seen.insert(number) {
                self.loops.insert(number, HotLoop::new(hooked, hot_since));
                self.with_loop(number, HotLoop::begin);
            }
        }
    }

    fn with_loop(&mut self, number: i32, action: impl FnOnce(&mut HotLoop, &mut Workshop) -> Result<()>) {
        if let Some(hot) = self.loops.get_mut(&number) {
            step(hot, &mut self.workshop, action);
        }
    }

    fn next_epoch(&self) -> Instant {
        let bytecode = self.loops.values().map(HotLoop::resting_bytecode).fold(0, u32::saturating_add);
        self.started + epochs::next(self.last_epoch - self.started, bytecode)
    }

    fn next_deadline(&self) -> Instant {
        let deadlines = self.loops.values().filter_map(HotLoop::deadline).chain(self.lookout.deadline());
        deadlines.fold(self.next_epoch().min(self.next_sweep), Instant::min)
    }

    fn do_what_is_due(&mut self) {
        for suspect in self.lookout.look(self.workshop.env) {
            self.begin(suspect.number, suspect.since);
        }
        let now = Instant::now();
        let (is_epoch, workshop) = (self.next_epoch() <= now, &mut self.workshop);
        for hot in self.loops.values_mut().filter(|hot| hot.deadline().is_some_and(|deadline| deadline <= now)) {
            step(hot, workshop, HotLoop::compile);
        }
        if is_epoch {
            self.last_epoch = now;
            self.loops.values_mut().for_each(|hot| step(hot, workshop, HotLoop::try_again));
        }
        if self.next_sweep <= now {
            self.next_sweep = now + SWEEP_INTERVAL;
            self.loops.retain(|_, hot| !hot.close_if_unloaded(workshop));
            // A perf map can give an address only one name.
            if workshop.agent.perf_map.is_none() {
                workshop.kernels.free_unused(workshop.env);
            }
        }
    }
}

/// A failure or a panic costs that loop its stubs, and nothing else.
fn step(hot: &mut HotLoop, workshop: &mut Workshop, action: impl FnOnce(&mut HotLoop, &mut Workshop) -> Result<()>) {
    let outcome = catch_unwind(AssertUnwindSafe(|| action(hot, workshop))).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Rejection::Internal { detail: message.unwrap_or("a panic").to_owned() }.into())
    });
    if let Err(error) = outcome {
        hot.give_up(workshop, &error);
    }
}
