//! The state that all threads share, and what happens when the JVM or a hook calls the agent.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use hotstub_hook::HOOK_CLASS;
use hotstub_jvm::{ClassFile, Env, Events, Object, Vm};
use hotstub_options::Options;

use crate::heat::{NEVER_AGAIN, Scepticism, Verdict};
use crate::hooking::Hooker;
use crate::intrinsics::Intrinsics;
use crate::live::Sample;
use crate::loops::Loops;
use crate::perf_map::PerfMap;
use crate::profiles::Profiles;
use crate::redefinitions::Redefinitions;
use crate::reporting::Findings;
use crate::runtime::HookRuntime;
use crate::support::Platform;
use crate::weight::weigh;
use crate::worker::{Message, Suspect, Worker};
use crate::{log, preloaded};

pub struct Agent {
    pub vm: &'static Vm,
    pub options: Options,
    pub loops: Loops,
    pub scepticism: Scepticism,
    pub profiles: Profiles,
    pub intrinsics: Intrinsics,
    pub findings: Findings,
    pub redefinitions: Redefinitions,
    pub perf_map: Option<PerfMap>,
    /// Unset for good if the agent cannot work in this JVM.
    active: OnceLock<Active>,
    worker: Worker,
    /// Whether the program has loaded the class through which it can ask for the report.
    has_facade: AtomicBool,
    /// Whether a copy of the library from another path came first.
    is_spare: AtomicBool,
}

pub struct Active {
    pub platform: Platform,
    pub runtime: HookRuntime,
    hooker: Hooker,
}

impl Agent {
    pub fn new(vm: &'static Vm, options: Options) -> Self {
        Self {
            vm,
            findings: Findings::new(options.verbose),
            perf_map: options.perf_map.then(PerfMap::default),
            options,
            loops: Loops::default(),
            scepticism: Scepticism::default(),
            profiles: Profiles::default(),
            intrinsics: Intrinsics::default(),
            has_facade: AtomicBool::new(false),
            is_spare: AtomicBool::new(false),
            redefinitions: Redefinitions::default(),
            active: OnceLock::new(),
            worker: Worker::default(),
        }
    }

    pub fn active(&self) -> Option<&Active> {
        self.active.get()
    }

    /// Whether anyone may read the report, so that its details are worth their cost.
    pub fn is_observed(&self) -> bool {
        !self.options.reports.is_empty() || self.has_facade.load(Ordering::Relaxed)
    }

    /// The error is a note for the report.
    fn activate(&self, env: &Env) -> Result<(), String> {
        let failed = |error| format!("Nothing was compiled: the agent could not start, because {error}.");
        let platform = Platform::of(self.vm, self.options.isa)?;
        if self.vm.has_debugger() {
            return Err(
                "Nothing was compiled: the JVM has a debugger's agent, and stubs would skip breakpoints.".into()
            );
        }
        let runtime = HookRuntime::define(env).map_err(failed)?;
        let active = self.active.get_or_init(|| Active { platform, runtime, hooker: Hooker::default() });
        self.vm.watch_class_files().map_err(failed)?;
        preloaded::hook(self, env, active)
    }

    /// A dormant hook has run out of fuel. Returns the new amount.
    pub fn entered(&'static self, env: &Env, number: i32, hint: Option<&Object>) -> i32 {
        let Some(hooked) = self.loops.get(number) else { return NEVER_AGAIN };
        let now = Instant::now();
        // Weighing calls the JVM, so it is done without the lock.
        if hooked.heat.lock().wants_weight(now) {
            let weight = weigh(env, hint);
            hooked.heat.lock().set_weight(weight, now, now.elapsed());
        }
        let verdict = hooked.heat.lock().refuel(now, self.options.eager, &self.scepticism);
        match verdict {
            Verdict::Cold { fuel } => fuel,
            Verdict::Busy { fuel } => {
                if let Ok(suspect) = Suspect::here(env, number) {
                    self.worker.start(self, env);
                    self.worker.send(Message::Busy(suspect), false);
                }
                fuel
            }
            Verdict::Hot => {
                self.worker.start(self, env);
                self.worker.send(Message::Hot(number), self.options.eager);
                NEVER_AGAIN
            }
        }
    }

    pub fn link_intrinsic(&'static self, env: &Env, number: i32) {
        self.worker.start(self, env);
        self.worker.send(Message::Intrinsic(number), true);
    }

    pub fn sampled(&self, env: &Env, number: i32, references: &Object, primitives: &Object) {
        if let Some(sample) = Sample::keep(env, references, primitives) {
            self.worker.send(Message::Sampled(number, sample), self.options.eager);
        }
    }

    pub fn reached_limit(&self, number: i32, winning: bool) {
        self.worker.send(if winning { Message::Winning(number) } else { Message::Overdrawn(number) }, false);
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
            // No stub may run the old code once the JVM has the new, so this waits.
            self.worker.send(Message::Redefining(env.retain(redefined).ok()?), true);
        }
        active.hooker.hook(self, &active.runtime, env, class)
    }

    fn exiting(&'static self, env: &Env) {
        self.worker.stop();
        if let Some(perf_map) = &self.perf_map {
            perf_map.restore();
        }
        if self.options.reports.is_empty() || self.is_spare.load(Ordering::Relaxed) {
            return;
        }
        let report = self.findings.report(self, env);
        for path in &self.options.reports {
            if let Err(error) = report.write(path) {
                log::line(format_args!("cannot write the report {}: {error}", path.display()));
            }
        }
    }
}
