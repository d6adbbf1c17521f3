//! Classes from an AOT cache or an archive made with `-XX:+AOTClassLinking`, which the JVM loads before an agent can see them.

use std::cell::Cell;

use hotstub_jvm::{Class, Env};

use crate::agent::{Active, Agent};

const FIRST_RELEASE: u32 = 24;

/// Retransforming a class costs more than loading it did, and a cache is there for a quick start.
const MAX_CLASSES: usize = 100;

thread_local! {
    pub static IS_HOOKING: Cell<bool> = const { Cell::new(false) };
}

/// Retransforms the program's classes, none of which has run yet. The error is a note for the report.
pub fn hook(agent: &Agent, env: &Env, active: &Active) -> Result<(), String> {
    if active.platform.release < FIRST_RELEASE || !agent.vm.has_archive() {
        return Ok(());
    }
    let (options, runtime) = (agent.options(), &active.runtime);
    let missed = |why: &dyn std::fmt::Display| {
        format!("Classes from the AOT cache were missed at start-up, and get hooks only once hot, because {why}.")
    };
    let is_wanted = |class: &Class| {
        let loader = env.class_loader(class).ok()??;
        let name = env.class_name(class).ok().filter(|name| options.selects(name))?;
        Some(
            env.is_modifiable(class)
                && !env.is_initialized(class)
                && !runtime.is_jdk_class(env, &loader, &name).ok()?,
        )
    };
    let loaded = env.loaded_classes().map_err(|error| missed(&error))?;
    let wanted = loaded.into_iter().filter(|class| is_wanted(class) == Some(true));
    let classes: Vec<_> = wanted.take(MAX_CLASSES + 1).collect();
    match classes.len() {
        0 => Ok(()),
        1..=MAX_CLASSES => {
            IS_HOOKING.set(true);
            let outcome = env.retransform(&classes).map_err(|error| missed(&error));
            IS_HOOKING.set(false);
            outcome
        }
        _ => Err(missed(&format_args!("there are over {MAX_CLASSES}; name the ones that matter with include="))),
    }
}
