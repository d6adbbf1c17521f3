//! The range of values that a node can have.
//!
//! A stamp holds whatever the operands are within theirs, also on a path that the iteration does not take: lanes compute
//! every path, and rewrites may combine their values. There a load outside its region gives any value of its element's
//! type, and a division by zero gives 0.

use crate::{BinaryOp, Condition, Elem, Ty, UnaryOp, semantics};

/// Inclusive and signed. Floats and references have the full range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub low: i64,
    pub high: i64,
}

impl Stamp {
    pub const fn new(low: i64, high: i64) -> Stamp {
        Stamp { low, high }
    }

    pub fn signed(bits: u32) -> Stamp {
        Stamp::new(i64::MIN >> (64 - bits), i64::MAX >> (64 - bits))
    }

    /// Of the unsigned 64-bit values, only those that a `long` can hold.
    pub fn unsigned(bits: u32) -> Stamp {
        Stamp::new(0, (u64::MAX >> (64 - bits.min(63))) as i64)
    }

    pub fn full(ty: Ty) -> Stamp {
        match ty {
            Ty::Bool => Stamp::new(0, 1),
            Ty::I32 => Stamp::signed(32),
            _ => Stamp::signed(64),
        }
    }

    pub fn of_elem(elem: Elem) -> Stamp {
        match elem {
            Elem::Char => Stamp::unsigned(16),
            Elem::Float | Elem::Double => Stamp::full(elem.ty()),
            _ => Stamp::signed(elem.bits()),
        }
    }

    pub fn constant(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, value: i64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn is_within(self, other: Stamp) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn union(self, other: Stamp) -> Stamp {
        Stamp::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The narrowest lane that holds every value, as signed or as unsigned.
    pub fn lane_bits(self) -> u32 {
        let fits = |&bits: &u32| self.is_within(Stamp::signed(bits)) || self.is_within(Stamp::unsigned(bits));
        [8, 16, 32].into_iter().find(fits).unwrap_or(64)
    }

    /// The narrowest lane that holds every value as signed.
    pub fn signed_lane_bits(self) -> u32 {
        [8, 16, 32].into_iter().find(|&bits| self.is_within(Stamp::signed(bits))).unwrap_or(64)
    }

    /// The range of these exact results, or the full one if any of them wraps around.
    fn spanning(ty: Ty, values: &[i128]) -> Stamp {
        let full = Stamp::full(ty);
        let fitting = |value: Option<&i128>| i64::try_from(*value?).ok().filter(|&value| full.contains(value));
        let ends = fitting(values.iter().min()).zip(fitting(values.iter().max()));
        ends.map_or(full, |(low, high)| Stamp::new(low, high))
    }

    fn ends(self) -> (i128, i128) {
        (self.low.into(), self.high.into())
    }

    /// The smallest range of the form `-2^n..2^n` or `0..2^n` around this one: bitwise operators stay inside it.
    fn bitwise_hull(self) -> Stamp {
        let magnitude = (self.high.max(0) | !self.low.min(-1)) as u64;
        let mask = u64::MAX.checked_shr(magnitude.leading_zeros()).unwrap_or(0) as i64;
        Stamp::new(if self.low < 0 { !mask } else { 0 }, mask)
    }

    pub fn unary(op: UnaryOp, from: Ty, to: Ty, x: Stamp) -> Stamp {
        if !from.is_integer() || !to.is_integer() {
            return Stamp::full(to);
        }
        let kept_within = |range: Stamp| if x.is_within(range) { x } else { range };
        let (low, high) = x.ends();
        match op {
            UnaryOp::Abs => Stamp::spanning(to, &[0, low.abs(), high.abs()]),
            UnaryOp::BitCount if x.low >= 0 => Stamp::new(0, x.bitwise_hull().high.count_ones().into()),
            UnaryOp::BitCount | UnaryOp::LeadingZeros => Stamp::new(0, from.bits().into()),
            UnaryOp::SignExtend8 => kept_within(Stamp::signed(8)),
            UnaryOp::SignExtend16 => kept_within(Stamp::signed(16)),
            UnaryOp::Convert => kept_within(Stamp::full(to)),
            _ => Stamp::full(to),
        }
    }

    pub fn binary(op: BinaryOp, ty: Ty, x: Stamp, y: Stamp) -> Stamp {
        if !ty.is_integer() {
            return Stamp::full(ty);
        }
        let ((a, b), (c, d)) = (x.ends(), y.ends());
        let last_count = i64::from(ty.bits() - 1);
        let (least, most) = if y.is_within(Stamp::new(0, last_count)) { (y.low, y.high) } else { (0, last_count) };
        match op {
            BinaryOp::Add => Stamp::spanning(ty, &[a + c, b + d]),
            BinaryOp::Sub => Stamp::spanning(ty, &[a - d, b - c]),
            BinaryOp::Mul => Stamp::spanning(ty, &[a * c, a * d, b * c, b * d]),
            BinaryOp::Div if c > 0 => Stamp::spanning(ty, &[a / c, a / d, b / c, b / d]),
            BinaryOp::Div => Stamp::spanning(ty, &[a, b, -a, -b]),
            BinaryOp::Rem => {
                let largest = (c.abs().max(d.abs()) - 1).max(0);
                Stamp::spanning(ty, &[a.clamp(-largest, 0), b.clamp(0, largest)])
            }
            BinaryOp::And if x.low >= 0 && y.low >= 0 => Stamp::new(0, x.high.min(y.high)),
            BinaryOp::And if x.low >= 0 => Stamp::new(0, x.high),
            BinaryOp::And if y.low >= 0 => Stamp::new(0, y.high),
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => x.union(y).bitwise_hull(),
            BinaryOp::Shl => Stamp::spanning(ty, &[a << least, a << most, b << least, b << most]),
            BinaryOp::Ushr if x.low < 0 && least == 0 => Stamp::full(ty),
            BinaryOp::Ushr if x.low < 0 => Stamp::unsigned(ty.bits() - least as u32),
            BinaryOp::Shr | BinaryOp::Ushr => Stamp::spanning(ty, &[a >> least, a >> most, b >> least, b >> most]),
            BinaryOp::Min => Stamp::new(x.low.min(y.low), x.high.min(y.high)),
            BinaryOp::Max => Stamp::new(x.low.max(y.low), x.high.max(y.high)),
            BinaryOp::MulHigh if x.low >= 0 => Stamp::new(0, x.high),
            BinaryOp::MulHigh => Stamp::full(ty),
        }
    }

    /// The outcome of an integer comparison, if the ranges decide it.
    pub fn compare(condition: Condition, ty: Ty, x: Stamp, y: Stamp) -> Option<bool> {
        if condition == Condition::Equal {
            return (x.high < y.low || y.high < x.low).then_some(false);
        }
        if condition == Condition::Below && (x.low < 0 || y.low < 0) {
            return None;
        }
        let surely = semantics::compare(condition, ty, x.high, y.low);
        let possibly = semantics::compare(condition, ty, x.low, y.high);
        (surely == possibly).then_some(surely)
    }
}
