//! The agent's one thread. It joins the JVM once the program has run for a while, and owns every hot loop.

mod builder;
mod intrinsic;
mod late_hooks;
mod scheduler;
mod screening;
mod stranding;
mod trial;
mod tries;
mod watch;

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use hotstub_exec::FloatMode;
use hotstub_jvm::Env;

use crate::agent::Agent;
use crate::mailbox::{Envelope, Message};

/// The compiler recurses over expressions.
const STACK_SIZE: usize = 16 << 20;

/// A program that ends before it has this many samples never sees the thread.
const SAMPLES_TO_ATTACH: usize = 4;

/// How often to count them: at first, and at least.
const COUNTING_INTERVAL: (Duration, Duration) = (Duration::from_millis(10), Duration::from_millis(320));

/// Runs no Java on the calling thread, so the worker inherits nothing from the program.
pub fn start(agent: &'static Agent, env: &Env) {
    let give_up = |why: &dyn std::fmt::Display| {
        agent.findings.note(format!("Nothing was compiled: the agent's thread could not start: {why}."));
    };
    agent.worker.open(|inbox| {
        let group = env.system_thread_group().map_err(|error| give_up(&error)).ok()?;
        let thread = thread::Builder::new().name("hotstub".into()).stack_size(STACK_SIZE).spawn(move || {
            FloatMode::STANDARD.enter();
            let first = wait_for_work(agent, &inbox);
            if matches!(first, Some(Envelope { message: Message::Exit, .. })) {
                // Only an attached thread can release a reference.
                return std::mem::forget(group);
            }
            agent.worker.note_attached();
            let ran = agent.vm.attached(c"hotstub", &group, |env| scheduler::run(agent, env, first, &inbox));
            if let Err(error) = ran.and_then(|ran| ran) {
                give_up(&error);
            }
        });
        Some(thread.map_err(|error| give_up(&error)).ok()?.thread().id())
    });
}

/// Returns the first message, or nothing once there are samples to read.
fn wait_for_work(agent: &Agent, inbox: &Receiver<Envelope>) -> Option<Envelope> {
    let (mut interval, mut samples) = (COUNTING_INTERVAL.0, 0);
    while samples < SAMPLES_TO_ATTACH {
        match inbox.recv_timeout(interval) {
            Err(RecvTimeoutError::Timeout) => {}
            received => return received.ok(),
        }
        agent.review_threads();
        let before = std::mem::replace(&mut samples, agent.time_shares.waiting_samples());
        interval = if samples > before { COUNTING_INTERVAL.0 } else { (2 * interval).min(COUNTING_INTERVAL.1) };
    }
    None
}
