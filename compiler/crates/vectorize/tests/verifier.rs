//! The plan's verifier accepts what the vectoriser makes, and refuses each way of breaking it.

use hotstub_ir::BinaryOp::{self, Add, Div, MulHigh, Shl, Sub};
use hotstub_ir::{
    Condition, Elem, ElementAccess, Graph, Home, Loop, Node, Op, Phi, Rejection, Statement, Statements, Ty,
};
use hotstub_vectorize::{Carried, Choices, Load, Plan, Store, Stream, vectorize, verify_plan};

/// `out[k] = (sum += x[k]) + previous + bias; previous = x[k]; if (x[k] > best) { best = x[k]; place = k; }`
fn body() -> Loop {
    let mut graph = Graph::default();
    let inputs = vec![Ty::Ref, Ty::Ref, Ty::I32];
    let [x, out, bias] = [0, 1, 2].map(|position| graph.make(inputs[usize::from(position)], Op::Input(position)));
    let [k, sum, previous, best, place] = [0, 1, 2, 3, 4].map(|position| graph.make(Ty::I32, Op::Phi(position)));
    let [from, to] = [x, out].map(|array| graph.element_address(array, k, Elem::Int));
    let (x, when) = (graph.make(Ty::I32, Op::Load(from)), graph.boolean(true));
    let (total, is_best) = (graph.binary(Add, sum, x), graph.compare(Condition::Less, best, x));
    let stored = [previous, bias].into_iter().fold(total, |stored, term| graph.binary(Add, stored, term));
    let nexts =
        [graph.binary_with(Add, k, 1), total, x, graph.select(is_best, x, best), graph.select(is_best, k, place)];
    let outputs = vec![k, sum, previous, best, place];
    let phi = |(&node, next)| Phi { node, first: bias, next, home: Home::Local, name: String::new() };
    let phis = outputs.iter().zip(nexts).map(phi).collect();
    let accesses = [(from, None), (to, Some(stored))];
    let statements = accesses.map(|(address, stored)| Statement::Access(ElementAccess { address, when, stored }));
    Loop { graph, inputs, phis, outputs, statements: Statements(statements.into()), ..Loop::default() }
}

fn load(plan: &Plan) -> Node {
    *plan.loads.keys().next().unwrap()
}

fn phi(plan: &mut Plan, position: u16) -> Node {
    plan.entry.graph.make(Ty::I32, Op::Phi(position))
}

fn change_load(plan: &mut Plan, change: fn(Stream) -> Load) {
    let Load::Stream(stream) = plan.loads[&load(plan)] else { panic!("it is a stream") };
    plan.loads.insert(load(plan), change(stream));
}

fn change_store(plan: &mut Plan, change: impl FnOnce(&mut Stream, &mut Vec<Node>, &mut Option<Node>)) {
    let Store::Stream { stream, values, when } = &mut plan.stores[0] else { panic!("it is a stream") };
    change(stream, values, when);
}

fn store(plan: &mut Plan, make: impl FnOnce(&mut Graph, Node) -> Node) {
    let x = load(plan);
    let value = make(&mut plan.entry.graph, x);
    plan.differs.resize(plan.graph().node_count(), true);
    change_store(plan, |_, values, _| values[0] = value);
}

fn change_scan(plan: &mut Plan, change: impl FnOnce(&mut Node, &mut BinaryOp, &mut Node)) {
    let Carried::Scan { first, op, term, .. } = &mut plan.carried[0] else { panic!("it is a scan") };
    change(first, op, term);
}

type Damage = fn(&mut Plan);

const DAMAGES: &[(&str, Damage)] = &[
    ("is out of range", |plan| plan.entry.max_iterations = Graph::MAX_ITERATIONS + 1),
    ("is out of range", |plan| plan.entry.max_iterations = 0),
    ("is not a condition", |plan| plan.exit = Some(load(plan))),
    ("cannot be loaded", |plan| change_load(plan, |stream| Load::Stream(Stream { stride: -8, ..stream }))),
    ("cannot be loaded", |plan| change_load(plan, |stream| Load::Stream(Stream { elem: Elem::Float, ..stream }))),
    ("is ill-typed", |plan| store(plan, |graph, x| graph.make(Ty::I64, Op::Binary(Add, x, x)))),
    ("has no instruction", |plan| store(plan, |graph, x| graph.binary_with(Div, x, 3))),
    ("has no instruction", |plan| store(plan, |graph, x| graph.binary(Shl, x, x))),
    ("has no instruction", |plan| store(plan, |graph, x| graph.binary(MulHigh, x, x))),
    ("has another type", |plan| store(plan, |graph, x| graph.convert(Ty::F32, x))),
    ("leaves its stream", |plan| change_store(plan, |stream, _, _| stream.stride = 8)),
    ("has a bad condition", |plan| change_store(plan, |_, values, when| *when = Some(values[0]))),
    ("does not come from one carried value", |plan| store(plan, |graph, _| graph.make(Ty::I32, Op::Phi(4)))),
    ("is read outside its pick", |plan| store(plan, |graph, _| graph.make(Ty::I32, Op::Phi(3)))),
    ("cannot be reordered", |plan| change_scan(plan, |_, op, _| *op = Sub)),
    ("has no first value", |plan| change_scan(plan, |first, _, term| *first = *term)),
    ("are not those of the carried values", |plan| plan.entry.results.push(Ty::I32)),
    ("feeds itself", |plan| {
        let sum = phi(plan, 1);
        change_scan(plan, |_, _, term| *term = sum);
    }),
];

#[test]
fn each_broken_plan_is_refused() {
    let sound = vectorize(body(), None, Choices::default()).unwrap();
    assert_eq!(
        (verify_plan(&sound), &sound.summary(8)[..]),
        (Ok(()), "map + running sum + previous value + best by maximum, 8 iterations at a time")
    );
    for (number, (words, damage)) in DAMAGES.iter().enumerate() {
        let mut plan = sound.clone();
        damage(&mut plan);
        let verdict = verify_plan(&plan);
        assert!(verdict.as_ref().is_err_and(|violation| violation.problem.contains(words)), "{number}: {verdict:?}");
    }
}

#[test]
fn a_broken_loop_is_an_internal_error() {
    let mut body = body();
    body.statements.remove(0);
    assert!(
        matches!(vectorize(body, None, Choices::default()), Err(Rejection::Internal { detail }) if detail.contains("does not belong"))
    );
}
