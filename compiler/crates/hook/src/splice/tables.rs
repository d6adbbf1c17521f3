//! Moves the bytecode indices in a method's tables.

use hotstub_classfile::stack_map::{self, FrameLocals, StackMapFrame, VerificationType};
use hotstub_classfile::write::Put;
use hotstub_classfile::{Handler, Reader, Result};

use super::relocation::Relocation;

pub(super) fn put_indices(indices: &[u32], out: &mut Vec<u8>) -> Result<()> {
    indices.iter().try_for_each(|&index| out.put_short(index, "the method"))
}

/// Copies a table's 16-bit count, and has `row` copy each row.
pub(super) fn copy_rows(
    table: &mut Reader<'_>,
    out: &mut Vec<u8>,
    mut row: impl FnMut(&mut Reader<'_>, &mut Vec<u8>) -> Result<()>,
) -> Result<()> {
    let count = table.u16()?;
    out.put_u16(count);
    (0..count).try_for_each(|_| row(table, out))
}

pub(super) fn handlers(handlers: &[Handler], relocation: &Relocation, out: &mut Vec<u8>) -> Result<()> {
    out.put_short(handlers.len(), "the exception table")?;
    for handler in handlers {
        let (start, end) = (relocation.boundary(handler.start)?, relocation.boundary(handler.end)?);
        put_indices(&[start, end, relocation.entry(handler.target)?], out)?;
        out.put_u16(handler.catch_type);
    }
    Ok(())
}

pub(super) fn lines(data: &[u8], relocation: &Relocation) -> Result<Vec<u8>> {
    let mut out = Vec::with_capacity(data.len());
    copy_rows(&mut Reader::new(data), &mut out, |row, out| {
        put_indices(&[relocation.boundary(row.u16()?.into())?], out)?;
        out.put_u16(row.u16()?);
        Ok(())
    })?;
    Ok(out)
}

/// A `LocalVariableTable` or a `LocalVariableTypeTable`.
pub(super) fn variables(data: &[u8], relocation: &Relocation) -> Result<Vec<u8>> {
    const NAME_TYPE_AND_SLOT: usize = 6;
    let mut out = Vec::with_capacity(data.len());
    copy_rows(&mut Reader::new(data), &mut out, |row, out| {
        put_indices(&relocation.span(row.u16()?, row.u16()?)?, out)?;
        out.extend_from_slice(row.take(NAME_TYPE_AND_SLOT)?);
        Ok(())
    })?;
    Ok(out)
}

/// An instruction's frame moves to its landing. Inserted code changes no local's type, so its frames repeat the locals.
pub(super) fn frames(mut frames: Vec<StackMapFrame>, relocation: &Relocation) -> Result<Vec<u8>> {
    for frame in &mut frames {
        for entry in frame.types_mut() {
            if let VerificationType::Uninitialized(allocation) = entry {
                *allocation = relocation.instruction(*allocation)?;
            }
        }
        frame.bci = relocation.landing(frame.bci)?;
    }
    for insertion in relocation.insertions() {
        let start = relocation.instruction(insertion.at)? - insertion.before_length();
        for &(offset, top) in &insertion.frames {
            frames.push(StackMapFrame { bci: start + offset, locals: FrameLocals::Same, stack: Vec::from_iter(top) });
        }
    }
    frames.sort_by_key(|frame| frame.bci);
    stack_map::write(&frames)
}
