//! The state that all threads share, and what happens when a hook calls the agent.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use hotstub_compiler::Isa;
use hotstub_jvm::{Env, Object, Vm, Weak};
use hotstub_options::Options;
use hotstub_policy::{Trip, Way};
use parking_lot::{Mutex, RwLock};

use crate::findings::Findings;
use crate::hooking::Scans;
use crate::intrinsics::Intrinsics;
use crate::live::Sample;
use crate::loops::Loops;
use crate::mailbox::{Mailbox, Message};
use crate::perf_map::PerfMap;
use crate::profiles::Profiles;
use crate::recording::Recording;
use crate::redefinitions::Redefinitions;
use crate::routines::Routines;
use crate::runtime::HookRuntime;
use crate::support::Platform;
use crate::time_shares::TimeShares;

pub struct Agent {
    pub vm: &'static Vm,
    /// Each attach adds to them.
    pub options: RwLock<Arc<Options>>,
    pub scans: Scans,
    pub loops: Loops,
    pub time_shares: TimeShares,
    pub profiles: Profiles,
    pub intrinsics: Intrinsics,
    pub findings: Findings,
    pub redefinitions: Redefinitions,
    pub perf_map: PerfMap,
    pub recording: Recording,
    /// Unset for good if the agent cannot work in this JVM.
    pub active: OnceLock<Active>,
    pub worker: Mailbox,
    pub loaders: Loaders,
    /// Whether the program has loaded the class through which it can ask for the report.
    pub has_facade: AtomicBool,
    /// Whether a copy of the library from another path came first.
    pub is_spare: AtomicBool,
}

pub struct Active {
    pub platform: Platform,
    pub runtime: HookRuntime,
    pub routines: Routines,
}

/// What class loaders have answered when they were asked for the classes of a hook.
#[derive(Default)]
pub struct Loaders {
    /// Kept so that no loader is asked twice for what it refuses.
    pub refusing: Mutex<Vec<Weak>>,
    /// The last loader that gave out all that a hook needs. Classes tend to come in runs from one loader.
    pub willing: Mutex<Option<Weak>>,
}

impl Agent {
    pub fn new(vm: &'static Vm, options: Options) -> Self {
        Self {
            vm,
            findings: Findings::new(options.verbose),
            perf_map: PerfMap::default(),
            recording: Recording::default(),
            options: RwLock::new(Arc::new(options)),
            scans: Scans::default(),
            loops: Loops::default(),
            time_shares: TimeShares::default(),
            profiles: Profiles::default(),
            intrinsics: Intrinsics::default(),
            has_facade: AtomicBool::new(false),
            is_spare: AtomicBool::new(false),
            redefinitions: Redefinitions::default(),
            active: OnceLock::new(),
            worker: Mailbox::default(),
            loaders: Loaders::default(),
        }
    }

    pub fn active(&self) -> Option<&Active> {
        self.active.get()
    }

    pub fn options(&self) -> Arc<Options> {
        self.options.read().clone()
    }

    pub fn isa(&self) -> Option<Isa> {
        self.active().map(|active| if self.options.read().avoids_avx512 { Isa::Avx2 } else { active.platform.isa })
    }

    pub fn is_on(&self) -> bool {
        !self.options.read().is_off
    }

    /// Whether anyone may read the report, so that its details are worth their cost.
    pub fn is_observed(&self) -> bool {
        !self.options.read().reports.is_empty() || self.has_facade.load(Ordering::Relaxed)
    }

    pub fn review_threads(&self) {
        if !self.time_shares.review_threads() {
            self.findings.note(
                "Some busy threads were not sampled, so that the user's pending signals stay free; see `ulimit -i`.",
            );
        }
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
        if let Some(sample) = self.loops.get(number).and_then(|_| Sample::keep(env, references, primitives)) {
            self.worker.send(Message::Sampled(number, sample), self.options().eager);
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
