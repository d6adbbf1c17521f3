//! The functions that the JVM finds by name. `RegisterNatives` would print a warning for a class in `java.lang`.
#![allow(unsafe_code)]

mod intrinsics;
mod profiles;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use hotstub_jvm::{Env, Object, Vm, sys};
use hotstub_options::Options;
use parking_lot::Mutex;

use crate::agent::Agent;
use crate::judge::{Trip, Way};
use crate::perf_map::PerfMap;
use crate::{log, reporting};

static OPTIONS: Mutex<Option<Options>> = Mutex::new(None);
static AGENT: OnceLock<Agent> = OnceLock::new();

#[unsafe(no_mangle)]
unsafe extern "system" fn Agent_OnLoad(vm: *mut sys::JavaVM, options: *const c_char, _: *mut c_void) -> sys::jint {
    log::report_panics_in_one_line();
    // SAFETY: the JVM passes null or a C string.
    let options = if options.is_null() { c"" } else { unsafe { CStr::from_ptr(options) } };
    // The JVM calls this once for each flag that names the library.
    let mut gathered = OPTIONS.lock();
    let is_first = gathered.is_none();
    if let Err(bad) = gathered.get_or_insert_default().add(&options.to_string_lossy(), std::process::id()) {
        log::line(bad);
        return sys::JNI_ERR;
    }
    if gathered.as_ref().is_some_and(|options| options.perf_map) {
        // SAFETY: the function takes nothing, and the JVM never unloads an agent before the process ends.
        unsafe { atexit(restore_perf_map) };
    }
    if !is_first {
        return sys::JNI_OK;
    }
    // SAFETY: the JVM has started no thread yet.
    unsafe { crate::children::pass_agent_on() };
    let loaded = catch_unwind(AssertUnwindSafe(|| {
        // SAFETY: this is the pointer that the JVM passed to `Agent_OnLoad`.
        let vm = unsafe { Vm::connect(vm) }?;
        vm.listen(|vm| AGENT.get_or_init(|| Agent::new(vm, OPTIONS.lock().take().unwrap_or_default())))
    }));
    if let Ok(Err(error)) = loaded {
        log::line(format_args!("the program runs without the agent: {error}"));
    }
    sys::JNI_OK
}

unsafe extern "C" {
    fn atexit(function: extern "C" fn()) -> c_int;
}

/// From JDK 27 on, the JVM writes its own map after it has told agents of its end.
extern "C" fn restore_perf_map() {
    let _ =
        catch_unwind(AssertUnwindSafe(|| AGENT.get().and_then(|agent| agent.perf_map.as_ref()).map(PerfMap::restore)));
}

/// # Safety
/// `env` is the one that the JVM passed to the running native method.
pub unsafe fn native<T>(env: *mut sys::JNIEnv, body: impl FnOnce(&'static Agent, &Env) -> T) -> Option<T> {
    // SAFETY: the caller vouches for `env`.
    let env = unsafe { Env::from_raw(env) };
    let agent = AGENT.get()?;
    catch_unwind(AssertUnwindSafe(|| body(agent, &env))).ok()
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_HotstubHook_entered(env: *mut sys::JNIEnv, _: sys::jclass, number: sys::jint) {
    // SAFETY: the JVM passed `env`.
    unsafe { native(env, |agent, _| agent.entered(number)) };
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_HotstubAgent_sampled(
    env: *mut sys::JNIEnv,
    _: sys::jclass,
    number: sys::jint,
    references: sys::jobject,
    primitives: sys::jobject,
) {
    // SAFETY: the JVM passed `env` and both arrays, and none outlives the call.
    unsafe {
        if let (Some(references), Some(primitives)) = (Object::borrowed(references), Object::borrowed(primitives)) {
            native(env, |agent, env| agent.sampled(env, number, &references, &primitives));
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_HotstubAgent_tripBegins(
    env: *mut sys::JNIEnv,
    _: sys::jclass,
    number: sys::jint,
) -> sys::jint {
    // SAFETY: the JVM passed `env`.
    unsafe { native(env, |agent, _| agent.trip_begins(number)) }.flatten().unwrap_or(Way::Once) as sys::jint
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_HotstubAgent_tripEnded(
    env: *mut sys::JNIEnv,
    _: sys::jclass,
    number: sys::jint,
    nanos: sys::jlong,
    began_optimized: sys::jboolean,
    ended_optimized: sys::jboolean,
    unoptimized_calls: sys::jint,
    ran_stub: sys::jboolean,
) -> sys::jint {
    /// As in `HotstubSite`.
    const TIME_ANOTHER: sys::jint = 4;
    let trip = Trip {
        nanos: nanos as f64,
        began_optimized: began_optimized != 0,
        ended_optimized: ended_optimized != 0,
        unoptimized_calls: unoptimized_calls as u32,
        ran_stub: ran_stub != 0,
    };
    // SAFETY: the JVM passed `env`.
    let next = unsafe { native(env, |agent, _| agent.trip_ended(number, trip)) }.flatten();
    let (way, times_another) = next.unwrap_or((Way::Once, false));
    way as sys::jint | if times_another { TIME_ANOTHER } else { 0 }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_hotstub_Hotstub_agentIsActive(_: *mut sys::JNIEnv, _: sys::jclass) -> sys::jboolean {
    AGENT.get().is_some_and(|agent| agent.active().is_some()).into()
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_hotstub_Hotstub_reportJson(env: *mut sys::JNIEnv, _: sys::jclass) -> sys::jstring {
    let report = |agent: &Agent, env: &Env| {
        let json = reporting::report(agent, env).to_json().ok()?;
        Some(env.to_returned(&env.new_string(&json).ok()?))
    };
    // SAFETY: the JVM passed `env`.
    unsafe { native(env, report) }.flatten().unwrap_or(std::ptr::null_mut())
}
