//! The kernels in memory: a limit on their size, and their release.

use std::ops::Range;

use hotstub_compiler::{Linkage, Stub};
use hotstub_exec::{Executable, Recovery, with_float_check};
use hotstub_jvm::{Env, Vm, Weak};

use super::critical::Callee;
use crate::error::{Error, Result};
use crate::log;

const LIMIT_MEGABYTES: usize = 16;
const PAGE: usize = 4096;

pub struct Kernel {
    /// It is dropped before the code, whose addresses may then be anyone's.
    _recovery: Option<Recovery>,
    code: Executable,
    /// `None` if Java calls the code directly.
    callee: Option<Box<Callee>>,
}

impl Kernel {
    pub fn addresses(&self) -> Range<usize> {
        self.code.address()..self.code.address() + self.code.code().len()
    }

    /// The first argument of a call from Java.
    pub fn token(&self) -> i64 {
        self.callee.as_deref().map_or(self.code.address(), |callee| std::ptr::from_ref(callee).expose_provenance())
            as i64
    }
}

/// Each kernel with the adapter class that calls it. A thread in the kernel has a frame of that class on its stack,
/// so the kernel is free once the class has been collected.
#[derive(Default)]
pub struct Kernels(Vec<(Kernel, Weak)>);

impl Kernels {
    pub fn map(&self, stub: &Stub, linkage: Linkage, vm: &Vm) -> Result<Kernel> {
        let code = if stub.follows_float_mode { with_float_check(&stub.kernel) } else { stub.kernel.clone() };
        let mapped: usize = self.0.iter().map(|(kernel, _)| kernel.code.code().len().next_multiple_of(PAGE)).sum();
        if mapped + code.len() > LIMIT_MEGABYTES << 20 {
            return Err(Error::CodeLimit(LIMIT_MEGABYTES));
        }
        let code = Executable::new(&code).map_err(Error::NoExecutableMemory);
        let code = code.inspect_err(|error| log::fault(format_args!("loops stay in Java, because {error}")))?;
        let callee = (linkage != Linkage::Foreign).then(|| Box::new(Callee { code: code.address(), idle_result: 0 }));
        let recovery = stub.recovery.map(|offset| {
            let recovery = (!vm.watches_signal_handlers())
                .then(|| code.recover_at(code.code().len() - stub.kernel.len() + offset));
            recovery.flatten().ok_or(Error::NoRecovery)
        });
        Ok(Kernel { _recovery: recovery.transpose()?, code, callee })
    }

    pub fn keep_while_alive(&mut self, kernel: Kernel, adapter: Weak) {
        self.0.push((kernel, adapter));
    }

    pub fn free_unused(&mut self, env: &Env) {
        self.0.retain(|(_, adapter)| !env.is_collected(adapter));
    }
}
