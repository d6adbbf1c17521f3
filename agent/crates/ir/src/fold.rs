//! Folds and canonicalises nodes as they are made. Constants end up on the right.

use crate::BinaryOp::{Add, And, Div, Max, Min, Mul, Or, Rem, Shl, Shr, Sub, Ushr, Xor};
use crate::{BinaryOp, Condition, Graph, Node, Op, Stamp, Ty, UnaryOp, semantics};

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
        if let Some(value) = self.as_constant(x) {
            return Some(self.constant(ty, semantics::unary(op, from, ty, value)));
        }
        match (op, self.op(x)) {
            (UnaryOp::Convert | UnaryOp::Reinterpret, _) if from == ty => Some(x),
            (UnaryOp::Not | UnaryOp::Negate | UnaryOp::Reinterpret | UnaryOp::ReverseBytes, Op::Unary(inner, y))
                if inner == op =>
            {
                Some(y)
            }
            (UnaryOp::Abs, _) if from.is_integer() && stamp.low >= 0 => Some(x),
            (UnaryOp::SignExtend8, _) if stamp.is_within(Stamp::signed(8)) => Some(x),
            (UnaryOp::SignExtend16, _) if stamp.is_within(Stamp::signed(16)) => Some(x),
            (UnaryOp::Convert, Op::Unary(UnaryOp::Convert, y)) => {
                let is_exact = match self.ty(y) {
                    Ty::F32 => from == Ty::F64,
                    Ty::I32 | Ty::I64 => from.is_integer() && self.stamp(y).is_within(Stamp::full(from)),
                    _ => false,
                };
                is_exact.then(|| self.convert(ty, y))
            }
            _ => None,
        }
    }

    fn simplify_binary(&mut self, ty: Ty, op: BinaryOp, x: Node, y: Node) -> Option<Node> {
        let constants = (self.as_constant(x), self.as_constant(y));
        if let (Some(x), Some(y)) = constants {
            return semantics::binary(op, ty, x, y).map(|value| self.constant(ty, value));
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
        match op {
            And | Or | Min | Max if x == y => Some(x),
            Sub | Xor if x == y => Some(self.constant(ty, 0)),
            And | Or if self.without_not(y) == (x, true) => Some(self.boolean(op == Or)),
            Min | Max if left.high <= right.low => Some(if op == Min { x } else { y }),
            Min | Max if right.high <= left.low => Some(if op == Min { y } else { x }),
            Shr if left.low >= 0 => Some(self.binary(Ushr, x, y)),
            Sub => match self.op(x) {
                Op::Binary(Add, a, b) if a == y => Some(b),
                Op::Binary(Add, a, b) if b == y => Some(a),
                _ => None,
            },
            _ => None,
        }
    }

    fn simplify_with_constant(&mut self, ty: Ty, op: BinaryOp, x: Node, constant: i64) -> Option<Node> {
        let (all_ones, stamp) = (ty.wrap(-1), self.stamp(x));
        let count = constant & i64::from(ty.bits() - 1);
        let exponent = (constant > 0 && constant.count_ones() == 1).then(|| i64::from(constant.trailing_zeros()));
        let is_low_mask = constant > 0 && constant & constant.wrapping_add(1) == 0;
        Some(match (op, exponent) {
            (Add | Or | Xor | Shl | Shr | Ushr, _) if constant == 0 => x,
            (Mul | Div, Some(0)) => x,
            (Mul | And, _) if constant == 0 => self.constant(ty, 0),
            (And, _) if constant == all_ones || (is_low_mask && stamp.is_within(Stamp::new(0, constant))) => x,
            (Or, _) if constant == all_ones => self.constant(ty, all_ones),
            (Xor, _) if ty == Ty::Bool => self.not(x),
            (Sub, _) => self.binary_with(Add, x, constant.wrapping_neg()),
            (Shl | Shr | Ushr, _) if count != constant => self.binary_with(op, x, count),
            (Mul, _) if constant == -1 => self.negate(x),
            (Mul, Some(exponent)) => self.binary_with(Shl, x, exponent),
            (Div, Some(exponent)) if stamp.low >= 0 => self.binary_with(Ushr, x, exponent),
            (Rem, Some(_)) if stamp.low >= 0 => self.binary_with(And, x, constant - 1),
            (Add | Mul | And | Or | Xor | Min | Max, _) => {
                let (inner, first) = self.as_binary_with(op, x)?;
                self.binary_with(op, inner, semantics::binary(op, ty, first, constant)?)
            }
            _ => return None,
        })
    }

    fn simplify_compare(&mut self, condition: Condition, x: Node, y: Node) -> Option<Node> {
        let ty = self.ty(x);
        let constants = (self.as_constant(x), self.as_constant(y));
        if let (Some(x), Some(y)) = constants {
            return Some(self.boolean(semantics::compare(condition, ty, x, y)));
        }
        if ty.is_float() {
            return None;
        }
        if x == y {
            return Some(self.boolean(semantics::compare(condition, ty, 0, 0)));
        }
        if let Some(outcome) = Stamp::compare(condition, ty, self.stamp(x), self.stamp(y)) {
            return Some(self.boolean(outcome));
        }
        if condition == Condition::LessOrEqual {
            let greater = self.compare(Condition::Less, y, x);
            return Some(self.not(greater));
        }
        if condition == Condition::Equal && (constants.0.is_some() || (constants.1.is_none() && x > y)) {
            return Some(self.compare(condition, y, x));
        }
        // An inlined method returns its condition as 1 or 0, and the caller tests that.
        match (self.op(x), self.op(y)) {
            (Op::Select(test, a, b), Op::Const(_)) if self.as_constant(a).and(self.as_constant(b)).is_some() => {
                let (a, b) = (self.compare(condition, a, y), self.compare(condition, b, y));
                Some(self.select(test, a, b))
            }
            (Op::Const(_), Op::Select(test, a, b)) if self.as_constant(a).and(self.as_constant(b)).is_some() => {
                let (a, b) = (self.compare(condition, x, a), self.compare(condition, x, b));
                Some(self.select(test, a, b))
            }
            _ => None,
        }
    }
}
