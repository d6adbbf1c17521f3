//! Copies the bytecode, with code inserted and branches moved.

use hotstub_classfile::opcode::*;
use hotstub_classfile::{Error, Reader, Result, instruction_length};

use super::relocation::{Insertion, Relocation, switch_padding};

pub(super) fn rewrite(code: &[u8], relocation: &Relocation) -> Result<Vec<u8>> {
    let mut out = Vec::with_capacity(relocation.instruction(code.len() as u32)? as usize);
    let mut reader = Reader::new(code);
    while !reader.rest().is_empty() {
        let old = reader.position() as u32;
        let insertion = relocation.insertion(old);
        if let Some(insertion) = insertion {
            write_lead(insertion, relocation, &mut out)?;
        }
        copy_instruction(reader.take(instruction_length(code, old)? as usize)?, old, relocation, &mut out)?;
        out.extend(insertion.iter().flat_map(|insertion| &insertion.after));
    }
    Ok(out)
}

fn write_lead(insertion: &Insertion, relocation: &Relocation, out: &mut Vec<u8>) -> Result<()> {
    if insertion.skips_landing {
        put_branch(GOTO, relocation.entry(insertion.at)?, out)?;
    }
    if !insertion.landing.is_empty() {
        out.extend_from_slice(&insertion.landing);
        put_branch(IFEQ, relocation.instruction(insertion.at)?, out)?;
    }
    out.extend_from_slice(&insertion.before);
    insertion.diverts_to.map_or(Ok(()), |target| put_branch(IFNE, relocation.entry(target)?, out))
}

fn put_branch(opcode: u8, target: u32, out: &mut Vec<u8>) -> Result<()> {
    let offset = i16::try_from(target as i32 - out.len() as i32).map_err(|_| Error::TooLarge("a branch"))?;
    out.push(opcode);
    out.extend(offset.to_be_bytes());
    Ok(())
}

fn copy_instruction(instruction: &[u8], old: u32, relocation: &Relocation, out: &mut Vec<u8>) -> Result<()> {
    let new = out.len() as u32;
    let moved = |offset: i32| {
        let target = relocation.branch(old, old.wrapping_add_signed(offset))?;
        Ok::<_, Error>(target as i32 - new as i32)
    };
    let mut operands = Reader::new(instruction);
    let opcode = operands.u8()?;
    out.push(opcode);
    match opcode {
        IFEQ..=JSR | IFNULL | IFNONNULL => {
            let offset = i16::try_from(moved((operands.u16()? as i16).into())?);
            out.extend(offset.map_err(|_| Error::TooLarge("a branch"))?.to_be_bytes());
        }
        GOTO_W | JSR_W => out.extend(moved(operands.i32()?)?.to_be_bytes()),
        TABLESWITCH | LOOKUPSWITCH => {
            operands.take(switch_padding(old) as usize)?;
            out.resize(out.len() + switch_padding(new) as usize, 0);
            out.extend(moved(operands.i32()?)?.to_be_bytes());
            // A table has its two bounds and then targets; a look-up has a count and then keys with targets.
            let (preamble, key) = if opcode == TABLESWITCH { (8, 0) } else { (4, 4) };
            out.extend_from_slice(operands.take(preamble)?);
            while !operands.rest().is_empty() {
                out.extend_from_slice(operands.take(key)?);
                out.extend(moved(operands.i32()?)?.to_be_bytes());
            }
        }
        _ => out.extend_from_slice(operands.rest()),
    }
    Ok(())
}
