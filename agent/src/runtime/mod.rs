//! The classes of `java/runtime`, which are embedded here, and typed calls to them.

mod hooks;
mod library;
mod linker;
mod probe;
mod sites;

pub use hooks::HookRuntime;
use hotstub_jvm::{Argument, Class, Env, Error, Object, Result};
pub use library::{IntrinsicRuntime, ProfileRuntime, define_apart};
pub use linker::Linker;
pub use probe::probe;
pub use sites::Sites;

macro_rules! class_file {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/java/lang/", $name, ".class"))
    };
}

/// Defines one of the embedded classes.
macro_rules! define {
    ($env:expr, $name:literal) => {
        $env.define_boot_class(concat!("java/lang/", $name), super::class_file!($name))
    };
}
use {class_file, define};

fn call_for_object(env: &Env, class: &Class, name: &str, arguments: &[Argument]) -> Result<Object> {
    env.call_static::<Option<Object>>(class, name, arguments)?.ok_or(Error::Missing("result"))
}
