//! Rewrites a class that is being loaded or retransformed.
//!
//! Most loops get their hook once they are hot. A class with a frame that lasts cannot be retransformed then, so the
//! program's first classes get theirs as they load, where that does no harm.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use hotstub_classfile::layout::ClassLayout;
use hotstub_classfile::{NEWEST_VERSION, dotted};
use hotstub_hook::{
    Choice, HookPlan, INTRINSICS_CLASS, LibraryUse, LoopName, PROFILES_CLASS, REQUIRED_CLASSES, Skip,
    restore_parameters,
};
use hotstub_jvm::{ClassFile, Env, Object};
use hotstub_options::Options;

use crate::agent::{Active, Agent};
use crate::jdk_policy::{self, may_be_the_jdks};
use crate::log;
use crate::loops::{Changes, HookedClass, NotHooked};

/// So many classes are scanned at first. Later ones are while their scans take at most this part of the time.
const FIRST_CLASSES: u64 = 200;
const PART_OF_TIME: f64 = 0.005;

/// Hundreds of hooks slow a library's warm-up even while they are off, so after this many only nests get one early.
const FIRST_HOOKS: u64 = 48;

/// In a longer one, the thread has stood still.
const LONGEST_SCAN: Duration = Duration::from_millis(1);

thread_local! {
    /// A loader may load classes of its own when it is asked for the hook's. Those are left alone.
    static ASKING_LOADER: Cell<bool> = const { Cell::new(false) };

    /// The loops that were asked for in the class that this thread last retransformed, and can have no hook.
    pub static REFUSED: Cell<Vec<(LoopName, Skip)>> = const { Cell::new(Vec::new()) };
}

/// Counts the program's classes that are scanned as they load.
pub struct Scans {
    start: Instant,
    count: AtomicU64,
    /// What those after the first have taken.
    nanos: AtomicU64,
}

impl Default for Scans {
    fn default() -> Self {
        Self { start: Instant::now(), count: AtomicU64::new(0), nanos: AtomicU64::new(0) }
    }
}

impl Scans {
    pub fn has_seen_the_first_classes(&self) -> bool {
        self.count.load(Ordering::Relaxed) >= FIRST_CLASSES
    }

    fn can_afford_one(&self) -> bool {
        Duration::from_nanos(self.nanos.load(Ordering::Relaxed)) <= self.start.elapsed().mul_f64(PART_OF_TIME)
    }

    fn charged<T>(&self, scan: impl FnOnce() -> T) -> T {
        let (start, result) = (Instant::now(), scan());
        if self.count.fetch_add(1, Ordering::Relaxed) >= FIRST_CLASSES {
            self.nanos.fetch_add(start.elapsed().min(LONGEST_SCAN).as_nanos() as u64, Ordering::Relaxed);
        }
        result
    }
}

/// The rewritten class file, or `None` to leave it as it is. With `has_not_run`, it is treated as if it were loading.
pub fn hook(
    agent: &'static Agent,
    active: &Active,
    env: &Env,
    class: &ClassFile,
    has_not_run: bool,
) -> Option<Vec<u8>> {
    let options = agent.options();
    if class.name.is_some_and(|name| !options.selects(name)) || ASKING_LOADER.get() {
        return None;
    }
    if major_version(class.bytes)? > NEWEST_VERSION {
        agent.findings.note("Classes for a newer Java than hotstub knows were left alone.");
        return None;
    }
    let loading = Loading { agent, active, options: &options, env, loader: class.loader };
    let changes = class.redefines.and(class.name).map(|name| agent.loops.changes(env, name, class.loader));
    let (changes, mut bytes) = (changes.unwrap_or_default(), Cow::Borrowed(class.bytes));
    if !changes.parameters.is_empty() {
        bytes = restore_parameters(&bytes, &changes.parameters).ok()?.into();
    }
    if class.loader.is_some()
        && let Some(patched) = loading.serve_library_use(&bytes, &changes)
    {
        bytes = patched.into();
    }
    let choice =
        loading.choice(class, has_not_run).or((!changes.hooks.is_empty()).then_some(Choice::Only(&changes.hooks)));
    let hooked = choice.and_then(|choice| match choice {
        Choice::Harmless { .. } => agent.scans.charged(|| loading.hook_loops(&bytes, choice)),
        _ => loading.hook_loops(&bytes, choice),
    });
    hooked.or(match bytes {
        Cow::Owned(changed) => Some(changed),
        Cow::Borrowed(_) => None,
    })
}

/// Whether a class of this loader can resolve what a hook calls. It runs the loader's code.
pub fn sees_hooks(agent: &'static Agent, active: &Active, env: &Env, loader: Option<&Object>) -> bool {
    Loading { agent, active, options: &agent.options(), env, loader }.require_hooks_visible().is_some()
}

/// One class on its way in. The JVM has the better message for a malformed one, so that is passed over in silence.
struct Loading<'a> {
    agent: &'static Agent,
    active: &'a Active,
    options: &'a Options,
    env: &'a Env,
    /// `None` is the boot loader.
    loader: Option<&'a Object>,
}

