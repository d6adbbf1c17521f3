//! The way of JDK 19 and later: a method handle that jumps to the agent's own entry.
#![allow(unsafe_code)]

use hotstub_adapter::KernelShape;
use hotstub_exec::{Executable, entry_from_java};
use hotstub_ir::Elem;
use hotstub_jvm::{Env, Object, Value};

use crate::error::{Error, Result};

pub const FIRST_RELEASE: u32 = 19;

/// Takes a kernel's address, an object and an offset for each array, and the `long`s.
pub fn handle(env: &Env, shape: &KernelShape) -> Result<Object> {
    let entry = Executable::new(&entry_from_java(shape.arrays.len())).map_err(Error::NoExecutableMemory)?;
    let descriptor = format!("(J{}{})J", "Ljava/lang/Object;J".repeat(shape.arrays.len()), "J".repeat(shape.longs));
    // SAFETY: the entry is made for these arguments, and is never unmapped.
    Ok(unsafe { env.handle_to_code(&descriptor, entry.leak()) }?)
}

/// Where the elements start in an array, which without `elem` is of references.
pub fn array_offset(env: &Env, elem: Option<Elem>) -> Result<i64> {
    let missing = || hotstub_jvm::Error::Missing("offset of arrays");
    let name = format!("ARRAY_{}_BASE_OFFSET", elem.map_or("object", Elem::name).to_uppercase());
    let holder = env.jdk_class("jdk/internal/misc/Unsafe")?;
    // It is a `long` from JDK 25 on.
    match env.fields(&holder)?.iter().find(|field| field.name() == name).and_then(|field| env.read(None, field)) {
        Some(Value::Int(offset)) => Ok(offset.into()),
        Some(Value::Long(offset)) => Ok(offset),
        _ => Err(missing().into()),
    }
}
