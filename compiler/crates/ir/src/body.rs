//! One iteration of a loop: what it carries, when it stops, and which memory it touches.

use crate::{Address, FieldId, Graph, Node, Ty};

/// An iteration is *uneventful* if no exit's condition holds, every access that happens is within
/// its region, and none overlaps an earlier store of that iteration at another [`Address`].
/// A stub runs some number of uneventful iterations. None at all is always correct.
#[derive(Clone, Debug)]
pub struct Loop {
    pub graph: Graph,
    pub inputs: Vec<Ty>,
    pub phis: Vec<Phi>,
    /// For each output of the hook, a phi or an input that the loop leaves as it is.
    pub outputs: Vec<Node>,
    /// In program order.
    pub exits: Vec<Exit>,
    /// In program order.
    pub accesses: Vec<ElementAccess>,
    /// Direct buffers, whose memory is freed once they are unreachable.
    pub keep_alive: Vec<Node>,
    /// Objects with an `int` that turns negative before the loop's memory is freed, each with that field's distance from
    /// where an `int[]` has its first element.
    pub closing_marks: Vec<(Node, i32)>,
}

#[derive(Clone, Debug)]
pub struct Phi {
    pub node: Node,
    pub first: Node,
    pub next: Node,
    pub home: Home,
    /// How messages refer to it: see [`Graph::source_name`].
    pub name: String,
}

/// Where a carried value lives outside the stub.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Local,
    /// No object means a static field.
    Field(Option<Node>, FieldId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exit {
    pub condition: Node,
    pub kind: GuardKind,
}

/// Why a stub stops, which tells the agent what to do if that keeps happening.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GuardKind {
    /// The loop ends or throws, or the stub's own preconditions fail. Compiling again would not help.
    Safety,
    /// A class or an invariant branch differs from the sample. Another variant would help.
    Shape,
    /// A value differs from the samples. Compiling without speculation would help.
    Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ElementAccess {
    pub address: Address,
    /// Whether the iteration's path leads here.
    pub when: Node,
    /// `None` for a load.
    pub stored: Option<Node>,
}

impl Loop {
    pub fn stores(&self) -> impl Iterator<Item = &ElementAccess> {
        self.accesses.iter().filter(|access| access.stored.is_some())
    }

    pub fn may_fault(&self) -> bool {
        self.accesses.iter().any(|access| self.graph.region(access.address.region).may_fault)
    }

    /// Every node that the loop names directly and that may vary.
    pub fn roots(&self) -> Vec<Node> {
        let carried = self.phis.iter().map(|phi| phi.next);
        let exits = self.exits.iter().map(|exit| exit.condition);
        let accesses =
            self.accesses.iter().flat_map(|access| [Some(access.address.index), Some(access.when), access.stored]);
        carried.chain(exits).chain(accesses.flatten()).collect()
    }

    /// Replaces each of [`Loop::roots`].
    pub fn map_roots(&mut self, mut map: impl FnMut(&mut Graph, Node) -> Node) {
        let graph = &mut self.graph;
        self.phis.iter_mut().for_each(|phi| phi.next = map(graph, phi.next));
        self.exits.iter_mut().for_each(|exit| exit.condition = map(graph, exit.condition));
        for access in &mut self.accesses {
            access.address.index = map(graph, access.address.index);
            access.when = map(graph, access.when);
            access.stored = access.stored.map(|value| map(graph, value));
        }
    }
}
