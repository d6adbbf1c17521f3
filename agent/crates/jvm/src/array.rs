//! Making and reading arrays.

use std::ptr::null_mut;
use std::sync::OnceLock;

use crate::env::jni;
use crate::{Class, Env, Error, Object, Result, Value};

pub struct Array {
    object: Object,
    element_tag: char,
    length: i32,
}

impl Array {
    pub fn object(&self) -> &Object {
        &self.object
    }

    /// The descriptor of a primitive element, or `L` for any reference.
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

    /// A new array of zeros with the type and length of a primitive one.
    pub fn new_array_like(&self, model: &Array) -> Result<Array> {
        let Array { element_tag, length, .. } = *model;
        // SAFETY: each function returns a fresh reference or null.
        let object = unsafe {
            self.adopt_new(match element_tag {
                'Z' => jni!(self, NewBooleanArray, length),
                'B' => jni!(self, NewByteArray, length),
                'C' => jni!(self, NewCharArray, length),
                'S' => jni!(self, NewShortArray, length),
                'I' => jni!(self, NewIntArray, length),
                'J' => jni!(self, NewLongArray, length),
                'F' => jni!(self, NewFloatArray, length),
                'D' => jni!(self, NewDoubleArray, length),
                _ => null_mut(),
            })
        }?;
        Ok(Array { object, element_tag, length })
    }

    pub fn as_array(&self, object: &Object) -> Option<Array> {
        static CLASSES: OnceLock<Vec<(char, Class)>> = OnceLock::new();
        let classes = CLASSES.get_or_init(|| {
            let names = ["[Ljava/lang/Object;", "[J", "[B", "[I", "[C", "[S", "[F", "[D", "[Z"];
            names.into_iter().filter_map(|name| Some((name.chars().nth(1)?, self.jdk_class(name).ok()?))).collect()
        });
        let &(element_tag, _) = classes.iter().find(|(_, class)| self.is_instance(object, class))?;
        // SAFETY: `object` is an instance of an array class.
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
