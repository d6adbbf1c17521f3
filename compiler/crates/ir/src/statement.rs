//! What an iteration does, in program order, and the loops inside it.

use std::ops::{Deref, DerefMut};

use crate::{Address, Graph, Node};

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Exit(Exit),
    /// Exits unless this [`Op::Checked`](crate::Op) has a value.
    Follow(Node),
    Access(ElementAccess),
    /// Gives a variable what memory holds at this point, on every path. A nest that is to be reordered has this and
    /// `Write` in place of `Access`, and then any two of them may overlap.
    Read(Node, Address),
    /// Stores at this point.
    Write(ElementAccess),
    /// Ends the inner loop that it is in if the condition holds, with a value for each of that loop's results.
    Leave(Node, Vec<Node>),
    /// A position in [`Loop::loops`](crate::Loop).
    Loop(usize),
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

/// It exits if it is out of bounds. A store stands where it first happens, with the value that it has at the end of its
/// loop's body, and each load that gets this value stands before it. A store in an inner loop moves with that loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ElementAccess {
    pub address: Address,
    /// Whether the path through its loop's body leads here.
    pub when: Node,
    /// `None` for a load.
    pub stored: Option<Node>,
}

#[derive(Clone, Debug, Default)]
pub struct Statements(pub Vec<Statement>);

#[derive(Clone, Debug)]
pub struct InnerLoop {
    /// Whether the enclosing iteration's path leads here. If not, nothing uses the results.
    pub entered: Node,
    /// The `int` number of passes that are complete.
    pub counter: Node,
    pub phis: Vec<InnerPhi>,
    pub statements: Statements,
    pub results: Vec<Node>,
    /// After this many passes, never fewer than none, the loop ends with `at_end` for its results.
    pub trips: Option<Node>,
    pub at_end: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
pub struct InnerPhi {
    pub node: Node,
    pub first: Node,
    pub next: Node,
}

impl Statement {
    /// An exit with no more to say than that the stub cannot go on.
    pub fn exit_if(condition: Node) -> Statement {
        Statement::Exit(Exit { condition, kind: GuardKind::Safety })
    }

    pub fn access(&self) -> Option<&ElementAccess> {
        if let Statement::Access(access) = self { Some(access) } else { None }
    }

    /// The memory that it touches, and whether it stores there.
    pub fn touches(&self) -> Option<(Address, bool)> {
        match *self {
            Statement::Access(access) | Statement::Write(access) => Some((access.address, access.stored.is_some())),
            Statement::Read(_, address) => Some((address, false)),
            _ => None,
        }
    }

    /// Replaces each node that it names. A loop names none.
    pub fn map_nodes(&mut self, map: &mut dyn FnMut(Node) -> Node) {
        match self {
            Statement::Exit(Exit { condition: only, .. }) | Statement::Follow(only) => *only = map(*only),
            Statement::Read(variable, address) => (*variable, *address) = (map(*variable), address.map_nodes(map)),
            Statement::Access(ElementAccess { address, when, stored })
            | Statement::Write(ElementAccess { address, when, stored }) => {
                (*address, *when) = (address.map_nodes(&mut *map), map(*when));
                *stored = stored.map(map);
            }
            Statement::Leave(condition, values) => {
                *condition = map(*condition);
                values.iter_mut().for_each(|value| *value = map(*value));
            }
            Statement::Loop(_) => {}
        }
    }

    pub fn nodes(&self) -> Vec<Node> {
        let mut nodes = Vec::new();
        self.clone().map_nodes(&mut |node| {
            nodes.push(node);
            node
        });
        nodes
    }
}

impl Deref for Statements {
    type Target = Vec<Statement>;

    fn deref(&self) -> &Vec<Statement> {
        &self.0
    }
}

impl DerefMut for Statements {
    fn deref_mut(&mut self) -> &mut Vec<Statement> {
        &mut self.0
    }
}

impl Statements {
    pub fn exits(&self) -> impl Iterator<Item = &Exit> {
        self.iter().filter_map(|it| if let Statement::Exit(exit) = it { Some(exit) } else { None })
    }

    pub fn accesses(&self) -> impl Iterator<Item = &ElementAccess> {
        self.iter().filter_map(Statement::access)
    }

    pub fn accesses_mut(&mut self) -> impl Iterator<Item = &mut ElementAccess> {
        self.iter_mut().filter_map(|it| if let Statement::Access(access) = it { Some(access) } else { None })
    }

    pub fn index_needs(&self, graph: &Graph, node: Node) -> bool {
        self.accesses().any(|access| graph.depends_on(access.address.index, node))
    }

    pub fn stores(&self) -> impl Iterator<Item = &ElementAccess> {
        self.accesses().filter(|access| access.stored.is_some())
    }

    pub fn loops(&self) -> impl Iterator<Item = usize> {
        self.iter().filter_map(|it| if let Statement::Loop(inner) = it { Some(*inner) } else { None })
    }

    pub fn leaves(&self) -> impl Iterator<Item = (Node, &[Node])> {
        self.iter()
            .filter_map(|it| if let Statement::Leave(when, values) = it { Some((*when, &values[..])) } else { None })
    }

    pub fn leaves_mut(&mut self) -> impl Iterator<Item = &mut Vec<Node>> {
        self.iter_mut().filter_map(|it| if let Statement::Leave(_, values) = it { Some(values) } else { None })
    }
}

impl InnerLoop {
    /// Replaces each node that it computes with, apart from those in the loops inside it.
    pub fn map_nodes(&mut self, map: &mut dyn FnMut(Node) -> Node) {
        self.entered = map(self.entered);
        self.trips = self.trips.map(&mut *map);
        self.phis.iter_mut().for_each(|phi| (phi.first, phi.next) = (map(phi.first), map(phi.next)));
        self.at_end.iter_mut().for_each(|value| *value = map(*value));
        self.statements.iter_mut().for_each(|statement| statement.map_nodes(map));
    }

    /// The same nodes.
    pub fn nodes(&self) -> Vec<Node> {
        let phis = self.phis.iter().flat_map(|phi| [phi.first, phi.next]);
        let ends = [self.entered].into_iter().chain(self.trips).chain(self.at_end.iter().copied());
        ends.chain(phis).chain(self.statements.iter().flat_map(Statement::nodes)).collect()
    }

    pub fn stores(&self) -> bool {
        self.statements.stores().next().is_some()
    }

    pub fn may_leave(&self) -> bool {
        self.statements.leaves().next().is_some()
    }

    pub fn is_innermost(&self) -> bool {
        self.statements.loops().next().is_none()
    }

    /// What a result may be.
    pub fn values_of(&self, result: usize) -> impl Iterator<Item = Node> {
        self.statements.leaves().map(move |(_, values)| values[result]).chain(self.at_end.get(result).copied())
    }

    /// Keeps the results for which `keeps` holds.
    pub fn retain_results(&mut self, keeps: impl Fn(Node) -> bool) {
        let kept: Vec<bool> = self.results.iter().map(|&result| keeps(result)).collect();
        for values in self.statements.leaves_mut().chain([&mut self.at_end, &mut self.results]) {
            let mut kept = kept.iter();
            values.retain(|_| kept.next() == Some(&true));
        }
    }
}
