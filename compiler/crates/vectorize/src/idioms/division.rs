//! Integer division and remainder, by shifts, by a reciprocal, or in `double`s.
//!
//! A remainder is `x - quotient * divisor`, as Java defines it. A `long` is divided as an `int` if the stamps of both
//! operands fit one and exclude `MIN_VALUE`, whose quotient by -1 would not fit.

use hotstub_ir::BinaryOp::{Add, And, Div, Mul, MulHigh, Rem, Shl, Shr, Sub, Ushr, Xor};
use hotstub_ir::{Condition, Graph, Node, Op, Rule, Stamp, Ty, UnaryOp};

use crate::affine::Affine;
use crate::checks::Checks;

pub fn rewrite(graph: &mut Graph, node: Node, checks: &mut Checks) -> Option<Node> {
    let Op::Binary(op @ (Div | Rem), x, divisor) = graph.op(node) else { return None };
    let ty = Some(graph.ty(node)).filter(|ty| ty.is_integer())?;
    let are_ints =
        graph.stamp(x).union(graph.stamp(divisor)).is_within(Stamp::new((i32::MIN + 1).into(), i32::MAX.into()));
    let quotient = match graph.as_constant(divisor) {
        Some(constant) if constant > 0 && constant.count_ones() == 1 && counts_from_zero(graph, x, checks) => {
            graph.record(Rule::CounterDivision);
            let (op, operand) = if op == Div { (Ushr, constant.trailing_zeros().into()) } else { (And, constant - 1) };
            return Some(graph.binary_with(op, x, operand));
        }
        Some(constant) if constant.unsigned_abs().is_power_of_two() => by_power_of_two(graph, x, constant),
        _ if ty == Ty::I64 && !are_ints => return None,
        _ => {
            let (x, divisor) = (graph.convert(Ty::I32, x), graph.convert(Ty::I32, divisor));
            let quotient = if graph.varies(divisor) {
                in_doubles(graph, x, divisor)
            } else {
                by_reciprocal(graph, x, divisor, checks)
            };
            graph.convert(ty, quotient)
        }
    };
    let multiple = graph.binary(Mul, quotient, divisor);
    let result = if op == Div { quotient } else { graph.binary(Sub, x, multiple) };
    let result = if graph.varies(divisor) { zero_for_zero(graph, result, divisor) } else { result };
    Some(with_range(graph, result, graph.stamp(node)))
}

/// On a path that is not taken the divisor may be zero, and the result must still lie within its stamp.
fn zero_for_zero(graph: &mut Graph, result: Node, divisor: Node) -> Node {
    let (is_zero, zero) = (graph.compare_with(Condition::Equal, divisor, 0), graph.constant(graph.ty(result), 0));
    graph.select(is_zero, zero, result)
}

/// A shift and a mask are exact unless the dividend is negative. A counter, as in `key[i % 4]`, hardly ever is, and
/// checks on entry limit a call to the iterations in which it is not.
fn counts_from_zero(graph: &mut Graph, x: Node, checks: &mut Checks) -> bool {
    let Some(counter) = Affine::of(graph, x) else { return false };
    let start = counter.start(graph, checks);
    checks.keep_room(graph, start, -counter.stride);
    counter.keep_below_maximum(graph, checks);
    true
}

/// Tells the lanes again that a small remainder is small, which a difference hides.
fn with_range(graph: &mut Graph, node: Node, range: Stamp) -> Node {
    if range.low >= 0 && range.lane_bits() < 32 {
        graph.binary_with(And, node, (1 << range.lane_bits()) - 1)
    } else {
        node
    }
}

/// Adding `|divisor| - 1` to a negative `x`, which cannot wrap around, makes the shift round towards zero. Exact for
/// every `x`, and for a divisor of `MIN_VALUE` too.
fn by_power_of_two(graph: &mut Graph, x: Node, divisor: i64) -> Node {
    graph.record(Rule::PowerOfTwoDivision);
    let exponent = divisor.trailing_zeros();
    let sign = graph.binary_with(Shr, x, (graph.ty(x).bits() - 1).into());
    let bias = graph.binary_with(And, sign, (1i64 << exponent).wrapping_sub(1));
    let biased = graph.binary(Add, x, bias);
    let quotient = graph.binary_with(Shr, biased, exponent.into());
    if divisor < 0 { graph.negate(quotient) } else { quotient }
}

/// Exact: a quotient of `int`s that is not whole is too far from a whole number to be rounded to one.
/// Only `MIN_VALUE / -1` is out of range, so that divisor negates instead.
fn in_doubles(graph: &mut Graph, x: Node, divisor: Node) -> Node {
    graph.record(Rule::DivisionInDoubles);
    let [wide, wide_divisor] = [x, divisor].map(|operand| graph.convert(Ty::F64, operand));
    let quotient = graph.binary(Div, wide, wide_divisor);
    let (quotient, negated) = (graph.convert(Ty::I32, quotient), graph.negate(x));
    let negates = graph.compare_with(Condition::Equal, divisor, -1);
    graph.select(negates, negated, quotient)
}

/// With `l = ceil(log2 d)` and `m = 2^(31 + l) / d + 1`, `|x| / d` is `|x| * m >> (31 + l)`, and `m` fits 32 bits.
///
/// Exact for `2 <= d <= 2^31`, which a guard requires. `m * d` exceeds `2^(31 + l)` by at most `d`, so for `|x| < 2^31` the
/// product is too large by less than `1 / d`. At `|x| = 2^31` it reaches that only if `d` is a power of two, and divides it.
fn by_reciprocal(graph: &mut Graph, x: Node, divisor: Node, checks: &mut Checks) -> Node {
    graph.record(Rule::ReciprocalDivision);
    let wide_divisor = graph.convert(Ty::I64, divisor);
    let magnitude = graph.unary(UnaryOp::Abs, wide_divisor);
    let one = graph.long(1);
    let is_at_least_two = graph.compare(Condition::Less, one, magnitude);
    checks.require(graph, is_at_least_two);

    let below = graph.binary_with(Sub, magnitude, 1);
    let zeros = graph.unary(UnaryOp::LeadingZeros, below);
    let (zeros, top) = (graph.convert(Ty::I32, zeros), graph.int(63));
    let shift = graph.binary(Sub, top, zeros);
    let exponent = graph.binary_with(Add, shift, 32);
    let power = graph.binary(Shl, one, exponent);
    let reciprocal = graph.binary(Div, power, magnitude);
    let reciprocal = graph.binary_with(Add, reciprocal, 1);
    let reciprocal = graph.convert(Ty::I32, reciprocal);

    let dividend = graph.unary(UnaryOp::Abs, x);
    let (high, shift) = (graph.binary(MulHigh, dividend, reciprocal), graph.binary_with(And, shift, 31));
    let quotient = graph.binary(Ushr, high, shift);
    let (dividend_sign, divisor_sign) = (graph.binary_with(Shr, x, 31), graph.binary_with(Shr, divisor, 31));
    let sign = graph.binary(Xor, dividend_sign, divisor_sign);
    let flipped = graph.binary(Xor, quotient, sign);
    graph.binary(Sub, flipped, sign)
}
