//! Folding must keep every value, stamps must hold every value, and the verifier must notice a broken loop.

use hotstub_ir::BinaryOp::{self, *};
use hotstub_ir::{Bits, Condition, Elem, Graph, Home, Loop, Node, Op, Phi, Rewriter, Ty, UnaryOp, semantics, verify};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// Makes one value from earlier ones, which it names by how far back they are.
#[derive(Clone, Debug)]
enum Step {
    Constant(i64),
    Unary(UnaryOp, usize),
    /// To the other integer type and back.
    RoundTrip(usize),
    Binary(BinaryOp, usize, usize),
    WithConstant(BinaryOp, usize, i64),
    /// Compares the first two values, and chooses between the other two.
    Select(Condition, bool, [usize; 4]),
}

fn number() -> impl Strategy<Value = i64> {
    let near_power = (0..64u32, -1..=1i64, any::<bool>()).prop_map(|(exponent, offset, is_negative)| {
        let value = (1i64 << exponent).wrapping_add(offset);
        if is_negative { value.wrapping_neg() } else { value }
    });
    prop_oneof![-3..9i64, near_power, any::<i64>()]
}

fn step() -> impl Strategy<Value = Step> {
    use UnaryOp::{Abs, BitCount, LeadingZeros, ReverseBytes, SignExtend8, SignExtend16};
    let binary = || select(vec![Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Ushr, Min, Max]);
    let condition = || select(vec![Condition::Equal, Condition::Less, Condition::LessOrEqual, Condition::Below]);
    let recent = || 0..4usize;
    prop_oneof![
        number().prop_map(Step::Constant),
        (select(vec![Abs, BitCount, LeadingZeros, ReverseBytes, SignExtend8, SignExtend16]), recent())
            .prop_map(|(op, x)| Step::Unary(op, x)),
        recent().prop_map(Step::RoundTrip),
        (binary(), recent(), recent()).prop_map(|(op, x, y)| Step::Binary(op, x, y)),
        (binary(), recent(), number()).prop_map(|(op, x, constant)| Step::WithConstant(op, x, constant)),
        (binary(), recent(), number()).prop_map(|(op, x, constant)| Step::WithConstant(op, x, constant)),
        (condition(), any::<bool>(), [recent(), recent(), recent(), recent()])
            .prop_map(|(test, is_negated, operands)| Step::Select(test, is_negated, operands)),
    ]
}

/// The node for a step, and its value straight from the semantics. `None` where Java has no such operation.
fn apply(graph: &mut Graph, ty: Ty, step: &Step, earlier: &[(Node, Bits)]) -> Option<(Node, Bits)> {
    let get = |back: usize| earlier[earlier.len() - 1 - back % earlier.len()];
    let binary = |graph: &mut Graph, op: BinaryOp, (x, a): (Node, Bits), (y, b): (Node, Bits)| {
        let y = if op.is_shift() { graph.convert(Ty::I32, y) } else { y };
        Some((graph.binary(op, x, y), semantics::binary(op, ty, a, b)?))
    };
    match *step {
        Step::Constant(value) => Some((graph.constant(ty, value), ty.wrap(value))),
        Step::Unary(UnaryOp::SignExtend8 | UnaryOp::SignExtend16, _) if ty == Ty::I64 => None,
        Step::Unary(op, x) => Some((graph.unary(op, get(x).0), semantics::unary(op, ty, ty, get(x).1))),
        Step::RoundTrip(x) => {
            let other = if ty == Ty::I32 { Ty::I64 } else { Ty::I32 };
            let there = graph.convert(other, get(x).0);
            Some((graph.convert(ty, there), other.wrap(get(x).1)))
        }
        Step::Binary(op, x, y) => binary(graph, op, get(x), get(y)),
        Step::WithConstant(op, x, constant) => {
            let y = graph.constant(ty, constant);
            binary(graph, op, get(x), (y, ty.wrap(constant)))
        }
        Step::Select(condition, is_negated, operands) => {
            let [x, y, if_true, if_false] = operands.map(get);
            let test = graph.compare(condition, x.0, y.0);
            let test = if is_negated { graph.not(test) } else { test };
            let holds = semantics::compare(condition, ty, x.1, y.1) != is_negated;
            Some((graph.select(test, if_true.0, if_false.0), if holds { if_true.1 } else { if_false.1 }))
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn folded_nodes_have_their_values_within_their_stamps(
        ty in select(vec![Ty::I32, Ty::I64]),
        variables in [number(), number()],
        steps in prop::collection::vec(step(), 1..10),
    ) {
        let mut graph = Graph::default();
        let mut values: Vec<(Node, Bits)> = (0..).zip(variables).map(|(position, value)| (graph.make(ty, Op::Phi(position)), ty.wrap(value))).collect();
        let constants: Vec<_> = values.iter().map(|&(phi, value)| (phi, graph.constant(ty, value))).collect();
        for step in &steps {
            let Some((node, value)) = apply(&mut graph, ty, step, &values) else { continue };
            prop_assert!(graph.stamp(node).contains(value), "{step:?} gives {value}, outside {:?}", graph.stamp(node));
            let evaluated = Rewriter::replacing(constants.clone()).substitute(&mut graph, node);
            prop_assert_eq!(graph.as_constant(evaluated), Some(value), "{:?}", step);
            values.push((node, value));
        }
    }
}

#[test]
fn equal_computations_are_one_node() {
    let mut graph = Graph::default();
    let [x, y] = [0, 1].map(|position| graph.make(Ty::I32, Op::Phi(position)));
    assert_eq!(graph.binary(Add, x, y), graph.binary(Add, y, x));
    let is_less = graph.compare(Condition::Less, x, y);
    assert_eq!(graph.select(is_less, y, x), graph.binary(Max, x, y));
}

fn loop_with(next: impl FnOnce(&mut Graph, Node, Node) -> Node) -> Loop {
    let mut graph = Graph::default();
    let (first, array, node) = (graph.int(0), graph.make(Ty::Ref, Op::Input(0)), graph.make(Ty::I32, Op::Phi(0)));
    let phis = vec![Phi { node, first, next: next(&mut graph, node, array), home: Home::Local, name: "i".to_owned() }];
    Loop { graph, inputs: vec![Ty::Ref], phis, outputs: vec![node], ..Loop::default() }
}

#[test]
fn the_verifier_refuses_mixed_types_and_unchecked_loads() {
    assert_eq!(verify(&loop_with(|graph, i, _| graph.binary_with(Add, i, 1))), Ok(()));
    let mixed = loop_with(|graph, i, _| {
        let wide = graph.convert(Ty::I64, i);
        graph.binary(Add, i, wide)
    });
    assert!(verify(&mixed).unwrap_err().to_string().ends_with("is ill-typed"));
    let unchecked = loop_with(|graph, index, base| {
        let address = graph.element_address(base, index, Elem::Int);
        graph.load(address)
    });
    assert!(verify(&unchecked).unwrap_err().to_string().ends_with("does not belong to the loop"));
}
