//! JDK 17's critical natives, for the agent's methods alone.
//!
//! When HotSpot compiles the wrapper of a native method while `CriticalJNINatives` is on, it looks for a
//! `JavaCritical_` twin in the library that the method is bound to, and has the wrapper call that without leaving Java
//! mode. It reads the flag at no other time (`AdapterHandlerLibrary::create_native_wrapper`). So the flag is on only
//! while the agent has a wrapper made. Another thread may make one just then, so each other method that has a twin is
//! bound to a jump that lies in no library.

use std::ffi::{CString, c_void};
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicBool, Ordering};

use hotstub_exec::{Executable, jump_to};
use jvmti_bindings::sys::jvmti::{JVMTI_EVENT_NATIVE_METHOD_BIND, jvmtiEnv};

use crate::env::jni;
use crate::flags::Flag;
use crate::{Class, Env, Result, Vm, libjvm, sys};

/// The agent's own native methods are there.
const OWN_CLASS: &str = "hotstub/Kernel";

/// A wrapper takes 200 calls, or 10,000 without tiered compilation, and several times that if the compilers are busy.
const MOST_CALLS: usize = 200_000;

static HAS_MISSED_A_TWIN: AtomicBool = AtomicBool::new(false);

/// The permission to make critical wrappers.
pub struct CriticalNatives(Flag<bool>);

impl Vm {
    /// `None` after JDK 17, and if the user has turned them off.
    pub fn critical_natives(&self) -> Option<CriticalNatives> {
        self.critical_jni_natives().filter(|flag| flag.is_default || flag.get()).map(CriticalNatives)
    }

    pub(crate) fn hide_critical_twins(&self) -> Result<()> {
        if self.is_hotspot() && self.critical_jni_natives().is_some_and(|flag| flag.is_default) {
            self.jvmti().enable_events_global(&[JVMTI_EVENT_NATIVE_METHOD_BIND])?;
        }
        Ok(())
    }
}

impl CriticalNatives {
    /// Calls the one method of `class` until it returns something other than zero, as only its twin does. Returns
    /// whether it came to that.
    ///
    /// # Safety
    /// The method is static and returns a `long`. It may be called with the `long` `first`, and then zeros and nulls.
    pub unsafe fn make_wrapper(&self, env: &Env, class: &Class, first: i64) -> Result<bool> {
        let [(name, descriptor)] = &env.method_signatures(class)?[..] else { return Ok(false) };
        let method = env.static_method(class, name, descriptor)?;
        let mut arguments = vec![sys::jvalue { j: 0 }; descriptor.len()];
        arguments[0] = sys::jvalue { j: first };
        let was_on = self.0.get();
        self.0.set(was_on || !HAS_MISSED_A_TWIN.load(Ordering::SeqCst));
        let outcome = (0..MOST_CALLS).find_map(|_| {
            // SAFETY: the caller vouches for the method, and there are more arguments than it has parameters.
            let result = unsafe { jni!(env, CallStaticLongMethodA, class.raw(), method, arguments.as_ptr()) };
            env.check().map(|()| (result != 0).then_some(true)).transpose()
        });
        self.0.set(was_on);
        outcome.unwrap_or(Ok(false))
    }
}

/// The event `NativeMethodBind`.
pub(crate) unsafe extern "system" fn hide_twin(
    _: *mut jvmtiEnv,
    env: *mut sys::JNIEnv,
    _: sys::jthread,
    method: sys::jmethodID,
    address: *mut c_void,
    new_address: *mut *mut c_void,
) {
    // Only the JDK's own methods are bound before there is JNI.
    // SAFETY: the JVM passed `method`.
    if env.is_null() || matches!(catch_unwind(|| unsafe { has_twin(method, address) }), Ok(Ok(false))) {
        return;
    }
    match Executable::new(&jump_to(address as usize)) {
        // SAFETY: the JVM passed `new_address` for this.
        Ok(jump) => unsafe { new_address.write(jump.leak() as *mut c_void) },
        Err(_) => HAS_MISSED_A_TWIN.store(true, Ordering::SeqCst),
    }
}

/// # Safety
/// `method` is valid, and the JVM frees the local references of the running event.
unsafe fn has_twin(method: sys::jmethodID, address: *const c_void) -> Result<bool> {
    let jvmti = Vm::get().jvmti();
    // SAFETY: the caller's.
    let ((name, descriptor, _), (class, _)) = unsafe {
        (jvmti.get_method_name(method)?, jvmti.get_class_signature(jvmti.get_method_declaring_class(method)?)?)
    };
    let class = &class[1..class.len() - 1];
    if descriptor.contains('L') || class == OWN_CLASS || class.starts_with("java/") {
        return Ok(false);
    }
    let names = twin_names(class, &name, &descriptor).into_iter().filter_map(|name| CString::new(name).ok());
    Ok(names.into_iter().any(|name| libjvm::symbol_beside(address, &name).is_some()))
}

/// The short name and the long one, by JNI's rules.
fn twin_names(class: &str, method: &str, descriptor: &str) -> [String; 2] {
    let escape = |unit: u16| match u8::try_from(unit).map(char::from) {
        Ok(plain) if plain.is_ascii_alphanumeric() => plain.to_string(),
        Ok('/') => "_".into(),
        Ok('_') => "_1".into(),
        Ok('[') => "_3".into(),
        _ => format!("_0{unit:04x}"),
    };
    let mangle = |text: &str| text.encode_utf16().map(escape).collect::<String>();
    let parameters = descriptor.split(['(', ')']).nth(1).unwrap_or_default();
    let short = format!("JavaCritical_{}_{}", mangle(class), mangle(method));
    [format!("{short}__{}", mangle(parameters)), short]
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_mangled_as_jni_does() {
        let short = "JavaCritical_a_B_00024C_d_1_000e9";
        assert_eq!(super::twin_names("a/B$C", "d_é", "([BI)J"), [format!("{short}___3BI"), short.into()]);
    }
}
