//! Copying the elements of primitive arrays out of the heap and back.

use std::ops::Range;

use crate::env::jni;
use crate::{Array, Env, Error, Result};

/// A copy of an array's elements, aligned for any of them.
pub struct Elements {
    words: Vec<u64>,
    element_tag: char,
    length: usize,
}

impl Elements {
    fn zeroed(element_tag: char, length: usize) -> Result<Self> {
        let mut elements = Self { words: Vec::new(), element_tag, length };
        let words = (length * elements.element_size()).div_ceil(size_of::<u64>());
        elements.words.try_reserve_exact(words).map_err(|_| Error::Missing("memory for a copy of an array"))?;
        elements.words.resize(words, 0);
        Ok(elements)
    }

    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self::zeroed(self.element_tag, self.length)?;
        copy.words.copy_from_slice(&self.words);
        Ok(copy)
    }

    fn element_size(&self) -> usize {
        match self.element_tag {
            'Z' | 'B' => 1,
            'C' | 'S' => 2,
            'I' | 'F' => 4,
            _ => 8,
        }
    }

    pub fn length(&self) -> usize {
        self.length
    }

    pub fn as_mut_ptr(&mut self) -> *mut u64 {
        self.words.as_mut_ptr()
    }

    /// The bits of one element, zero-extended.
    #[inline]
    pub fn bits(&self, index: usize) -> u64 {
        let (size, offset) = (self.element_size(), index * self.element_size());
        (self.words[offset / 8] >> (8 * (offset % 8))) & (u64::MAX >> (64 - 8 * size))
    }
}

/// Calls the one of eight JNI functions that is for the array's type.
macro_rules! region {
    ($env:expr, $array:expr, $start:expr, $length:expr, $buffer:expr, $($tag:literal $function:ident)*) => {
        match $array.element_tag() {
            $($tag => jni!($env, $function, $array.object().raw(), $start, $length, $buffer.cast()),)*
            _ => return Err(Error::Missing("primitives in that array")),
        }
    };
}

impl Env {
    /// Holds up no collection.
    pub fn copy_elements(&self, array: &Array) -> Result<Elements> {
        let mut copy = Elements::zeroed(array.element_tag(), array.length() as usize)?;
        // SAFETY: the copy has room for every element.
        unsafe {
            region!(self, array, 0, array.length(), copy.as_mut_ptr(),
                'Z' GetBooleanArrayRegion 'B' GetByteArrayRegion 'C' GetCharArrayRegion 'S' GetShortArrayRegion
                'I' GetIntArrayRegion 'J' GetLongArrayRegion 'F' GetFloatArrayRegion 'D' GetDoubleArrayRegion)
        }
        self.check().map(|()| copy)
    }

    pub fn write_elements(&self, array: &Array, from: &Elements, range: Range<usize>) -> Result<()> {
        if from.element_tag != array.element_tag() || range.start > range.end || range.end > from.length {
            return Err(Error::Missing("such elements"));
        }
        // SAFETY: the range lies within the copy, which has the array's type. JNI checks it against the array.
        unsafe {
            let first = from.words.as_ptr().byte_add(range.start * from.element_size());
            region!(self, array, range.start as i32, range.len() as i32, first,
                'Z' SetBooleanArrayRegion 'B' SetByteArrayRegion 'C' SetCharArrayRegion 'S' SetShortArrayRegion
                'I' SetIntArrayRegion 'J' SetLongArrayRegion 'F' SetFloatArrayRegion 'D' SetDoubleArrayRegion)
        }
        self.check()
    }
}
