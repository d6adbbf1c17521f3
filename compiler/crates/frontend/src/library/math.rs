//! Static methods that are operators.

use hotstub_classfile::Unordered;
use hotstub_ir::BinaryOp::{Add, And, Max, Min, Or, Shl, Shr, Ushr, Xor};
use hotstub_ir::{Condition, Graph, Node, Op, Rule, Ty, UnaryOp, semantics};

use super::routines::square;
use super::{Call, Modelled};
use crate::operands::order_value;
use crate::pass::Pass;
use crate::state::State;

fn math(graph: &mut Graph, name: &str, arguments: &[Node]) -> Option<Node> {
    let value = match (name, arguments) {
        ("abs", &[x]) => graph.unary(UnaryOp::Abs, x),
        ("min", &[x, y]) => graph.binary(Min, x, y),
        ("max", &[x, y]) => graph.binary(Max, x, y),
        ("sqrt", &[x]) => graph.unary(UnaryOp::Sqrt, x),
        ("floor", &[x]) => graph.unary(UnaryOp::Floor, x),
        ("ceil", &[x]) => graph.unary(UnaryOp::Ceil, x),
        // In a `double`, adding the half never rounds across a whole number.
        ("round", &[x]) if graph.ty(x) == Ty::F32 => {
            let wide = graph.convert(Ty::F64, x);
            let raised = graph.binary_with(Add, wide, semantics::from_f64(Ty::F64, 0.5));
            let floor = graph.unary(UnaryOp::Floor, raised);
            graph.convert(Ty::I32, floor)
        }
        ("fma", &[x, y, z]) => {
            graph.record(Rule::FusedMultiplyAdd);
            graph.make(graph.ty(x), Op::Fma(x, y, z))
        }
        ("pow", &[x, y]) if graph.as_constant(y) == Some(semantics::from_f64(Ty::F64, 2.0)) => square(graph, x),
        ("rint", &[x]) => graph.unary(UnaryOp::Rint, x),
        _ => return None,
    };
    graph.by(if name == "round" { Rule::MathRound } else { Rule::MathOperator }, Some(value))
}

fn integer(graph: &mut Graph, name: &str, arguments: &[Node]) -> Option<Node> {
    let count = |graph: &mut Graph, op, x| {
        let count = graph.unary(op, x);
        graph.convert(Ty::I32, count)
    };
    let (rule, value) = match (name, arguments) {
        ("min" | "max", _) => return math(graph, name, arguments),
        ("sum", &[x, y]) => (Rule::IntegerOperator, graph.binary(Add, x, y)),
        ("bitCount", &[x]) => (Rule::IntegerOperator, count(graph, UnaryOp::BitCount, x)),
        ("numberOfLeadingZeros", &[x]) => (Rule::IntegerOperator, count(graph, UnaryOp::LeadingZeros, x)),
        // `(x - 1) & ~x` has a one for each trailing zero, and so all ones for 0.
        ("numberOfTrailingZeros", &[x]) => {
            let (below, inverted) = (graph.binary_with(Add, x, -1), graph.binary_with(Xor, x, -1));
            let trailing = graph.binary(And, below, inverted);
            (Rule::TrailingZeros, count(graph, UnaryOp::BitCount, trailing))
        }
        ("reverseBytes", &[x]) => (Rule::IntegerOperator, graph.unary(UnaryOp::ReverseBytes, x)),
        // Shifts mask their counts, so this holds for any distance. At a multiple of the width it is `x | x`.
        ("rotateLeft" | "rotateRight", &[x, distance]) => {
            let rest = graph.negate(distance);
            let (left, right) = if name == "rotateLeft" { (distance, rest) } else { (rest, distance) };
            let (high, low) = (graph.binary(Shl, x, left), graph.binary(Ushr, x, right));
            (Rule::Rotation, graph.binary(Or, high, low))
        }
        ("compare", &[x, y]) => (Rule::IntegerOrder, order_value(graph, x, y, Unordered::Less)),
        ("signum", &[x]) => {
            let zero = graph.constant(graph.ty(x), 0);
            (Rule::IntegerOrder, order_value(graph, x, zero, Unordered::Less))
        }
        _ => return None,
    };
    graph.by(rule, Some(value))
}

