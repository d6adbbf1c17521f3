//! Loads and stores, each of which picks its addressing mode when its offset is known.

use super::{Assembler, Opcode, Operand};

/// Linkers use x16 and x17 between a call and its callee, so the allocator leaves them to single instructions.
pub const TEMPORARY: Operand = Operand(16);

pub fn write_immediate(code: &mut Assembler, to: Operand, value: i64) {
    let pieces = [0, 16, 32, 48].map(|shift| (shift, (value >> shift) as u32 & 0xffff));
    let count = |filler: u32| pieces.iter().filter(|piece| piece.1 == filler).count();
    let filler = if count(0xffff) > count(0) { 0xffff } else { 0 };
    let mut needed = pieces.into_iter().filter(|piece| piece.1 != filler);
    match needed.next().unwrap_or((0, filler)) {
        (shift, piece) if filler == 0 => write_to!(code; movz X(to), piece, LSL shift),
        (shift, piece) => write_to!(code; movn X(to), piece ^ 0xffff, LSL shift),
    }
    needed.for_each(|(shift, piece)| write_to!(code; movk X(to), piece, LSL shift));
}

/// The instruction for an offset that is a multiple of the size, that for any small one, the register, and the size's
/// logarithm. An index has a scale of 1 or of that size.
macro_rules! access {
    ($scaled:ident $unscaled:ident $register:ident $log:literal) => {
        Opcode::new(stringify!($scaled $register), |code, operands| match *operands {
            [it, base, index, Operand(1)] => write_to!(code; $scaled $register(it), [XSP(base), X(index)]),
            [it, base, index, _] => write_to!(code; $scaled $register(it), [XSP(base), X(index), LSL $log]),
            [it, base, offset] if (0..4096).contains(&(offset.0 >> $log)) && offset.0 >> $log << $log == offset.0 => {
                write_to!(code; $scaled $register(it), [XSP(base), offset.small()])
            }
            [it, base, Operand(offset @ -256..256)] => write_to!(code; $unscaled $register(it), [XSP(base), offset as i32]),
            [it, base, offset] => {
                write_immediate(code, TEMPORARY, offset.0);
                write_to!(code; $scaled $register(it), [XSP(base), X(TEMPORARY)])
            }
            _ => unreachable!("it has a register and an address"),
        })
    };
}

pub fn load_vector(bytes: u32) -> Opcode {
    let load = match bytes {
        1 => access!(ldr ldur B 0),
        2 => access!(ldr ldur H 1),
        4 => access!(ldr ldur S 2),
        8 => access!(ldr ldur D 3),
        _ => access!(ldr ldur Q 4),
    };
    load.taking(super::BESIDE_THE_VECTOR_UNITS)
}

pub fn store_vector(bytes: u32) -> Opcode {
    let store = match bytes {
        1 => access!(str stur B 0),
        2 => access!(str stur H 1),
        4 => access!(str stur S 2),
        8 => access!(str stur D 3),
        _ => access!(str stur Q 4),
    };
    store.taking(super::STORE_CYCLES)
}

/// It sets all 64 bits.
pub fn load_general(bytes: u32, is_signed: bool) -> Opcode {
    match (bytes, is_signed) {
        (1, false) => access!(ldrb ldurb W 0),
        (1, true) => access!(ldrsb ldursb X 0),
        (2, false) => access!(ldrh ldurh W 1),
        (2, true) => access!(ldrsh ldursh X 1),
        (4, false) => access!(ldr ldur W 2),
        (4, true) => access!(ldrsw ldursw X 2),
        _ => access!(ldr ldur X 3),
    }
}

pub fn store_general(bytes: u32) -> Opcode {
    let store = match bytes {
        1 => access!(strb sturb W 0),
        2 => access!(strh sturh W 1),
        4 => access!(str stur W 2),
        _ => access!(str stur X 3),
    };
    store.taking(super::STORE_CYCLES)
}

/// Takes an address without an index.
pub const ADDRESS: Opcode = Opcode::new("address", |code, operands| match *operands {
    [to, base, offset @ Operand(0..4096)] => write_to!(code; add XSP(to), XSP(base), offset.small()),
    [to, base, Operand(offset @ -4095..0)] => write_to!(code; sub XSP(to), XSP(base), offset.unsigned_abs() as u32),
    [to, base, offset] => {
        write_immediate(code, TEMPORARY, offset.0);
        write_to!(code; add XSP(to), XSP(base), X(TEMPORARY), UXTX 0)
    }
    _ => unreachable!("it has a register and an address"),
});

pub const IMMEDIATE: Opcode =
    Opcode::new("immediate", |code, operands| write_immediate(code, operands[0], operands[1].0));
