//! A cursor that steps over a whole character of UTF-8 or UTF-16, by a distance that it reads from the first unit.
//!
//! Lanes take one unit each, and a unit that does not look like the rest of a character does the iteration's work. Exact
//! for any data: a call begins at such a unit, and one exits unless its step leads just to the next. So these units are
//! Java's iterations, in order. The cursor is still the sum of their steps, so a call may end inside a character.

use hotstub_ir::BinaryOp::{Add, And};
use hotstub_ir::{
    Address, Condition, Elem, ElementAccess, Graph, Home, Loop, Node, Op, Phi, Rewriter, Rule, Samples, Statement, Ty,
};

use crate::linear::linear;
use crate::plan::Plan;
use crate::{Choices, vectorize};

#[derive(Clone, Copy)]
struct Encoding {
    /// A unit continues a character if its bits under the mask are these.
    mask: i64,
    continuing: i64,
    longest: i64,
}

const UTF_8: Encoding = Encoding { mask: 0xc0, continuing: 0x80, longest: 4 };
const UTF_16: Encoding = Encoding { mask: 0xfc00, continuing: 0xdc00, longest: 2 };

struct Stepping {
    /// Of the cursor, among the phis.
    position: usize,
    step: Node,
    unit: Address,
    encoding: Encoding,
}

pub fn steps_over_characters(body: &Loop) -> bool {
    Stepping::of(&mut body.clone()).is_some()
}

pub fn vectorize_by_code_unit(body: &Loop, samples: Option<Samples<'_>>) -> Option<Plan> {
    let mut body = body.clone();
    let Stepping { position, step, unit, encoding } = Stepping::of(&mut body)?;
    let Phi { node: cursor, first, .. } = body.phis[position];
    let [zero, one] = [0, 1].map(|value| body.graph.int(value));
    let [place, is_first, count] = [first, one, zero].map(|first| add_phi(&mut body, first));
    let own = body.phis.len() - 3;

    let mut to_place = Rewriter::replacing([(cursor, place)]);
    body.map_roots(|graph, root| to_place.substitute(graph, root));
    let Loop { graph, phis, statements, .. } = &mut body;
    let (step, always) = (to_place.substitute(graph, step), graph.boolean(true));
    let mut looks = Vec::new();
    let starts = Vec::from_iter((0..=encoding.longest).map(|ahead| {
        let there = graph.binary_with(Add, place, ahead);
        let address = Address { index: Rewriter::replacing([(cursor, there)]).substitute(graph, unit.index), ..unit };
        looks.push(Statement::Access(ElementAccess { address, when: always, stored: None }));
        let unit = graph.make(Ty::I32, Op::Load(address));
        let marks = graph.binary_with(And, unit, encoding.mask);
        let continues = graph.compare_with(Condition::Equal, marks, encoding.continuing);
        graph.not(continues)
    }));
    let is_start = starts[0];

    phis[position].next = graph.binary(Add, cursor, step);
    phis[own + 2].next = graph.binary_with(Add, count, 1);
    phis.iter_mut().for_each(|phi| phi.next = graph.select(is_start, phi.next, phi.node));
    (phis[own].next, phis[own + 1].next) = (graph.binary_with(Add, place, 1), zero);
    statements.accesses_mut().for_each(|access| access.when = graph.and(is_start, access.when));
    statements.splice(..0, looks);
    // An exit that needs only the place may be tested in every lane, which lets it become a bound.
    for statement in statements.iter_mut() {
        let Statement::Exit(exit) = statement else { continue };
        let is_data = |&node: &Node| node != place && matches!(graph.op(node), Op::Load(_) | Op::Phi(_));
        if graph.reachable([exit.condition]).iter().any(is_data) {
            exit.condition = graph.and(is_start, exit.condition);
        }
    }
    let lands = lands_on_next(graph, step, &starts[1..]);
    let (misses, is_first, is_inside) =
        (graph.not(lands), graph.compare(Condition::Equal, is_first, one), graph.not(is_start));
    for condition in [graph.and(is_start, misses), graph.and(is_first, is_inside)] {
        statements.push(Statement::exit_if(condition));
    }
    graph.record(Rule::LanesByCodeUnit);
    body.outputs.push(count);
    let mut plan = vectorize(body, samples, Choices::default()).ok()?;
    plan.entry.java_iterations = plan.entry.outputs.pop();
    Some(plan)
}

impl Stepping {
    fn of(body: &mut Loop) -> Option<Self> {
        let Loop { graph, phis, statements, .. } = body;
        (!statements.iter().any(|it| matches!(it, Statement::Follow(_)))).then_some(())?;
        phis.iter().enumerate().filter(|(_, phi)| phi.node != phi.next).find_map(|(position, phi)| {
            let step = (graph.ty(phi.node) == Ty::I32).then(|| step_of(graph, phi.next, phi.node, &mut 64))??;
            let needed = graph.reachable([step]);
            let unit = needed.into_iter().find_map(|node| match graph.op(node) {
                Op::Load(address) => linear(graph, address.index, phi.node)
                    .is_some_and(|it| it.factor > 0 && !graph.varies(it.rest))
                    .then_some(address),
                _ => None,
            })?;
            let encoding = match unit.elem {
                Elem::Byte => UTF_8,
                Elem::Char => UTF_16,
                _ => return None,
            };
            // A store could change a unit between the look ahead at it and its own lane.
            let text = unit.region.base;
            let is_changed = statements.stores().any(|it| it.address.region.base == text);
            (!is_changed).then_some(Self { position, step, unit, encoding })
        })
    }
}

/// What `next` adds to the cursor. Unlike a linear form, it may itself depend on the cursor.
fn step_of(graph: &mut Graph, next: Node, cursor: Node, fuel: &mut u32) -> Option<Node> {
    *fuel = fuel.checked_sub(1)?;
    match graph.op(next) {
        _ if next == cursor => Some(graph.int(0)),
        Op::Select(condition, x, y) => {
            let (x, y) = (step_of(graph, x, cursor, fuel)?, step_of(graph, y, cursor, fuel)?);
            Some(graph.select(condition, x, y))
        }
        Op::Binary(Add, x, y) => [(x, y), (y, x)].into_iter().find_map(|(part, rest)| {
            let step = step_of(graph, part, cursor, fuel)?;
            Some(graph.binary(Add, step, rest))
        }),
        _ => None,
    }
}

/// Whether `step` is the distance to the first of the following units that starts a character.
fn lands_on_next(graph: &mut Graph, step: Node, starts: &[Node]) -> Node {
    let (mut lands, mut none_so_far) = (graph.boolean(false), graph.boolean(true));
    for (distance, &starts) in (1..).zip(starts) {
        let (is_next, is_step) = (graph.and(none_so_far, starts), graph.compare_with(Condition::Equal, step, distance));
        let (lands_here, continues) = (graph.and(is_next, is_step), graph.not(starts));
        (lands, none_so_far) = (graph.or(lands, lands_here), graph.and(none_so_far, continues));
    }
    lands
}

/// An `int` that stays as it is until its `next` is set.
fn add_phi(body: &mut Loop, first: Node) -> Node {
    let node = body.graph.new_variable(Ty::I32);
    body.phis.push(Phi { node, first, next: node, home: Home::Local, name: "the place in the text".into() });
    node
}
