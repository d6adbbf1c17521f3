//! What happens when the JVM calls the agent.

use std::sync::atomic::Ordering;

use hotstub_jvm::{ClassFile, CompiledCode, Env, Events};

use crate::agent::Agent;
use crate::mailbox::Message;
use crate::{hooking, log, preloaded, reporting};

/// SIGQUIT asks for a dump too, and whoever wants the threads' stacks does not expect a file.
const SIGNAL_THREAD: &str = "Signal Dispatcher";

impl Events for Agent {
    fn started(&'static self, env: &Env) {
        if self.is_on()
            && self.start(env)
            && let Some(Err(note)) = self.active().map(|active| preloaded::hook(self, env, active))
        {
            self.findings.note(note);
        }
    }

    fn class_file(&'static self, env: &Env, class: &ClassFile) -> Option<Vec<u8>> {
        let active = self.active()?;
        if class.name == Some("hotstub/Hotstub") && !self.has_facade.swap(true, Ordering::Relaxed) && self.is_on() {
            self.map_code(true);
        }
        let has_not_run = class.redefines.is_none() || preloaded::IS_HOOKING.get();
        if let Some(redefined) = class.redefines.filter(|_| !has_not_run && !self.worker.is_this_thread()) {
            self.retire_code_of(env, redefined);
            if self.worker.is_attached() {
                self.worker.send(Message::Redefining(env.retain(redefined).ok()?), false);
            }
        }
        hooking::hook(self, active, env, class, has_not_run)
    }

    fn exiting(&'static self, env: &Env) {
        let reports = &self.options().reports;
        if !reports.is_empty() && !self.is_spare.load(Ordering::Relaxed) && (self.is_on() || self.active().is_some()) {
            reporting::write(self, env, reports);
        }
        self.worker.stop();
    }

    fn thread_started(&'static self) {
        if !self.worker.is_this_thread() {
            self.time_shares.watch_this_thread();
        }
    }

    fn thread_ended(&'static self) {
        self.time_shares.forget_this_thread();
    }

    fn collected(&'static self) {
        self.time_shares.note_collection();
    }

    fn compiled(&'static self, code: &CompiledCode) {
        self.time_shares.add_code(code);
    }

    fn discarded(&'static self, code_start: usize) {
        self.time_shares.remove_code(code_start);
    }

    fn dump_requested(&'static self, env: &Env) {
        if !self.options().reports.is_empty() {
            reporting::write(self, env, &self.options().reports);
        } else if env.thread_name().is_ok_and(|name| name != SIGNAL_THREAD) {
            let path = format!("hotstub-{}.json", std::process::id());
            log::line(format_args!("writing the report to {path}"));
            reporting::write(self, env, &[path.into()]);
        }
    }
}
