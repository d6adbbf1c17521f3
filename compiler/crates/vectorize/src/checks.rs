//! Collects the guards and bounds that run before the kernel.

use hotstub_ir::{BinaryOp, Check, Condition, Graph, GuardKind, Node};
use rustc_hash::FxHashSet as HashSet;

#[derive(Clone, Default)]
pub struct Checks {
    /// The loop's own, in program order, so that a short loop is found out first, and so that a hoisted call comes after
    /// the guards which show that Java would make it.
    own: Vec<Check>,
    added: Vec<Check>,
    pub adding_own: bool,
    /// See [`Entry::has_loose_bound`](hotstub_ir::Entry).
    pub has_loose_bound: bool,
}

impl Checks {
    fn push(&mut self, check: Check) {
        if self.adding_own { &mut self.own } else { &mut self.added }.push(check);
    }

    pub fn guard(&mut self, graph: &Graph, condition: Node, kind: GuardKind) {
        if graph.as_constant(condition) != Some(1) {
            self.push(Check::Guard(condition, kind));
        }
    }

    pub fn require(&mut self, graph: &Graph, condition: Node) {
        self.guard(graph, condition, GuardKind::Safety);
    }

    /// A limit that no call could reach is left out.
    pub fn bound(&mut self, graph: &Graph, limit: Node) {
        if graph.stamp(limit).low < Graph::MAX_ITERATIONS.into() {
            self.push(Check::Bound(limit));
        }
    }

    /// Keeps `room - k * speed` from going negative in any iteration `k` that runs.
    pub fn keep_room(&mut self, graph: &mut Graph, room: Node, speed: i64) {
        if speed > 0 {
            let limit = iterations_within(graph, room, speed);
            self.bound(graph, limit);
        } else {
            let is_negative = graph.compare_with(Condition::Less, room, 0);
            let has_room = graph.not(is_negative);
            self.require(graph, has_room);
        }
    }

    pub fn bounds(&self) -> impl Iterator<Item = Node> {
        self.own
            .iter()
            .chain(&self.added)
            .filter_map(|check| if let Check::Bound(limit) = check { Some(*limit) } else { None })
    }

    pub fn into_list(self) -> Vec<Check> {
        let mut list = [self.own, self.added].concat();
        let mut seen = HashSet::default();
        list.retain(|check| seen.insert(check.node()));
        list
    }
}

/// How many `k` from 0 have `k * speed <= room`. Not positive if `room` is negative.
pub fn iterations_within(graph: &mut Graph, room: Node, speed: i64) -> Node {
    if speed == 0 {
        let is_negative = graph.compare_with(Condition::Less, room, 0);
        let (none, unlimited) = (graph.long(0), graph.long(Graph::MAX_ITERATIONS.into()));
        return graph.select(is_negative, none, unlimited);
    }
    let rounded_up = graph.binary_with(BinaryOp::Add, room, speed);
    match speed.count_ones() {
        1 => graph.binary_with(BinaryOp::Shr, rounded_up, speed.trailing_zeros().into()),
        _ => graph.binary_with(BinaryOp::Div, rounded_up, speed),
    }
}
