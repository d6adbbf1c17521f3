//! Turns the selects that if-conversion leaves back into conditions, minima, maxima and absolute values.

use crate::{BinaryOp, Condition, Graph, Node, Op, Rule, Ty, UnaryOp};

impl Graph {
    pub(crate) fn simplify_select(&mut self, condition: Node, x: Node, y: Node) -> Option<Node> {
        let (rule, node) = match (self.as_constant(condition), self.without_not(condition)) {
            (Some(outcome), _) => (Rule::SelectDecided, if outcome == 1 { x } else { y }),
            _ if x == y => (Rule::SelectDecided, x),
            (_, (inner, true)) => (Rule::SelectOfNegation, self.select(inner, y, x)),
            _ if self.ty(x) == Ty::Bool => (Rule::SelectOfConditions, self.select_conditions(condition, x, y)),
            _ => self.select_as_arithmetic(condition, x, y).or_else(|| self.join_nested_selects(condition, x, y))?,
        };
        self.by(rule, Some(node))
    }

    fn select_conditions(&mut self, condition: Node, x: Node, y: Node) -> Node {
        let otherwise = self.not(condition);
        match (self.as_constant(x), self.as_constant(y)) {
            (Some(1), _) => self.or(condition, y),
            (_, Some(1)) => self.or(otherwise, x),
            _ => {
                let (x, y) = (self.and(condition, x), self.and(otherwise, y));
                self.or(x, y)
            }
        }
    }

    /// `a && b` and `a || b` arrive as two selects that share an arm. Exact for every type: the same arm is chosen.
    fn join_nested_selects(&mut self, condition: Node, x: Node, y: Node) -> Option<(Rule, Node)> {
        let (outer, inner, shared) = match (self.op(x), self.op(y)) {
            (Op::Select(test, a, _), _) if test == condition => {
                return Some((Rule::SelectRepeatsCondition, self.select(condition, a, y)));
            }
            (_, Op::Select(test, _, b)) if test == condition => {
                return Some((Rule::SelectRepeatsCondition, self.select(condition, x, b)));
            }
            (Op::Select(test, a, b), _) if a == y || b == y => (condition, (test, a, b), y),
            (_, Op::Select(test, a, b)) if a == x || b == x => (self.not(condition), (test, a, b), x),
            _ => return None,
        };
        let (test, a, b) = inner;
        let (test, other) = if b == shared { (test, a) } else { (self.not(test), b) };
        let both = self.and(outer, test);
        Some((Rule::SelectsShareArm, self.select(both, other, shared)))
    }

    /// For integers only: between floats, a comparison and `Math.min` differ on NaN and on the two zeros.
    fn select_as_arithmetic(&mut self, condition: Node, x: Node, y: Node) -> Option<(Rule, Node)> {
        let Op::Compare(Condition::Less, small, large) = self.op(condition) else { return None };
        if !self.ty(x).is_integer() || self.ty(small) != self.ty(x) {
            return None;
        }
        if (x, y) == (small, large) {
            return Some((Rule::SelectAsExtreme, self.binary(BinaryOp::Min, x, y)));
        }
        if (x, y) == (large, small) {
            return Some((Rule::SelectAsExtreme, self.binary(BinaryOp::Max, x, y)));
        }
        if let Some(magnitude) = self.select_as_abs(small, large, x, y) {
            return Some((Rule::SelectAsAbs, magnitude));
        }
        // A clamp written as `if (v > high) ... else if (v < low) ...`, in either order. Exact only if
        // `low <= high`, since otherwise the order of the two tests matters.
        let limit = self.as_constant(x)?;
        if x == small && self.as_binary_with(BinaryOp::Max, y).is_some_and(|(v, low)| v == large && low <= limit) {
            return Some((Rule::SelectAsClamp, self.binary(BinaryOp::Min, y, x)));
        }
        if x == large && self.as_binary_with(BinaryOp::Min, y).is_some_and(|(v, high)| v == small && limit <= high) {
            return Some((Rule::SelectAsClamp, self.binary(BinaryOp::Max, y, x)));
        }
        None
    }

    /// `a < b ? b - a : a - b` is `|a - b|` if the sign of the difference says which is less. It does against zero, and
    /// where both fit a narrower lane, so that the difference cannot wrap around.
    fn select_as_abs(&mut self, small: Node, large: Node, x: Node, y: Node) -> Option<Node> {
        let is_difference = |node: Node, a: Node, b: Node| {
            self.op(node) == Op::Binary(BinaryOp::Sub, a, b) || (node == a && self.as_constant(b) == Some(0))
        };
        let against_zero = self.as_constant(small) == Some(0) || self.as_constant(large) == Some(0);
        let cannot_wrap = self.stamp(small).union(self.stamp(large)).lane_bits() < self.ty(x).bits();
        let is_abs = is_difference(x, large, small) && is_difference(y, small, large) && (against_zero || cannot_wrap);
        is_abs.then(|| self.unary(UnaryOp::Abs, x.min(y)))
    }
}
