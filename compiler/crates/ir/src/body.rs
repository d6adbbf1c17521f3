//! One iteration of a loop: what it carries, when it stops, and which memory it touches.

use crate::{ElementAccess, Graph, InnerLoop, Node, Rewriter, Statement, Statements, Ty};

/// An iteration is *uneventful* if no statement exits, and no access overlaps an earlier store of that iteration at
/// another [`Address`](crate::Address). A stub runs some number of uneventful iterations. None at all is always correct,
/// so any check may be made earlier than Java would, or on more paths.
#[derive(Clone, Debug, Default)]
pub struct Loop {
    pub graph: Graph,
    pub inputs: Vec<Ty>,
    pub phis: Vec<Phi>,
    /// For each output of the hook, a phi or an input that the loop leaves as it is.
    pub outputs: Vec<Node>,
    pub statements: Statements,
    /// Empty unless it is a *nest*. A loop comes after those inside it.
    pub loops: Vec<InnerLoop>,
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
    /// The [`Op::Field`](crate::Op) or [`Op::Element`](crate::Op) that it starts from.
    Heap,
}

impl Loop {
    pub const MAX_INNER_LOOPS: usize = 12;

    /// With those of the inner loops.
    pub fn all_statements(&self) -> impl Iterator<Item = &Statement> {
        self.statements.iter().chain(self.loops.iter().flat_map(|inner| inner.statements.iter()))
    }

    pub fn all_accesses(&self) -> impl Iterator<Item = &ElementAccess> {
        self.all_statements().filter_map(Statement::access)
    }

    pub fn may_fault(&self) -> bool {
        self.all_accesses().any(|access| access.address.region.may_fault())
    }

    pub fn parent_of(&self, inner: usize) -> Option<usize> {
        self.loops.iter().position(|outer| outer.statements.loops().any(|child| child == inner))
    }

    /// Whether an inner loop stores, itself or in a loop inside it.
    pub fn stores_within(&self, inner: usize) -> bool {
        let statements = &self.loops[inner].statements;
        statements.iter().filter_map(Statement::touches).any(|(_, stores)| stores)
            || statements.loops().any(|child| self.stores_within(child))
    }

    /// Puts statements just before an inner loop.
    pub fn insert_before(&mut self, inner: usize, statements: Vec<Statement>) {
        let around = match self.parent_of(inner) {
            Some(parent) => &mut self.loops[parent].statements,
            None => &mut self.statements,
        };
        let position = around.iter().position(|it| *it == Statement::Loop(inner)).expect("each loop has a statement");
        around.splice(position..position, statements);
    }

    /// Every node that the loop names directly and that may vary.
    pub fn roots(&self) -> Vec<Node> {
        let carried = self.phis.iter().map(|phi| phi.next);
        let inner = self.loops.iter().flat_map(InnerLoop::nodes);
        carried.chain(self.statements.iter().flat_map(Statement::nodes)).chain(inner).collect()
    }

    /// Replaces each of [`Loop::roots`].
    pub fn map_roots(&mut self, mut map: impl FnMut(&mut Graph, Node) -> Node) {
        let map = &mut |node| map(&mut self.graph, node);
        self.phis.iter_mut().for_each(|phi| phi.next = map(phi.next));
        self.statements.iter_mut().for_each(|statement| statement.map_nodes(map));
        self.loops.iter_mut().for_each(|inner| inner.map_nodes(map));
    }

    pub fn substitute(&mut self, pairs: impl IntoIterator<Item = (Node, Node)>) {
        let mut rewriter = Rewriter::replacing(pairs);
        self.map_roots(|graph, root| rewriter.substitute(graph, root));
    }
}