fn float(graph: &mut Graph, name: &str, arguments: &[Node]) -> Option<Node> {
    let (rule, value) = match (name, arguments) {
        ("min" | "max", _) => return math(graph, name, arguments),
        ("floatToRawIntBits", &[x]) => (Rule::FloatBits, graph.reinterpret(Ty::I32, x)),
        ("doubleToRawLongBits", &[x]) => (Rule::FloatBits, graph.reinterpret(Ty::I64, x)),
        ("intBitsToFloat", &[x]) => (Rule::FloatBits, graph.reinterpret(Ty::F32, x)),
        ("longBitsToDouble", &[x]) => (Rule::FloatBits, graph.reinterpret(Ty::F64, x)),
        ("floatToIntBits" | "doubleToLongBits", &[x]) => {
            let ty = if graph.ty(x) == Ty::F32 { Ty::I32 } else { Ty::I64 };
            let canonical_nan = graph.constant(ty, semantics::from_f64(graph.ty(x), f64::NAN));
            let (is_number, raw) = (graph.compare(Condition::Equal, x, x), graph.reinterpret(ty, x));
            (Rule::FloatNanTest, graph.select(is_number, raw, canonical_nan))
        }
        ("isNaN", &[x]) => {
            let (is_number, zero, one) = (graph.compare(Condition::Equal, x, x), graph.int(0), graph.int(1));
            (Rule::FloatNanTest, graph.select(is_number, zero, one))
        }
        _ => return None,
    };
    graph.by(rule, Some(value))
}

/// Swaps the two low bytes, and extends the result as a `short` or a `char`.
pub fn reverse_two_bytes(graph: &mut Graph, x: Node, is_signed: bool) -> Node {
    graph.record(Rule::ReverseTwoBytes);
    let reversed = graph.unary(UnaryOp::ReverseBytes, x);
    graph.binary_with(if is_signed { Shr } else { Ushr }, reversed, 16)
}

fn unsigned(graph: &mut Graph, x: Node, bits: u32, to: Ty) -> Node {
    graph.record(Rule::UnsignedWidening);
    let converted = graph.convert(to, x);
    graph.binary_with(And, converted, (1 << bits) - 1)
}

impl Pass<'_> {
    pub(super) fn call_operator(&mut self, call: &Call<'_>, state: &State) -> Modelled {
        let Some(arguments) = self.arguments(call) else { return Ok(None) };
        let graph = &mut *self.graph;
        let takes_numbers = arguments.iter().all(|&argument| graph.ty(argument) != Ty::Ref);
        let unsigned_type = if call.name == "toUnsignedInt" { Ty::I32 } else { Ty::I64 };
        let value = match (call.class.strip_prefix("java/").unwrap_or_default(), call.name, &arguments[..]) {
            ("util/Objects", "requireNonNull", &[object]) => {
                self.require_non_null(object);
                Some(object)
            }
            _ if !takes_numbers => None,
            ("util/Objects", "checkIndex", &[index, length]) => {
                graph.record(Rule::CheckIndex);
                let length = graph.binary_with(Max, length, 0);
                self.check_index(state, index, length);
                Some(index)
            }
            ("lang/Byte", "toUnsignedInt" | "toUnsignedLong", &[x]) => Some(unsigned(graph, x, 8, unsigned_type)),
            ("lang/Short", "toUnsignedInt" | "toUnsignedLong", &[x]) => Some(unsigned(graph, x, 16, unsigned_type)),
            ("lang/Integer", "toUnsignedLong", &[x]) => Some(unsigned(graph, x, 32, Ty::I64)),
            ("lang/Short", "reverseBytes", &[x]) => Some(reverse_two_bytes(graph, x, true)),
            ("lang/Character", "reverseBytes", &[x]) => Some(reverse_two_bytes(graph, x, false)),
            ("lang/Character", name, &[c]) => self.call_character(name, c, state),
            ("lang/Math", name, _) => {
                math(graph, name, &arguments).or_else(|| self.call_routine(name, &arguments, state))
            }
            ("lang/StrictMath", name, _) => math(graph, name, &arguments),
            ("lang/Integer" | "lang/Long", name, _) => integer(graph, name, &arguments),
            ("lang/Float" | "lang/Double", name, _) => float(graph, name, &arguments),
            _ => None,
        };
        Ok(value.map(Some))
    }
}
