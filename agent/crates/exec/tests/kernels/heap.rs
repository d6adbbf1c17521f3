//! Arrays that touch an unmapped page at one end, chosen at random, and have known bytes around the other.

use fastrand::Rng;
use hotstub_ir::{ArrayInfo, Bits, ClassId, Elem, FieldRef, Heap};

const PAGE: usize = 4096;
const FILLER: u8 = 0xa5;

struct Array {
    elem: Elem,
    length: usize,
    /// With a guard page at each end.
    mapping: *mut u8,
    usable_bytes: usize,
    start: usize,
}

impl Array {
    fn new(elem: Elem, contents: &[u8], rng: &mut Rng) -> Array {
        let usable_bytes = (contents.len() + 1).next_multiple_of(PAGE);
        let start = if rng.bool() { 0 } else { usable_bytes - contents.len() };
        // SAFETY: the mapping is new, and all that is written lies in the part that was made writable.
        let mapping = unsafe {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            let mapping =
                libc::mmap(std::ptr::null_mut(), usable_bytes + 2 * PAGE, libc::PROT_NONE, flags, -1, 0).cast::<u8>();
            assert_eq!(libc::mprotect(mapping.add(PAGE).cast(), usable_bytes, libc::PROT_READ | libc::PROT_WRITE), 0);
            mapping.add(PAGE).write_bytes(FILLER, usable_bytes);
            mapping.add(PAGE + start).copy_from(contents.as_ptr(), contents.len());
            mapping
        };
        Array { elem, length: contents.len() / elem.size() as usize, mapping, usable_bytes, start }
    }

    /// The bytes before the array, its own, and those after it.
    fn bytes(&self) -> [&[u8]; 3] {
        // SAFETY: the usable part is mapped and filled, and no kernel runs while the slices are in use.
        let usable = unsafe { std::slice::from_raw_parts(self.mapping.add(PAGE), self.usable_bytes) };
        let (before, rest) = usable.split_at(self.start);
        let (own, after) = rest.split_at(self.length * self.elem.size() as usize);
        [before, own, after]
    }

    fn element(&self, index: usize) -> Option<Bits> {
        let bytes = self.bytes()[1].chunks(self.elem.size() as usize).nth(index)?;
        Some(self.elem.extend(bytes.iter().rev().fold(0, |raw, &byte| raw << 8 | i64::from(byte))))
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        // SAFETY: the array owns the mapping.
        unsafe { libc::munmap(self.mapping.cast(), self.usable_bytes + 2 * PAGE) };
    }
}

/// An array's handle is its position plus one.
#[derive(Default)]
pub struct GuardedHeap {
    arrays: Vec<Array>,
}

impl GuardedHeap {
    pub fn add(&mut self, elem: Elem, values: &[Bits], rng: &mut Rng) -> Bits {
        let bytes: Vec<u8> =
            values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(elem.size() as usize)).collect();
        self.arrays.push(Array::new(elem, &bytes, rng));
        self.arrays.len() as Bits
    }

    pub fn copy(&self, rng: &mut Rng) -> GuardedHeap {
        GuardedHeap { arrays: self.arrays.iter().map(|array| Array::new(array.elem, array.bytes()[1], rng)).collect() }
    }

    fn get(&self, handle: Bits) -> Option<&Array> {
        self.arrays.get(usize::try_from(handle - 1).ok()?)
    }

    pub fn pointer(&self, handle: Bits) -> *mut u8 {
        let array = self.get(handle).unwrap();
        array.mapping.wrapping_add(PAGE + array.start)
    }

    pub fn set_byte(&self, handle: Bits, offset: i64, byte: u8) {
        assert!((offset as usize) < self.get(handle).unwrap().bytes()[1].len());
        // SAFETY: the offset was just checked, and no slice of the array is in use.
        unsafe { self.pointer(handle).add(offset as usize).write(byte) };
    }

    /// Of all the arrays, one after the other.
    pub fn elements(&self) -> Vec<(Elem, Bits)> {
        self.arrays
            .iter()
            .flat_map(|array| (0..array.length).filter_map(|index| Some((array.elem, array.element(index)?))))
            .collect()
    }

    pub fn surroundings_are_untouched(&self) -> bool {
        self.arrays
            .iter()
            .map(Array::bytes)
            .all(|[before, _, after]| before.iter().chain(after).all(|&byte| byte == FILLER))
    }
}

impl Heap for GuardedHeap {
    fn class_of(&self, _: Bits) -> Option<ClassId> {
        None
    }

    fn is_instance(&self, _: Bits, _: ClassId) -> bool {
        false
    }

    fn field(&self, _: Option<Bits>, _: &FieldRef) -> Option<Bits> {
        None
    }

    fn array(&self, object: Bits) -> Option<ArrayInfo> {
        self.get(object).map(|array| ArrayInfo { elem: Some(array.elem), length: array.length as i32 })
    }

    fn element(&self, array: Bits, index: i32) -> Option<Bits> {
        self.get(array)?.element(usize::try_from(index).ok()?)
    }

    fn is_plain_direct(&self, _: Bits) -> bool {
        false
    }
}
