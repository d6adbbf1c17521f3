//! The agent's one thread. It joins the JVM once the program has run for a while, and owns every hot loop.

mod builder;
mod footprint;
mod heat;
mod hot_loop;
mod intrinsic;
mod scheduler;
mod watch;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};
use std::time::Duration;

use hotstub_exec::FloatMode;
use hotstub_jvm::{Env, Object};

use crate::agent::Agent;
use crate::live::Sample;
use crate::loops::HookedLoop;

/// The compiler recurses over expressions.
const STACK_SIZE: usize = 16 << 20;

/// A sender stops waiting after this, in case a debugger has suspended the worker or it needs the sender's lock.
const PATIENCE: Duration = Duration::from_secs(20);

/// Long enough for an idle worker to leave.
const PATIENCE_AT_EXIT: Duration = Duration::from_millis(5);

/// A program that ends before it has this many samples never sees the thread.
const SAMPLES_TO_ATTACH: usize = 10;

/// How often to count them: at first, and at least.
const COUNTING_INTERVAL: (Duration, Duration) = (Duration::from_millis(20), Duration::from_millis(320));

pub enum Message {
    Entered(Arc<HookedLoop>),
    /// With the loop's id.
    Sampled(u64, Sample),
    /// This method is being called for the first time.
    Intrinsic(i32),
    /// The code of this class is about to be replaced.
    Redefining(Object),
    Exit,
}

/// Dropping it wakes a sender that waits.
struct Envelope {
    message: Message,
    _handled: Sender<()>,
}

#[derive(Default)]
pub struct Worker {
    started: OnceLock<Option<(Sender<Envelope>, ThreadId)>>,
    is_attached: AtomicBool,
}

impl Worker {
    /// Runs no Java on the calling thread, so the worker inherits nothing from the program.
    pub fn start(&'static self, agent: &'static Agent, env: &Env) {
        let give_up = |why: &dyn std::fmt::Display| {
            agent.findings.note(format!("Nothing was compiled: the agent's thread could not start: {why}."));
        };
        self.started.get_or_init(|| {
            let group = env.system_thread_group().map_err(|error| give_up(&error)).ok()?;
            let (sender, inbox) = channel();
            let thread = thread::Builder::new().name("hotstub".into()).stack_size(STACK_SIZE).spawn(move || {
                FloatMode::STANDARD.enter();
                let first = wait_for_work(agent, &inbox);
                if matches!(first, Some(Envelope { message: Message::Exit, .. })) {
                    // Only an attached thread can release a reference.
                    return std::mem::forget(group);
                }
                self.is_attached.store(true, Ordering::SeqCst);
                let ran = agent.vm.attached(c"hotstub", &group, |env| scheduler::run(agent, env, first, &inbox));
                if let Err(error) = ran.and_then(|ran| ran) {
                    give_up(&error);
                }
            });
            Some((sender, thread.map_err(|error| give_up(&error)).ok()?.thread().id()))
        });
    }

    /// Until then it has no stub.
    pub fn is_attached(&self) -> bool {
        self.is_attached.load(Ordering::SeqCst)
    }

    pub fn is_this_thread(&self) -> bool {
        matches!(self.started.get(), Some(Some((_, worker))) if *worker == thread::current().id())
    }

    pub fn send(&self, message: Message, wait: bool) {
        self.deliver(message, wait.then_some(PATIENCE));
    }

    /// An exiting JVM waits 0.3 s for an attached thread that is in native code, as an idle worker is.
    pub fn stop(&self) {
        self.deliver(Message::Exit, Some(PATIENCE_AT_EXIT));
    }

    fn deliver(&self, message: Message, patience: Option<Duration>) {
        let Some(Some((sender, _))) = self.started.get() else { return };
        let (handled, woken) = channel();
        let is_sent = sender.send(Envelope { message, _handled: handled }).is_ok();
        // The worker itself can run hooked code, in another agent's class transformer.
        if let Some(patience) = patience.filter(|_| is_sent && !self.is_this_thread()) {
            let _ = woken.recv_timeout(patience);
        }
    }
}

/// Returns the first message, or nothing once there are samples to read.
fn wait_for_work(agent: &Agent, inbox: &Receiver<Envelope>) -> Option<Envelope> {
    let (mut interval, mut samples) = (COUNTING_INTERVAL.0, 0);
    while samples < SAMPLES_TO_ATTACH {
        match inbox.recv_timeout(interval) {
            Err(RecvTimeoutError::Timeout) => {}
            received => return received.ok(),
        }
        let before = std::mem::replace(&mut samples, agent.time_shares.waiting_samples());
        interval = if samples > before { COUNTING_INTERVAL.0 } else { (2 * interval).min(COUNTING_INTERVAL.1) };
    }
    None
}
