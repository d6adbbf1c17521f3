//! The compiler's read-only view of the running program's objects.

use crate::{Bits, ClassId, Elem, FieldRef};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayInfo {
    /// `None` for references.
    pub elem: Option<Elem>,
    pub length: i32,
}

/// How objects lie in memory, for a kernel that follows references.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObjectLayout {
    /// For references of 32 bits: an address is the base plus the reference, shifted left by so much. Null is 0.
    pub compression: Option<(i64, u32)>,
    /// The 32 bits at this offset, shifted right by so much, are [`Heap::class_word`].
    pub class_word: (i32, u32),
    pub length_offset: i32,
    /// Of the first element, for each of [`Elem::ALL`] and then for references.
    pub element_offsets: [i32; 9],
}

impl ObjectLayout {
    /// HotSpot's for a heap of some gigabytes.
    pub const USUAL: ObjectLayout =
        ObjectLayout { compression: Some((0, 3)), class_word: (8, 0), length_offset: 12, element_offsets: [16; 9] };

    pub fn element_offset(&self, elem: Option<Elem>) -> i32 {
        self.element_offsets[elem.map_or(Elem::ALL.len(), |elem| elem as usize)]
    }

    pub fn reference_size(&self) -> u32 {
        if self.compression.is_some() { 4 } else { 8 }
    }
}

/// Objects are handles: 0 is null, and one object has one handle. The answers only steer speculation,
/// so they may be stale. Every method takes null and objects of the wrong class, and says `None` or `false`.
pub trait Heap {
    fn class_of(&self, object: Bits) -> Option<ClassId>;

    fn is_instance(&self, object: Bits, class: ClassId) -> bool;

    /// No object means a static field; its class is already initialised.
    fn field(&self, object: Option<Bits>, field: &FieldRef) -> Option<Bits>;

    fn array(&self, object: Bits) -> Option<ArrayInfo>;

    /// An element of an array of any type.
    fn element(&self, array: Bits, index: i32) -> Option<Bits>;

    /// See [`Op::IsPlainDirect`](crate::Op).
    fn is_plain_direct(&self, object: Bits) -> bool;

    /// A byte of a direct buffer. A heap may always decline.
    fn off_heap_byte(&self, _address: i64) -> Option<u8> {
        None
    }

    /// `None` unless a kernel may read references without a barrier. This and the next two are facts, and never stale.
    fn layout(&self) -> Option<ObjectLayout> {
        None
    }

    /// What marks the objects of a class, of which the heap has shown one.
    fn class_word(&self, _class: ClassId) -> Option<u32> {
        None
    }

    /// Of an instance field, from the start of the object.
    fn field_offset(&self, _field: &FieldRef) -> Option<i32> {
        None
    }
}

pub(crate) struct NoObjects;

impl Heap for NoObjects {
    fn class_of(&self, _: Bits) -> Option<ClassId> {
        None
    }

    fn is_instance(&self, _: Bits, _: ClassId) -> bool {
        false
    }

    fn field(&self, _: Option<Bits>, _: &FieldRef) -> Option<Bits> {
        None
    }

    fn array(&self, _: Bits) -> Option<ArrayInfo> {
        None
    }

    fn element(&self, _: Bits, _: i32) -> Option<Bits> {
        None
    }

    fn is_plain_direct(&self, _: Bits) -> bool {
        false
    }
}
