//! The agent's one thread. It starts when the first loop turns busy, and owns every hot loop.

mod epochs;
mod hot_loop;
mod intrinsic;
mod lookout;
mod scheduler;
mod workshop;

use std::sync::OnceLock;
use std::sync::mpsc::{Sender, channel};
use std::thread::{self, ThreadId};
use std::time::Duration;

use hotstub_exec::FloatMode;
use hotstub_jvm::{Env, Object};

pub use self::lookout::Suspect;
use crate::agent::Agent;
use crate::live::Sample;

/// The compiler recurses over expressions.
const STACK_SIZE: usize = 16 << 20;

/// A sender stops waiting after this, in case a debugger has suspended the worker or it needs the sender's lock.
const PATIENCE: Duration = Duration::from_secs(20);

/// Long enough for an idle worker to leave.
const PATIENCE_AT_EXIT: Duration = Duration::from_millis(5);

pub enum Message {
    /// A loop has the rate of a hot one.
    Busy(Suspect),
    Hot(i32),
    Sampled(i32, Sample),
    /// An account in a loop's ledger has filled up.
    Winning(i32),
    /// An account in a loop's ledger has run out.
    Overdrawn(i32),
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
pub struct Worker(OnceLock<Option<(Sender<Envelope>, ThreadId)>>);

impl Worker {
    /// Runs no Java on the calling thread, so the worker inherits nothing from the program.
    pub fn start(&self, agent: &'static Agent, env: &Env) {
        let give_up = |why: &dyn std::fmt::Display| {
            agent.findings.note(format!("Nothing was compiled: the agent's thread could not start: {why}."));
        };
        self.0.get_or_init(|| {
            let group = env.system_thread_group().map_err(|error| give_up(&error)).ok()?;
            let (sender, inbox) = channel();
            let thread = thread::Builder::new().name("hotstub".into()).stack_size(STACK_SIZE).spawn(move || {
                FloatMode::STANDARD.enter();
                if let Err(error) =
                    agent.vm.attached(c"hotstub", &group, |env| scheduler::run(agent, env, &inbox)).and_then(|ran| ran)
                {
                    give_up(&error);
                }
            });
            Some((sender, thread.map_err(|error| give_up(&error)).ok()?.thread().id()))
        });
    }

    /// Does nothing if the worker has not been started.
    pub fn send(&self, message: Message, wait: bool) {
        self.deliver(message, wait.then_some(PATIENCE));
    }

    /// An exiting JVM waits 0.3 s for an attached thread that is in native code, as an idle worker is.
    pub fn stop(&self) {
        self.deliver(Message::Exit, Some(PATIENCE_AT_EXIT));
    }

    fn deliver(&self, message: Message, patience: Option<Duration>) {
        let Some(Some((sender, worker))) = self.0.get() else { return };
        let (handled, woken) = channel();
        let is_sent = sender.send(Envelope { message, _handled: handled }).is_ok();
        // The worker itself can run hooked code, in another agent's class transformer.
        if let Some(patience) = patience.filter(|_| is_sent && thread::current().id() != *worker) {
            let _ = woken.recv_timeout(patience);
        }
    }
}
