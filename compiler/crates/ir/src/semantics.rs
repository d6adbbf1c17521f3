//! Java's meaning of each operator, written once for the folder, the interpreter and the stamps' tests.

use crate::{BinaryOp, Bits, Condition, Ty, UnaryOp};

/// Exact for both float types.
pub fn to_f64(ty: Ty, bits: Bits) -> f64 {
    if ty == Ty::F32 { f64::from(f32::from_bits(bits as u32)) } else { f64::from_bits(bits as u64) }
}

/// Rounds to `ty`. A `double` has enough digits that rounding twice does no harm to `+ - * /` and `sqrt`.
pub fn from_f64(ty: Ty, value: f64) -> Bits {
    if ty == Ty::F32 { i64::from((value as f32).to_bits()) } else { value.to_bits() as i64 }
}

pub fn sign_bit(ty: Ty) -> Bits {
    ty.wrap(1 << (ty.bits() - 1))
}

fn unsigned(ty: Ty, bits: Bits) -> u64 {
    bits as u64 & (u64::MAX >> (64 - ty.bits()))
}

pub fn unary(op: UnaryOp, from: Ty, to: Ty, x: Bits) -> Bits {
    let float = |operation: fn(f64) -> f64| from_f64(to, operation(to_f64(from, x)));
    to.wrap(match op {
        UnaryOp::Not => x ^ 1,
        UnaryOp::Negate => x ^ sign_bit(from),
        UnaryOp::Abs if from.is_float() => x & !sign_bit(from),
        UnaryOp::Abs => x.wrapping_abs(),
        UnaryOp::Sqrt => float(f64::sqrt),
        UnaryOp::Floor => float(f64::floor),
        UnaryOp::Ceil => float(f64::ceil),
        UnaryOp::Rint => float(f64::round_ties_even),
        UnaryOp::BitCount => i64::from(unsigned(from, x).count_ones()),
        UnaryOp::LeadingZeros => i64::from(unsigned(from, x).leading_zeros() - (64 - from.bits())),
        UnaryOp::ReverseBytes => x.swap_bytes() >> (64 - from.bits()),
        UnaryOp::SignExtend8 => i64::from(x as i8),
        UnaryOp::SignExtend16 => i64::from(x as i16),
        UnaryOp::Convert => convert(from, to, x),
        UnaryOp::Reinterpret => x,
    })
}

fn convert(from: Ty, to: Ty, x: Bits) -> Bits {
    match (from.is_float(), to) {
        (false, Ty::F32) => i64::from((x as f32).to_bits()),
        (false, Ty::F64) => from_f64(to, x as f64),
        (false, _) => x,
        (true, Ty::I32) => i64::from(to_f64(from, x) as i32),
        (true, Ty::I64) => to_f64(from, x) as i64,
        (true, _) => from_f64(to, to_f64(from, x)),
    }
}

/// `None` for an integer division by zero.
pub fn binary(op: BinaryOp, ty: Ty, x: Bits, y: Bits) -> Option<Bits> {
    if ty.is_float() {
        return Some(from_f64(ty, float_binary(op, to_f64(ty, x), to_f64(ty, y))));
    }
    let count = y as u32 & (ty.bits() - 1);
    Some(ty.wrap(match op {
        BinaryOp::Add => x.wrapping_add(y),
        BinaryOp::Sub => x.wrapping_sub(y),
        BinaryOp::Mul => x.wrapping_mul(y),
        BinaryOp::Div | BinaryOp::Rem if y == 0 => return None,
        BinaryOp::Div => x.wrapping_div(y),
        BinaryOp::Rem => x.wrapping_rem(y),
        BinaryOp::And => x & y,
        BinaryOp::Or => x | y,
        BinaryOp::Xor => x ^ y,
        BinaryOp::Shl => x << count,
        BinaryOp::Shr => x >> count,
        BinaryOp::Ushr => (unsigned(ty, x) >> count) as i64,
        BinaryOp::Min => x.min(y),
        BinaryOp::Max => x.max(y),
        BinaryOp::MulHigh => ((unsigned(ty, x) * unsigned(ty, y)) >> 32) as i64,
    }))
}

fn float_binary(op: BinaryOp, x: f64, y: f64) -> f64 {
    match op {
        BinaryOp::Add => x + y,
        BinaryOp::Sub => x - y,
        BinaryOp::Mul => x * y,
        BinaryOp::Div => x / y,
        BinaryOp::Rem => x % y,
        BinaryOp::Min | BinaryOp::Max if x.is_nan() => x,
        BinaryOp::Min | BinaryOp::Max if y.is_nan() => y,
        BinaryOp::Min => std::cmp::min_by(x, y, f64::total_cmp),
        BinaryOp::Max => std::cmp::max_by(x, y, f64::total_cmp),
        _ => unreachable!("{op:?} takes integers"),
    }
}

/// Rounding the sum to a `double` first could change a `float` result, so each type has its own operation.
pub fn fma(ty: Ty, x: Bits, y: Bits, z: Bits) -> Bits {
    let [x, y, z] = [x, y, z].map(|bits| to_f64(ty, bits));
    from_f64(ty, if ty == Ty::F32 { (x as f32).mul_add(y as f32, z as f32).into() } else { x.mul_add(y, z) })
}

pub fn compare(condition: Condition, ty: Ty, x: Bits, y: Bits) -> bool {
    let order = match condition {
        Condition::Below => Some(unsigned(ty, x).cmp(&unsigned(ty, y))),
        _ if ty.is_float() => to_f64(ty, x).partial_cmp(&to_f64(ty, y)),
        _ => Some(x.cmp(&y)),
    };
    order.is_some_and(|order| match condition {
        Condition::Equal => order.is_eq(),
        Condition::Less | Condition::Below => order.is_lt(),
        Condition::LessOrEqual => order.is_le(),
    })
}

/// The `e` for which `x op e` is always `x`, for an operator that can be reordered.
pub fn identity(op: BinaryOp, ty: Ty) -> Bits {
    match op {
        BinaryOp::Min if ty.is_float() => from_f64(ty, f64::INFINITY),
        BinaryOp::Max if ty.is_float() => from_f64(ty, f64::NEG_INFINITY),
        BinaryOp::Min => !sign_bit(ty),
        BinaryOp::Max => sign_bit(ty),
        BinaryOp::And => ty.wrap(-1),
        BinaryOp::Mul => 1,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corner_cases_follow_the_jvm_specification() {
        let min = i64::from(i32::MIN);
        let float = |value| from_f64(Ty::F32, value);
        assert_eq!(binary(BinaryOp::Div, Ty::I32, min, -1), Some(min));
        assert_eq!(binary(BinaryOp::Rem, Ty::I64, i64::MIN, -1), Some(0));
        assert_eq!(binary(BinaryOp::Rem, Ty::I32, 1, 0), None);
        assert_eq!(binary(BinaryOp::Shl, Ty::I32, 1, 33), Some(2));
        assert_eq!(binary(BinaryOp::Ushr, Ty::I32, -1, -1), Some(1));
        assert_eq!(binary(BinaryOp::Max, Ty::F32, float(-0.0), float(0.0)), Some(0));
        assert_eq!(unary(UnaryOp::Abs, Ty::I32, Ty::I32, min), min);
        assert_eq!(unary(UnaryOp::Convert, Ty::F32, Ty::I32, float(f64::NAN)), 0);
        assert_eq!(unary(UnaryOp::Convert, Ty::F32, Ty::I32, float(1e20)), i64::from(i32::MAX));
        assert!(!compare(Condition::Equal, Ty::F32, float(f64::NAN), float(f64::NAN)));
    }
}
