//! `%` of floating-point numbers, from a division and a fused product.
//!
//! Exact for a finite divisor, and a quotient below which every integer is a number of the type; an exit leaves all else
//! to Java. The rounded quotient's floor is then the true one's or 1 more. What that leaves of the dividend is a multiple
//! of the divisor's last place, or of half of it for a smaller dividend, and is small enough to need no rounding.

use hotstub_ir::BinaryOp::{Add, And, Div, Or, Rem};
use hotstub_ir::{Condition, Graph, Loop, Node, Op, Rule, Statement, Ty, UnaryOp, semantics};

use crate::needs::{Analysis, Needs};

pub fn rewrite_all(body: &mut Loop) {
    while let Some((node, x, y)) = first_remainder(body) {
        let (value, is_unusual) = remainder(&mut body.graph, x, y);
        exit_before_use(body, node, is_unusual);
        body.substitute([(node, value)]);
    }
}

fn first_remainder(body: &Loop) -> Option<(Node, Node, Node)> {
    let graph = &body.graph;
    graph.reachable(body.roots()).into_iter().find_map(|node| match graph.op(node) {
        Op::Binary(Rem, x, y) if graph.ty(node).is_float() && graph.varies(node) => Some((node, x, y)),
        _ => None,
    })
}

/// Also gives the condition under which it is wrong.
fn remainder(graph: &mut Graph, x: Node, y: Node) -> (Node, Node) {
    graph.record(Rule::FloatRemainder);
    let ty = graph.ty(x);
    let (bits, digits) = if ty == Ty::F32 { (Ty::I32, f32::MANTISSA_DIGITS) } else { (Ty::I64, f64::MANTISSA_DIGITS) };
    let [zero, largest, infinity] =
        [0.0, (1u64 << (digits - 1)) as f64, f64::INFINITY].map(|it| graph.constant(ty, semantics::from_f64(ty, it)));
    let [dividend, divisor] = [x, y].map(|it| graph.unary(UnaryOp::Abs, it));
    let quotient = graph.binary(Div, dividend, divisor);
    let [is_small, is_finite] =
        [(quotient, largest), (divisor, infinity)].map(|(x, y)| graph.compare(Condition::Less, x, y));
    let (whole, negated) = (graph.unary(UnaryOp::Floor, quotient), graph.unary(UnaryOp::Negate, divisor));
    let rest = graph.make(ty, Op::Fma(whole, negated, dividend));
    let (is_overdrawn, restored) = (graph.compare(Condition::Less, rest, zero), graph.binary(Add, rest, divisor));
    let magnitude = graph.select(is_overdrawn, restored, rest);
    let [magnitude, sign] = [magnitude, x].map(|it| graph.reinterpret(bits, it));
    let sign = graph.binary_with(And, sign, 1 << (bits.bits() - 1));
    let (signed, is_usual) = (graph.binary(Or, magnitude, sign), graph.and(is_small, is_finite));
    (graph.reinterpret(ty, signed), graph.not(is_usual))
}

/// In the innermost loop that changes the node. A store has its value and its condition only at the end of its loop's body.
fn exit_before_use(body: &mut Loop, node: Node, condition: Node) {
    let needs = Analysis::new(body).of(&body.graph, node);
    let scope = (0..body.loops.len()).find(|&inner| needs.has(Needs::inside(inner)));
    let position = scope
        .map_or(&body.statements, |inner| &body.loops[inner].statements)
        .iter()
        .position(|it| uses(body, it, node));
    let statements = scope.map_or(&mut body.statements, |inner| &mut body.loops[inner].statements);
    let position = position.unwrap_or(statements.len());
    statements.insert(position, Statement::exit_if(condition));
}

fn uses(body: &Loop, statement: &Statement, node: Node) -> bool {
    let nodes = match *statement {
        Statement::Access(access) => Vec::from_iter(Op::Load(access.address).operands()),
        Statement::Loop(inner) if body.loops[inner].statements.iter().any(|it| uses(body, it, node)) => return true,
        Statement::Loop(inner) => body.loops[inner].nodes(),
        _ => statement.nodes(),
    };
    body.graph.reachable(nodes).contains(&node)
}
