//! References to Java objects.

use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use crate::env::jni;
use crate::{Env, Error, Result, Vm, sys};

/// A reference that is not null and keeps its object alive.
pub struct Object(sys::jobject);

/// A reference that lets its object be collected.
pub struct Weak(sys::jweak);

/// The content of a field or of an array's element.
pub enum Value {
    /// A boolean, byte, char, short or int, extended as `getfield` does.
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Reference(Option<Object>),
}

impl Value {
    /// The raw bits, with an `int` sign-extended. `None` for a reference.
    pub fn bits(&self) -> Option<i64> {
        match *self {
            Self::Int(value) => Some(value.into()),
            Self::Long(value) => Some(value),
            Self::Float(value) => Some(value.to_bits().into()),
            Self::Double(value) => Some(value.to_bits() as i64),
            Self::Reference(_) => None,
        }
    }
}

// SAFETY: global references are valid on every thread.
unsafe impl Send for Object {}
// SAFETY: as above.
unsafe impl Sync for Object {}
// SAFETY: as above.
unsafe impl Send for Weak {}
// SAFETY: as above.
unsafe impl Sync for Weak {}

impl Object {
    /// Views an argument of a native call as an `Object`.
    ///
    /// # Safety
    /// `raw` is null or a valid reference, and the result stays within that call and its thread.
    pub unsafe fn borrowed(raw: sys::jobject) -> Option<ManuallyDrop<Self>> {
        (!raw.is_null()).then(|| ManuallyDrop::new(Self(raw)))
    }

    pub(crate) fn raw(&self) -> sys::jobject {
        self.0
    }

    pub(crate) fn raw_or_null(object: Option<&Self>) -> sys::jobject {
        object.map_or(null_mut(), Self::raw)
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        if let Some(env) = Vm::get().current_env() {
            // SAFETY: this value owns the global reference.
            unsafe { jni!(env, DeleteGlobalRef, self.0) };
        }
    }
}

impl Drop for Weak {
    fn drop(&mut self) {
        if let Some(env) = Vm::get().current_env() {
            // SAFETY: this value owns the weak reference.
            unsafe { jni!(env, DeleteWeakGlobalRef, self.0) };
        }
    }
}

impl Env {
    /// Trades a local reference for a global one.
    ///
    /// # Safety
    /// `local` is null, or a local reference of this thread that nobody uses afterwards.
    pub(crate) unsafe fn adopt(&self, local: sys::jobject) -> Option<Object> {
        if local.is_null() {
            return None;
        }
        // SAFETY: the caller vouches for `local`.
        let global = unsafe {
            let global = jni!(self, NewGlobalRef, local);
            jni!(self, DeleteLocalRef, local);
            global
        };
        (!global.is_null()).then(|| Object(global))
    }

    /// Takes the result of a JNI function that returns null only when it fails.
    ///
    /// # Safety
    /// As for `adopt`.
    pub(crate) unsafe fn adopt_new(&self, local: sys::jobject) -> Result<Object> {
        self.check()?;
        // SAFETY: the caller vouches for `local`.
        unsafe { self.adopt(local) }.ok_or(Error::Missing("memory for a reference"))
    }

    pub fn retain(&self, object: &Object) -> Result<Object> {
        // SAFETY: `object` is valid.
        let global = unsafe { jni!(self, NewGlobalRef, object.0) };
        (!global.is_null()).then(|| Object(global)).ok_or(Error::Missing("memory for a reference"))
    }

    pub fn downgrade(&self, object: &Object) -> Result<Weak> {
        // SAFETY: `object` is valid.
        let weak = unsafe { jni!(self, NewWeakGlobalRef, object.0) };
        self.check().map(|()| Weak(weak))
    }

    pub fn upgrade(&self, weak: &Weak) -> Option<Object> {
        // SAFETY: `weak` is valid, and the new local reference is ours.
        unsafe { self.adopt(jni!(self, NewLocalRef, weak.0)) }
    }

    pub fn is_collected(&self, weak: &Weak) -> bool {
        // SAFETY: `weak` is valid.
        unsafe { self.jni().is_same_object(weak.0, null_mut()) }
    }

    pub fn refers_to(&self, weak: &Weak, object: &Object) -> bool {
        // SAFETY: both references are valid.
        unsafe { self.jni().is_same_object(weak.0, object.0) }
    }

    pub fn is_same(&self, left: &Object, right: &Object) -> bool {
        // SAFETY: both references are valid.
        unsafe { self.jni().is_same_object(left.0, right.0) }
    }

    /// The number that [`Env::set_tag`] gave the object, or zero.
    pub fn tag(&self, object: &Object) -> i64 {
        // SAFETY: `object` is valid.
        unsafe { self.jvmti().get_tag(object.0) }.unwrap_or(0)
    }

    /// The program cannot see a tag, and it does not keep the object alive.
    pub fn set_tag(&self, object: &Object, tag: i64) -> Result<()> {
        // SAFETY: `object` is valid.
        Ok(unsafe { self.jvmti().set_tag(object.0, tag) }?)
    }

    /// For a native method to return. It is null, with an exception pending, if the heap is full.
    pub fn returned_string(&self, text: &str) -> sys::jstring {
        self.jni().new_string(text).unwrap_or(null_mut())
    }

    /// # Safety
    /// `string` is an argument of that type to the running native method.
    pub unsafe fn passed_string(&self, string: sys::jstring) -> Option<String> {
        // SAFETY: the caller's.
        (!string.is_null()).then(|| unsafe { self.jni().get_string_lossy(string) })?
    }

    /// `None` for what is not a string.
    pub fn text(&self, object: &Object) -> Option<String> {
        let is_string = self.is_instance(object, &self.jdk_class("java/lang/String").ok()?);
        // SAFETY: `object` is a string.
        is_string.then(|| unsafe { self.jni().get_string_lossy(object.0) })?
    }

    pub fn new_string(&self, text: &str) -> Result<Object> {
        let string = self.jni().new_string(text).unwrap_or(null_mut());
        // SAFETY: `string` is a fresh local reference or null.
        unsafe { self.adopt_new(string) }
    }
}
