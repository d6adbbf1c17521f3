//! What one pass through a body does outside its inner loops, with the levels that each part of that changes in.

use hotstub_ir::{BinaryOp, Graph, Node, Op, UnaryOp};
use rustc_hash::FxHashMap as HashMap;

use super::nest::Nest;
use super::tree::{Bits, Body, Item, Level};

#[derive(Default)]
pub struct Profile {
    /// For each set of levels, the plain operations and the cycles of the divider.
    pub operations: Vec<(Bits, f64, f64)>,
    /// The levels of an operand and of a user that changes in more.
    pub operands: Vec<(Bits, Bits)>,
    pub touches: Vec<Touch>,
    /// Each with the cycles from one value to the next.
    pub phis: Vec<(Bits, f64)>,
    /// A write, a read, and the cycles from the read's value to the write's.
    pub chains: Vec<(u32, u32, f64)>,
}

pub struct Touch {
    pub id: u32,
    /// The first access of the body with the same subscripts.
    pub cell: u32,
    pub bytes: f64,
    pub writes: bool,
    pub is_conditional: bool,
    /// Whether a later write of the body always stores to the same element.
    pub is_overwritten: bool,
    pub has_constant_index: bool,
    /// The levels that move it, those that move it to a neighbour, and those that move it to another row.
    pub moves: Bits,
    pub steps: Bits,
    pub changes_row: Bits,
    /// Whether an earlier access is in the same row, a constant way off; and how many are within 16 bytes.
    pub follows: bool,
    pub neighbours: u32,
    /// Whether an earlier one is a constant way off in each subscript, and so brings its lines into the cache.
    pub is_fetched: bool,
}

/// The levels that each variable changes in.
#[derive(Default)]
pub struct Variance(HashMap<Node, Bits>);

pub fn latency(graph: &Graph, node: Node) -> f64 {
    match graph.op(node) {
        Op::Binary(BinaryOp::Div | BinaryOp::Rem, ..) | Op::Unary(UnaryOp::Sqrt, _) => 13.0,
        Op::Math(function, ..) => graph.routine(function).scalar_cycles,
        Op::Binary(BinaryOp::Mul, ..) => 3.5,
        _ if graph.ty(node).is_float() => 3.0,
        _ => 1.0,
    }
}

/// The cycles of the longest way from a variable to a value.
fn delay(graph: &Graph, nodes: &[Node], from: Node) -> HashMap<Node, f64> {
    let mut cycles = HashMap::from_iter([(from, 0.0)]);
    for &node in nodes.iter().filter(|&&node| node > from) {
        let slowest = graph.op(node).operands().filter_map(|it| cycles.get(&it).copied()).reduce(f64::max);
        cycles.extend(slowest.map(|slowest| (node, slowest + latency(graph, node))));
    }
    cycles
}

impl Variance {
    fn of_all(&self, graph: &Graph, roots: impl IntoIterator<Item = Node>) -> (Vec<Node>, HashMap<Node, Bits>) {
        let (nodes, mut bits) = (graph.reachable(roots), HashMap::<Node, Bits>::default());
        for &node in nodes.iter().filter(|&&node| graph.varies(node)) {
            let own = self.0.get(&node).copied().unwrap_or(0);
            bits.insert(node, graph.op(node).operands().filter_map(|it| bits.get(&it)).fold(own, |all, it| all | it));
        }
        (nodes, bits)
    }

    /// Takes in the variables of a level and of those inside it. The second round sees what phis pass on.
    pub fn note(&mut self, graph: &Graph, level: &Level) {
        self.0.insert(level.range.counter, level.bit);
        for _ in 0..if level.body.phis.is_empty() { 1 } else { 2 } {
            for item in &level.body.items {
                match item {
                    Item::Read(variable, from) => {
                        let factors = from.at.iter().flat_map(|it| it.factors());
                        let bits = factors.filter_map(|it| self.0.get(&it)).fold(0, |all, it| all | it);
                        self.0.insert(*variable, bits);
                    }
                    Item::Loop(inner) => self.note(graph, inner),
                    Item::Write { .. } => {}
                }
            }
            let (_, bits) = self.of_all(graph, level.body.phis.iter().flat_map(|phi| [phi.first, phi.next]));
            for (phi, &result) in level.body.phis.iter().zip(&level.body.results) {
                let all = [phi.first, phi.next].iter().filter_map(|it| bits.get(it)).fold(0, |all, it| all | it);
                self.0.extend([(phi.node, all | level.bit), (result, all & !level.bit)]);
            }
        }
    }

