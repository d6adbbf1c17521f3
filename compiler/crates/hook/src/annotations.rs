//! Steps over annotations (JVMS 4.7.16).

use hotstub_classfile::{Error, Reader, Result};

/// Keeps a crafted annotation from overflowing the stack.
const MAX_NESTING: usize = 64;

const MALFORMED: Error = Error::Malformed("annotation");

pub(crate) fn skip_annotation(reader: &mut Reader<'_>, depth: usize) -> Result<()> {
    let _type = reader.u16()?;
    skip_pairs(reader, depth)
}

/// The elements that follow an annotation's type.
pub(crate) fn skip_pairs(reader: &mut Reader<'_>, depth: usize) -> Result<()> {
    (0..reader.u16()?).try_for_each(|_| {
        let _name = reader.u16()?;
        skip_value(reader, depth + 1)
    })
}

pub(crate) fn skip_value(reader: &mut Reader<'_>, depth: usize) -> Result<()> {
    match reader.u8()? {
        _ if depth > MAX_NESTING => Err(MALFORMED),
        b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' | b's' | b'c' => reader.take(2).map(drop),
        b'e' => reader.take(4).map(drop),
        b'@' => skip_annotation(reader, depth),
        b'[' => (0..reader.u16()?).try_for_each(|_| skip_value(reader, depth + 1)),
        _ => Err(MALFORMED),
    }
}
