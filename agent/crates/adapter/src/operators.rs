//! The IR's arithmetic as bytecode, on operands that are already on the stack. A condition is an `int`.

use hotstub_classfile::write::Assembler;
use hotstub_classfile::{Constant, Element, Instruction, Kind, Operator};
use hotstub_ir::{BinaryOp, Bits, Condition, Ty, UnaryOp};

use crate::class::OPERATIONS;
use crate::{Error, Result};

const MATH: &str = "java/lang/Math";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Local {
    pub kind: Kind,
    slot: u16,
}

impl Local {
    pub fn take(free_slot: &mut u16, kind: Kind) -> Self {
        let slot = *free_slot;
        *free_slot += kind.slots();
        Self { kind, slot }
    }

    pub fn load(self, code: &mut Assembler) {
        code.load(self.kind, self.slot);
    }

    pub fn store(self, code: &mut Assembler) {
        code.store(self.kind, self.slot);
    }
}

pub(crate) fn kind_of(ty: Ty) -> Kind {
    match ty {
        Ty::Bool | Ty::I32 => Kind::Int,
        Ty::I64 => Kind::Long,
        Ty::F32 => Kind::Float,
        Ty::F64 => Kind::Double,
        Ty::Ref => Kind::Reference,
    }
}

pub(crate) fn descriptor(kind: Kind) -> &'static str {
    ["I", "J", "F", "D", "Ljava/lang/Object;"][kind as usize]
}

/// `None` for an object.
pub(crate) fn constant(kind: Kind, bits: Bits) -> Option<Constant> {
    Some(match kind {
        Kind::Int => Constant::Int(bits as i32),
        Kind::Long => Constant::Long(bits),
        Kind::Float => Constant::Float(f32::from_bits(bits as u32)),
        Kind::Double => Constant::Double(f64::from_bits(bits as u64)),
        Kind::Reference if bits == 0 => Constant::Null,
        Kind::Reference => return None,
    })
}

pub(crate) fn arithmetic(code: &mut Assembler, kind: Kind, op: Operator) {
    code.emit(Instruction::Arithmetic { kind, op });
}

/// Java's cast between numeric types.
pub(crate) fn convert(code: &mut Assembler, from: Kind, to: Kind) {
    if from != to {
        let to = [Element::Int, Element::Long, Element::Float, Element::Double, Element::Reference][to as usize];
        code.emit(Instruction::Convert { from, to });
    }
}

/// From a number to its raw bits in a `long`.
pub(crate) fn to_bits(code: &mut Assembler, kind: Kind) {
    reinterpret(code, kind, integer_like(kind));
    convert(code, integer_like(kind), Kind::Long);
}

pub(crate) fn from_bits(code: &mut Assembler, kind: Kind) {
    convert(code, Kind::Long, integer_like(kind));
    reinterpret(code, integer_like(kind), kind);
}

fn integer_like(kind: Kind) -> Kind {
    if kind.slots() == 2 { Kind::Long } else { Kind::Int }
}

/// Between two kinds of one width.
fn reinterpret(code: &mut Assembler, from: Kind, to: Kind) {
    match (from, to) {
        (Kind::Float, Kind::Int) => code.invoke_static("java/lang/Float", "floatToRawIntBits", "(F)I"),
        (Kind::Int, Kind::Float) => code.invoke_static("java/lang/Float", "intBitsToFloat", "(I)F"),
        (Kind::Double, Kind::Long) => code.invoke_static("java/lang/Double", "doubleToRawLongBits", "(D)J"),
        (Kind::Long, Kind::Double) => code.invoke_static("java/lang/Double", "longBitsToDouble", "(J)D"),
        _ => code,
    };
}

pub(crate) fn unary(code: &mut Assembler, op: UnaryOp, from: Kind, to: Kind) -> Result<()> {
    let operand = descriptor(from);
    let integer_class = if from == Kind::Long { "java/lang/Long" } else { "java/lang/Integer" };
    let through_double = |code: &mut Assembler, name| {
        convert(code, from, Kind::Double);
        convert(code.invoke_static(MATH, name, "(D)D"), Kind::Double, to);
    };
    let count_bits = |code: &mut Assembler, name| {
        convert(code.invoke_static(integer_class, name, &format!("({operand})I")), Kind::Int, to);
    };
    match op {
        UnaryOp::Not => arithmetic(code.int(1), Kind::Int, Operator::Xor),
        UnaryOp::Negate => _ = code.emit(Instruction::Negate(from)),
        UnaryOp::Abs => _ = code.invoke_static(MATH, "abs", &format!("({operand}){operand}")),
        UnaryOp::Sqrt => through_double(code, "sqrt"),
        UnaryOp::Floor => through_double(code, "floor"),
        UnaryOp::Ceil => through_double(code, "ceil"),
        UnaryOp::Rint => through_double(code, "rint"),
        UnaryOp::BitCount => count_bits(code, "bitCount"),
        UnaryOp::LeadingZeros => count_bits(code, "numberOfLeadingZeros"),
        UnaryOp::ReverseBytes => {
            _ = code.invoke_static(integer_class, "reverseBytes", &format!("({operand}){operand}"))
        }
        UnaryOp::SignExtend8 => _ = code.emit(Instruction::Convert { from, to: Element::Byte }),
        UnaryOp::SignExtend16 => _ = code.emit(Instruction::Convert { from, to: Element::Short }),
        UnaryOp::Convert => convert(code, from, to),
        UnaryOp::Reinterpret => reinterpret(code, from, to),
    }
    Ok(())
}

/// The caller has ruled out an integer division by zero.
pub(crate) fn binary(code: &mut Assembler, op: BinaryOp, kind: Kind) -> Result<()> {
    let operator = match op {
        BinaryOp::Add => Operator::Add,
        BinaryOp::Sub => Operator::Sub,
        BinaryOp::Mul => Operator::Mul,
        BinaryOp::Div => Operator::Div,
        BinaryOp::Rem => Operator::Rem,
        BinaryOp::And => Operator::And,
        BinaryOp::Or => Operator::Or,
        BinaryOp::Xor => Operator::Xor,
        BinaryOp::Shl => Operator::Shl,
        BinaryOp::Shr => Operator::Shr,
        BinaryOp::Ushr => Operator::Ushr,
        BinaryOp::Min | BinaryOp::Max => {
            let name = if op == BinaryOp::Min { "min" } else { "max" };
            code.invoke_static(MATH, name, &format!("({0}{0}){0}", descriptor(kind)));
            return Ok(());
        }
        BinaryOp::MulHigh => return Err(Error::Unsupported(format!("{op:?}"))),
    };
    arithmetic(code, kind, operator);
    Ok(())
}

/// What the operands of a comparison must be widened to. Widening keeps every order, the unsigned one too.
pub(crate) fn compared_as(kind: Kind) -> Kind {
    match kind {
        Kind::Int => Kind::Long,
        Kind::Float => Kind::Double,
        wide => wide,
    }
}

pub(crate) fn compare(code: &mut Assembler, condition: Condition, widened: Kind) {
    let name = match condition {
        Condition::Equal if widened == Kind::Reference => "same",
        Condition::Equal => "equal",
        Condition::Less => "less",
        Condition::LessOrEqual => "lessOrEqual",
        Condition::Below => "below",
    };
    code.invoke_static(OPERATIONS, name, &format!("({0}{0})Z", descriptor(widened)));
}

pub(crate) fn select(code: &mut Assembler, kind: Kind) {
    code.invoke_static(OPERATIONS, "select", &format!("(Z{0}{0}){0}", descriptor(kind)));
}
