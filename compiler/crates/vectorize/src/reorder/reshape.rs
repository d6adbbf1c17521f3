//! Other trees with the same accesses, each at the same counters. The search checks each against the dependences.

use std::rc::Rc;

use hotstub_ir::{Graph, Op, Ty};

use super::dependence::Dependence;
use super::tree::{Body, Item, Level, Range};
use crate::polynomial::Polynomial;

/// The level, and each that is all that the one before does.
pub fn perfect_chain<'a>(graph: &Graph, level: &'a Level) -> Vec<&'a Level> {
    let only_inner = |outer: &&'a Level| match &outer.body.items[..] {
        [Item::Loop(inner)] => Some(&**inner),
        _ => None,
    };
    let chain = std::iter::successors(Some(level), only_inner);
    chain.take_while(|it| it.body.phis.is_empty() && !graph.varies(it.entered)).collect()
}

/// Whether a member's range is the same for all iterations of those before it.
pub fn is_movable(chain: &[&Level], member: usize) -> bool {
    !chain[..member].iter().any(|outer| chain[member].range.has(outer.range.counter))
}

fn nested(levels: &[&Level], innermost: Rc<Body>) -> Rc<Body> {
    levels.iter().rev().fold(innermost, |body, level| Body::of(vec![level.with_body(body).into_item()]))
}

pub fn with_member_first(chain: &[&Level], member: usize) -> Level {
    chain[member].with_body(nested(&chain[..member], chain[member].body.clone()))
}

/// The range of a loop over tiles of a member, and the chain for one tile.
pub fn tiled(graph: &mut Graph, chain: &[&Level], member: usize, size: i64) -> (Range, Level) {
    let (whole, counter) = (&*chain[member].range, graph.new_variable(Ty::I32));
    let start = Polynomial::factor(counter);
    let range = Range { ends: [&whole.ends[..], &[start.plus(size)]].concat(), starts: vec![start], ..*whole };
    let tile = Level { range: Rc::new(range), ..chain[member].clone() };
    let inside = chain[0].with_body(nested(&chain[1..member], Body::of(vec![tile.into_item()])));
    (Range { counter, step: size, ..whole.clone() }, inside)
}

/// As many loops as there can be, at this level and inside it, in an order that keeps the dependences. What shares a
/// variable stays together.
pub fn fission(graph: &Graph, level: &Level, live: &[Dependence]) -> Vec<Level> {
    let live = level.body.own(live);
    let inside = Vec::from_iter(live.iter().copied().filter(|it| it.forward & level.bit == 0));
    let items = level.body.items.iter().flat_map(|item| match item {
        Item::Loop(inner) => fission(graph, inner, &inside).into_iter().map(Level::into_item).collect(),
        _ => vec![item.clone()],
    });
    let body = level.body.with_items(items.collect());
    let (phis, item_count) = (&body.phis, body.items.len());
    let count = item_count + phis.len();
    let parts = body.items.iter().map(|it| (it.defined(), it.roots()));
    let parts = Vec::from_iter(parts.chain(phis.iter().map(|phi| (vec![phi.node], vec![phi.next]))));
    let mut edges = Vec::new();
    for (user, (_, roots)) in parts.iter().enumerate() {
        for variable in graph.reachable(roots.clone()).into_iter().filter(|&it| matches!(graph.op(it), Op::Phi(_))) {
            let source = parts.iter().position(|(defined, _)| defined.contains(&variable));
            edges.extend(source.into_iter().flat_map(|source| [(source, user), (user, source)]));
        }
    }
    edges.extend(live.iter().filter_map(|it| body.place_of(it.from).zip(body.place_of(it.to))));
    let components = in_order(count, &edges);
    let levels = components.into_iter().map(|members| {
        let (items, phis) = members.split_at(members.partition_point(|&it| it < item_count));
        let (phis, results) = phis.iter().map(|it| (body.phis[it - item_count], body.results[it - item_count])).unzip();
        level.with_body(Body::new(phis, results, items.iter().map(|&it| body.items[it].clone()).collect()))
    });
    levels.collect()
}

/// The strongly connected components, each after all that lead to it.
fn in_order(count: usize, edges: &[(usize, usize)]) -> Vec<Vec<usize>> {
    let mut graph = petgraph::Graph::<(), ()>::new();
    let nodes = Vec::from_iter((0..count).map(|_| graph.add_node(())));
    // With the edges reversed, the components come out sources first, and otherwise in the order of the text.
    graph.extend_with_edges(edges.iter().map(|&(from, to)| (nodes[to], nodes[from])));
    let mut components = Vec::new();
    petgraph::algo::TarjanScc::new().run(&graph, |members| {
        components.push(Vec::from_iter(members.iter().map(|it| it.index())));
    });
    components.iter_mut().for_each(|members| members.sort_unstable());
    components
}
