//! Statements that are alike go into lanes together, within one pass of an innermost loop.
//!
//! Exact, since each lane makes the very operations of its statement, on the same operands. A pass makes all its reads
//! before its first write, which is refused if a write may touch what a later access of that pass does.

mod cost;
mod lanes;
mod shapes;

use std::rc::Rc;

use hotstub_ir::{InnerPhi, Node, Rule, Ty};

use self::lanes::Packer;
use self::shapes::Shapes;
use super::expand::Flat;
use super::nest::Nest;
use super::tree::{Access, Item};

/// Lanes are used only if they leave less than this share of the cycles.
const CLEAR_GAIN: f64 = 0.8;

/// What a loop does in place of its items and its phis.
pub struct Packing {
    pub lanes: u32,
    pub before: Vec<Move>,
    pub phis: Vec<InnerPhi>,
    pub results: Vec<Node>,
    pub inside: Vec<Move>,
    /// These give the loop's own results their values.
    pub after: Vec<Move>,
    /// The variables that have a value for each lane.
    pub vectors: Vec<Node>,
}

#[derive(Clone)]
pub enum Move {
    Read(Node, Rc<Access>),
    Write {
        to: Rc<Access>,
        value: Node,
        when: Node,
    },
    /// As in a [`Transfer`](crate::Transfer).
    Fetch(Vec<Node>, Vec<Rc<Access>>),
    /// To the elements from this one on.
    Put(Node, Rc<Access>),
    /// As in a [`Step`](crate::Step).
    Arrange(Node, Vec<(Node, u32)>),
    Compute(Node),
}

impl Move {
    /// The values that it computes with.
    fn operands(&self) -> Vec<Node> {
        match self {
            Move::Read(..) | Move::Fetch(..) => Vec::new(),
            Move::Write { value, when, .. } => vec![*value, *when],
            Move::Put(value, _) | Move::Compute(value) => vec![*value],
            Move::Arrange(_, sources) => sources.iter().map(|it| it.0).collect(),
        }
    }
}

/// Packs each loop that gains by it, or if it `is_eager` each that can be packed. Gives the cycles of all loops before
/// and afterwards.
pub fn pack_all(nest: &mut Nest<'_>, items: &mut [Item<Box<Flat>>], vector_bytes: u32, is_eager: bool) -> [f64; 2] {
    let mut totals = [0.0; 2];
    for item in items {
        let Item::Loop(flat) = item else { continue };
        let cycles = if flat.items.iter().any(|it| it.as_loop().is_some()) {
            pack_all(nest, &mut flat.items, vector_bytes, is_eager)
        } else {
            pack(nest, flat, vector_bytes, is_eager)
        };
        totals = [0, 1].map(|it| totals[it] + cycles[it] * f64::from(flat.typical_passes));
    }
    totals
}

fn pack(nest: &mut Nest<'_>, flat: &mut Flat, vector_bytes: u32, is_eager: bool) -> [f64; 2] {
    let as_it_is = Vec::from_iter(flat.items.iter().filter_map(scalar_move));
    let scalar = cost::cycles(&nest.graph, flat, &as_it_is, &flat.phis, None);
    let sizes = flat.items.iter().filter_map(Item::access).map(|(it, _)| nest.memories[it.memory].elem.size());
    let widest = sizes.chain(flat.phis.iter().map(|phi| nest.graph.ty(phi.node).bits() / 8)).fold(4, u32::max);
    let mut best = (if is_eager { f64::INFINITY } else { CLEAR_GAIN * scalar }, None);
    if can_read_first(flat) {
        let (shapes, before) = (Shapes::of(&nest.graph, flat, &as_it_is), nest.graph.rules());
        for lanes in [vector_bytes / widest, vector_bytes / widest / 2] {
            if let Some(packing) = pack_by(nest, flat, &as_it_is, &shapes, lanes) {
                let cycles = cost::cycles(&nest.graph, flat, &packing.inside, &packing.phis, Some(&packing));
                best = if cycles < best.0 { (cycles, Some((packing, nest.graph.rules()))) } else { best };
            }
            nest.graph.restore_rules(before);
        }
    }
    let (cycles, Some((packing, rules))) = best else { return [scalar; 2] };
    nest.graph.restore_rules(rules);
    flat.packing = Some(Rc::new(packing));
    [scalar, cycles]
}

