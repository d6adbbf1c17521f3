//! Calls to the JDK's static methods on numbers.

use super::draft::Draft;
use super::types::{Type, Value};

impl Draft {
    /// An expression of type `ty` that passes `a`, which has that type too, to the JDK.
    pub fn library_call(&mut self, ty: Type, a: &str) -> String {
        self.feature("call: JDK arithmetic");
        let call = if ty.is_real() { self.real_call(ty, a) } else { self.integer_call(ty, a) };
        format!("(({ty}) {call})")
    }

    fn real_call(&mut self, ty: Type, a: &str) -> String {
        let class = ty.box_class();
        let (raw, canonical) = match ty {
            Type::Float => ("floatToRawIntBits", "floatToIntBits"),
            _ => ("doubleToRawLongBits", "doubleToLongBits"),
        };
        match self.random.u32(..10) {
            0..4 => format!("Math.{}({a})", self.pick(&["sqrt", "floor", "ceil", "rint"])),
            4 => format!("Math.{}({a})", self.pick(&["exp", "log", "log10", "sin", "cos", "tan"])),
            5 => format!("Math.pow({a}, {})", self.pick(&["0.5", "1.7", "-3"])),
            6 => format!("({class}.{canonical}({a}) >> 20)"),
            // The raw bits of a NaN are not specified.
            7 => format!("({class}.isNaN({a}) ? 7 : {class}.{raw}({a}) >>> 3)"),
            8 => format!("{class}.{}({a}, {})", self.pick(&["min", "max"]), self.operand(ty, 0)),
            _ => {
                self.hard("hard: other JDK arithmetic");
                let other = self.operand(ty, 0);
                self.pick(&[
                    format!("Math.signum({a})"),
                    format!("Math.round({a})"),
                    format!("{class}.compare({a}, {other})"),
                ])
            }
        }
    }

    fn integer_call(&mut self, ty: Type, a: &str) -> String {
        let class = ty.box_class();
        let narrowed = |to| Value::new(a, ty).to(to);
        match self.random.u32(..14) {
            0 | 1 => format!("{class}.rotate{}({a}, {})", self.pick(&["Left", "Right"]), self.shift_count()),
            2 | 3 => {
                let width = self.pick(&[ty, ty, Type::Short, Type::Char]);
                format!("{}.reverseBytes({})", width.box_class(), narrowed(width))
            }
            4..7 => format!("{class}.numberOf{}Zeros({a})", self.pick(&["Leading", "Leading", "Trailing"])),
            7 => format!("{class}.signum({a})"),
            8 => format!("{class}.{}({a}, {})", self.pick(&["compare", "sum", "min", "max"]), self.operand(ty, 0)),
            9 | 10 => {
                let width = self.pick(&[Type::Byte, Type::Short, Type::Int]);
                let result = if width == Type::Int { "Long" } else { self.pick(&["Int", "Long"]) };
                format!("{}.toUnsigned{result}({})", width.box_class(), narrowed(width))
            }
            11 if ty == Type::Long => format!("Double.longBitsToDouble({a})"),
            11 => format!("Float.intBitsToFloat({a})"),
            _ => {
                self.hard("hard: other JDK arithmetic");
                let function = self.pick(&["Math.floorMod", "Math.floorDiv", "Math.addExact", "Math.multiplyExact"]);
                let function = if self.percent(30) { format!("{class}.compareUnsigned") } else { function.into() };
                format!("{function}({a}, {})", self.operand(ty, 0))
            }
        }
    }
}
