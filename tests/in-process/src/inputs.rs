//! The variables and the data of one call.

use std::fmt;

use crate::language::{Type, Value};

#[derive(Clone, Default)]
pub struct Inputs {
    pub variables: Vec<Value>,
    /// For each sequence. `None` is null.
    pub windows: Vec<Option<Window>>,
    pub memories: Vec<Memory>,
    /// Arrays of rows, and for each sequence the one that it is picked from.
    pub matrices: Vec<Vec<Option<Window>>>,
    pub matrix_of: Vec<Option<usize>>,
}

#[derive(Clone)]
pub struct Memory {
    /// Of an array. `None` is off the heap.
    pub element: Option<Type>,
    pub bytes: Vec<u8>,
}

/// The bytes of a memory that a sequence shows.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub memory: usize,
    pub start: usize,
    pub length: usize,
    pub element: Type,
    pub is_latin1: bool,
    pub is_big_endian: bool,
    pub is_read_only: bool,
    /// Off the heap: whether it stands for a file, which may be cut short.
    pub is_mapped: bool,
}

impl Window {
    pub fn width(self) -> usize {
        if self.is_latin1 { 1 } else { self.element.size() as usize }
    }

    fn in_order(self, bits: u64) -> u64 {
        if self.is_big_endian { bits.swap_bytes() >> (64 - 8 * self.width()) } else { bits }
    }

    #[inline]
    pub fn read(self, bytes: &[u8]) -> Value {
        let bits = match self.width() {
            1 => bytes[0].into(),
            2 => u16::from_le_bytes(*bytes.first_chunk().expect("a whole element")).into(),
            4 => u32::from_le_bytes(*bytes.first_chunk().expect("a whole element")).into(),
            _ => u64::from_le_bytes(*bytes.first_chunk().expect("a whole element")),
        };
        Value::from_bits(self.element, self.in_order(bits) as i64)
    }

    #[inline]
    pub fn write(self, bytes: &mut [u8], value: Value) {
        let written = self.in_order(value.bits() as u64).to_le_bytes();
        match self.width() {
            1 => bytes[0] = written[0],
            2 => bytes[..2].copy_from_slice(&written[..2]),
            4 => bytes[..4].copy_from_slice(&written[..4]),
            _ => bytes[..8].copy_from_slice(&written),
        }
    }
}

impl fmt::Display for Inputs {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 24;
        self.variables.iter().enumerate().try_for_each(|(number, value)| write!(out, "v{number} = {value}; "))?;
        for (number, window) in self.windows.iter().enumerate() {
            let Some(window) = window else { continue };
            let bytes = &self.memories[window.memory].bytes[window.start..][..window.length];
            let elements = bytes.chunks_exact(window.width()).take(SHOWN).map(|bytes| window.read(bytes).to_string());
            write!(out, "\na{number} is {window:?}, and starts {}", Vec::from_iter(elements).join(", "))?;
        }
        Ok(())
    }
}
