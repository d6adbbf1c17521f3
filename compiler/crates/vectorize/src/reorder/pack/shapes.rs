//! Which values of a pass are computed alike. It only guides the packing: any grouping would be exact.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use hotstub_ir::{BinaryOp, Graph, Node, Op};
use rustc_hash::{FxBuildHasher, FxHashMap as HashMap, FxHashSet as HashSet};

use super::Move;
use crate::reorder::expand::Flat;

/// A hash of how it is computed, for each value that changes from pass to pass.
type Hashes = HashMap<Node, u64>;

pub struct Shapes {
    /// These tell apart phis that are updated in different ways, but neither constants nor sums from differences.
    outlines: Hashes,
    /// These do the reverse.
    formulas: Hashes,
    /// The values that have each formula, in the order of the graph.
    classes: HashMap<u64, Vec<Node>>,
    /// The values that need a phi.
    carried: HashSet<Node>,
    /// The positions of the phis that have each outline.
    alike_phis: BTreeMap<u64, Vec<usize>>,
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// The operator alone, with `any` for its operands. A difference passes for a sum, since a blend can give both.
pub fn operator(op: Op, any: Node) -> Op {
    match op.map_operands(|_| any) {
        Op::Binary(BinaryOp::Sub, x, y) => Op::Binary(BinaryOp::Add, x, y),
        op => op,
    }
}

/// From those of the variables. If it `is_exact`, constants and signs count.
fn hashes_of(graph: &Graph, nodes: &[Node], mut hashes: Hashes, is_exact: bool) -> Hashes {
    for &node in nodes {
        let op = graph.op(node);
        if op.operands().any(|it| hashes.contains_key(&it)) {
            let of_invariant = |it| hash(graph.as_constant(it).filter(|_| is_exact));
            let mut operands =
                Vec::from_iter(op.operands().map(|it| hashes.get(&it).copied().unwrap_or(of_invariant(it))));
            let op = if is_exact { op.map_operands(|_| nodes[0]) } else { operator(op, nodes[0]) };
            if matches!(op, Op::Binary(op, ..) if op.is_commutative()) {
                operands.sort_unstable();
            }
            hashes.insert(node, hash((graph.ty(node), op, operands)));
        }
    }
    hashes
}

impl Shapes {
    pub fn of(graph: &Graph, flat: &Flat, moves: &[Move]) -> Shapes {
        let nodes = graph.reachable(moves.iter().flat_map(Move::operands).chain(flat.phis.iter().map(|phi| phi.next)));
        let read = |it: &Move| {
            if let Move::Read(value, from) = it { Some((*value, hash(("read", from.memory)))) } else { None }
        };
        let phis = Hashes::from_iter(flat.phis.iter().map(|phi| (phi.node, hash(("phi", graph.ty(phi.node))))));
        let mut variables = phis.clone();
        variables.extend(moves.iter().filter_map(read).chain([(flat.counter, hash("counter"))]));
        let [formulas, updates] = [true, false].map(|is_exact| hashes_of(graph, &nodes, variables.clone(), is_exact));

        let (mut alike_phis, mut classes) = (BTreeMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::default());
        for (position, phi) in flat.phis.iter().enumerate() {
            let outline = hash((phis[&phi.node], updates.get(&phi.next)));
            variables.insert(phi.node, outline);
            alike_phis.entry(outline).or_default().push(position);
        }
        for &node in nodes.iter().filter(|&&it| !matches!(graph.op(it), Op::Phi(_))) {
            formulas.get(&node).into_iter().for_each(|&formula| classes.entry(formula).or_default().push(node));
        }
        let carried = hashes_of(graph, &nodes, phis, false).into_keys().collect();
        Shapes { outlines: hashes_of(graph, &nodes, variables, false), formulas, classes, carried, alike_phis }
    }

    pub fn have_one_outline(&self, x: Node, y: Node) -> bool {
        self.outlines.get(&x) == self.outlines.get(&y)
    }

    pub fn have_one_formula(&self, nodes: &[Node]) -> bool {
        nodes.iter().all(|it| self.formulas.get(it) == self.formulas.get(&nodes[0]))
    }

    pub fn changes(&self, node: Node) -> bool {
        self.formulas.contains_key(&node)
    }

    pub fn any_changes(&self, nodes: &[Node]) -> bool {
        nodes.iter().any(|&it| self.changes(it))
    }

    pub fn is_carried(&self, node: Node) -> bool {
        self.carried.contains(&node)
    }

    /// So many values with its formula, itself included.
    pub fn siblings(&self, node: Node, lanes: u32) -> Option<&[Node]> {
        self.classes.get(self.formulas.get(&node)?)?.chunks_exact(lanes as usize).find(|it| it.contains(&node))
    }

    pub fn groups_of_phis(&self, lanes: u32) -> Vec<Vec<usize>> {
        self.alike_phis.values().flat_map(|it| it.chunks_exact(lanes as usize)).map(<[_]>::to_vec).collect()
    }
}
