//! How HotSpot stores references and classes in objects.

use crate::Vm;
use crate::flags::{is_off, is_on, static_field};

#[derive(Clone, Copy)]
pub struct ReferenceFormat {
    /// For references of 32 bits, the base and the shift.
    pub compression: Option<(i64, u32)>,
    /// Whether the class is in the upper 22 bits of the header's first word (JEP 450), and not in a word of its own.
    pub has_compact_headers: bool,
}

impl Vm {
    /// `None` unless classes take 32 bits, and objects move only at safepoints, so that reading a reference needs no
    /// barrier.
    pub fn reference_format(&self) -> Option<ReferenceFormat> {
        let stops_to_move = [c"UseG1GC", c"UseParallelGC", c"UseSerialGC", c"UseEpsilonGC"].into_iter().any(is_on);
        // JDK 27 always compresses them, and has no such flag.
        (stops_to_move && !is_off(c"UseCompressedClassPointers")).then_some(())?;
        let mut compression = None;
        if is_on(c"UseCompressedOops") {
            // Later releases dropped the structure around the two.
            let names = [[c"_narrow_oop._base", c"_narrow_oop._shift"], [c"_base", c"_shift"]];
            // SAFETY: vmStructs.cpp declares them as an `address` and an `int`.
            let read = |[base, shift]: [_; 2]| unsafe {
                static_field(c"CompressedOops", base).zip(static_field(c"CompressedOops", shift))
            };
            compression = Some(names.into_iter().find_map(read)?);
        }
        Some(ReferenceFormat { compression, has_compact_headers: is_on(c"UseCompactObjectHeaders") })
    }
}
