//! The JDK's static methods that loops call, as its documentation defines them.

use std::cmp::Ordering;

use hotstub_ir::MathFunction;

use super::{Type, Value};
use crate::machine::scalar_routine;

pub struct Function {
    /// `Class.method`. The class `Box` is the wrapper of the overload's type.
    pub name: &'static str,
    /// The descriptors of the parameters and then of the result. `T` is the overload's type.
    signature: &'static str,
    /// The last serves arguments of any other type.
    pub overloads: &'static [Type],
    /// Gets zero for a missing second argument. `None` where Java throws.
    pub apply: fn(Value, Value) -> Option<Value>,
}

const NUMBERS: &[Type] = &[Type::Int, Type::Long, Type::Float, Type::Double];
const INTEGERS: &[Type] = &[Type::Long, Type::Int];
const REALS: &[Type] = &[Type::Double, Type::Float];

/// Evaluates `$body` with `$x` as an `i32` or an `i64`.
macro_rules! integer {
    ($value:expr, $x:ident => $body:expr) => {
        Some(if $value.ty() == Type::Int {
            let $x = $value.bits() as i32;
            Value::int($body as i32)
        } else {
            let $x = $value.bits();
            Value::long($body as i64)
        })
    };
}

const fn function(name: &'static str, signature: &'static str, apply: fn(Value, Value) -> Option<Value>) -> Function {
    overloaded(name, signature, &[Type::Int], apply)
}

const fn overloaded(
    name: &'static str,
    signature: &'static str,
    overloads: &'static [Type],
    apply: fn(Value, Value) -> Option<Value>,
) -> Function {
    Function { name, signature, overloads, apply }
}

pub const FUNCTIONS: &[Function] = &[
    overloaded("Math.abs", "TT", NUMBERS, |x, _| Some(if has_sign(x) { x.negated() } else { x })),
    overloaded("Math.min", "TTT", NUMBERS, |x, y| extreme(x, y, Ordering::Less)),
    overloaded("Math.max", "TTT", NUMBERS, |x, y| extreme(x, y, Ordering::Greater)),
    overloaded("Box.min", "TTT", NUMBERS, |x, y| extreme(x, y, Ordering::Less)),
    overloaded("Box.max", "TTT", NUMBERS, |x, y| extreme(x, y, Ordering::Greater)),
    function("Math.sqrt", "DD", |x, _| Some(Value::double(x.real().sqrt()))),
    function("Math.pow", "DDD", |x, y| call(MathFunction::Pow, x, y)),
    function("Math.exp", "DD", |x, y| call(MathFunction::Exp, x, y)),
    function("Math.log", "DD", |x, y| call(MathFunction::Log, x, y)),
    function("Math.sin", "DD", |x, y| call(MathFunction::Sin, x, y)),
    overloaded("Math.fma", "TTTT", REALS, |_, _| unreachable!("it has three arguments")),
    function("Math.floor", "DD", |x, _| Some(Value::double(x.real().floor()))),
    function("Math.ceil", "DD", |x, _| Some(Value::double(x.real().ceil()))),
    function("Math.rint", "DD", |x, _| Some(Value::double(x.real().round_ties_even()))),
    function("Math.round", "FI", |x, _| Some(round(x.real()))),
    overloaded("Box.sum", "TTT", INTEGERS, |x, y| x.apply(super::Operator::Add, y)),
    overloaded("Box.bitCount", "TI", INTEGERS, |x, _| integer!(x, x => x.count_ones())),
    overloaded("Box.numberOfLeadingZeros", "TI", INTEGERS, |x, _| integer!(x, x => x.leading_zeros())),
    overloaded("Box.numberOfTrailingZeros", "TI", INTEGERS, |x, _| integer!(x, x => x.trailing_zeros())),
    overloaded("Box.reverseBytes", "TT", INTEGERS, |x, _| integer!(x, x => x.cast_unsigned().swap_bytes())),
    overloaded("Box.rotateLeft", "TIT", INTEGERS, |x, y| integer!(x, x => x.cast_unsigned().rotate_left(count(y)))),
    overloaded("Box.rotateRight", "TIT", INTEGERS, |x, y| integer!(x, x => x.cast_unsigned().rotate_right(count(y)))),
    overloaded("Box.compare", "TTI", INTEGERS, |x, y| Some(Value::int(x.bits().cmp(&y.bits()) as i32))),
    overloaded("Box.signum", "TI", INTEGERS, |x, _| Some(Value::long(x.bits().signum()))),
    overloaded("Box.isNaN", "TZ", REALS, |x, _| Some(Value::int(x.is_nan().into()))),
    function("Float.floatToRawIntBits", "FI", |x, _| Some(Value::long(x.bits()))),
    function("Double.doubleToRawLongBits", "DJ", |x, _| Some(Value::long(x.bits()))),
    function("Float.floatToIntBits", "FI", |x, _| Some(Value::long(if x.is_nan() { 0x7fc0_0000 } else { x.bits() }))),
    function("Double.doubleToLongBits", "DJ", |x, _| {
        Some(Value::long(if x.is_nan() { 0x7ff8 << 48 } else { x.bits() }))
    }),
    function("Float.intBitsToFloat", "IF", |x, _| Some(Value::from_bits(Type::Float, x.bits()))),
    function("Double.longBitsToDouble", "JD", |x, _| Some(Value::from_bits(Type::Double, x.bits()))),
    function("Byte.toUnsignedInt", "BI", |x, _| Some(Value::int((x.bits() as u8).into()))),
    function("Byte.toUnsignedLong", "BJ", |x, _| Some(Value::int((x.bits() as u8).into()))),
    function("Short.toUnsignedInt", "SI", |x, _| Some(Value::int((x.bits() as u16).into()))),
    function("Short.toUnsignedLong", "SJ", |x, _| Some(Value::int((x.bits() as u16).into()))),
    function("Integer.toUnsignedLong", "IJ", |x, _| Some(Value::long((x.bits() as u32).into()))),
    function("Short.reverseBytes", "SS", |x, _| Some(Value::int((x.bits() as i16).swap_bytes().into()))),
    function("Character.reverseBytes", "CC", |x, _| Some(Value::int((x.bits() as u16).swap_bytes().into()))),
    function("Objects.checkIndex", "III", |x, y| (0..y.bits()).contains(&x.bits()).then_some(x)),
    function("Character.isDigit", "CZ", |x, _| ascii(x, |c| c.is_ascii_digit().into())),
    function("Character.isLetter", "CZ", |x, _| ascii(x, |c| c.is_ascii_alphabetic().into())),
    function("Character.isAlphabetic", "IZ", |x, _| ascii(x, |c| c.is_ascii_alphabetic().into())),
    function("Character.isLetterOrDigit", "CZ", |x, _| ascii(x, |c| c.is_ascii_alphanumeric().into())),
    function("Character.isUpperCase", "CZ", |x, _| ascii(x, |c| c.is_ascii_uppercase().into())),
    function("Character.isLowerCase", "IZ", |x, _| ascii(x, |c| c.is_ascii_lowercase().into())),
    function("Character.isWhitespace", "CZ", |x, _| {
        ascii(x, |c| b" \t\n\x0b\x0c\r\x1c\x1d\x1e\x1f".contains(&c).into())
    }),
    function("Character.toUpperCase", "CC", |x, _| ascii(x, |c| c.to_ascii_uppercase())),
    function("Character.toLowerCase", "II", |x, _| ascii(x, |c| c.to_ascii_lowercase())),
];