fn scalar_move(item: &Item<Box<Flat>>) -> Option<Move> {
    match item.clone() {
        Item::Read(variable, from) => Some(Move::Read(variable, from)),
        Item::Write { to, value, when } => Some(Move::Write { to, value, when }),
        Item::Loop(_) => None,
    }
}

fn can_read_first(flat: &Flat) -> bool {
    let accesses = Vec::from_iter(flat.items.iter().filter_map(Item::access));
    let mut writes = accesses.iter().enumerate().filter(|(_, (_, writes))| *writes);
    writes.all(|(at, (to, _))| accesses[at + 1..].iter().all(|(later, _)| !flat.may_meet_in_a_pass(to, later)))
}

/// Takes out of `writes` each run of neighbouring elements that are always written. Gives its lowest, and its values.
fn take_runs(nest: &Nest<'_>, writes: &mut Vec<Move>, lanes: u32) -> Vec<(Rc<Access>, Vec<Node>)> {
    let certain = |write: &Move| match write {
        Move::Write { to, value, when } if nest.graph.as_constant(*when) == Some(1) => Some((to.clone(), *value)),
        _ => None,
    };
    let (mut starts, mut runs) = (Vec::from_iter(writes.iter().filter_map(certain)), Vec::new());
    starts.sort_by_key(|(to, _)| to.element().constant_term());
    for (lowest, _) in starts {
        let at = |distance| writes.iter().filter_map(certain).find(|it| lowest.distance_to(&it.0) == Some(distance));
        if let Some(run) = (0..lanes.into()).map(at).collect::<Option<Vec<_>>>() {
            writes.retain(|it| certain(it).is_none_or(|it| !run.iter().any(|member| Rc::ptr_eq(&member.0, &it.0))));
            runs.push((lowest, run.into_iter().map(|it| it.1).collect()));
        }
    }
    runs
}

/// It starts from the runs of writes and from the phis that are alike. `None` if there are neither.
fn pack_by(nest: &mut Nest<'_>, flat: &Flat, moves: &[Move], shapes: &Shapes, lanes: u32) -> Option<Packing> {
    let (reads, mut writes): (Vec<_>, Vec<_>) = moves.iter().cloned().partition(|it| matches!(it, Move::Read(..)));
    let (runs, groups) = (take_runs(nest, &mut writes, lanes), shapes.groups_of_phis(lanes));
    (!runs.is_empty() || !groups.is_empty()).then_some(())?;
    let mut packer = Packer::new(nest, shapes, &reads, lanes);
    let (mut phis, mut results, mut after, mut apart) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let part_of =
        |group: &[usize], part: fn(&InnerPhi) -> Node| Vec::from_iter(group.iter().map(|&it| part(&flat.phis[it])));
    for group in &groups {
        packer.nest.graph.record(Rule::PackedVariables);
        let (first, members) = (packer.exactly(&part_of(group, |phi| phi.first)), part_of(group, |phi| phi.node));
        let (node, result) = (packer.variable_for(&members), packer.variable_like(members[0]));
        for (lane, &position) in (0..).zip(group) {
            apart.push(Move::Arrange(flat.phis[position].node, vec![(node, lane)]));
            after.push(Move::Arrange(flat.results[position], vec![(result, lane)]));
        }
        phis.push(InnerPhi { node, first, next: node });
        results.push(result);
    }
    for (phi, group) in phis.iter_mut().zip(&groups) {
        phi.next = packer.exactly(&part_of(group, |phi| phi.next));
    }
    for (lowest, values) in runs {
        packer.nest.graph.record(Rule::PackedStores);
        let value = packer.exactly(&values);
        packer.inside.push(Move::Compute(value));
        writes.push(Move::Put(value, lowest));
    }
    let grouped = groups.concat();
    for position in (0..flat.phis.len()).filter(|it| !grouped.contains(it)) {
        phis.push(flat.phis[position]);
        results.push(flat.results[position]);
    }

    let Packer { nest, before, inside, vectors, .. } = packer;
    let rest = [inside, writes].concat();
    let used = nest.graph.reachable(rest.iter().flat_map(Move::operands).chain(phis.iter().map(|phi| phi.next)));
    let is_used =
        |it: &Move| matches!(it, Move::Read(node, _) | Move::Arrange(node, _) if used.binary_search(node).is_ok());
    let inside = reads.into_iter().chain(apart).filter(is_used).chain(rest).collect();
    debug_assert!(vectors.iter().all(|&it| nest.graph.ty(it) != Ty::Bool));
    Some(Packing { lanes, before, phis, results, inside, after, vectors })
}
