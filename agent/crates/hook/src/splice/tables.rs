//! Moves the bytecode indices in a method's tables.

use hotstub_classfile::stack_map::{self, FrameLocals, StackMapFrame, VerificationType};
use hotstub_classfile::write::{PoolBuilder, Put};
use hotstub_classfile::{Handler, Reader, Result};

use super::relocation::Relocation;
use crate::hook_code::OBJECT;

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

pub(super) fn handlers(handlers: &[Handler], relocation: &Relocation<'_>, out: &mut Vec<u8>) -> Result<()> {
    out.put_short(handlers.len(), "the exception table")?;
    for handler in handlers {
        let (start, end) = (relocation.boundary(handler.start)?, relocation.boundary(handler.end)?);
        put_indices(&[start, end, relocation.entry(handler.target)?], out)?;
        out.put_u16(handler.catch_type);
    }
    Ok(())
}

pub(super) fn lines(data: &[u8], relocation: &Relocation<'_>) -> Result<Vec<u8>> {
    let mut out = Vec::with_capacity(data.len());
    copy_rows(&mut Reader::new(data), &mut out, |row, out| {
        put_indices(&[relocation.boundary(row.u16()?.into())?], out)?;
        out.put_u16(row.u16()?);
        Ok(())
    })?;
    Ok(out)
}

/// A `LocalVariableTable` or a `LocalVariableTypeTable`.
pub(super) fn variables(data: &[u8], relocation: &Relocation<'_>) -> Result<Vec<u8>> {
    const NAME_TYPE_AND_SLOT: usize = 6;
    let mut out = Vec::with_capacity(data.len());
    copy_rows(&mut Reader::new(data), &mut out, |row, out| {
        put_indices(&relocation.span(row.u16()?, row.u16()?)?, out)?;
        out.extend_from_slice(row.take(NAME_TYPE_AND_SLOT)?);
        Ok(())
    })?;
    Ok(out)
}

/// A header's frame moves to its hook. The hook changes no local's type, so the two new frames only repeat it.
pub(super) fn frames(old: Vec<StackMapFrame>, relocation: &Relocation<'_>, pool: &mut PoolBuilder) -> Result<Vec<u8>> {
    let mut frames = Vec::with_capacity(old.len() + 2 * relocation.insertions().len());
    for mut frame in old {
        for entry in frame.types_mut() {
            if let VerificationType::Uninitialized(allocation) = entry {
                *allocation = relocation.instruction(*allocation)?;
            }
        }
        let bci = frame.bci;
        frames.push(StackMapFrame { bci: relocation.entry(bci)?, ..frame });
        if relocation.insertion(bci).is_some() {
            let header = relocation.instruction(bci)?;
            let before_pop = vec![VerificationType::Object(pool.class(OBJECT))];
            frames.push(StackMapFrame { bci: header - 1, locals: FrameLocals::Same, stack: before_pop });
            frames.push(StackMapFrame { bci: header, locals: FrameLocals::Same, stack: Vec::new() });
        }
    }
    stack_map::write(&frames)
}