impl Function {
    pub fn arity(&self) -> usize {
        self.signature.len() - 1
    }

    /// Of the parameter at `position`, or of the result after the last. `None` if it is the overload's type.
    pub fn fixed_type(&self, position: usize) -> Option<Type> {
        let letter = char::from(self.signature.as_bytes()[position]);
        Type::ALL.into_iter().find(|ty| ty.descriptor() == letter)
    }

    pub fn result(&self, overload: Type) -> Type {
        self.fixed_type(self.arity()).unwrap_or(overload)
    }

    /// Whether it shows which NaN it was given.
    pub fn shows_raw_bits(&self) -> bool {
        self.name.contains("ToRaw")
    }

    /// The class's simple name, and the method's.
    pub fn member(&self, overload: Type) -> (&'static str, &'static str) {
        match (self.name.split_once('.').expect("a class and a method"), overload) {
            (("Box", method), Type::Int) => ("Integer", method),
            (("Box", method), Type::Long) => ("Long", method),
            (("Box", method), Type::Float) => ("Float", method),
            (("Box", method), _) => ("Double", method),
            (member, _) => member,
        }
    }

    pub fn descriptor(&self, overload: Type) -> String {
        let (parameters, result) = self.signature.split_at(self.arity());
        format!("({parameters}){result}").replace('T', &overload.descriptor().to_string())
    }
}

pub fn fma(x: Value, y: Value, z: Value) -> Value {
    let [a, b, c] = [x, y, z].map(Value::real);
    let sum = if x.ty() == Type::Float { (a as f32).mul_add(b as f32, c as f32).into() } else { a.mul_add(b, c) };
    Value::double(sum).cast(x.ty())
}

fn call(function: MathFunction, x: Value, y: Value) -> Option<Value> {
    Some(Value::double(scalar_routine(function)?(x.real(), y.real())))
}

fn count(x: Value) -> u32 {
    x.bits() as u32
}

fn has_sign(x: Value) -> bool {
    x.real().is_sign_negative()
}

fn extreme(x: Value, y: Value, wanted: Ordering) -> Option<Value> {
    Some(match x.order(y) {
        None => Value::double(f64::NAN).cast(x.ty()),
        // Of two zeros, the negative one is the smaller.
        Some(Ordering::Equal) if has_sign(x) == wanted.is_lt() => x,
        Some(order) if order == wanted => x,
        Some(_) => y,
    })
}

/// Ties go up.
fn round(x: f64) -> Value {
    Value::int(if x - x.floor() >= 0.5 { x.ceil() } else { x.floor() } as i32)
}

/// The tables for other characters differ between releases, so a stub must leave those to Java.
fn ascii(x: Value, apply: fn(u8) -> u8) -> Option<Value> {
    u8::try_from(x.bits()).ok().filter(u8::is_ascii).map(|c| Value::int(apply(c).into()))
}