    /// `counters` are those of the levels around the body, each with its bit.
    pub fn profile(&self, nest: &Nest<'_>, body: &Body, counters: &[(Node, Bits)]) -> Profile {
        let (graph, mut profile) = (&nest.graph, Profile::default());
        let straight = Vec::from_iter(body.items.iter().filter(|it| it.as_loop().is_none()));
        let roots = straight.iter().flat_map(|it| it.roots()).chain(body.phis.iter().map(|phi| phi.next));
        let (nodes, bits) = self.of_all(graph, roots);
        let (bits_of, mut held) = (|node| bits.get(&node).copied().unwrap_or(0), Vec::new());
        for &node in nodes.iter().filter(|&&it| graph.varies(it) && !matches!(graph.op(it), Op::Phi(_))) {
            let (plain, slow) = match graph.op(node) {
                Op::Binary(BinaryOp::Div | BinaryOp::Rem, ..) => (1.0, 4.5),
                Op::Unary(UnaryOp::Sqrt, _) => (1.0, 8.0),
                // A call for one vector takes about twice as long as one for a scalar.
                Op::Math(function, ..) => (1.0, 2.0 * graph.routine(function).scalar_cycles),
                Op::Binary(BinaryOp::Min | BinaryOp::Max, ..) if graph.ty(node).is_float() => (4.0, 0.0),
                _ => (1.0, 0.0),
            };
            match profile.operations.iter_mut().find(|it| it.0 == bits_of(node)) {
                Some(known) => *known = (known.0, known.1 + plain, known.2 + slow),
                None => profile.operations.push((bits_of(node), plain, slow)),
            }
            for operand in graph.op(node).operands().filter(|&it| bits_of(it) != bits_of(node)) {
                if !held.contains(&operand) {
                    held.push(operand);
                    profile.operands.push((bits_of(operand), bits_of(node)));
                }
            }
        }
        for phi in &body.phis {
            let cycles = delay(graph, &nodes, phi.node).get(&phi.next).copied().unwrap_or(0.0);
            profile.phis.push((self.0.get(&phi.node).copied().unwrap_or(0), cycles));
        }
        let accesses = Vec::from_iter(straight.iter().filter_map(|it| it.access()));
        for (position, (&(access, writes), item)) in accesses.iter().zip(&straight).enumerate() {
            let levels =
                |has: &dyn Fn(Node) -> bool| counters.iter().filter(|it| has(it.0)).fold(0, |all, it| all | it.1);
            let bytes = nest.memories[access.memory].elem.size();
            let distances = Vec::from_iter(accesses.iter().map(|(other, _)| other.distance_to(access)));
            let near = distances.iter().zip(&accesses).filter(|it| it.1.1 == writes).filter_map(|it| *it.0);
            let near =
                std::collections::BTreeSet::from_iter(near.filter(|it| it.unsigned_abs() < u64::from(16 / bytes)));
            profile.touches.push(Touch {
                id: access.id,
                cell: accesses[distances.iter().position(|&it| it == Some(0)).unwrap_or(position)].0.id,
                bytes: bytes.into(),
                writes,
                is_conditional: matches!(item, Item::Write { when, .. } if graph.varies(*when)),
                is_overwritten: straight[position + 1..].iter().any(
                    |later| matches!(later, Item::Write { to, when, .. } if to.is_same(access) && !graph.varies(*when)),
                ),
                has_constant_index: access.at.iter().all(|it| it.as_constant().is_some()),
                moves: levels(&|counter| access.has(counter)),
                steps: levels(&|counter| access.unit_step(counter).is_some()),
                changes_row: levels(&|counter| access.rows().iter().any(|it| it.has(counter))),
                follows: distances[..position].iter().any(Option::is_some),
                is_fetched: accesses[..position].iter().any(|(other, _)| {
                    other.memory == access.memory
                        && other.at.iter().zip(&access.at).all(|(x, y)| x.distance_to(y).is_some())
                }),
                neighbours: near.len() as u32,
            });
            if let (Item::Read(variable, _), true) = (item, nest.memories[access.memory].is_written) {
                let cycles = delay(graph, &nodes, *variable);
                profile.chains.extend(straight.iter().filter_map(|it| match it {
                    Item::Write { to, value, .. } if to.memory == access.memory => {
                        Some((to.id, access.id, *cycles.get(value)?))
                    }
                    _ => None,
                }));
            }
        }
        profile
    }
}
