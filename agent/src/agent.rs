//! The state that all threads share, and what happens when the JVM or a hook calls the agent.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use hotstub_hook::HOOK_CLASS;
use hotstub_jvm::{ClassFile, CompiledCode, Env, Events, Object, Vm};
use hotstub_options::Options;

use crate::findings::Findings;
use crate::hooking::Hooker;
use crate::intrinsics::Intrinsics;
use crate::judge::{Trip, Way};
use crate::live::Sample;
use crate::loops::Loops;
use crate::perf_map::PerfMap;
use crate::profiles::Profiles;
use crate::redefinitions::Redefinitions;
use crate::runtime::HookRuntime;
use crate::support::Platform;
use crate::time_shares::TimeShares;
use crate::worker::{Message, Worker};
use crate::{log, preloaded, reporting};

/// SIGQUIT asks for a dump too, and whoever wants the threads' stacks does not expect a file.
const SIGNAL_THREAD: &str = "Signal Dispatcher";

pub struct Agent {
    pub vm: &'static Vm,
    pub options: Options,
    pub loops: Loops,
    pub time_shares: TimeShares,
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
    maps_code: AtomicBool,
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
            time_shares: TimeShares::default(),
            profiles: Profiles::default(),
            intrinsics: Intrinsics::default(),
            has_facade: AtomicBool::new(false),
            maps_code: AtomicBool::new(false),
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
        let active = self.active.get_or_init(|| Active { platform, runtime, hooker: Hooker::default() });
        self.worker.start(self, env);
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

    /// The map costs a program that is busy compiling a few percent, so it waits for a hook or a reader of the report.
    /// Returns whether it begins now.
    fn map_code(&self) -> bool {
        let begins = !self.maps_code.swap(true, Ordering::Relaxed);
        if begins && let Err(error) = self.vm.watch_compilations() {
            self.findings.note(format!("No loop can turn hot, because compiled code cannot be mapped: {error}."));
        }
        begins
    }

    /// Under `eager`, a loop is being entered for the first time.
    pub fn entered(&self, number: i32) {
        if let Some(hooked) = self.loops.get(number) {
            self.worker.send(Message::Entered(hooked), true);
        }
    }

    pub fn link_intrinsic(&self, number: i32) {
        self.worker.send(Message::Intrinsic(number), true);
    }

    pub fn sampled(&self, env: &Env, number: i32, references: &Object, primitives: &Object) {
        if let (Some(hooked), Some(sample)) = (self.loops.get(number), Sample::keep(env, references, primitives)) {
            self.worker.send(Message::Sampled(hooked.id, sample), self.options.eager);
        }
    }

    pub fn trip_begins(&self, number: i32) -> Option<Way> {
        let (hooked, now) = (self.loops.get(number)?, Instant::now());
        let mut judging = hooked.judging.lock();
        let (judge, stalls) = judging.as_deref_mut()?;
        stalls.trip_begins(now);
        Some(judge.trip_begins(now))
    }

    /// Returns the way for trips that are not timed, and whether to time the next.
    pub fn trip_ended(&self, number: i32, trip: Trip) -> Option<(Way, bool)> {
        let (hooked, now) = (self.loops.get(number)?, Instant::now());
        let mut judging = hooked.judging.lock();
        let (judge, stalls) = judging.as_deref_mut()?;
        let times_next =
            judge.trip_ended(stalls.without_stalls(trip.nanos, now).map(|nanos| Trip { nanos, ..trip }), now);
        Some((judge.usual(), times_next))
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
        let hooked = active.hooker.hook(self, &active.runtime, env, class);
        if hooked.is_some() || self.is_observed() {
            self.map_code();
        }
        hooked
    }

    fn exiting(&'static self, env: &Env) {
        self.worker.stop();
        if let Some(perf_map) = &self.perf_map {
            perf_map.restore();
        }
        if !self.options.reports.is_empty() && !self.is_spare.load(Ordering::Relaxed) {
            reporting::write(self, env, &self.options.reports);
        }
    }

    fn thread_started(&'static self) {
        if !self.worker.is_this_thread() {
            self.time_shares.watch_this_thread();
        }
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
                self.findings.note("No loop has a hook, so time counts for loops only since the first dump.");
            }
            let path = format!("hotstub-{}.json", std::process::id());
            log::line(format_args!("writing the report to {path}"));
            reporting::write(self, env, &[path.into()]);
        }
    }
}
