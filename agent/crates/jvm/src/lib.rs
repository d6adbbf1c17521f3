//! Safe access to the running JVM.
//!
//! Every reference that this crate hands out is a JNI global reference, so none is tied to a thread or a frame.
//! Nothing here loads or initialises one of the program's classes unless its documentation says so.
#![allow(unsafe_code)]

mod archived;
mod array;
mod bootstraps;
mod branches;
mod call;
mod class;
mod compiled;
mod critical;
mod downcall;
mod elements;
mod env;
mod events;
mod flags;
mod libjvm;
mod math;
mod memory;
mod object;
mod parameters;
mod references;
mod threads;

pub use array::Array;
pub use branches::{BranchCounts, BranchProfile};
pub use call::{Argument, Plain, Returned};
pub use class::{Class, Field, Method};
pub use compiled::{CompiledCode, MethodId};
pub use critical::CriticalNatives;
pub use elements::Elements;
pub use env::{Env, Vm};
pub use events::{ClassFile, Events};
pub use jvmti_bindings::sys::jni as sys;
pub use object::{Object, Value, Weak};
pub use references::ReferenceFormat;

use jvmti_bindings::sys::jvmti::jvmtiError;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    #[error("the JVM answered with JVMTI error {0:?}")]
    Jvmti(jvmtiError),
    #[error("the JVM answered with JNI error {0}")]
    Jni(i32),
    #[error("the JVM threw {0}")]
    Thrown(String),
    #[error("the heap was nearly full")]
    FullHeap,
    #[error("the JVM has no {0}")]
    Missing(&'static str),
}

impl From<jvmtiError> for Error {
    fn from(error: jvmtiError) -> Self {
        Self::Jvmti(error)
    }
}

pub type Result<T> = std::result::Result<T, Error>;
