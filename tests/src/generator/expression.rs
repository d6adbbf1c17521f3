//! Expressions and conditions without side effects, over every operator.

use super::draft::Draft;
use super::sequence::Use;
use super::types::{Type, Value};

const INT_CONSTANTS: &[&str] = &[
    "0",
    "1",
    "2",
    "3",
    "7",
    "15",
    "31",
    "32",
    "65",
    "90",
    "100",
    "127",
    "128",
    "255",
    "256",
    "1000",
    "32767",
    "65535",
    "(-1)",
    "(-128)",
    "(-32768)",
    "0x01000193",
    "Integer.MAX_VALUE",
    "Integer.MIN_VALUE",
];
const LONG_CONSTANTS: &[&str] =
    &["0L", "1L", "31L", "255L", "(-1L)", "0xffffffffL", "0x9e3779b97f4a7c15L", "Long.MAX_VALUE", "Long.MIN_VALUE"];
const REAL_CONSTANTS: &[&str] =
    &["0.0", "(-0.0)", "1.0", "(-1.0)", "0.5", "0.1", "2.0", "64.0", "255.0", "1e9", "3e38"];
const DIVISORS: &[&str] = &["2", "3", "7", "8", "10", "255", "1021", "65521", "(-1)", "(-5)", "Integer.MIN_VALUE"];
const MOST_INPUTS: usize = 3;

/// What the expression that is being written is made of, which decides who evaluates it.
#[derive(Clone, Copy, PartialEq)]
pub enum Leaves {
    /// The stub's vector code.
    Elements,
    /// The Java code in front of it.
    Invariants,
    /// The compiler's folder.
    Constants,
}

impl Draft {
    pub fn first_input(&self) -> Value {
        self.inputs[0].1.clone()
    }

    pub fn new_input(&mut self, element: Type) -> Value {
        let sequence = self.sequence(element, 1, Use::Read);
        let local = Value::new(self.name("y"), element);
        self.inputs.push((sequence, local.clone()));
        local
    }

    /// The index, moved by a constant or by an argument where the loop's bounds leave room for that.
    pub fn nearby_index(&mut self) -> String {
        let i = self.index.clone();
        if self.ranged && self.offsets < 2 && self.percent(35) {
            self.feature("index: offset");
            let offset = self.invariant("int", "offset", &format!("t.range.offsets[{}]", self.offsets));
            self.offsets += 1;
            return format!("{offset} + {i}");
        }
        let distance = self.random.i32(-self.reach..=self.reach);
        if distance == 0 {
            return i;
        }
        self.feature("index: neighbour");
        format!("{i} {} {}", if distance < 0 { '-' } else { '+' }, distance.abs())
    }

    /// An element: mostly one that is loaded already, or else one that is loaded where it is used.
    pub fn element(&mut self) -> Value {
        let (sequence, local) = self.pick(&self.inputs.clone());
        match self.random.u32(..10) {
            0..2 if self.inputs.len() < MOST_INPUTS => {
                let element = self.related_type();
                self.new_input(element)
            }
            2..5 => sequence.get(&self.nearby_index()),
            _ => local,
        }
    }

    pub fn constant(&mut self, ty: Type) -> String {
        match ty {
            Type::Boolean => self.pick(&["true", "false"]).into(),
            Type::Long => self.pick(LONG_CONSTANTS).into(),
            Type::Float | Type::Double if self.percent(12) => {
                format!("{}.{}", ty.box_class(), self.pick(&["NaN", "POSITIVE_INFINITY", "NEGATIVE_INFINITY"]))
            }
            Type::Float | Type::Double => Value::new(self.pick(REAL_CONSTANTS), Type::Double).to(ty),
            _ => Value::new(self.pick(INT_CONSTANTS), Type::Int).to(ty),
        }
    }

    /// A constant or an argument.
    pub fn fixed(&mut self, ty: Type) -> String {
        if self.percent(60) {
            return self.constant(ty);
        }
        let drawn =
            if ty.is_real() { Value::new("t.real()", Type::Double) } else { Value::new("t.integer()", Type::Long) };
        self.invariant(ty, "k", &drawn.to(ty))
    }

    /// The type that the first input computes in, or now and then another.
    pub fn working_type(&mut self) -> Type {
        if self.percent(85) { self.first_input().ty.promoted() } else { self.element_type().promoted() }
    }

    pub fn integer_type(&mut self) -> Type {
        if self.first_input().ty == Type::Long || self.percent(20) { Type::Long } else { Type::Int }
    }

    /// An expression of the promoted type `ty` that depends on an element.
    pub fn expression(&mut self, ty: Type) -> Value {
        let depth = self.weighted(&[(3, 0), (4, 1), (3, 2), (1, 3)]);
        Value::new(self.tree(ty, depth), ty)
    }

    pub fn any_expression(&mut self) -> Value {
        let ty = self.working_type();
        self.expression(ty)
    }

    pub fn condition(&mut self) -> String {
        match self.random.u32(..10) {
            0 => format!("({} && {})", self.comparison(0), self.comparison(0)),
            1 => format!("({} || {})", self.comparison(0), self.comparison(0)),
            2 => format!(
                "(!{} {} {})",
                self.comparison(0),
                self.pick(&["&", "|", "^", "&&", "==", "!="]),
                self.comparison(0)
            ),
            3..6 => self.comparison(1),
            _ => self.comparison(0),
        }
    }

