//! The shortest encodings of instructions that need neither a label nor a new constant.

use super::Put;
use crate::opcode::*;
use crate::{Instruction, Kind, Unordered};

/// Appends `instruction`; `None` if it needs a label or a constant, or names a combination that has no opcode.
pub(super) fn encode(instruction: &Instruction, out: &mut Vec<u8>) -> Option<()> {
    match *instruction {
        Instruction::Load { kind, slot } => local(ILOAD, ILOAD_0, kind, slot, out),
        Instruction::Store { kind, slot } => local(ISTORE, ISTORE_0, kind, slot, out),
        Instruction::Increment { slot, by } => match (u8::try_from(slot), i8::try_from(by)) {
            (Ok(slot), Ok(by)) => out.extend([IINC, slot, by as u8]),
            _ => {
                out.extend([WIDE, IINC]);
                out.put_u16(slot);
                out.put_u16(by as u16);
            }
        },
        Instruction::NewArray(code) => out.extend([NEWARRAY, code]),
        _ => out.push(bare_opcode(instruction)?),
    }
    Some(())
}

fn local(general: u8, slot_zero: u8, kind: Kind, slot: u16, out: &mut Vec<u8>) {
    match u8::try_from(slot) {
        Ok(slot @ 0..4) => out.push(slot_zero + 4 * kind as u8 + slot),
        Ok(slot) => out.extend([general + kind as u8, slot]),
        Err(_) => {
            out.extend([WIDE, general + kind as u8]);
            out.put_u16(slot);
        }
    }
}

fn bare_opcode(instruction: &Instruction) -> Option<u8> {
    Some(match *instruction {
        Instruction::Nop => NOP,
        Instruction::ArrayLoad(element) => IALOAD + element as u8,
        Instruction::ArrayStore(element) => IASTORE + element as u8,
        Instruction::ArrayLength => ARRAYLENGTH,
        Instruction::Stack(op) => POP + op as u8,
        Instruction::Arithmetic { kind, op } => match position(&NUMERIC_OPERATORS, op) {
            Some(row) => IADD + 4 * row + position(&KINDS[..4], kind)?,
            None => ISHL + 2 * position(&BIT_OPERATORS, op)? + position(&KINDS[..2], kind)?,
        },
        Instruction::Negate(kind) => INEG + position(&KINDS[..4], kind)?,
        Instruction::Convert { from, to } => I2L + position(&CONVERSIONS, (from, to))?,
        Instruction::Compare { kind: Kind::Long, .. } => LCMP,
        Instruction::Compare { kind, unordered } => {
            FCMPL + 2 * position(&[Kind::Float, Kind::Double], kind)? + u8::from(unordered == Unordered::Greater)
        }
        Instruction::Return(Some(kind)) => IRETURN + kind as u8,
        Instruction::Return(None) => RETURN,
        Instruction::Throw => ATHROW,
        Instruction::MonitorEnter => MONITORENTER,
        Instruction::MonitorExit => MONITOREXIT,
        _ => return None,
    })
}

fn position<T: PartialEq>(table: &[T], wanted: T) -> Option<u8> {
    table.iter().position(|entry| *entry == wanted).map(|index| index as u8)
}
