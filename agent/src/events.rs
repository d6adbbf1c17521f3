//! What happens when the JVM calls the agent.

use std::sync::atomic::Ordering;

use hotstub_hook::HOOK_CLASS;
use hotstub_jvm::{ClassFile, CompiledCode, Env, Events};

use crate::agent::{Active, Agent};
use crate::mailbox::Message;
use crate::runtime::HookRuntime;
use crate::support::Platform;
use crate::{hooking, log, preloaded, reporting, worker};

/// SIGQUIT asks for a dump too, and whoever wants the threads' stacks does not expect a file.
const SIGNAL_THREAD: &str = "Signal Dispatcher";

impl Agent {
    /// The error is a note for the report.
    fn activate(&'static self, env: &Env) -> Result<(), String> {
        let failed = |error| format!("Nothing was compiled: the agent could not start, because {error}.");
        let platform = Platform::of(self.vm, self.options.avoids_avx512)?;
        if self.vm.has_debugger() {
            return Err(
                "Nothing was compiled: the JVM has a debugger's agent, and stubs would skip breakpoints.".into()
            );
        }
        platform.probe_if_untested(env)?;
        let runtime = HookRuntime::define(env).map_err(failed)?;
        let active = self.active.get_or_init(|| Active { platform, runtime });
        worker::start(self, env);
        match self.time_shares.start() {
            Ok(()) => self.vm.watch_threads_and_dumps().map_err(failed)?,
            Err(error) => {
                self.findings.note(format!("No loop can turn hot, because threads cannot be sampled: {error}."))
            }
        }
        if self.is_observed() {
            self.map_code();
        }
        self.vm.watch_class_files().map_err(failed)?;
        preloaded::hook(self, env, active)
    }

    /// The map costs a program that is busy compiling a few percent, so it waits for a class of its own or a reader of the report.
    /// Returns whether it begins now.
    fn map_code(&self) -> bool {
        let begins = !self.maps_code.swap(true, Ordering::Relaxed);
        if begins && let Err(error) = self.vm.watch_compilations() {
            self.findings.note(format!("No loop can turn hot, because compiled code cannot be mapped: {error}."));
        }
        begins
    }
}

impl Events for Agent {
    fn started(&'static self, env: &Env) {
        if self.vm.is_hotspot() && env.loaded_class(None, HOOK_CLASS).is_some() {
            self.is_spare.store(true, Ordering::Relaxed);
            log::line("the JVM was given two copies of libhotstub.so; the second and its options are ignored");
        } else if let Err(note) = self.activate(env) {
            self.findings.note(note);
        }
    }

    fn class_file(&'static self, env: &Env, class: &ClassFile) -> Option<Vec<u8>> {
        let active = self.active()?;
        if class.name == Some("hotstub/Hotstub") {
            self.has_facade.store(true, Ordering::Relaxed);
        }
        if let Some(redefined) = class.redefines {
            self.redefinitions.begin(env, redefined);
            self.time_shares.forget_methods();
            if self.worker.is_attached() {
                // No stub may run the old code once the JVM has the new, so this waits.
                self.worker.send(Message::Redefining(env.retain(redefined).ok()?), true);
            }
        }
        let hooked = hooking::hook(self, &active.runtime, env, class);
        // The JDK's own tools, such as `javac`, gain nothing from the hooks in the JDK.
        let is_the_programs = || hooked.is_some() || class.name.is_some_and(|name| !hooking::may_be_the_jdks(name));
        if class.loader.is_some() && is_the_programs() || self.is_observed() {
            self.map_code();
        }
        hooked
    }

    fn exiting(&'static self, env: &Env) {
        self.worker.stop();
        if !self.options.reports.is_empty() && !self.is_spare.load(Ordering::Relaxed) {
            reporting::write(self, env, &self.options.reports);
        }
    }

    fn thread_started(&'static self) {
        if !self.worker.is_this_thread() {
            self.time_shares.watch_this_thread();
        }
    }

    fn thread_ended(&'static self) {
        self.time_shares.forget_this_thread();
    }

    fn compiled(&'static self, code: &CompiledCode) {
        self.time_shares.add_code(code);
    }

    fn discarded(&'static self, code_start: usize) {
        self.time_shares.remove_code(code_start);
    }

    fn dump_requested(&'static self, env: &Env) {
        if !self.options.reports.is_empty() {
            reporting::write(self, env, &self.options.reports);
        } else if env.thread_name().is_ok_and(|name| name != SIGNAL_THREAD) {
            if self.map_code() {
                self.findings
                    .note("The program has no class of its own, so time counts for loops only since the first dump.");
            }
            let path = format!("hotstub-{}.json", std::process::id());
            log::line(format_args!("writing the report to {path}"));
            reporting::write(self, env, &[path.into()]);
        }
    }
}
