//! Numbers, and Java's operators on them. Written apart from the compiler's own, so that a fault in those shows.

use std::cmp::Ordering;

use super::{Condition, Operator, Type};

/// A pair travels in two registers. An enum would go through memory, which makes the oracle several times slower.
#[derive(Clone, Copy)]
pub struct Value {
    /// `Int`, `Long`, `Float` or `Double`.
    ty: Type,
    /// An `int` is sign-extended, and a `float` zero-extended.
    bits: i64,
}

/// By bits, but all NaNs are the same, since Java does not say which one an operation gives.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty && (self.bits == other.bits || self.is_nan() && other.is_nan())
    }
}

macro_rules! cast {
    ($x:expr, $to:expr) => {
        match $to {
            Type::Boolean => Value::int($x as i32 & 1),
            Type::Byte => Value::int(($x as i32 as i8).into()),
            Type::Char => Value::int(($x as i32 as u16).into()),
            Type::Short => Value::int(($x as i32 as i16).into()),
            Type::Int => Value::int($x as i32),
            Type::Long => Value::long($x as i64),
            Type::Float => Value::float($x as f32),
            Type::Double => Value::double($x as f64),
        }
    };
}

macro_rules! integer_arithmetic {
    ($op:expr, $x:expr, $y:expr, $unsigned:ty) => {
        match $op {
            Operator::Div | Operator::Rem if $y == 0 => return None,
            Operator::Add => $x.wrapping_add($y),
            Operator::Sub => $x.wrapping_sub($y),
            Operator::Mul => $x.wrapping_mul($y),
            Operator::Div => $x.wrapping_div($y),
            Operator::Rem => $x.wrapping_rem($y),
            Operator::Shl => $x.wrapping_shl($y as u32),
            Operator::Shr => $x.wrapping_shr($y as u32),
            Operator::Ushr => ($x as $unsigned).wrapping_shr($y as u32) as _,
            Operator::And => $x & $y,
            Operator::Or => $x | $y,
            Operator::Xor => $x ^ $y,
        }
    };
}

macro_rules! real_arithmetic {
    ($op:expr, $x:expr, $y:expr) => {
        match $op {
            Operator::Add => $x + $y,
            Operator::Sub => $x - $y,
            Operator::Mul => $x * $y,
            Operator::Div => $x / $y,
            Operator::Rem => $x % $y,
            _ => unreachable!("the operator takes integers"),
        }
    };
}

impl Value {
    pub fn int(x: i32) -> Self {
        Self { ty: Type::Int, bits: x.into() }
    }

    pub fn long(x: i64) -> Self {
        Self { ty: Type::Long, bits: x }
    }

    fn float(x: f32) -> Self {
        Self { ty: Type::Float, bits: x.to_bits().into() }
    }

    pub fn double(x: f64) -> Self {
        Self { ty: Type::Double, bits: x.to_bits() as i64 }
    }

    /// Ignores the bits that `ty` does not have.
    #[inline]
    pub fn from_bits(ty: Type, bits: i64) -> Self {
        match ty {
            Type::Float => Self { ty, bits: (bits as u32).into() },
            Type::Double => Self { ty, bits },
            _ => cast!(bits, ty),
        }
    }

    pub fn ty(self) -> Type {
        self.ty
    }

    pub fn bits(self) -> i64 {
        self.bits
    }

    fn as_float(self) -> f32 {
        f32::from_bits(self.bits as u32)
    }

    /// Exact, except for a large `long`.
    pub fn real(self) -> f64 {
        match self.ty {
            Type::Float => self.as_float().into(),
            Type::Double => f64::from_bits(self.bits as u64),
            _ => self.bits as f64,
        }
    }

    pub fn is_nan(self) -> bool {
        self.order(self).is_none()
    }

    #[inline]
    pub fn cast(self, to: Type) -> Self {
        match self.ty {
            Type::Float | Type::Double => cast!(self.real(), to),
            _ => cast!(self.bits, to),
        }
    }

    pub fn negated(self) -> Self {
        match self.ty {
            Type::Float => Self::float(-self.as_float()),
            Type::Double => Self::double(-self.real()),
            ty => cast!(self.bits.wrapping_neg(), ty),
        }
    }

    /// `None` where Java throws.
    #[inline]
    pub fn apply(self, op: Operator, other: Self) -> Option<Self> {
        Some(match self.ty {
            Type::Float => Self::float(real_arithmetic!(op, self.as_float(), other.as_float())),
            Type::Double => Self::double(real_arithmetic!(op, self.real(), other.real())),
            Type::Long => Self::long(integer_arithmetic!(op, self.bits, other.bits, u64)),
            _ => Self::int(integer_arithmetic!(op, self.bits as i32, other.bits as i32, u32)),
        })
    }

    #[inline]
    pub fn order(self, other: Self) -> Option<Ordering> {
        match self.ty {
            Type::Float | Type::Double => self.real().partial_cmp(&other.real()),
            _ => Some(self.bits.cmp(&other.bits)),
        }
    }

    #[inline]
    pub fn is(self, condition: Condition, other: Self) -> bool {
        let Some(order) = self.order(other) else { return condition == Condition::Ne };
        match condition {
            Condition::Eq => order.is_eq(),
            Condition::Ne => order.is_ne(),
            Condition::Lt => order.is_lt(),
            Condition::Ge => order.is_ge(),
            Condition::Gt => order.is_gt(),
            Condition::Le => order.is_le(),
        }
    }
}
