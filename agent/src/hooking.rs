//! Decides whether a class that is being loaded gets hooks.

use std::cell::Cell;

use hotstub_classfile::{Code, NEWEST_VERSION, dotted};
use hotstub_hook::{Plan, REQUIRED_CLASSES};
use hotstub_jvm::{ClassFile, Env, Object, Weak};
use parking_lot::Mutex;

use crate::agent::Agent;
use crate::loops::HookedClass;
use crate::runtime::HookRuntime;

thread_local! {
    /// A loader may load classes of its own when it is asked for the hook's. Those are left alone.
    static ASKING_LOADER: Cell<bool> = const { Cell::new(false) };
}

#[derive(Default)]
pub struct Hooker {
    /// Kept so that no loader is asked twice for what it refuses.
    refusing_loaders: Mutex<Vec<Weak>>,
}

impl Hooker {
    /// The class file with hooks, or `None` to leave it as it is.
    pub fn hook(&self, agent: &Agent, runtime: &HookRuntime, env: &Env, class: &ClassFile) -> Option<Vec<u8>> {
        let loader = class.loader?;
        if class.name.is_some_and(|name| !agent.options.selects(name)) || ASKING_LOADER.get() {
            return None;
        }
        if major_version(class.bytes)? > NEWEST_VERSION {
            agent.findings.note("Classes for a newer Java than hotstub knows were left alone.");
            return None;
        }
        // The JVM has the better message for a malformed class.
        let plan = Plan::of(class.bytes).ok()?;
        if plan.loops().iter().all(|found| found.site().is_err_and(|skip| !skip.is_size_limit())) {
            return None;
        }
        let name = plan.class().pool.class_name(plan.class().this_class).ok()?.into_owned();
        if !agent.options.selects(&name) || runtime.is_jdk_class(env, loader, &name).ok()? {
            return None;
        }
        if agent.options.report.is_some() {
            oversized_loops(&plan, &name).for_each(|row| agent.findings.add_unhooked(row));
        }
        plan.sites().next()?;
        if !self.sees_hook(runtime, env, loader) {
            agent.findings.note("Classes were left alone whose loader does not give out java.lang.HotstubHook.");
            return None;
        }
        let class = HookedClass { name, loader: env.downgrade(loader).ok()? };
        let hooked = agent.loops.add(class, &plan, runtime.capacity);
        hooked.map_err(|why| agent.findings.note(format!("Classes were left alone because {why}."))).ok()
    }

    fn sees_hook(&self, runtime: &HookRuntime, env: &Env, loader: &Object) -> bool {
        if runtime.is_built_in(env, Some(loader)) {
            return true;
        }
        if self.refusing_loaders.lock().iter().any(|refusing| env.refers_to(refusing, loader)) {
            return false;
        }
        ASKING_LOADER.set(true);
        let sees = REQUIRED_CLASSES.iter().all(|name| runtime.sees(env, loader, name).unwrap_or(false));
        ASKING_LOADER.set(false);
        if !sees {
            let mut refusing = self.refusing_loaders.lock();
            refusing.retain(|other| !env.is_collected(other));
            refusing.extend(env.downgrade(loader));
        }
        sees
    }
}

fn major_version(class_file: &[u8]) -> Option<u16> {
    Some(u16::from_be_bytes(*class_file.get(6..)?.first_chunk()?))
}

/// Loops that lack only the room for a hook. Nothing counts them, so they are reported whether hot or not.
fn oversized_loops<'a>(plan: &'a Plan, class_name: &'a str) -> impl Iterator<Item = hotstub_report::Loop> + 'a {
    plan.loops().iter().filter_map(move |found| {
        let skip = found.site().err().filter(|skip| skip.is_size_limit())?;
        let (class, method) = (plan.class(), &plan.class().methods[found.method_index]);
        Some(hotstub_report::Loop {
            class: dotted(class_name),
            method: class.pool.utf8(method.name).ok()?.into(),
            descriptor: class.pool.utf8(method.descriptor).ok()?.into(),
            line: Code::read(class, &class.code(method).ok()??).ok()?.line_at(found.header),
            reason: skip.to_string(),
            ..Default::default()
        })
    })
}
