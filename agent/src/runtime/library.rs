//! What is defined only once a class uses profiles or intrinsics.

use std::sync::OnceLock;
use std::thread;

use hotstub_jvm::Argument::Int;
use hotstub_jvm::{Class, Env, Error, Object, Result};
use parking_lot::Mutex;

use super::define;
use crate::agent::Agent;

/// Defines a runtime once, on a thread of its own. An initialiser of the JDK's that overflowed the stack of one of the
/// program's threads would fail for good, and the worker may be waiting for a lock that this thread holds.
pub fn define_apart<'a, T: Send + Sync>(
    agent: &Agent,
    env: &Env,
    runtime: &'a OnceLock<T>,
    define: fn(&Env) -> Result<T>,
) -> Result<&'a T> {
    static DEFINING: Mutex<()> = Mutex::new(());
    let _alone = DEFINING.lock();
    if let Some(defined) = runtime.get() {
        return Ok(defined);
    }
    agent.active().ok_or(Error::Missing("hooks"))?.runtime.require_room(env)?;
    let (vm, group) = (agent.vm, env.system_thread_group()?);
    let defined = thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, || vm.attached(c"hotstub", &group, define)?).ok()?.join().ok()
    });
    defined.ok_or(Error::Missing("thread to spare"))?.map(|defined| runtime.get_or_init(|| defined))
}

pub struct ProfileRuntime {
    class: Class,
    /// How many calls of profiles can have a filter.
    pub capacity: usize,
}

impl ProfileRuntime {
    pub fn define(env: &Env) -> Result<Self> {
        define!(env, "invoke/HotstubGuess")?;
        let class = define!(env, "invoke/HotstubProfiles")?;
        Ok(Self { capacity: env.call_static::<i32>(&class, "start", &[])? as usize, class })
    }

    /// Makes a call generic for good. Returns whether it had a guess.
    pub fn drop_guess(&self, env: &Env, site: i32) -> bool {
        env.call_static(&self.class, "drop", &[Int(site)]).unwrap_or(false)
    }
}

pub struct IntrinsicRuntime {
    class: Class,
    /// How many methods can be intrinsics.
    pub capacity: usize,
}

impl IntrinsicRuntime {
    pub fn define(env: &Env) -> Result<Self> {
        let class = define!(env, "HotstubIntrinsics")?;
        Ok(Self { capacity: env.call_static::<i32>(&class, "start", &[])? as usize, class })
    }

    /// Whether the JVM lets `class` use native code.
    pub fn may_link(&self, env: &Env, class: &Object, method: &str, library: &str) -> Result<bool> {
        let (method, library) = (env.new_string(method)?, env.new_string(library)?);
        env.call_static(&self.class, "mayLink", &[class.into(), (&method).into(), (&library).into()])
    }

    pub fn install(&self, env: &Env, number: i32, handle: &Object) -> Result<()> {
        env.call_static(&self.class, "install", &[Int(number), handle.into()])
    }
}
