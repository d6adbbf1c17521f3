//! JDK 17's way: the native method `hotstub.Kernel.call(long callee, arrays..., long...)`, in all of its signatures.
#![allow(unsafe_code)]

use std::arch::naked_asm;

use hotstub_adapter::{KernelShape, NATIVE_METHOD, native_class};
use hotstub_jvm::{CriticalNatives, Env, Object, sys};

use crate::error::{Error, Result};
use crate::runtime::Linker;

const NO_WRAPPER: &str = "on JDK 17 a stub is called from compiled code, and this JVM compiles none for it";

/// What the first Java argument points to.
#[repr(C)]
pub struct Callee {
    /// First, because the critical entry jumps through it.
    pub code: usize,
    /// The result of a call that does nothing.
    pub idle_result: i64,
}

/// The handle's method already has its critical wrapper.
pub fn handle(env: &Env, natives: &CriticalNatives, linker: &Linker, shape: &KernelShape) -> Result<Object> {
    extern "sysv64" fn one() -> i64 {
        1
    }
    let probe = Callee { code: one as *const () as usize, idle_result: 0 };
    let class = linker.define_apart(env, &native_class(shape)?)?;
    // First, because it links the class.
    let handle = linker.handle(env, &class, NATIVE_METHOD)?;
    // SAFETY: the method takes a callee first, and this one looks at no argument.
    if !unsafe { natives.make_wrapper(env, &class, (&raw const probe).expose_provenance() as i64) }? {
        return Err(Error::NoCalls(NO_WRAPPER));
    }
    Ok(handle)
}

/// The wrapper calls this without leaving Java mode, with the arguments already as the kernel wants them.
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "sysv64" fn JavaCritical_hotstub_Kernel_call() {
    naked_asm!("jmp qword ptr [rdi]")
}

/// Called while there is no such wrapper. It could reach the arrays only by pinning them, and the JVM drops a
/// requested collection that meets a pinned array (JDK-8057586).
#[unsafe(no_mangle)]
extern "sysv64" fn Java_hotstub_Kernel_call(_: *mut sys::JNIEnv, _: sys::jclass, callee: &Callee) -> i64 {
    callee.idle_result
}
