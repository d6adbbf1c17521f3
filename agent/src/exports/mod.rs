//! The functions that the JVM finds by name. `RegisterNatives` would print a warning for a class in `java.lang`.
#![allow(unsafe_code)]

mod facade;
mod intrinsics;
mod profiles;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use hotstub_jvm::{Env, Object, Vm, sys};
use hotstub_options::{BadOption, Options};
use hotstub_policy::{Trip, Way};
use parking_lot::Mutex;

use crate::agent::Agent;
use crate::log;
use crate::origin::ORIGIN;

static OPTIONS: Mutex<Option<Options>> = Mutex::new(None);
static AGENT: OnceLock<Agent> = OnceLock::new();

/// Adds the options of one flag, or of one attach, to those so far.
fn with_options(mut options: Options, text: &str) -> Result<Options, BadOption> {
    log::report_panics_in_one_line();
    let had_perf_map = options.perf_map;
    options.add(text, &ORIGIN)?;
    if options.perf_map && !had_perf_map {
        // SAFETY: the function takes nothing, and the library is never unloaded once it has taken options.
        unsafe { atexit(restore_perf_map) };
    }
    Ok(options)
}

/// # Safety
/// `text` is null or a C string.
unsafe fn text_of(text: *const c_char) -> String {
    // SAFETY: the caller's.
    if text.is_null() { c"" } else { unsafe { CStr::from_ptr(text) } }.to_string_lossy().into_owned()
}

/// Returns `None` if the agent cannot work here, after it has said why.
///
/// # Safety
/// `vm` is the pointer that the JVM passed to the agent.
unsafe fn connect(vm: *mut sys::JavaVM) -> Option<&'static Vm> {
    static CONNECTED: OnceLock<Option<&Vm>> = OnceLock::new();
    *CONNECTED.get_or_init(|| {
        // SAFETY: the caller's.
        let connect = || unsafe { Vm::connect(vm) }.and_then(|vm| vm.listen(|vm| agent(vm)).map(|()| vm));
        let connected = catch_unwind(AssertUnwindSafe(connect)).ok()?;
        connected.map_err(|error| log::line(format_args!("the program runs without the agent: {error}"))).ok()
    })
}

fn agent(vm: &'static Vm) -> &'static Agent {
    AGENT.get_or_init(|| Agent::new(vm, OPTIONS.lock().clone().unwrap_or_default()))
}

/// The JVM calls this once for each flag that names the library.
#[unsafe(no_mangle)]
unsafe extern "system" fn Agent_OnLoad(vm: *mut sys::JavaVM, text: *const c_char, _: *mut c_void) -> sys::jint {
    let earlier = OPTIONS.lock().take();
    // SAFETY: the JVM passed `text` and `vm`, and has started no thread yet.
    unsafe {
        let options = with_options(earlier.unwrap_or_default(), &text_of(text));
        let Ok(mut options) = options.map_err(log::line) else { return sys::JNI_ERR };
        if !std::mem::take(&mut options.dumps).is_empty() {
            log::line("option `dump` is for a JVM that is running; at start-up, use report=FILE");
            return sys::JNI_ERR;
        }
        crate::children::pass_agent_on();
        // Any connection to JVMTI slows virtual threads.
        if !OPTIONS.lock().insert(options).is_off {
            connect(vm);
        }
    }
    sys::JNI_OK
}

/// The JVM unloads a library that fails here, so this fails only before the agent has left anything in the JVM.
#[unsafe(no_mangle)]
unsafe extern "system" fn Agent_OnAttach(vm: *mut sys::JavaVM, text: *const c_char, _: *mut c_void) -> sys::jint {
    // SAFETY: the JVM passed both.
    unsafe { attach(vm, &text_of(text)) }.map_err(log::line).map_or(sys::JNI_ERR, |()| sys::JNI_OK)
}

/// # Safety
/// `vm` is this process's JVM, which knows the calling thread.
unsafe fn attach(vm: *mut sys::JavaVM, text: &str) -> Result<(), BadOption> {
    static ATTACHING: Mutex<()> = Mutex::new(());
    let _alone = ATTACHING.lock();
    let mut earlier =
        AGENT.get().map(|it| Options::clone(&it.options())).or(OPTIONS.lock().clone()).unwrap_or_default();
    earlier.is_off = false;
    let options = with_options(earlier, text)?;
    if options.is_off && AGENT.get().is_none() {
        return Ok(());
    }
    // SAFETY: the caller's.
    if let Some((vm, env)) = unsafe { connect(vm) }.and_then(|vm| Some((vm, vm.current_env()?))) {
        let _ = catch_unwind(AssertUnwindSafe(|| agent(vm).attach(&env, options)));
    }
    Ok(())
}

unsafe extern "C" {
    fn atexit(function: extern "C" fn()) -> c_int;
}

/// From JDK 27 on, the JVM writes its own map after it has told agents of its end.
extern "C" fn restore_perf_map() {
    let _ = catch_unwind(AssertUnwindSafe(|| AGENT.get().map(|agent| agent.perf_map.restore())));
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
unsafe extern "system" fn Java_hotstub_events_Events_run(env: *mut sys::JNIEnv, _: sys::jobject) {
    // SAFETY: the JVM passed `env`.
    unsafe { native(env, |agent, env| agent.recording.tell_gain(agent, env)) };
}
