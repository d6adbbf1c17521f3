//! Moves the bytecode indices in the type annotations of a method's code (JVMS 4.7.20).

use hotstub_classfile::write::Put;
use hotstub_classfile::{Error, Reader, Result};

use super::relocation::Relocation;
use super::tables::{copy_rows, put_indices};
use hotstub_classfile::annotations::skip_annotation;

// Target types.
const LOCAL_VARIABLE: u8 = 0x40;
const RESOURCE_VARIABLE: u8 = 0x41;
const EXCEPTION_PARAMETER: u8 = 0x42;
const INSTANCEOF: u8 = 0x43;
const CAST: u8 = 0x47;
const METHOD_REFERENCE_TYPE_ARGUMENT: u8 = 0x4b;

const MALFORMED: Error = Error::Malformed("type annotation");

pub(super) fn relocate(data: &[u8], relocation: &Relocation) -> Result<Vec<u8>> {
    let mut out = Vec::with_capacity(data.len());
    copy_rows(&mut Reader::new(data), &mut out, |annotation, out| {
        copy_target(annotation, relocation, out)?;
        let start = annotation.position();
        let path_length = annotation.u8()?;
        annotation.take(2 * usize::from(path_length))?;
        skip_annotation(annotation, 0)?;
        out.extend_from_slice(annotation.since(start));
        Ok(())
    })?;
    Ok(out)
}

fn copy_target(reader: &mut Reader<'_>, relocation: &Relocation, out: &mut Vec<u8>) -> Result<()> {
    let target_type = reader.u8()?;
    out.push(target_type);
    match target_type {
        LOCAL_VARIABLE | RESOURCE_VARIABLE => copy_rows(reader, out, |range, out| {
            put_indices(&relocation.span(range.u16()?, range.u16()?)?, out)?;
            out.put_u16(range.u16()?);
            Ok(())
        })?,
        EXCEPTION_PARAMETER => out.put_u16(reader.u16()?),
        INSTANCEOF..=METHOD_REFERENCE_TYPE_ARGUMENT => {
            put_indices(&[relocation.instruction(reader.u16()?.into())?], out)?;
            if target_type >= CAST {
                out.push(reader.u8()?);
            }
        }
        _ => return Err(MALFORMED),
    }
    Ok(())
}
