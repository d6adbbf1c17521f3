//! How Java reaches a kernel on this JDK.

mod jni;
mod kernels;

use std::cell::RefCell;
use std::collections::HashMap;

use hotstub_adapter::{KernelShape, NATIVE_METHOD, native_class};
use hotstub_compiler::Linkage;
use hotstub_ir::Elem;
use hotstub_jvm::{Env, Object, Vm};
pub use kernels::Kernels;

use crate::error::{Error, Result};
use crate::runtime::Linker;

/// By default an allocation gives up after two collections that a pinned array held off, and throws an
/// `OutOfMemoryError` although the heap has room (JDK-8192647).
const GC_LOCKER_RETRIES: usize = 10_000;

pub struct Calls {
    pub linkage: Linkage,
    handles: RefCell<HashMap<KernelShape, Object>>,
}

impl Calls {
    /// Picks the cheapest safe way, and sets the JVM's flags for it.
    pub fn prepare(env: &Env, vm: &Vm, linker: &Linker, release: u32) -> std::result::Result<Self, &'static str> {
        let has_downcalls = Linkage::usual(release) == Linkage::Foreign && linker.downcall(env, 1, 1).is_ok();
        let linkage = if has_downcalls { Linkage::Foreign } else { prepare_jni(vm)? };
        Ok(Self { linkage, handles: RefCell::default() })
    }

    pub fn name(&self) -> &'static str {
        match self.linkage {
            Linkage::Foreign => "ffm-critical",
            Linkage::CriticalJni => "critical-jni",
            Linkage::Jni => "jni",
        }
    }

    /// See [`hotstub_adapter::Layout::array_offset`].
    pub fn array_offsets(&self, env: &Env, linker: &Linker, shape: &KernelShape) -> Result<HashMap<Elem, i64>> {
        let passed_with_offset = shape.arrays.iter().filter(|_| self.linkage == Linkage::Foreign);
        passed_with_offset.map(|&elem| Ok((elem, linker.array_offset(env, elem)?))).collect()
    }

    /// Whether code of this shape can be called as a kernel.
    pub fn fits(shape: &KernelShape) -> bool {
        jni::Callee::fits(shape)
    }

    /// The first argument of a call to `code`, which is never freed.
    pub fn permanent_token(&self, code: usize, shape: &KernelShape) -> i64 {
        let callee = || Box::into_raw(Box::new(jni::Callee::new(code, shape))).expose_provenance();
        (if self.linkage == Linkage::Foreign { code } else { callee() }) as i64
    }

    /// A method handle that calls any kernel of this shape.
    pub fn handle(&self, env: &Env, linker: &Linker, shape: &KernelShape) -> Result<Object> {
        let mut handles = self.handles.borrow_mut();
        if !handles.contains_key(shape) {
            let handle = if self.linkage == Linkage::Foreign {
                linker.downcall(env, shape.arrays.len(), shape.longs)?
            } else {
                linker.handle(env, &*linker.define_apart(env, &native_class(shape)?)?, NATIVE_METHOD)?
            };
            handles.insert(shape.clone(), handle);
        }
        env.retain(&handles[shape]).map_err(Error::from)
    }
}

/// Even a critical native is called through plain JNI, with pinned arrays, until the JVM has compiled its wrapper.
fn prepare_jni(vm: &Vm) -> std::result::Result<Linkage, &'static str> {
    // A copy that is written back would also undo other threads' stores.
    if vm.check_jni_calls().is_some_and(|checked| checked.get()) {
        return Err("-Xcheck:jni copies every array that a stub would use; leave it out, or use JDK 22 or later");
    }
    let retries = vm.gc_locker_retry_allocation_count();
    let retries = retries.ok_or("pinning arrays could cause a false OutOfMemoryError in this JVM")?;
    retries.set(retries.get().max(GC_LOCKER_RETRIES));
    let Some(critical) = vm.critical_jni_natives() else { return Ok(Linkage::Jni) };
    critical.set(true);
    Ok(Linkage::CriticalJni)
}
