//! Finds annotations, and steps over them (JVMS 4.7.16).

use crate::layout::{ClassLayout, MemberLayout};
use crate::{Error, Pool, Reader, Result};

/// Keeps a crafted annotation from overflowing the stack.
const MAX_NESTING: usize = 64;

const MALFORMED: Error = Error::Malformed("annotation");

/// The annotation with this descriptor among those of one attribute, from its number of elements on.
pub fn find<'a>(pool: &Pool<impl AsRef<[u8]>>, attribute: &'a [u8], descriptor: &str) -> Result<Option<Reader<'a>>> {
    let mut annotations = Reader::new(attribute);
    for _ in 0..annotations.u16()? {
        if pool.raw_utf8(annotations.u16()?)? == descriptor.as_bytes() {
            return Ok(Some(annotations));
        }
        skip_pairs(&mut annotations, 0)?;
    }
    Ok(None)
}

/// Like [`find`], among all annotations of a member.
pub fn of_member<'a>(
    class: &ClassLayout<'_>,
    member: &MemberLayout<'a>,
    descriptor: &str,
) -> Result<Option<Reader<'a>>> {
    for attribute in member.attributes.clone() {
        if let b"RuntimeVisibleAnnotations" | b"RuntimeInvisibleAnnotations" = class.pool.raw_utf8(attribute.name)?
            && let Some(found) = find(&class.pool, attribute.data, descriptor)?
        {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

pub fn skip_annotation(reader: &mut Reader<'_>, depth: usize) -> Result<()> {
    let _type = reader.u16()?;
    skip_pairs(reader, depth)
}

/// The elements that follow an annotation's type.
pub fn skip_pairs(reader: &mut Reader<'_>, depth: usize) -> Result<()> {
    (0..reader.u16()?).try_for_each(|_| {
        let _name = reader.u16()?;
        skip_value(reader, depth + 1)
    })
}

pub fn skip_value(reader: &mut Reader<'_>, depth: usize) -> Result<()> {
    match reader.u8()? {
        _ if depth > MAX_NESTING => Err(MALFORMED),
        b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' | b's' | b'c' => reader.take(2).map(drop),
        b'e' => reader.take(4).map(drop),
        b'@' => skip_annotation(reader, depth),
        b'[' => (0..reader.u16()?).try_for_each(|_| skip_value(reader, depth + 1)),
        _ => Err(MALFORMED),
    }
}
