//! One iteration of a loop that has loops inside it.

mod text;
mod verify;

pub use self::verify::verify_nest;
use crate::{Exit, Graph, Node, Op, Phi, Ty};

/// An iteration is *uneventful* if no statement stops it, and no access overlaps an earlier store of that iteration
/// under another [`Touch::key`]. A stub runs some number of uneventful iterations. None at all is always correct, so
/// any check may be made earlier than Java would, or on more paths.
#[derive(Clone, Debug)]
pub struct Nest {
    pub graph: Graph,
    pub inputs: Vec<Ty>,
    pub phis: Vec<Phi>,
    /// For each output of the hook, a phi or an input that the loop leaves as it is.
    pub outputs: Vec<Node>,
    /// In program order.
    pub body: Vec<Statement>,
    /// A loop comes after those inside it.
    pub loops: Vec<InnerLoop>,
    /// Counters, results and the phis of inner loops are [`Op::Phi`] too. Their numbers are below this.
    pub variable_count: u16,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Exit(Exit),
    /// Stops the iteration unless the first `int` is below the second, both without a sign.
    Within(Node, Node),
    /// Stops the iteration unless this [`Op::Checked`] has a value.
    Follow(Node),
    Touch(Touch),
    /// Ends the loop that it is in if the condition holds, with a value for each of that loop's results.
    Leave(Node, Vec<Node>),
    /// A position in [`Nest::loops`].
    Loop(usize),
}

/// An access, which stops the iteration if it is out of bounds. A store in an inner loop has an index that moves with
/// the loop. Any other stands in the nest's body where it first happens, with the value that it has in the end.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    /// An [`Op::Read`].
    pub element: Node,
    /// A load gets the value of an earlier store with its key. Rewriting may give two keys one `element`.
    pub key: usize,
    pub when: Node,
    pub stored: Option<Node>,
}

#[derive(Clone, Debug)]
pub struct InnerLoop {
    /// Whether the enclosing iteration's path leads here. If not, nothing uses the results.
    pub entered: Node,
    /// The `int` number of passes that are complete.
    pub counter: Node,
    pub phis: Vec<InnerPhi>,
    pub body: Vec<Statement>,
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
    /// Replaces each node that it names. A loop names none.
    pub fn map_nodes(&mut self, map: &mut dyn FnMut(Node) -> Node) {
        match self {
            Statement::Exit(Exit { condition: only, .. }) | Statement::Follow(only) => *only = map(*only),
            Statement::Within(value, length) => (*value, *length) = (map(*value), map(*length)),
            Statement::Touch(Touch { element, when, stored, .. }) => {
                (*element, *when) = (map(*element), map(*when));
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

impl InnerLoop {
    /// Replaces each node that it computes with, apart from those in the loops inside it.
    pub fn map_nodes(&mut self, map: &mut dyn FnMut(Node) -> Node) {
        self.entered = map(self.entered);
        self.trips = self.trips.map(&mut *map);
        self.phis.iter_mut().for_each(|phi| (phi.first, phi.next) = (map(phi.first), map(phi.next)));
        self.at_end.iter_mut().for_each(|value| *value = map(*value));
        self.body.iter_mut().for_each(|statement| statement.map_nodes(map));
    }

    pub fn leaves(&self) -> impl Iterator<Item = (Node, &[Node])> {
        self.body.iter().filter_map(|statement| match statement {
            Statement::Leave(condition, values) => Some((*condition, &values[..])),
            _ => None,
        })
    }

    pub fn children(&self) -> impl Iterator<Item = usize> {
        loops_in(&self.body)
    }

    pub fn stores(&self) -> impl Iterator<Item = Touch> {
        stores_in(&self.body)
    }

    /// What a result may be.
    pub fn values_of(&self, result: usize) -> impl Iterator<Item = Node> {
        self.leaves().map(move |(_, values)| values[result]).chain(self.at_end.get(result).copied())
    }

    /// Keeps the results for which `keeps` holds.
    pub fn retain_results(&mut self, keeps: impl Fn(Node) -> bool) {
        let kept: Vec<bool> = self.results.iter().map(|&result| keeps(result)).collect();
        let leaves = self
            .body
            .iter_mut()
            .filter_map(|it| if let Statement::Leave(_, values) = it { Some(values) } else { None });
        for values in leaves.chain([&mut self.at_end, &mut self.results]) {
            let mut kept = kept.iter();
            values.retain(|_| kept.next() == Some(&true));
        }
    }
}

fn loops_in(block: &[Statement]) -> impl Iterator<Item = usize> {
    block.iter().filter_map(|statement| if let Statement::Loop(inner) = statement { Some(*inner) } else { None })
}

fn stores_in(block: &[Statement]) -> impl Iterator<Item = Touch> {
    block.iter().filter_map(|statement| match statement {
        Statement::Touch(touch) if touch.stored.is_some() => Some(*touch),
        _ => None,
    })
}

impl Nest {
    pub const MAX_LOOPS: usize = 8;

    pub fn new_variable(&mut self, ty: Ty) -> Node {
        self.variable_count += 1;
        self.graph.make(ty, Op::Phi(self.variable_count - 1))
    }

    /// The loops that stand directly in the body.
    pub fn children(&self) -> impl Iterator<Item = usize> {
        loops_in(&self.body)
    }

    /// The stores that stand directly in the body.
    pub fn stores(&self) -> impl Iterator<Item = Touch> {
        stores_in(&self.body)
    }

    pub fn parent_of(&self, inner: usize) -> Option<usize> {
        self.loops.iter().position(|outer| outer.children().any(|child| child == inner))
    }

    /// Replaces each node that it computes with.
    pub fn map_nodes(&mut self, mut map: impl FnMut(&mut Graph, Node) -> Node) {
        let map = &mut |node| map(&mut self.graph, node);
        self.phis.iter_mut().for_each(|phi| phi.next = map(phi.next));
        self.body.iter_mut().for_each(|statement| statement.map_nodes(map));
        self.loops.iter_mut().for_each(|inner| inner.map_nodes(map));
    }

    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.body.iter().chain(self.loops.iter().flat_map(|inner| &inner.body))
    }
}
