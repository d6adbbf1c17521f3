//! The meaning of the operators that need only their operands. Results are not yet cut to their width.

use hotstub_ir::{BinaryOp, Condition, Stamp, Ty, UnaryOp, semantics};

use crate::{LaneOp, Order};

pub fn unsigned(value: i64, bits: u32) -> i64 {
    value & (u64::MAX >> (64 - bits)) as i64
}

pub fn signed(value: i64, bits: u32) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

fn float_type(bits: u32) -> Ty {
    if bits == 32 { Ty::F32 } else { Ty::F64 }
}

fn number(value: i64, order: Order, bits: u32) -> i128 {
    if order == Order::Signed { signed(value, bits).into() } else { (value as u64).into() }
}

pub fn binary(op: BinaryOp, order: Order, bits: u32, x: i64, y: i64) -> i64 {
    let [a, b] = [x, y].map(|value| number(value, order, bits));
    match op {
        _ if order == Order::Float => semantics::binary(op, float_type(bits), x, y).unwrap_or_default(),
        _ if op.is_shift() => shift(op, bits, x, y as u32),
        BinaryOp::Min => a.min(b) as i64,
        BinaryOp::Max => a.max(b) as i64,
        BinaryOp::MulHigh => ((x as u64 * y as u64) >> 32) as i64,
        _ => semantics::binary(op, Ty::I64, a as i64, b as i64).unwrap_or_default(),
    }
}

fn shift(op: BinaryOp, bits: u32, x: i64, count: u32) -> i64 {
    match op {
        BinaryOp::Shl => x.checked_shl(count).unwrap_or(0),
        BinaryOp::Shr => signed(x, bits) >> count.min(63),
        _ => (x as u64).checked_shr(count).unwrap_or(0) as i64,
    }
}

fn unary(op: UnaryOp, order: Order, bits: u32, x: i64) -> i64 {
    match op {
        _ if order == Order::Float => semantics::unary(op, float_type(bits), float_type(bits), x),
        UnaryOp::Abs => signed(x, bits).wrapping_abs(),
        UnaryOp::LeadingZeros => (x.leading_zeros() - (64 - bits)).into(),
        UnaryOp::ReverseBytes => x.swap_bytes() >> (64 - bits),
        _ => semantics::unary(op, Ty::I64, Ty::I64, x),
    }
}

fn compare(condition: Condition, order: Order, bits: u32, x: i64, y: i64) -> bool {
    match condition {
        _ if order == Order::Float => semantics::compare(condition, float_type(bits), x, y),
        Condition::Equal => x == y,
        Condition::Below => (x as u64) < y as u64,
        _ => number(x, order, bits) < number(y, order, bits),
    }
}

/// `operand_bits` is the width of the first operand.
pub fn apply(op: LaneOp, operand_bits: u32, bits: u32, operands: &[i64]) -> i64 {
    let (x, y) = (operands[0], operands.get(1).copied().unwrap_or_default());
    let byte = |byte: u32| x >> (8 * byte) & 0xff;
    match op {
        LaneOp::Extend { is_signed: true, .. } => signed(x, operand_bits),
        LaneOp::Extend { .. } | LaneOp::Truncate { .. } | LaneOp::Resize(_) => x,
        LaneOp::Convert { types: [from, to], .. } => semantics::unary(UnaryOp::Convert, from, to, from.wrap(x)),
        LaneOp::Unary(op, order, _) => unary(op, order, bits, x),
        LaneOp::Binary(op, order, ..) => binary(op, order, bits, x, y),
        LaneOp::Logic(op, ..) => binary(op, Order::Unsigned, bits, x, y),
        LaneOp::Fma(..) => semantics::fma(float_type(bits), x, y, operands[2]),
        LaneOp::Rotate(_, count) => shift(BinaryOp::Shl, bits, x, count) | shift(BinaryOp::Ushr, bits, x, bits - count),
        LaneOp::Shift(op, _, count) => shift(op, bits, x, count),
        LaneOp::NarrowProduct(range, ..) => {
            let [x, y] =
                [x, y].map(|factor| if range.low < 0 { signed(factor, bits / 2) } else { unsigned(factor, bits / 2) });
            x.wrapping_mul(y)
        }
        LaneOp::Saturating(op, order, ..) => {
            let range = if order == Order::Signed { Stamp::signed(bits) } else { Stamp::unsigned(bits) };
            binary(op, order, bits, x, y).clamp(range.low, range.high)
        }
        LaneOp::Byte(_, number) => byte(number),
        LaneOp::WeightedBytes(_, fields) => {
            fields.iter().map(|&(number, weight)| byte(number) * i64::from(weight)).sum()
        }
        LaneOp::Select(..) => operands[if x == 1 { 1 } else { 2 }],
        LaneOp::Keep(..) => x * y,
        LaneOp::Compare(condition, order, ..) => compare(condition, order, bits, x, y).into(),
        LaneOp::Not(_) => x ^ 1,
        op => unreachable!("{op:?} needs more than its operands"),
    }
}
