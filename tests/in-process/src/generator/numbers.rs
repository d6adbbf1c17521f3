//! Numbers that are likely to show a fault: small ones, and those at the ends of ranges.

use fastrand::Rng;

use super::{one_in, pick};
use crate::language::{Type, Value};

#[rustfmt::skip]
const REAL_EDGES: &[f64] = &[
    0.0, -0.0, 0.0, -0.0, f64::NAN, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1.0, -1.0, 0.5, -0.5, 0.499_999_97, 2.5,
    -2.5, 255.5, 8_388_609.0, 2_147_483_647.0, 2_147_483_648.0, -2_147_483_648.0, -2_147_483_649.0, 9.3e18, -9.3e18,
    3.4e38, 1e-45, f64::MAX, 5e-324,
];

pub fn is_real(ty: Type) -> bool {
    matches!(ty, Type::Float | Type::Double)
}

pub fn edge(random: &mut Rng, ty: Type) -> Value {
    if is_real(ty) {
        return Value::double(pick(random, REAL_EDGES)).cast(ty);
    }
    let own = ty.bits() - 1;
    let power = 1i64 << pick(random, &[0, 7, 8, 15, 16, 30, 31, 32, own, own, own]);
    let magnitude = power.wrapping_add(pick(random, &[-1, -1, 0, 0, 1]));
    Value::long(if one_in(random, 3) { magnitude.wrapping_neg() } else { magnitude }).cast(ty)
}

/// Random bits, or for a real type a random number.
pub fn wild(random: &mut Rng, ty: Type) -> Value {
    if is_real(ty) {
        let exponent = if one_in(random, 8) { random.u32(..63) } else { 9 };
        return Value::double((random.f64() - 0.5) * (1u64 << exponent) as f64).cast(ty);
    }
    Value::long(random.i64(..)).cast(ty)
}

pub fn any(random: &mut Rng, ty: Type) -> Value {
    match random.u32(..8) {
        0 | 1 => Value::int(random.i32(-3..10)).cast(ty),
        2 | 3 => Value::int(random.i32(0..130)).cast(ty),
        4..7 => edge(random, ty),
        _ => wild(random, ty),
    }
}
