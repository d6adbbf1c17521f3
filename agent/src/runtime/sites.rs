//! The call sites of hot loops.

use hotstub_jvm::Argument::{Boolean, Int};
use hotstub_jvm::{Class, Env, Object, Result};
use hotstub_policy::Way;

use super::{call_for_object, define};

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

    /// Makes the hook call `handle`. Compiled code that contains the hook is thrown away. Without `may_resume`, the
    /// loop itself compiles as it would with no hook.
    pub fn install(&self, env: &Env, number: i32, handle: &Object, may_resume: bool) -> Result<()> {
        // Code for a trip that has begun may hold nothing of the hook but its back edge, so that changes with each handle.
        if may_resume { self.lead_back_edges(env, number, handle) } else { self.stop_resuming(env, number) }?;
        env.call_static(&self.jit, "retarget", &[(&self.open(env, number)?).into(), handle.into()])
    }

    pub fn stop_resuming(&self, env: &Env, number: i32) -> Result<()> {
        self.lead_back_edges(env, number, &self.dormant(env, false)?)
    }

    pub fn lead_back_edges(&self, env: &Env, number: i32, target: &Object) -> Result<()> {
        let edges = call_for_object(env, &self.agent, "backEdges", &[Int(number)])?;
        env.call_static(&self.jit, "retarget", &[(&edges).into(), target.into()])
    }

    fn dormant(&self, env: &Env, eager: bool) -> Result<Object> {
        call_for_object(env, &self.agent, "dormant", &[Boolean(eager)])
    }

    /// Turns the hook off, or with `eager` has it report its next entry.
    pub fn make_dormant(&self, env: &Env, number: i32, eager: bool) -> Result<()> {
        self.install(env, number, &self.dormant(env, eager)?, false)
    }

    /// A loop that `is_shared` is sampled by time, and timed only where a stub fits.
    pub fn share(&self, env: &Env, number: i32, is_shared: bool) -> Result<()> {
        env.call_static(&self.agent, "share", &[Int(number), Boolean(is_shared)])
    }

    /// The hook's call is new to the JVM.
    pub fn expect_linking(&self, env: &Env, number: i32) -> Result<()> {
        env.call_static(&self.agent, "expectLinking", &[Int(number)])
    }

    /// Readies the site of an unloaded loop for another.
    pub fn reset(&self, env: &Env, number: i32, eager: bool) -> Result<()> {
        self.make_dormant(env, number, eager)?;
        self.choose(env, number, Way::Once, false)?;
        self.counts(env, number, true).map(drop)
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
