//! What is defined only once a class uses profiles or intrinsics.

use hotstub_jvm::Argument::Int;
use hotstub_jvm::{Class, Env, Object, Result};

use super::define;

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
