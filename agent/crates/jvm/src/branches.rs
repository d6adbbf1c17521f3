//! HotSpot's own counts of a method's branches, from its `MethodData`.
//!
//! The JVM may free that at any time, so it is read as a file: a stale address gives an error or nonsense, never a fault.

use std::ffi::CStr;
use std::fs::File;
use std::os::unix::fs::FileExt;

use crate::env::jni;
use crate::flags::{field_offset, static_field};
use crate::{Env, MethodId, Object, Value, sys};

/// `DataLayout::branch_data_tag`.
const BRANCH_TAG: u8 = 7;
const LARGEST_PROFILE: u32 = 1 << 20;
const MOST_WORDS: usize = LARGEST_PROFILE as usize / 8;

/// More than a profile has before its records, and for each byte of bytecode.
const HEADER_WORDS: usize = 128;
const WORDS_PER_BYTECODE: usize = 8;

pub struct BranchProfile(Vec<u64>);

pub struct BranchCounts {
    pub taken: u64,
    pub not_taken: u64,
}

impl Env {
    /// `None` if HotSpot has not profiled the method, which is one of `class` with that many bytes of bytecode.
    pub fn branch_profile(&self, class: &Object, method: MethodId, code_length: usize) -> Option<BranchProfile> {
        let memory = Memory(File::open("/proc/self/mem").ok()?);
        let method = memory.find_method(self.class_address(class)?, method)?;
        let data = memory.field(method, c"Method", c"_method_data").filter(|&data| data != 0)?;
        // Later releases do not tell its size, so this reads enough, and the first match counts.
        Some(BranchProfile(memory.words(data, HEADER_WORDS + WORDS_PER_BYTECODE * code_length)))
    }

    /// Of HotSpot's `InstanceKlass`.
    fn class_address(&self, class: &Object) -> Option<u64> {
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

struct Memory(File);

impl Memory {
    /// As many of them as are mapped.
    fn words(&self, address: u64, count: usize) -> Vec<u64> {
        let mut bytes = vec![0; 8 * count.min(MOST_WORDS)];
        let length = self.0.read_at(&mut bytes, address).unwrap_or(0);
        bytes[..length].as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word)).collect()
    }

    fn field(&self, object: u64, class: &CStr, name: &CStr) -> Option<u64> {
        self.words(object.checked_add(field_offset(class, name)?)?, 1).pop()
    }

    /// From JDK 26 on an id no longer points to its method. The class lists both ids and methods by their number.
    fn find_method(&self, class: u64, id: MethodId) -> Option<u64> {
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

impl BranchProfile {
    /// The sizes of other records differ between releases, so this looks for a header with the tag and the index,
    /// followed by a count, an aligned displacement and a count.
    pub fn at(&self, bci: u32) -> Option<BranchCounts> {
        self.0.windows(4).find_map(|cells| {
            let is_header = cells[0] as u8 == BRANCH_TAG && u32::from((cells[0] >> 16) as u16) == bci;
            let is_displacement = cells[2] % 8 == 0 && (cells[2] as i32).unsigned_abs() <= LARGEST_PROFILE;
            let count = |cell: u64| u64::from(cell as u32);
            (is_header && is_displacement).then(|| BranchCounts { taken: count(cells[1]), not_taken: count(cells[3]) })
        })
    }
}
