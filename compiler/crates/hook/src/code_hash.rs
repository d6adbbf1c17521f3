//! Notices that another agent has changed a method.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;
use hotstub_classfile::opcode::*;
use hotstub_classfile::{Literal, Pool, Reader, Result, instruction_length};

/// Identifies a method's bytecode within one process. A constant counts by its value, because the JVM renumbers the
/// pool of a class that it redefines.
pub fn code_hash(code: &[u8], pool: &Pool<impl AsRef<[u8]>>) -> Result<u64> {
    let (mut hasher, mut bci, mut hashed) = (FixedState::default().build_hasher(), 0, 0);
    while let Some(&opcode) = code.get(bci) {
        let mut operand = Reader::at(code, bci + 1);
        match opcode {
            LDC => hash_literal(pool.literal(operand.u8()?.into())?, &mut hasher),
            LDC_W | LDC2_W => hash_literal(pool.literal(operand.u16()?)?, &mut hasher),
            GETSTATIC..=INVOKEINTERFACE => pool.raw_member(operand.u16()?)?.hash(&mut hasher),
            INVOKEDYNAMIC => pool.raw_descriptor(operand.u16()?)?.hash(&mut hasher),
            NEW | ANEWARRAY | CHECKCAST | INSTANCEOF | MULTIANEWARRAY => {
                pool.class_name(operand.u16()?)?.hash(&mut hasher)
            }
            _ => {}
        }
        if operand.position() > bci + 1 {
            hasher.write(&code[hashed..=bci]);
            hashed = operand.position();
        }
        bci += instruction_length(code, bci as u32)? as usize;
    }
    hasher.write(&code[hashed..]);
    Ok(hasher.finish())
}

fn hash_literal(literal: Literal<'_>, hasher: &mut impl Hasher) {
    std::mem::discriminant(&literal).hash(hasher);
    match literal {
        Literal::Int(value) => value.hash(hasher),
        Literal::Long(value) => value.hash(hasher),
        Literal::Float(value) => value.to_bits().hash(hasher),
        Literal::Double(value) => value.to_bits().hash(hasher),
        Literal::String(text) | Literal::Class(text) => text.hash(hasher),
        Literal::Linked => {}
    }
}

#[cfg(test)]
mod tests {
    use hotstub_classfile::ConstantPool;

    use super::*;

    fn hash_of_ldc(index: u8, integers: [u8; 2]) -> u64 {
        let entries = integers.map(|value| [3, 0, 0, 0, value]).concat();
        code_hash(&[LDC, index, IRETURN], &ConstantPool::parse(3, &entries).unwrap()).unwrap()
    }

    #[test]
    fn a_constant_may_move_but_not_change() {
        assert_eq!(hash_of_ldc(1, [7, 8]), hash_of_ldc(2, [8, 7]));
        assert_ne!(hash_of_ldc(1, [7, 8]), hash_of_ldc(1, [8, 7]));
    }
}
