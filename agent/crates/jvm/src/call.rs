//! Calling static Java methods.
//!
//! The descriptor is made from the Rust types and every reference is an `Object`, so a mismatch is a
//! `NoSuchMethodError` and never a confusion of types.

use crate::env::jni;
use crate::{Array, Class, Env, Error, Object, Result, sys};

#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Boolean(bool),
    Int(i32),
    Long(i64),
    Double(f64),
    Object(Option<&'a Object>),
}

impl Argument<'_> {
    fn descriptor(&self) -> &'static str {
        match self {
            Self::Boolean(_) => "Z",
            Self::Int(_) => "I",
            Self::Long(_) => "J",
            Self::Double(_) => "D",
            Self::Object(_) => "Ljava/lang/Object;",
        }
    }

    fn raw(&self) -> sys::jvalue {
        match *self {
            Self::Boolean(value) => sys::jvalue { z: value.into() },
            Self::Int(value) => sys::jvalue { i: value },
            Self::Long(value) => sys::jvalue { j: value },
            Self::Double(value) => sys::jvalue { d: value },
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
returned!(f64, "D", CallStaticDoubleMethodA, |_, raw| raw);
returned!(Option<Object>, "Ljava/lang/Object;", CallStaticObjectMethodA, |env: &Env, raw| {
    // SAFETY: the call returned a fresh reference or null.
    unsafe { env.adopt(raw) }
});

/// An argument of a method that takes only primitives and their arrays.
#[derive(Clone, Copy)]
pub enum Plain<'a> {
    /// The type's descriptor, and the value's raw bits.
    Primitive(char, i64),
    Array(&'a Array),
}

const PRIMITIVES: &str = "ZBCSIJFD";

impl Env {
    /// Calls a static method whose result has the descriptor `result`. Returns raw bits, with integers extended.
    pub fn call_plain(&self, class: &Class, name: &str, arguments: &[Plain], result: char) -> Result<i64> {
        let (mut parameters, mut values) = (String::new(), Vec::new());
        for argument in arguments {
            let (prefix, tag, value) = match *argument {
                // x86 is little-endian, so the low bits serve every narrower member of the union.
                Plain::Primitive(tag, bits) => ("", tag, sys::jvalue { j: bits }),
                Plain::Array(array) => ("[", array.element_tag(), sys::jvalue { l: array.object().raw() }),
            };
            if !PRIMITIVES.contains(tag) {
                return Err(Error::Missing("such primitive"));
            }
            parameters += &format!("{prefix}{tag}");
            values.push(value);
        }
        let method = self.static_method(class, name, &format!("({parameters}){result}"))?;
        macro_rules! call {
            ($function:ident) => {
                // SAFETY: the method was found by the types of these arguments, and this is the function for its result.
                unsafe { jni!(self, $function, class.raw(), method, values.as_ptr()) }
            };
        }
        let bits = match result {
            'Z' => call!(CallStaticBooleanMethodA).into(),
            'B' => call!(CallStaticByteMethodA).into(),
            'C' => call!(CallStaticCharMethodA).into(),
            'S' => call!(CallStaticShortMethodA).into(),
            'I' => call!(CallStaticIntMethodA).into(),
            'J' => call!(CallStaticLongMethodA),
            'F' => call!(CallStaticFloatMethodA).to_bits().into(),
            'D' => call!(CallStaticDoubleMethodA).to_bits() as i64,
            _ => {
                call!(CallStaticVoidMethodA);
                0
            }
        };
        self.check().map(|()| bits)
    }

    pub(crate) fn static_method(&self, class: &Class, name: &str, descriptor: &str) -> Result<sys::jmethodID> {
        // SAFETY: `class` is valid.
        let method = unsafe { self.jni().get_static_method_id(class.raw(), name, descriptor) };
        self.check()?;
        method.ok_or(Error::Missing("such method"))
    }

    /// Initialises `class` if that has not happened yet.
    pub fn call_static<R: Returned>(&self, class: &Class, name: &str, arguments: &[Argument]) -> Result<R> {
        let parameters: String = arguments.iter().map(Argument::descriptor).collect();
        let method = self.static_method(class, name, &format!("({parameters}){}", R::DESCRIPTOR))?;
        let arguments: Vec<_> = arguments.iter().map(Argument::raw).collect();
        // SAFETY: the method was found by the descriptor of these arguments and this result.
        unsafe { R::call(self, class, method, &arguments) }
    }
}
