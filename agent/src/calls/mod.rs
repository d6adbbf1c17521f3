//! How Java reaches a kernel on this JDK. The thread stays in Java mode, so no array is ever pinned.

mod critical;
mod downcall;
mod kernels;

use std::cell::RefCell;
use std::collections::HashMap;

pub use downcall::array_offset;
use hotstub_adapter::KernelShape;
use hotstub_compiler::Linkage;
use hotstub_ir::Elem;
use hotstub_jvm::{CriticalNatives, Env, Object, Vm};
pub use kernels::Kernels;

use crate::error::{Error, Result};
use crate::runtime::Linker;

/// A method has 255 slots for its parameters, and calls through a handle add up to three.
const MAX_PARAMETER_SLOTS: usize = 252;

pub struct Calls {
    pub linkage: Linkage,
    /// Set on JDK 17.
    critical_natives: Option<CriticalNatives>,
    handles: RefCell<HashMap<KernelShape, Object>>,
}

impl Calls {
    /// Fails if this JVM has no safe way.
    pub fn prepare(env: &Env, vm: &Vm, linker: &Linker, release: u32) -> std::result::Result<Self, &'static str> {
        let linkage = Linkage::usual(release);
        let critical_natives = match linkage {
            Linkage::CriticalJni => {
                Some(vm.critical_natives().ok_or("on JDK 17 stubs need what -XX:-CriticalJNINatives turns off")?)
            }
            Linkage::Foreign if release < downcall::FIRST_RELEASE => {
                return Err("JDK 18 cannot call a stub without holding off the collector; use 17, or 19 or later");
            }
            Linkage::Foreign => None,
        };
        let calls = Self { linkage, critical_natives, handles: RefCell::default() };
        // Any other failure may pass, and is reported for the stub that meets it.
        match calls
            .critical_natives
            .as_ref()
            .map(|_| calls.handle(env, linker, &KernelShape { arrays: vec![], longs: 0 }))
        {
            Some(Err(Error::NoCalls(why))) => Err(why),
            _ => Ok(calls),
        }
    }

    pub fn name(&self) -> &'static str {
        match self.linkage {
            Linkage::Foreign => "ffm-critical",
            Linkage::CriticalJni => "critical-jni",
        }
    }

    /// See [`hotstub_adapter::Layout::array_offset`].
    pub fn array_offsets(&self, env: &Env, shape: &KernelShape) -> Result<HashMap<Elem, i64>> {
        let passed_with_offset = shape.arrays.iter().filter(|_| self.linkage == Linkage::Foreign);
        passed_with_offset.map(|&elem| Ok((elem, array_offset(env, Some(elem))?))).collect()
    }

    /// Whether code of this shape can be called as a kernel.
    pub fn fits(shape: &KernelShape) -> bool {
        2 + 3 * shape.arrays.len() + 2 * shape.longs <= MAX_PARAMETER_SLOTS
    }

    /// The first argument of a call to `code`, which is never freed. A call that cannot be made gives `idle_result`.
    pub fn permanent_token(&self, code: usize, idle_result: i64) -> i64 {
        let callee = || Box::into_raw(Box::new(critical::Callee { code, idle_result })).expose_provenance();
        (if self.linkage == Linkage::Foreign { code } else { callee() }) as i64
    }

    /// A method handle that calls any kernel of this shape.
    pub fn handle(&self, env: &Env, linker: &Linker, shape: &KernelShape) -> Result<Object> {
        let mut handles = self.handles.borrow_mut();
        if !handles.contains_key(shape) {
            let handle = match &self.critical_natives {
                Some(natives) => critical::handle(env, natives, linker, shape)?,
                None => downcall::handle(env, shape)?,
            };
            handles.insert(shape.clone(), linker.customize(env, handle)?);
        }
        env.retain(&handles[shape]).map_err(Error::from)
    }
}
