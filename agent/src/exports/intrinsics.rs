//! The native methods of `HotstubIntrinsics`.
#![allow(unsafe_code)]

use hotstub_jvm::sys::{JNIEnv, jboolean, jclass, jint, jlong, jobject};
use hotstub_jvm::{Env, Object};
use hotstub_native::{DECLINED, returning, take_was_result};

use super::native;
use crate::agent::Agent;
use crate::intrinsics::check;
use crate::intrinsics::copies::Call;

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_HotstubIntrinsics_link(env: *mut JNIEnv, _: jclass, number: jint) {
    // SAFETY: the JVM passed `env`.
    unsafe { native(env, |agent, _| agent.link_intrinsic(number)) };
}

#[unsafe(no_mangle)]
extern "system" fn Java_java_lang_HotstubIntrinsics_wasResult(_: *mut JNIEnv, _: jclass) -> jboolean {
    take_was_result().into()
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_java_lang_HotstubIntrinsics_callOnCopies(
    env: *mut JNIEnv,
    _: jclass,
    number: jint,
    arrays: jobject,
    primitives: jobject,
) -> jlong {
    // SAFETY: the JVM passed `env` and both arrays, and none outlives the call.
    let result = unsafe {
        native(env, |agent, env| {
            call_on_copies(agent, env, number, &*Object::borrowed(arrays)?, &*Object::borrowed(primitives)?)
        })
    };
    result.flatten().map_or(DECLINED, returning)
}

/// `None` if the Java body must run.
fn call_on_copies(agent: &Agent, env: &Env, number: i32, arrays: &Object, primitives: &Object) -> Option<i64> {
    let method = agent.intrinsics.get(number).filter(|_| !check::is_in_java_body())?;
    let mut call = Call::prepare(env, &method, arrays, primitives)?;
    let result = if agent.options().check_intrinsics { check::run_both(&method, &mut call) } else { call.run() }?;
    call.write_back();
    Some(result)
}
