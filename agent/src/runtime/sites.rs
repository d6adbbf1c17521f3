//! The call sites and ledgers of hot loops.

use hotstub_jvm::Argument::{self, Int};
use hotstub_jvm::{Class, Env, Object, Result};

use super::{call_for_object, define};

/// The Java side of hot loops, each named by its number.
pub struct Sites(Class);

impl Sites {
    pub fn define(env: &Env) -> Result<Self> {
        define!(env, "invoke/HotstubConstants")?;
        define!(env, "HotstubLedger")?;
        let class = define!(env, "HotstubAgent")?;
        env.call_static::<()>(&class, "start", &[])?;
        Ok(Self(class))
    }

    /// Turns off for good a hook that has no site, or whose class has been unloaded.
    pub fn dismiss(&self, env: &Env, number: i32) -> Result<()> {
        env.call_static(&self.0, "dismiss", &[Int(number)])
    }

    pub fn open(&self, env: &Env, number: i32, idle: &Object) -> Result<Object> {
        call_for_object(env, &self.0, "openSite", &[Int(number), idle.into()])
    }

    /// Makes the hook call `handle`, or nothing. Compiled code that contains the hook is thrown away.
    pub fn install(&self, env: &Env, number: i32, handle: Option<&Object>) -> Result<()> {
        env.call_static(&self.0, "install", &[Int(number), Argument::Object(handle)])
    }

    pub fn request_samples(&self, env: &Env, number: i32, count: usize, after_misses: i32) -> Result<()> {
        env.call_static(&self.0, "requestSamples", &[Int(number), Int(count as i32), Int(after_misses)])
    }

    /// How often a value guard has failed since samples were requested.
    pub fn value_misses(&self, env: &Env, number: i32) -> Result<i32> {
        env.call_static(&self.0, "valueMisses", &[Int(number)])
    }

    /// Also opens a fresh ledger.
    pub fn is_losing(&self, env: &Env, number: i32) -> Result<bool> {
        env.call_static(&self.0, "isLosing", &[Int(number)])
    }

    /// `None` for a loop without a site.
    pub fn statistics(&self, env: &Env, number: i32) -> Option<Statistics> {
        let ask = |name| env.call_static::<bool>(&self.0, name, &[Int(number)]).ok();
        let count = |name| env.call_static::<i64>(&self.0, name, &[Int(number)]).ok().map(|count| count as u64);
        ask("hasSite").filter(|&has_site| has_site)?;
        Some(Statistics { calls: count("calls")?, iterations: count("iterations")?, has_paid_off: ask("hasPaidOff")? })
    }
}

#[derive(Clone, Copy)]
pub struct Statistics {
    /// Those that made progress.
    pub calls: u64,
    pub iterations: u64,
    pub has_paid_off: bool,
}
