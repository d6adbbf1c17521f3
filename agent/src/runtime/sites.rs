//! The call sites of hot loops.

use hotstub_jvm::Argument::{Boolean, Int};
use hotstub_jvm::{Class, Env, Object, Result};

use super::{call_for_object, define};
use crate::judge::Way;

/// The Java side of hot loops, each named by its number.
pub struct Sites {
    agent: Class,
    jit: Class,
}

#[derive(Clone, Copy, Default)]
pub struct Statistics {
    /// Those that made progress.
    pub calls: u64,
    pub iterations: u64,
}

impl Sites {
    pub fn define(env: &Env) -> Result<Self> {
        define!(env, "HotstubCounters")?;
        let agent = define!(env, "HotstubAgent")?;
        env.call_static::<()>(&agent, "start", &[])?;
        Ok(Self { agent, jit: env.jdk_class("java/lang/invoke/HotstubJit")? })
    }

    pub fn open(&self, env: &Env, number: i32) -> Result<Object> {
        call_for_object(env, &self.agent, "open", &[Int(number)])
    }

    /// Makes the hook call `handle`, or nothing. Compiled code that contains the hook is thrown away.
    pub fn install(&self, env: &Env, number: i32, handle: Option<&Object>) -> Result<()> {
        let Some(handle) = handle else { return self.make_dormant(env, number, false) };
        env.call_static(&self.jit, "retarget", &[(&self.open(env, number)?).into(), handle.into()])
    }

    /// Puts the hook back as it was when its class was loaded.
    pub fn make_dormant(&self, env: &Env, number: i32, eager: bool) -> Result<()> {
        self.install(env, number, Some(&call_for_object(env, &self.agent, "dormant", &[Boolean(eager)])?))
    }

    /// Readies the site of an unloaded loop for another, and returns its last statistics.
    pub fn reset(&self, env: &Env, number: i32, eager: bool) -> Result<Statistics> {
        self.make_dormant(env, number, eager)?;
        self.choose(env, number, Way::Once, false)?;
        self.counts(env, number, true)
    }

    /// Sets how trips run, and whether the next one asks the judge.
    pub fn choose(&self, env: &Env, number: i32, way: Way, timed: bool) -> Result<()> {
        env.call_static(&self.agent, "choose", &[Int(number), Int(way as i32), Boolean(timed)])
    }

    pub fn request_samples(
        &self,
        env: &Env,
        number: i32,
        count: usize,
        after_misses: i32,
        from_running_trip: bool,
    ) -> Result<()> {
        let arguments = [Int(number), Int(count as i32), Int(after_misses), Boolean(from_running_trip)];
        env.call_static(&self.agent, "requestSamples", &arguments)
    }

    /// How often a value guard has failed since samples were requested.
    pub fn value_misses(&self, env: &Env, number: i32) -> Result<i32> {
        env.call_static(&self.agent, "valueMisses", &[Int(number)])
    }

    pub fn statistics(&self, env: &Env, number: i32) -> Option<Statistics> {
        self.counts(env, number, false).ok()
    }

    fn counts(&self, env: &Env, number: i32, clears: bool) -> Result<Statistics> {
        let count = |name| env.call_static::<i64>(&self.agent, name, &[Int(number), Boolean(clears)]);
        Ok(Statistics { calls: count("calls")? as u64, iterations: count("iterations")? as u64 })
    }
}
