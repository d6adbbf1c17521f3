//! Making and reading arrays.

use std::ptr::null_mut;

use crate::env::jni;
use crate::{Env, Error, Object, Result, Value};

pub struct Array {
    object: Object,
    element_tag: char,
    length: i32,
}

impl Array {
    /// The first character of the element type's descriptor.
    pub fn element_tag(&self) -> char {
        self.element_tag
    }

    pub fn length(&self) -> i32 {
        self.length
    }
}

impl Env {
    pub fn new_byte_array(&self, bytes: &[u8]) -> Result<Object> {
        let length = i32::try_from(bytes.len()).map_err(|_| Error::Missing("array of that size"))?;
        // SAFETY: the array is new and as long as `bytes`.
        unsafe {
            let array = self.adopt_new(jni!(self, NewByteArray, length))?;
            jni!(self, SetByteArrayRegion, array.raw(), 0, length, bytes.as_ptr().cast());
            self.check().map(|()| array)
        }
    }

    pub fn new_object_array(&self, elements: &[Object]) -> Result<Object> {
        let length = i32::try_from(elements.len()).map_err(|_| Error::Missing("array of that size"))?;
        let element_class = self.jdk_class("java/lang/Object")?;
        // SAFETY: the array is new, long enough, and takes any object.
        unsafe {
            let array = self.adopt_new(jni!(self, NewObjectArray, length, element_class.raw(), null_mut()))?;
            for (index, element) in (0..).zip(elements) {
                jni!(self, SetObjectArrayElement, array.raw(), index, element.raw());
                self.check()?;
            }
            Ok(array)
        }
    }

    pub fn as_array(&self, object: &Object) -> Option<Array> {
        let element_tag = self.class_name(&self.class_of(object).ok()?).ok()?.strip_prefix('[')?.chars().next()?;
        // SAFETY: the class's name says that `object` is an array.
        let length = unsafe { jni!(self, GetArrayLength, object.raw()) };
        Some(Array { object: self.retain(object).ok()?, element_tag, length })
    }

    /// `None` if the index is out of bounds.
    pub fn element(&self, array: &Array, index: i32) -> Option<Value> {
        if !(0..array.length).contains(&index) {
            return None;
        }
        macro_rules! get {
            ($function:ident) => {{
                let mut element = Default::default();
                // SAFETY: the function is the one for the element type, and there is room for one element.
                unsafe { jni!(self, $function, array.object.raw(), index, 1, &mut element) };
                self.check().ok()?;
                element
            }};
        }
        Some(match array.element_tag {
            'Z' => Value::Int(i32::from(get!(GetBooleanArrayRegion))),
            'B' => Value::Int(i32::from(get!(GetByteArrayRegion))),
            'C' => Value::Int(i32::from(get!(GetCharArrayRegion))),
            'S' => Value::Int(i32::from(get!(GetShortArrayRegion))),
            'I' => Value::Int(get!(GetIntArrayRegion)),
            'J' => Value::Long(get!(GetLongArrayRegion)),
            'F' => Value::Float(get!(GetFloatArrayRegion)),
            'D' => Value::Double(get!(GetDoubleArrayRegion)),
            // SAFETY: the array holds references, and the result is a fresh one or null.
            _ => Value::Reference(unsafe { self.adopt(jni!(self, GetObjectArrayElement, array.object.raw(), index)) }),
        })
    }
}
