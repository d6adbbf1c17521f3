//! Messages from the program's threads to the worker.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};
use std::time::Duration;

use hotstub_jvm::Object;

use crate::live::Sample;
use crate::loops::HookedLoop;

/// A sender stops waiting after this, in case a debugger has suspended the worker or it needs the sender's lock.
const PATIENCE: Duration = Duration::from_secs(20);

/// Long enough for an idle worker to leave.
const PATIENCE_AT_EXIT: Duration = Duration::from_millis(5);

pub enum Message {
    Entered(Arc<HookedLoop>),
    /// With the hook's number.
    Sampled(i32, Sample),
    /// This method is being called for the first time.
    Intrinsic(i32),
    /// Another agent is about to replace the code of a class.
    Redefining(Object),
    /// The agent has been turned on or off.
    Switched,
    /// A report is about to be written, and needs the compiler's verdict on each loop in it.
    Reporting,
    Exit,
}

/// Dropping it wakes a sender that waits.
pub struct Envelope {
    pub message: Message,
    pub _handled: Sender<()>,
}

#[derive(Default)]
pub struct Mailbox {
    started: OnceLock<Option<(Sender<Envelope>, ThreadId)>>,
    is_attached: AtomicBool,
}

impl Mailbox {
    /// `spawn` starts the thread that reads the messages.
    pub fn open(&self, spawn: impl FnOnce(Receiver<Envelope>) -> Option<ThreadId>) {
        let (sender, inbox) = channel();
        self.started.get_or_init(|| Some((sender, spawn(inbox)?)));
    }

    pub fn note_attached(&self) {
        self.is_attached.store(true, Ordering::SeqCst);
    }

    /// Until then it has no stub.
    pub fn is_attached(&self) -> bool {
        self.is_attached.load(Ordering::SeqCst)
    }

    pub fn is_this_thread(&self) -> bool {
        matches!(self.started.get(), Some(Some((_, worker))) if *worker == thread::current().id())
    }

    /// A report must not hold up the JVM's exit for long.
    pub fn ask_for_verdicts(&self) {
        self.deliver(Message::Reporting, Some(PATIENCE / 10));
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