impl Loading<'_> {
    /// `None` leaves the choice to the worker.
    fn choice(&self, class: &ClassFile, has_not_run: bool) -> Option<Choice<'static>> {
        let Self { agent, active, options, env, .. } = *self;
        if !agent.is_on() || !(options.eager || has_not_run && active.platform.has_compilers) {
            return None;
        }
        let Some(loader) = self.loader else {
            return (options.eager && jdk_policy::is_hooked_eagerly(class.name?, class.bytes))
                .then_some(Choice::Numeric);
        };
        let is_the_jdks =
            |name| may_be_the_jdks(name) && active.runtime.is_jdk_class(env, loader, name).unwrap_or(true);
        if class.name.is_some_and(is_the_jdks) {
            None
        } else if options.eager {
            Some(Choice::Every)
        } else {
            let only_nests = agent.loops.count() >= FIRST_HOOKS && !options.names_classes();
            (agent.scans.can_afford_one() || options.names_classes())
                .then_some(Choice::Harmless { has_c2: active.platform.has_c2, only_nests })
        }
    }

    fn hook_loops(&self, bytes: &[u8], choice: Choice<'_>) -> Option<Vec<u8>> {
        log::panic_if_asked("hooker");
        let (plan, runtime) = (HookPlan::choosing(bytes, choice).ok()?, &self.active.runtime);
        if let Choice::Only(_) = choice {
            REFUSED.set(plan.refused().to_vec());
        }
        plan.sites().next()?;
        let name = self.selected(plan.class())?;
        self.require_hooks_visible()?;
        let (bytes, numbers) =
            self.or_note(self.agent.loops.add(self.env, (&name, self.loader), &plan, runtime.capacity))?;
        self.or_note(runtime.open_sites(self.env, &numbers, self.options.eager).map_err(NotHooked::from))?;
        Some(bytes)
    }

    /// A version that has the same number of each keeps the numbers, unless another agent has made it.
    fn serve_library_use(&self, bytes: &[u8], changes: &Changes) -> Option<Vec<u8>> {
        let (agent, env, found) = (self.agent, self.env, LibraryUse::of(bytes).ok()??);
        let (name, counts) = (self.selected(found.class())?, [found.profile_calls().count(), found.intrinsics().len()]);
        self.require_hooks_visible()?;
        let known = changes.library_numbers.filter(|known| known.1 == counts && agent.worker.is_this_thread());
        let [mut first_profile, mut first_intrinsic] = known.map_or([0; 2], |(numbers, _)| numbers);
        if known.is_none() && counts[0] > 0 {
            first_profile = self.or_note(agent.profiles.add(agent, env, &name, &found))?;
            self.require_visible(&[PROFILES_CLASS])?;
        }
        if known.is_none() && counts[1] > 0 {
            let class = HookedClass::new(env, &name, self.loader).ok()?;
            first_intrinsic = self.or_note(agent.intrinsics.add(agent, env, class, &found))?;
            self.require_visible(&[INTRINSICS_CLASS])?;
        }
        let numbers = Some(([first_profile, first_intrinsic], counts));
        agent.loops.change(env, &name, self.loader, |changes| changes.library_numbers = numbers).ok()?;
        self.or_note(found.splice(first_profile, first_intrinsic).map_err(NotHooked::from))
    }

    /// Its name, unless the options rule it out.
    fn selected(&self, class: &ClassLayout) -> Option<String> {
        Some(class.pool.class_name(class.this_class).ok()?.into_owned()).filter(|name| self.options.selects(name))
    }

    fn or_note<T>(&self, result: Result<T, NotHooked>) -> Option<T> {
        result.map_err(|why| self.agent.findings.note(format!("Classes were left alone because {why}."))).ok()
    }

    fn require_hooks_visible(&self) -> Option<()> {
        let (willing, Some(loader)) = (&self.agent.loaders.willing, self.loader) else { return Some(()) };
        if !willing.lock().as_ref().is_some_and(|willing| self.env.refers_to(willing, loader)) {
            self.require_visible(&REQUIRED_CLASSES)?;
            *willing.lock() = self.env.downgrade(loader).ok();
        }
        Some(())
    }

    /// The JVM remembers the answers, so a hook never runs a loader on its own thread.
    fn require_visible(&self, classes: &[&str]) -> Option<()> {
        let (env, runtime, Some(loader)) = (self.env, &self.active.runtime, self.loader) else { return Some(()) };
        if self.agent.loaders.refusing.lock().iter().any(|refusing| env.refers_to(refusing, loader)) {
            return None;
        }
        ASKING_LOADER.set(true);
        let refused = classes.iter().find(|name| !runtime.sees(env, loader, name).unwrap_or(false));
        ASKING_LOADER.set(false);
        let Some(refused) = refused else { return Some(()) };
        let mut refusing = self.agent.loaders.refusing.lock();
        refusing.retain(|other| !env.is_collected(other));
        refusing.extend(env.downgrade(loader));
        self.or_note(Err(NotHooked::Refused(dotted(refused))))
    }
}

fn major_version(class_file: &[u8]) -> Option<u16> {
    Some(u16::from_be_bytes(*class_file.get(6..)?.first_chunk()?))
}
