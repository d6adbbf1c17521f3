//! Folds and canonicalises nodes as they are made. Constants end up on the right.
//!
//! Every rule here holds for all values within the operands' stamps, in wrapping arithmetic, and so needs no check on
//! entry. Floats are only evaluated, never rearranged: NaN and the two zeros break nearly every identity. A division
//! may be folded away although its divisor can be zero, because the front end tests the divisor in an exit of its own.

use crate::BinaryOp::{Add, And, Div, Max, Min, Mul, Or, Rem, Shl, Shr, Sub, Ushr, Xor};
use crate::{BinaryOp, Condition, Graph, Node, Op, Rule, Stamp, Ty, UnaryOp, semantics};

impl Graph {
    pub(crate) fn simplify(&mut self, ty: Ty, op: Op) -> Option<Node> {
        match op {
            Op::Unary(op, x) => self.simplify_unary(ty, op, x),
            Op::Binary(op, x, y) => self.simplify_binary(ty, op, x, y),
            Op::Compare(condition, x, y) => self.simplify_compare(condition, x, y),
            Op::Select(condition, x, y) => self.simplify_select(condition, x, y),
            _ => None,
        }
    }

    /// `(x, c)` if the node is `x op c`.
    pub fn as_binary_with(&self, op: BinaryOp, node: Node) -> Option<(Node, i64)> {
        match self.op(node) {
            Op::Binary(found, x, y) if found == op => Some((x, self.as_constant(y)?)),
            _ => None,
        }
    }

    /// A condition without its negation, and whether it had one.
    pub fn without_not(&self, condition: Node) -> (Node, bool) {
        if let Op::Unary(UnaryOp::Not, inner) = self.op(condition) { (inner, true) } else { (condition, false) }
    }

    /// The simplest integer whose low `bits` are those of `node`. It may have another type.
    pub fn low_bits_source(&self, node: Node, bits: u32) -> Node {
        let keeps_low_bits = |mask: i64| mask.trailing_ones() >= bits;
        match self.op(node) {
            Op::Unary(UnaryOp::SignExtend8, x) if bits <= 8 => self.low_bits_source(x, bits),
            Op::Unary(UnaryOp::SignExtend16, x) if bits <= 16 => self.low_bits_source(x, bits),
            Op::Unary(UnaryOp::Convert, x) if bits <= 32 && self.ty(x).is_integer() && self.ty(node).is_integer() => {
                self.low_bits_source(x, bits)
            }
            Op::Binary(And, x, y) if self.as_constant(y).is_some_and(keeps_low_bits) => self.low_bits_source(x, bits),
            _ => node,
        }
    }

    fn simplify_unary(&mut self, ty: Ty, op: UnaryOp, x: Node) -> Option<Node> {
        let (from, stamp) = (self.ty(x), self.stamp(x));
        let (rule, node) = match (op, self.op(x)) {
            (_, Op::Const(value)) => (Rule::FoldConstants, self.constant(ty, semantics::unary(op, from, ty, value))),
            (UnaryOp::Convert | UnaryOp::Reinterpret, _) if from == ty => (Rule::NeutralUnary, x),
            // Each only moves or flips bits, and undoes itself. Two types share a width, so `y` has the type wanted.
            (UnaryOp::Not | UnaryOp::Negate | UnaryOp::Reinterpret | UnaryOp::ReverseBytes, Op::Unary(inner, y))
                if inner == op =>
            {
                (Rule::Involution, y)
            }
            (UnaryOp::Abs, _) if from.is_integer() && stamp.low >= 0 => (Rule::AbsOfNonNegative, x),
            (UnaryOp::SignExtend8, _) if stamp.is_within(Stamp::signed(8)) => (Rule::ExtensionOfNarrow, x),
            (UnaryOp::SignExtend16, _) if stamp.is_within(Stamp::signed(16)) => (Rule::ExtensionOfNarrow, x),
            // Exact if the first conversion keeps the value: nothing is then rounded or cut twice.
            (UnaryOp::Convert, Op::Unary(UnaryOp::Convert, y)) if self.converts_exactly(y, from) => {
                (Rule::ConversionChain, self.convert(ty, y))
            }
            // A `double` has more than twice a `float`'s digits, so rounding its root again gives the `float`'s own.
            (UnaryOp::Convert, Op::Unary(UnaryOp::Sqrt, wide)) if ty == Ty::F32 => match self.op(wide) {
                Op::Unary(UnaryOp::Convert, y) if self.ty(y) == ty => {
                    (Rule::RootInFloats, self.unary(UnaryOp::Sqrt, y))
                }
                _ => return None,
            },
            _ => return None,
        };
        self.by(rule, Some(node))
    }

