//! HotSpot's own structures, by the offsets that it exports for debuggers.
//!
//! The JVM may free them at any time, so they are read as a file: a stale address gives an error or nonsense, never a fault.

use std::ffi::CStr;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use crate::env::jni;
use crate::flags::{field_offset, static_field};
use crate::{Env, MethodId, Object, Value, sys};

const MOST_WORDS: usize = 1 << 17;

impl Env {
    /// Of HotSpot's `InstanceKlass`.
    pub(crate) fn class_address(&self, class: &Object) -> Option<u64> {
        let holder = self.jdk_class("jdk/internal/misc/Unsafe").ok()?;
        let found = self.read_named(None, &holder, "theUnsafe", "Ljdk/internal/misc/Unsafe;")?;
        let Value::Reference(Some(the_unsafe)) = found else { return None };
        self.is_instance(class, &self.jdk_class("java/lang/Class").ok()?).then_some(())?;
        // SAFETY: the offset is an `int`, and lies inside every `Class`. The arguments fit the method's descriptor.
        unsafe {
            let offset = static_field::<i32>(c"java_lang_Class", c"_klass_offset")?;
            let get_long = self.jni().get_method_id(holder.raw(), "getLong", "(Ljava/lang/Object;J)J");
            self.check().ok()?;
            let arguments = [sys::jvalue { l: class.raw() }, sys::jvalue { j: offset.into() }];
            let address = jni!(self, CallLongMethodA, the_unsafe.raw(), get_long?, arguments.as_ptr());
            self.check().ok().map(|()| address as u64)
        }
    }
}

pub(crate) struct Memory(File);

impl Memory {
    pub(crate) fn open() -> Option<Self> {
        File::open("/proc/self/mem").ok().map(Self)
    }

    /// As many of them as are mapped.
    pub(crate) fn words(&self, address: u64, count: usize) -> Vec<u64> {
        let mut bytes = vec![0; 8 * count.min(MOST_WORDS)];
        let length = self.0.read_at(&mut bytes, address).unwrap_or(0);
        bytes[..length].as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word)).collect()
    }

    pub(crate) fn bytes(&self, range: Range<u64>) -> Option<Vec<u8>> {
        let mut bytes = vec![0; usize::try_from(range.end.checked_sub(range.start)?).ok()?];
        self.0.read_exact_at(&mut bytes, range.start).ok().map(|()| bytes)
    }

    pub(crate) fn field(&self, object: u64, class: &CStr, name: &CStr) -> Option<u64> {
        self.words(object.checked_add(field_offset(class, name)?)?, 1).pop()
    }

    /// From JDK 26 on an id no longer points to its method. The class lists both ids and methods by their number.
    pub(crate) fn find_method(&self, class: u64, id: MethodId) -> Option<u64> {
        let list = |name| {
            let start = self.field(class, c"InstanceKlass", name)?;
            Some(self.words(start.checked_add(8)?, self.words(start, 1).pop()? as u32 as usize))
        };
        let number = list(c"_methods_jmethod_ids")?.iter().position(|&listed| listed == id.raw() as u64)?;
        let has_number = |&method: &u64| {
            let constants = self.field(method, c"Method", c"_constMethod");
            constants.and_then(|it| self.field(it, c"ConstMethod", c"_method_idnum")).map(|it| it as u16)
                == Some(number as u16)
        };
        let methods = list(c"_methods")?;
        methods.get(number).into_iter().chain(&methods).copied().find(has_number)
    }
}
