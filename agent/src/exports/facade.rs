//! The native methods of `hotstub.Hotstub` and of the Spark plugin.
#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::ptr::null_mut;
use std::sync::atomic::Ordering;

use hotstub_jvm::Env;
use hotstub_jvm::sys::{JNIEnv, jboolean, jclass, jstring};
use hotstub_report::Report;

use super::{AGENT, attach, native};
use crate::agent::Agent;
use crate::reporting;

#[unsafe(no_mangle)]
extern "system" fn Java_hotstub_Hotstub_agentIsActive(_: *mut JNIEnv, _: jclass) -> jboolean {
    AGENT.get().is_some_and(|agent| agent.active().is_some() && agent.is_on()).into()
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_hotstub_Hotstub_reportJson(env: *mut JNIEnv, _: jclass) -> jstring {
    let report = |agent: &Agent, env: &Env| Some(env.returned_string(&reporting::report(agent, env).to_json().ok()?));
    // SAFETY: the JVM passed `env`.
    unsafe { native(env, report) }.flatten().unwrap_or(null_mut())
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_hotstub_Hotstub_attach(env: *mut JNIEnv, _: jclass, options: jstring) -> jstring {
    let start = |env: &Env, [options]: [String; 1]| {
        // SAFETY: the JVM is that of the calling thread.
        unsafe { attach(env.java_vm(), &options) }.map_err(|error| error.to_string())?;
        // The class has been loaded before the agent could see that.
        AGENT.get().inspect(|agent| agent.has_facade.store(true, Ordering::Relaxed));
        Ok(())
    };
    // SAFETY: the JVM passed both.
    unsafe { error_of(env, [options], start) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_hotstub_spark_Reports_merge(
    env: *mut JNIEnv,
    _: jclass,
    folder: jstring,
    file: jstring,
) -> jstring {
    let merge = |_: &Env, [folder, file]: [String; 2]| {
        let merged = Report::read_all(&[folder]).and_then(|all| all.unwrap_or_default().write(Path::new(&file)));
        merged.map_err(|error| error.to_string())
    };
    // SAFETY: the JVM passed all three.
    unsafe { error_of(env, [folder, file], merge) }
}

/// Null if `action` succeeds. It needs no agent that is at work.
///
/// # Safety
/// The JVM passed `env` and `texts` to the running native method.
unsafe fn error_of<const N: usize>(
    env: *mut JNIEnv,
    texts: [jstring; N],
    action: impl FnOnce(&Env, [String; N]) -> Result<(), String>,
) -> jstring {
    // SAFETY: the caller's.
    let env = unsafe { Env::from_raw(env) };
    // SAFETY: the caller's.
    let texts = texts.map(|text| unsafe { env.passed_string(text) }.unwrap_or_default());
    let outcome = catch_unwind(AssertUnwindSafe(|| action(&env, texts)));
    let error = outcome.unwrap_or_else(|_| Err("an internal fault".to_owned())).err();
    error.map_or(null_mut(), |error| env.returned_string(&error))
}