    fn comparison(&mut self, depth: u32) -> String {
        let ty = self.working_type();
        let left = self.tree(ty, depth);
        if self.percent(6) {
            // Compilers turn this into one unsigned comparison.
            return format!("({left} >= {} && {left} < {})", self.pick(&["0", "0", "48", "-5"]), self.operand(ty, 0));
        }
        format!("({left} {} {})", self.pick(&["<", "<=", ">", ">=", "==", "!="]), self.operand(ty, 0))
    }

    pub fn operand(&mut self, ty: Type, depth: u32) -> String {
        if self.leaves != Leaves::Elements {
            return self.tree(ty, depth);
        }
        match self.random.u32(..20) {
            0..8 => self.fixed(ty),
            8..10 => self.unchanging_tree(ty),
            10 => Value::new(&self.index, Type::Int).to(ty),
            _ => self.tree(ty, depth),
        }
    }

    pub fn unchanging_tree(&mut self, ty: Type) -> String {
        self.leaves = self.pick(&[Leaves::Invariants, Leaves::Constants]);
        let depth = self.pick(&[1, 1, 2]);
        let tree = self.tree(ty, depth);
        self.leaves = Leaves::Elements;
        tree
    }

    fn leaf(&mut self, ty: Type) -> String {
        let leaves = self.leaves;
        match leaves {
            Leaves::Elements => match self.element() {
                x if x.ty == Type::Byte && self.percent(50) => Value::new(format!("({x} & 0xff)"), Type::Int).to(ty),
                x if x.ty == Type::Int && ty == Type::Long && self.percent(30) => format!("({x} & 0xffffffffL)"),
                x => x.to(ty),
            },
            Leaves::Invariants if self.percent(25) => {
                self.feature("invariant: element of an array");
                let element = self.element_type();
                self.table(element, 4, "refill").get(self.pick(&["0", "3"])).to(ty)
            }
            Leaves::Invariants => self.fixed(ty),
            Leaves::Constants => {
                // The call hides the constant from javac.
                self.member(format!("static {ty} same({ty} v) {{ return v; }}"));
                format!("same({})", self.constant(ty))
            }
        }
    }

    fn tree(&mut self, ty: Type, depth: u32) -> String {
        let Some(below) = depth.checked_sub(1) else { return self.leaf(ty) };
        if self.percent(7) {
            let other = self.element_type().promoted();
            return Value::new(self.tree(other, below), other).to(ty);
        }
        let a = self.tree(ty, below);
        match self.random.u32(..100) {
            0..28 => format!("({a} {} {})", self.pick(&["+", "-", "*"]), self.operand(ty, below)),
            28..30 => format!("({} - {a})", self.fixed(ty)),
            30..33 => format!("(-{a})"),
            33..41 => format!("Math.{}({a}, {})", self.pick(&["min", "max"]), self.operand(ty, below)),
            41..45 => format!("Math.abs({a})"),
            45..53 => format!("({} ? {a} : {})", self.comparison(0), self.operand(ty, below)),
            53..56 => self.through_helper(ty, &a),
            56..64 => self.library_call(ty, &a),
            _ if ty.is_real() => self.real_operation(ty, &a, below),
            _ => self.integer_operation(ty, &a, below),
        }
    }

    fn through_helper(&mut self, ty: Type, a: &str) -> String {
        self.feature("call: static helper");
        let name = self.name("helper");
        let (limit, addend) = (self.constant(ty), self.constant(ty));
        self.member(format!("static {ty} {name}({ty} v) {{ if (v > {limit}) return v + {addend}; return v; }}"));
        format!("{name}({a})")
    }

    fn real_operation(&mut self, ty: Type, a: &str, below: u32) -> String {
        match self.random.u32(..20) {
            0 => {
                self.hard("hard: floating-point remainder");
                format!("({a} % {})", self.fixed(ty))
            }
            1..7 => format!("({a} / {})", self.operand(ty, below)),
            // A fused multiply-add would round differently.
            _ => format!("({a} * {} + {})", self.operand(ty, below), self.operand(ty, 0)),
        }
    }

    fn integer_operation(&mut self, ty: Type, a: &str, below: u32) -> String {
        match self.random.u32(..42) {
            0..13 => format!("({a} {} {})", self.pick(&["&", "|", "^"]), self.operand(ty, below)),
            13..15 => format!("(~{a})"),
            15..27 => format!("({a} {} {})", self.pick(&["<<", ">>", ">>>"]), self.shift_count()),
            27..33 => format!("(({ty}) ({}) {a})", self.pick(&[Type::Byte, Type::Short, Type::Char])),
            33..36 => {
                self.feature("operator: bitCount");
                format!("(({ty}) {}.bitCount({a}))", ty.box_class())
            }
            _ => self.division(ty, a),
        }
    }

    pub fn shift_count(&mut self) -> String {
        match self.random.u32(..10) {
            0 | 3 => {
                self.feature("operator: shift by an element");
                self.tree(Type::Int, 0)
            }
            1..3 => self.invariant("int", "shift", "(int) t.integer()"),
            _ => self.pick(&["1", "2", "4", "7", "8", "9", "15", "16", "24", "31", "32", "33", "63", "(-1)"]).into(),
        }
    }

    pub fn division(&mut self, ty: Type, a: &str) -> String {
        if ty == Type::Long {
            self.hard("hard: long division");
        }
        let divisor = match self.random.u32(..12) {
            0 => {
                self.hard("hard: division by an element");
                self.tree(ty, 0)
            }
            1..6 => self.pick(DIVISORS).into(),
            _ => self.invariant("int", "divisor", "t.divisor()"),
        };
        self.feature("operator: division");
        format!("({a} {} {divisor})", self.pick(&["/", "%"]))
    }
}
