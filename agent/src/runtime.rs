//! The classes of `java/runtime`, which are embedded here, and typed calls to them.

use hotstub_classfile::dotted;
use hotstub_ir::Elem;
use hotstub_jvm::Argument::{self, Int};
use hotstub_jvm::{Class, Env, Error, Object, Result};

/// Defines one of the embedded classes.
macro_rules! define {
    ($env:expr, $name:literal) => {
        $env.define_boot_class(
            concat!("java/lang/", $name),
            include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/", $name, ".class")),
        )
    };
}

fn call_for_object(env: &Env, class: &Class, name: &str, arguments: &[Argument]) -> Result<Object> {
    env.call_static::<Option<Object>>(class, name, arguments)?.ok_or(Error::Missing("result"))
}

/// The little that dormant hooks need, which is all that a program without hot loops pays for.
pub struct HookRuntime {
    loaders: Class,
    /// How many loops can have a hook.
    pub capacity: usize,
}

impl HookRuntime {
    pub fn define(env: &Env) -> Result<Self> {
        define!(env, "HotstubSite")?;
        let capacity = env.call_static::<i32>(&define!(env, "HotstubHook")?, "start", &[])? as usize;
        Ok(Self { loaders: define!(env, "HotstubLoaders")?, capacity })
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

/// The Java side of hot loops, each named by its number.
pub struct Sites(Class);

impl Sites {
    pub fn define(env: &Env) -> Result<Self> {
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

/// Defines generated classes, and makes handles to their methods.
pub struct Linker {
    linker: Class,
    downcalls: Class,
    buffers: Class,
}

impl Linker {
    pub fn define(env: &Env) -> Result<Self> {
        define!(env, "HotstubLinker$Apart")?;
        let (linker, downcalls) = (define!(env, "HotstubLinker")?, define!(env, "HotstubDowncalls")?);
        let (buffers, _) = (define!(env, "HotstubBuffers")?, define!(env, "HotstubOperations")?);
        // An initialiser that overflowed the stack of one of the program's threads would fail for good.
        for name in ["java/lang/HotstubBuffers", "java/lang/HotstubOperations"] {
            env.jdk_class(name)?;
        }
        Ok(Self { linker, downcalls, buffers })
    }

    pub fn define_hidden(&self, env: &Env, bytes: &[u8], constants: &[Object]) -> Result<Class> {
        let (bytes, constants) = (env.new_byte_array(bytes)?, env.new_object_array(constants)?);
        env.as_class(call_for_object(env, &self.linker, "defineHidden", &[(&bytes).into(), (&constants).into()])?)
    }

    /// In a class loader of its own.
    pub fn define_apart(&self, env: &Env, bytes: &[u8]) -> Result<Class> {
        env.as_class(call_for_object(env, &self.linker, "defineApart", &[(&env.new_byte_array(bytes)?).into()])?)
    }

    pub fn handle(&self, env: &Env, class: &Object, method: &str) -> Result<Object> {
        call_for_object(env, &self.linker, "handle", &[class.into(), (&env.new_string(method)?).into()])
    }

    pub fn downcall(&self, env: &Env, arrays: usize, longs: usize) -> Result<Object> {
        call_for_object(env, &self.downcalls, "link", &[Int(arrays as i32), Int(longs as i32)])
    }

    pub fn field_offset(&self, env: &Env, holder: &Object, name: &str) -> Result<i64> {
        env.call_static(&self.linker, "fieldOffset", &[holder.into(), (&env.new_string(name)?).into()])
    }

    pub fn array_offset(&self, env: &Env, elem: Elem) -> Result<i64> {
        let name = env.new_string(&format!("[{}", elem.descriptor()))?;
        env.call_static(&self.linker, "arrayBaseOffset", &[(&name).into()])
    }

    pub fn is_plain_direct(&self, env: &Env, object: &Object) -> bool {
        env.call_static(&self.buffers, "isPlainDirect", &[object.into()]).unwrap_or(false)
    }
}