    fn converts_exactly(&self, node: Node, to: Ty) -> bool {
        match self.ty(node) {
            Ty::F32 => to == Ty::F64,
            Ty::I32 | Ty::I64 => to.is_integer() && self.stamp(node).is_within(Stamp::full(to)),
            _ => false,
        }
    }

    fn simplify_binary(&mut self, ty: Ty, op: BinaryOp, x: Node, y: Node) -> Option<Node> {
        let constants = (self.as_constant(x), self.as_constant(y));
        if let (Some(x), Some(y)) = constants {
            let folded = self.constant(ty, semantics::binary(op, ty, x, y)?);
            return self.by(Rule::FoldConstants, Some(folded));
        }
        if ty.is_float() {
            return None;
        }
        if op.is_commutative() && (constants.0.is_some() || (constants.1.is_none() && x > y)) {
            return Some(self.binary(op, y, x));
        }
        if let Some(folded) = constants.1.and_then(|constant| self.simplify_with_constant(ty, op, x, constant)) {
            return Some(folded);
        }
        let (left, right) = (self.stamp(x), self.stamp(y));
        let (rule, node) = match (op, self.op(x)) {
            (And | Or | Min | Max, _) if x == y => (Rule::SameOperands, x),
            (Sub | Xor, _) if x == y => (Rule::SameOperands, self.constant(ty, 0)),
            (And | Or, _) if self.without_not(y) == (x, true) => {
                (Rule::ComplementaryConditions, self.boolean(op == Or))
            }
            (And | Or, _) if self.implies(x, y) => (Rule::ImpliedCondition, if op == And { x } else { y }),
            (And | Or, _) if self.implies(y, x) => (Rule::ImpliedCondition, if op == And { y } else { x }),
            (Min | Max, _) if left.high <= right.low => (Rule::ExtremeByStamp, if op == Min { x } else { y }),
            (Min | Max, _) if right.high <= left.low => (Rule::ExtremeByStamp, if op == Min { y } else { x }),
            (Shr, _) if left.low >= 0 => (Rule::ShiftOfNonNegative, self.binary(Ushr, x, y)),
            (Sub, Op::Binary(Add, a, b)) if a == y || b == y => (Rule::SumLessItsTerm, if a == y { b } else { a }),
            _ => return None,
        };
        self.by(rule, Some(node))
    }

    /// Whether one condition holds only where the other does: `a && b` where `a`, and so `!a` where `!(a && b)`.
    fn implies(&self, x: Node, y: Node) -> bool {
        let has_term = |all, term| matches!(self.op(all), Op::Binary(And, a, b) if a == term || b == term);
        match (self.without_not(x), self.without_not(y)) {
            _ if self.ty(x) != Ty::Bool => false,
            ((x, true), (y, true)) => has_term(y, x),
            _ => has_term(x, y),
        }
    }

