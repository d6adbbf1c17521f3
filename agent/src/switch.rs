//! Turning the agent on and off, at start-up or in a JVM that is running.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use hotstub_hook::HOOK_CLASS;
use hotstub_jvm::{Env, Object};
use hotstub_options::Options;

use crate::agent::{Active, Agent};
use crate::mailbox::Message;
use crate::routines::Routines;
use crate::runtime::HookRuntime;
use crate::support::Platform;
use crate::{log, reporting, worker};

impl Agent {
    /// Returns whether the agent is at work. If not, the report or a line on stderr says why.
    pub fn start(&'static self, env: &Env) -> bool {
        if self.vm.is_hotspot() && env.loaded_class(None, HOOK_CLASS).is_some() {
            self.is_spare.store(true, Ordering::Relaxed);
            log::line("the JVM was given two copies of libhotstub.so; the second and its options are ignored");
            return false;
        }
        self.activate(env).map_err(|note| self.findings.note(note)).is_ok()
    }

    /// `options` are those so far, with the ones of this attach.
    pub fn attach(&'static self, env: &Env, mut options: Options) {
        let (dumps, was_on) = (std::mem::take(&mut options.dumps), self.is_on() && self.active().is_some());
        self.findings.set_verbose(options.verbose);
        *self.options.write() = Arc::new(options);
        if self.active().is_none() && self.is_on() {
            self.start(env);
        } else if was_on != self.is_on() {
            self.sample_threads(env, self.is_on());
        }
        if self.active().is_some() {
            self.worker.send(Message::Switched, true);
        }
        if !dumps.is_empty() {
            reporting::write(self, env, &dumps);
        }
    }

    /// The error is a note for the report.
    fn activate(&'static self, env: &Env) -> Result<(), String> {
        let failed = |error| format!("Nothing was compiled: the agent could not start, because {error}.");
        let platform = Platform::of(self.vm)?;
        if self.vm.has_debugger() {
            return Err(
                "Nothing was compiled: the JVM has a debugger's agent, and stubs would skip breakpoints.".into()
            );
        }
        platform.probe_if_untested(env)?;
        let runtime = HookRuntime::define(env).map_err(failed)?;
        self.active.get_or_init(|| Active { platform, runtime, routines: Routines::new(self) });
        worker::start(self, env);
        self.sample_threads(env, true);
        if self.is_observed() {
            self.map_code(true);
        }
        self.vm.watch_dumps().and_then(|()| self.vm.watch_class_files(true)).map_err(failed)
    }

    fn sample_threads(&self, env: &Env, is_on: bool) {
        let outcome = self.time_shares.sample(self.vm, env, is_on);
        if let Err(error) = outcome {
            self.findings.note(format!("No loop can turn hot, because threads cannot be sampled: {error}."));
        }
    }

    pub fn map_code(&self, is_on: bool) {
        if let Err(error) = self.time_shares.map_code(self.vm, is_on) {
            self.findings.note(format!("No loop can turn hot, because compiled code cannot be mapped: {error}."));
        }
    }

    /// Turns off, before it returns, every stub that has code from a class which is about to change.
    pub fn retire_code_of(&self, env: &Env, class: &Object) {
        let sites = self.findings.sites();
        // It fails only without memory for a reference, and the worker then does it in a moment.
        let turn_off = |number| drop(sites.as_ref().map(|sites| sites.make_dormant(env, number, false)));
        self.redefinitions.begin(env, class, turn_off);
        self.time_shares.forget_methods();
    }
}
