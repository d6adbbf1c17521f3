//! The native methods of `HotstubProfiles` and of `hotstub.profiles.Agent`.
#![allow(unsafe_code)]

use hotstub_jvm::Object;
use hotstub_jvm::sys::{JNIEnv, jboolean, jclass, jint, jlong, jobject};

use super::native;
use crate::profiles::{Seen, Speculation};

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_invoke_HotstubProfiles_speculation(
    env: *mut JNIEnv,
    _: jclass,
    number: jint,
    profile: jobject,
) -> jint {
    // SAFETY: the JVM passed `env` and `profile`, and neither outlives the call.
    let wanted =
        unsafe { native(env, |agent, env| agent.profiles.first_call(env, number, &*Object::borrowed(profile)?)) };
    wanted.flatten().unwrap_or(Speculation::Nothing) as jint
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_invoke_HotstubProfiles_guessed(
    env: *mut JNIEnv,
    _: jclass,
    number: jint,
    wanted: jint,
    guess: jint,
    bits: jlong,
    value: jobject,
) {
    // SAFETY: the JVM passed `env` and `value`, and neither outlives the call.
    unsafe {
        let value = Object::borrowed(value);
        let seen = Seen { bits, object: value.as_deref() };
        native(env, |agent, env| agent.profiles.guessed(env, number, wanted.into(), guess.into(), seen));
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_invoke_HotstubProfiles_broken(
    env: *mut JNIEnv,
    _: jclass,
    number: jint,
    bits: jlong,
    value: jobject,
) {
    // SAFETY: the JVM passed `env` and `value`, and neither outlives the call.
    unsafe {
        let value = Object::borrowed(value);
        native(env, |agent, env| agent.profiles.broken(env, number, Seen { bits, object: value.as_deref() }));
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_hotstub_profiles_Agent_changed(
    env: *mut JNIEnv,
    _: jclass,
    profile: jobject,
    disabled: jboolean,
) {
    // SAFETY: the JVM passed `env` and `profile`, and neither outlives the call.
    unsafe {
        if let Some(profile) = Object::borrowed(profile) {
            native(env, |agent, env| agent.profiles.changed(env, &profile, disabled != 0));
        }
    }
}