    fn simplify_with_constant(&mut self, ty: Ty, op: BinaryOp, x: Node, constant: i64) -> Option<Node> {
        let (all_ones, stamp) = (ty.wrap(-1), self.stamp(x));
        let count = constant & i64::from(ty.bits() - 1);
        let exponent = (constant > 0 && constant.count_ones() == 1).then(|| i64::from(constant.trailing_zeros()));
        let is_low_mask = constant > 0 && constant & constant.wrapping_add(1) == 0;
        let (rule, node) = match (op, exponent) {
            (Add | Or | Xor | Shl | Shr | Ushr, _) if constant == 0 => (Rule::NeutralConstant, x),
            (Mul | Div, Some(0)) => (Rule::NeutralConstant, x),
            (Mul | And, _) if constant == 0 => (Rule::AbsorbingConstant, self.constant(ty, 0)),
            (And, _) if constant == all_ones => (Rule::NeutralConstant, x),
            // Only a mask without gaps keeps every value up to itself.
            (And, _) if is_low_mask && stamp.is_within(Stamp::new(0, constant)) => (Rule::MaskOfNarrow, x),
            (Or, _) if constant == all_ones => (Rule::AbsorbingConstant, self.constant(ty, all_ones)),
            (Xor, _) if ty == Ty::Bool => return Some(self.not(x)),
            // Also for `MIN_VALUE`, which is its own negation.
            (Sub, _) => (Rule::SubtractConstant, self.binary_with(Add, x, constant.wrapping_neg())),
            (Shl | Shr | Ushr, _) if count != constant => (Rule::ShiftCountInRange, self.binary_with(op, x, count)),
            (Mul, _) if constant == -1 => (Rule::MultiplyByMinusOne, self.negate(x)),
            (Mul, Some(exponent)) => (Rule::MultiplyAsShift, self.binary_with(Shl, x, exponent)),
            // Java rounds a quotient towards zero and a shift rounds down, which agree unless `x` is negative.
            (Div, Some(exponent)) if stamp.low >= 0 => (Rule::DivideAsShift, self.binary_with(Ushr, x, exponent)),
            (Rem, Some(_)) if stamp.low >= 0 => (Rule::RemainderAsMask, self.binary_with(And, x, constant - 1)),
            // These are associative even where they wrap around.
            (Add | Mul | And | Or | Xor | Min | Max, _) => {
                let (inner, first) = self.as_binary_with(op, x)?;
                (Rule::JoinConstants, self.binary_with(op, inner, semantics::binary(op, ty, first, constant)?))
            }
            _ => return None,
        };
        self.by(rule, Some(node))
    }

    fn simplify_compare(&mut self, condition: Condition, x: Node, y: Node) -> Option<Node> {
        let ty = self.ty(x);
        let constants = (self.as_constant(x), self.as_constant(y));
        let decided = match constants {
            (Some(x), Some(y)) => Some((Rule::FoldConstants, semantics::compare(condition, ty, x, y))),
            _ if ty.is_float() => return None,
            _ if x == y => Some((Rule::CompareSameOperands, semantics::compare(condition, ty, 0, 0))),
            _ => Stamp::compare(condition, ty, self.stamp(x), self.stamp(y)).map(|holds| (Rule::CompareByStamp, holds)),
        };
        if let Some((rule, outcome)) = decided {
            self.record(rule);
            return Some(self.boolean(outcome));
        }
        if condition == Condition::LessOrEqual {
            let greater = self.compare(Condition::Less, y, x);
            return Some(self.not(greater));
        }
        if condition == Condition::Equal && (constants.0.is_some() || (constants.1.is_none() && x > y)) {
            return Some(self.compare(condition, y, x));
        }
        // An inlined method returns its condition as 1 or 0, and the caller tests that. Any operator may move into the
        // arms of a select; with constants there, it folds.
        let (test, a, b) = match (self.op(x), self.op(y)) {
            (Op::Checked(..), Op::Const(_)) => return Some(self.boolean(false)),
            (Op::Select(test, a, b), Op::Const(_)) if self.as_constant(a).and(self.as_constant(b)).is_some() => {
                (test, self.compare(condition, a, y), self.compare(condition, b, y))
            }
            (Op::Const(_), Op::Select(test, a, b)) if self.as_constant(a).and(self.as_constant(b)).is_some() => {
                (test, self.compare(condition, x, a), self.compare(condition, x, b))
            }
            _ => return None,
        };
        self.record(Rule::CompareOfSelect);
        Some(self.select(test, a, b))
    }
}
