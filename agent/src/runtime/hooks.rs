//! What is defined when the JVM starts.

use hotstub_classfile::dotted;
use hotstub_jvm::{Argument, Class, Env, Error, Object, Result};

use super::define;

/// The little that dormant hooks need, which is all that a program without hot loops pays for.
pub struct HookRuntime {
    hooks: Class,
    loaders: Class,
    /// How many loops can have a hook.
    pub capacity: usize,
}

impl HookRuntime {
    pub fn define(env: &Env) -> Result<Self> {
        define!(env, "invoke/HotstubJit")?;
        define!(env, "HotstubSite")?;
        let hooks = define!(env, "HotstubHook")?;
        let capacity = env.call_static::<i32>(&hooks, "start", &[])? as usize;
        Ok(Self { hooks, loaders: define!(env, "HotstubLoaders")?, capacity })
    }

    /// A hook needs its site from the moment that its class is defined.
    pub fn open_sites(&self, env: &Env, numbers: &[i32], eager: bool) -> Result<()> {
        numbers.chunk_by(|one, next| one + 1 == *next).try_for_each(|run| {
            let arguments = [Argument::Int(run[0]), Argument::Int(run.len() as i32), Argument::Boolean(eager)];
            env.call_static(&self.hooks, "openSites", &arguments)
        })
    }

    /// Comes before anything that may initialise one of the JDK's classes.
    pub fn require_room(&self, env: &Env) -> Result<()> {
        env.call_static::<bool>(&self.hooks, "hasRoom", &[])?.then_some(()).ok_or(Error::FullHeap)
    }

    pub fn sees_library(&self, env: &Env) -> Result<bool> {
        self.require_room(env).and_then(|()| env.call_static(&self.loaders, "seesLibrary", &[]))
    }

    /// `None` unless the `java` launcher has started the JVM.
    pub fn main_class(&self, env: &Env) -> Option<String> {
        let class = env.call_static::<Option<Object>>(&self.loaders, "mainClass", &[]).ok()??;
        Some(dotted(&env.class_name(&env.as_class(class).ok()?).ok()?))
    }

    /// `None` is the boot loader.
    pub fn is_built_in(&self, env: &Env, loader: Option<&Object>) -> bool {
        env.call_static(&self.loaders, "isBuiltIn", &[Argument::Object(loader)]).unwrap_or(false)
    }

    /// Some of the JDK's modules, such as the compiler's, belong to the application's loader.
    pub fn is_jdk_class(&self, env: &Env, loader: &Object, name: &str) -> Result<bool> {
        let package = name.rsplit_once('/').map_or("", |(package, _)| package);
        let Some(module) = env.named_module(loader, package)? else { return Ok(false) };
        env.call_static(&self.loaders, "isJdkModule", &[(&module).into()])
    }

    /// Runs the loader's code.
    pub fn sees(&self, env: &Env, loader: &Object, jdk_class: &str) -> Result<bool> {
        env.call_static(&self.loaders, "sees", &[loader.into(), (&env.new_string(&dotted(jdk_class))?).into()])
    }

    pub fn modules_allow(&self, env: &Env, from: &Object, named: &Object) -> bool {
        env.call_static(&self.loaders, "modulesAllow", &[from.into(), named.into()]).unwrap_or(false)
    }

    /// Would load the nest's host.
    pub fn are_nest_mates(&self, env: &Env, first: &Object, second: &Object) -> bool {
        env.call_static(&self.loaders, "areNestMates", &[first.into(), second.into()]).unwrap_or(false)
    }
}
