//! Decides whether a class that is being loaded gets hooks.

use std::cell::Cell;

use hotstub_classfile::layout::ClassLayout;
use hotstub_classfile::{NEWEST_VERSION, dotted};
use hotstub_hook::{HookPlan, INTRINSICS_CLASS, LibraryUse, PROFILES_CLASS, REQUIRED_CLASSES};
use hotstub_jvm::{ClassFile, Env, Object};

use crate::agent::Agent;
use crate::loops::{HookedClass, NotHooked};
use crate::runtime::HookRuntime;
use crate::{jdk_policy, log};

thread_local! {
    /// A loader may load classes of its own when it is asked for the hook's. Those are left alone.
    static ASKING_LOADER: Cell<bool> = const { Cell::new(false) };
}

/// The rewritten class file, or `None` to leave it as it is.
pub fn hook(agent: &Agent, runtime: &HookRuntime, env: &Env, class: &ClassFile) -> Option<Vec<u8>> {
    if class.name.is_some_and(|name| !agent.options.selects(name)) || ASKING_LOADER.get() {
        return None;
    }
    let Some(loader) = class.loader else {
        let loading = Loading { agent, runtime, env, loader: None };
        return jdk_policy::allows(class.name?, class.bytes).then(|| loading.hook_loops(class.bytes))?;
    };
    if major_version(class.bytes)? > NEWEST_VERSION {
        agent.findings.note("Classes for a newer Java than hotstub knows were left alone.");
        return None;
    }
    // Asking is cheaper than scanning where the answer is likely to be yes.
    if class
        .name
        .filter(|name| may_be_the_jdks(name))
        .is_some_and(|name| runtime.is_jdk_class(env, loader, name).unwrap_or(true))
    {
        return None;
    }
    let loading = Loading { agent, runtime, env, loader: Some(loader) };
    let patched = loading.serve_library_use(class.bytes);
    loading.hook_loops(patched.as_deref().unwrap_or(class.bytes)).or(patched)
}

pub fn may_be_the_jdks(class: &str) -> bool {
    ["com/sun/", "java", "jdk/", "sun/"].iter().any(|prefix| class.starts_with(prefix))
}

/// One class on its way in. The JVM has the better message for a malformed one, so that is passed over in silence.
struct Loading<'a> {
    agent: &'a Agent,
    runtime: &'a HookRuntime,
    env: &'a Env,
    /// `None` is the boot loader.
    loader: Option<&'a Object>,
}

impl Loading<'_> {
    fn hook_loops(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        log::panic_if_asked("hooker");
        let plan = HookPlan::of(bytes).ok()?;
        let rare_skips =
            plan.loops().iter().filter_map(|it| Some((it, it.site().err().filter(|it| it.needs_class_file())?)));
        for (found, skip) in rare_skips {
            self.agent.findings.add_skip(method_name(plan.class(), found.method_index).ok()?, skip.clone());
        }
        plan.sites().next()?;
        let class = self.selected(plan.class())?;
        self.require_hooks_visible()?;
        let (bytes, numbers) = self.or_note(self.agent.loops.add(class, &plan, self.runtime.capacity))?;
        self.or_note(self.runtime.open_sites(self.env, &numbers, self.agent.options.eager).map_err(NotHooked::from))?;
        Some(bytes)
    }

    fn serve_library_use(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let (agent, found) = (self.agent, LibraryUse::of(bytes).ok()??);
        let class = self.selected(found.class())?;
        let (mut first_profile, mut first_intrinsic) = (0, 0);
        self.require_hooks_visible()?;
        if found.profile_calls().next().is_some() {
            first_profile = self.or_note(agent.profiles.add(self.env, &class.name, &found))?;
            self.require_visible(&[PROFILES_CLASS])?;
        }
        if !found.intrinsics().is_empty() {
            first_intrinsic = self.or_note(agent.intrinsics.add(self.env, class, &found))?;
            self.require_visible(&[INTRINSICS_CLASS])?;
        }
        self.or_note(found.splice(first_profile, first_intrinsic).map_err(NotHooked::from))
    }

    /// `None` for the JDK's classes in other loaders than the boot loader, and for those that the options rule out.
    fn selected(&self, class: &ClassLayout) -> Option<HookedClass> {
        let name = class.pool.class_name(class.this_class).ok()?.into_owned();
        let Some(loader) = self.loader else { return Some(HookedClass { name, loader: None }) };
        if !self.agent.options.selects(&name) || self.runtime.is_jdk_class(self.env, loader, &name).ok()? {
            return None;
        }
        Some(HookedClass { name, loader: Some(self.env.downgrade(loader).ok()?) })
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

    fn require_visible(&self, classes: &[&str]) -> Option<()> {
        let Self { env, loader, runtime, .. } = *self;
        let Some(loader) = loader.filter(|_| !runtime.is_built_in(env, loader)) else { return Some(()) };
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

/// The class, the name and the descriptor.
fn method_name(class: &ClassLayout, index: usize) -> hotstub_classfile::Result<[String; 3]> {
    let (pool, method) = (&class.pool, &class.methods[index]);
    Ok([
        dotted(&pool.class_name(class.this_class)?),
        pool.utf8(method.name)?.into(),
        pool.utf8(method.descriptor)?.into(),
    ])
}
