//! Generates the Java classes between a hook and a kernel. It needs no JVM.
//!
//! - A [`sampler`] records a hook's arguments.
//! - An [`adapter`] runs a stub's [`Entry`](hotstub_ir::Entry) as bytecode, and calls its kernel.
//! - An [`intrinsic`] passes a method's arguments to a user's C function.
//! - A [`native_class`] declares a kernel to JNI.
//!
//! The first three are hidden classes in `java.lang`, where they may use the runtime and the JIT compilers' annotations.

mod adapter;
mod class;
mod hoisted;
mod hook_call;
mod intrinsic;
mod kernel_call;
mod memory;
mod operators;
mod sampler;
mod values;

pub use adapter::{ENTER_METHOD, adapter};
pub use class::{Constant, Generated, IDLE_METHOD, REHEARSE_METHOD};
pub use intrinsic::{INTRINSIC_METHOD, Route, intrinsic};
pub use kernel_call::{KernelShape, NATIVE_METHOD, native_class};
pub use sampler::{SAMPLE_METHOD, sampler};

use hotstub_ir::{ClassId, Elem, FieldRef};

/// What an adapter must know about the JVM that it will run in.
pub trait Layout {
    /// The offset for `Unsafe`, from the object or, for a static field, from its class.
    fn field_offset(&self, field: &FieldRef, is_static: bool) -> Option<i64>;

    /// Whether the class can never be unloaded, so that the adapter may hold on to it.
    fn is_permanent(&self, class: ClassId) -> bool;

    /// The offset for `Unsafe` of an array's first element.
    fn element_offset(&self, elem: Elem) -> Option<i64>;

    /// The same, if kernels take arrays as an object and an offset.
    fn array_offset(&self, elem: Elem) -> Option<i64>;
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the place of the field {0} is unknown")]
    UnknownField(String),
    #[error("an adapter cannot compute {0}")]
    Unsupported(String),
    #[error("the loop has too many results")]
    TooManyResults,
    #[error("its checks are too long for HotSpot to compile")]
    TooLong,
    #[error(transparent)]
    ClassFile(#[from] hotstub_classfile::Error),
}

pub type Result<T> = std::result::Result<T, Error>;
