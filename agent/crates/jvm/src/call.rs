//! Calling static Java methods.
//!
//! The descriptor is made from the Rust types and every reference is an `Object`, so a mismatch is a
//! `NoSuchMethodError` and never a confusion of types.

use crate::env::jni;
use crate::{Class, Env, Error, Object, Result, sys};

#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Boolean(bool),
    Int(i32),
    Long(i64),
    Object(Option<&'a Object>),
}

impl Argument<'_> {
    fn descriptor(&self) -> &'static str {
        match self {
            Self::Boolean(_) => "Z",
            Self::Int(_) => "I",
            Self::Long(_) => "J",
            Self::Object(_) => "Ljava/lang/Object;",
        }
    }

    fn raw(&self) -> sys::jvalue {
        match *self {
            Self::Boolean(value) => sys::jvalue { z: value.into() },
            Self::Int(value) => sys::jvalue { i: value },
            Self::Long(value) => sys::jvalue { j: value },
            Self::Object(object) => sys::jvalue { l: Object::raw_or_null(object) },
        }
    }
}

impl<'a> From<&'a Object> for Argument<'a> {
    fn from(object: &'a Object) -> Self {
        Self::Object(Some(object))
    }
}

/// A result of a Java method.
///
/// # Safety
/// `call` uses the JNI function for `DESCRIPTOR`.
pub unsafe trait Returned: Sized {
    const DESCRIPTOR: &'static str;

    /// # Safety
    /// `method` is a static method of `class` that takes `arguments` and returns `DESCRIPTOR`.
    unsafe fn call(env: &Env, class: &Class, method: sys::jmethodID, arguments: &[sys::jvalue]) -> Result<Self>;
}

macro_rules! returned {
    ($type:ty, $descriptor:literal, $function:ident, $convert:expr) => {
        // SAFETY: each use below pairs a descriptor with its JNI function.
        unsafe impl Returned for $type {
            const DESCRIPTOR: &'static str = $descriptor;

            unsafe fn call(env: &Env, class: &Class, id: sys::jmethodID, arguments: &[sys::jvalue]) -> Result<Self> {
                // SAFETY: the caller vouches for the method and its arguments.
                let raw = unsafe { jni!(env, $function, class.raw(), id, arguments.as_ptr()) };
                env.check()?;
                Ok($convert(env, raw))
            }
        }
    };
}

returned!((), "V", CallStaticVoidMethodA, |_, ()| ());
returned!(bool, "Z", CallStaticBooleanMethodA, |_, raw| raw != 0);
returned!(i32, "I", CallStaticIntMethodA, |_, raw| raw);
returned!(i64, "J", CallStaticLongMethodA, |_, raw| raw);
returned!(Option<Object>, "Ljava/lang/Object;", CallStaticObjectMethodA, |env: &Env, raw| {
    // SAFETY: the call returned a fresh reference or null.
    unsafe { env.adopt(raw) }
});

impl Env {
    /// Initialises `class` if that has not happened yet.
    pub fn call_static<R: Returned>(&self, class: &Class, name: &str, arguments: &[Argument]) -> Result<R> {
        let parameters: String = arguments.iter().map(Argument::descriptor).collect();
        let descriptor = format!("({parameters}){}", R::DESCRIPTOR);
        // SAFETY: `class` is valid.
        let method = unsafe { self.jni().get_static_method_id(class.raw(), name, &descriptor) };
        self.check()?;
        let method = method.ok_or(Error::Missing("such method"))?;
        let arguments: Vec<_> = arguments.iter().map(Argument::raw).collect();
        // SAFETY: the method was found by the descriptor of these arguments and this result.
        unsafe { R::call(self, class, method, &arguments) }
    }
}
