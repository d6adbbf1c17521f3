//! What each value of a nest depends on, which decides where it is computed and whether lanes share it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::BitOr;

use hotstub_ir::{Graph, InnerLoop, Nest, Node, Op};

/// A set of sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs(u64);

/// Each loop may be split in two.
const LOOPS: usize = 2 * Nest::MAX_LOOPS;
const EACH_LOOP: u64 = (1 << LOOPS) - 1;

impl Needs {
    /// It differs between the iterations of the outer loop.
    pub const LANE: Needs = Needs(1 << (2 * LOOPS));
    /// It needs what the outer loop's previous iteration computed.
    pub const ORDER: Needs = Needs(Self::LANE.0 << 1);
    pub const ELEMENT: Needs = Needs(Self::LANE.0 << 2);
    pub const OBJECT: Needs = Needs(Self::LANE.0 << 3);
    /// It is the least of some value over a block's lanes.
    const LEAST: Needs = Needs(Self::LANE.0 << 4);

    pub const ANY_LOOP: Needs = Needs(EACH_LOOP);
    /// It is not known when a block begins.
    pub const LATE: Needs = Needs(EACH_LOOP << LOOPS | Self::ORDER.0 | Self::LEAST.0);
    /// It is more than arithmetic on counters and invariants.
    pub const DATA: Needs = Needs(Self::LATE.0 | Self::ELEMENT.0 | Self::OBJECT.0);

    /// It changes with the passes of this loop.
    pub fn inside(inner: usize) -> Needs {
        Needs(1 << inner)
    }

    /// It needs a result of this loop.
    pub fn after(inner: usize) -> Needs {
        Needs(1 << (LOOPS + inner))
    }

    pub fn has(self, any_of: Needs) -> bool {
        self.0 & any_of.0 != 0
    }
}

impl BitOr for Needs {
    type Output = Needs;

    fn bitor(self, other: Needs) -> Needs {
        Needs(self.0 | other.0)
    }
}

pub struct Analysis {
    /// By their numbers. Any other variable is a least value.
    variables: HashMap<u16, Needs>,
    known: RefCell<HashMap<Node, Needs>>,
}

impl Analysis {
    /// `shared` are variables that every lane of a block has alike from its start.
    pub fn new(graph: &Graph, nest: &Nest, shared: &[Node]) -> Self {
        let mut analysis = Analysis { variables: HashMap::new(), known: RefCell::default() };
        shared.iter().for_each(|&node| _ = analysis.add(graph, node, Needs::default()));
        nest.phis.iter().for_each(|phi| _ = analysis.add(graph, phi.node, Needs::LANE | Needs::ORDER));
        for (number, inner) in nest.loops.iter().enumerate() {
            let around = nest.parent_of(number).map_or(Needs::default(), Needs::inside);
            analysis.add(graph, inner.counter, Needs::inside(number));
            inner.phis.iter().for_each(|phi| _ = analysis.add(graph, phi.node, Needs::inside(number)));
            inner.results.iter().for_each(|&result| _ = analysis.add(graph, result, Needs::after(number) | around));
        }
        while nest
            .loops
            .iter()
            .enumerate()
            .fold(false, |grew, (number, inner)| analysis.spread(graph, number, inner) | grew)
        {
            analysis.known.get_mut().clear();
        }
        analysis
    }

    /// Says whether that was new.
    fn add(&mut self, graph: &Graph, variable: Node, needs: Needs) -> bool {
        let Op::Phi(number) = graph.op(variable) else { unreachable!("a variable is a phi") };
        let known = self.variables.entry(number).or_default();
        std::mem::replace(known, *known | needs) != *known
    }

    fn spread(&mut self, graph: &Graph, number: usize, inner: &InnerLoop) -> bool {
        let mut grew = false;
        for phi in &inner.phis {
            grew |= self.add(graph, phi.node, self.of_all(graph, [phi.first, phi.next]));
        }
        let ends = self.of_all(graph, ends_of(inner));
        for (position, &result) in inner.results.iter().enumerate() {
            let needs = ends | self.of_all(graph, inner.values_of(position));
            grew |= self.add(graph, result, Needs(needs.0 & !Needs::inside(number).0));
        }
        grew
    }

    pub fn of(&self, graph: &Graph, node: Node) -> Needs {
        if !graph.varies(node) {
            return Needs::default();
        }
        if let Some(&known) = self.known.borrow().get(&node) {
            return known;
        }
        let own = match graph.op(node) {
            Op::Phi(number) => self.variables.get(&number).copied().unwrap_or(Needs::LEAST),
            Op::Iteration => Needs::LANE,
            Op::Read(..) => Needs::ELEMENT,
            Op::Checked(..) => Needs::OBJECT,
            _ => Needs::default(),
        };
        let needs = own | self.of_all(graph, graph.op(node).operands());
        self.known.borrow_mut().insert(node, needs);
        needs
    }

    pub fn of_all(&self, graph: &Graph, nodes: impl IntoIterator<Item = Node>) -> Needs {
        nodes.into_iter().fold(Needs::default(), |needs, node| needs | self.of(graph, node))
    }

    /// Of everything that a loop computes, with the loops inside it.
    pub fn of_loop(&self, graph: &Graph, nest: &Nest, number: usize) -> Needs {
        let inner = &nest.loops[number];
        let statements = inner.body.iter().flat_map(|statement| statement.nodes());
        let variables = inner.phis.iter().map(|phi| phi.node).chain(inner.results.iter().copied());
        let own = self.of_all(graph, statements.chain(variables).chain(ends_of(inner)));
        inner.children().fold(own, |needs, child| needs | self.of_loop(graph, nest, child))
    }
}

/// What decides how many passes a loop makes. A lane that did not enter it counts as having left.
pub fn ends_of(inner: &InnerLoop) -> impl Iterator<Item = Node> {
    inner.leaves().flat_map(|(condition, _)| [condition, inner.entered]).chain(inner.trips)
}
