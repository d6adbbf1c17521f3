//! What each value depends on, which decides where it is computed and whether lanes share it.

use std::cell::RefCell;
use std::ops::BitOr;

use hotstub_ir::{Graph, InnerLoop, Loop, Node, Op, Statement};

/// A set of sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs(u64);

/// Each loop may be split in two.
const LOOPS: usize = 2 * Loop::MAX_INNER_LOOPS;
const EACH_LOOP: u64 = (1 << LOOPS) - 1;

impl Needs {
    /// It differs between the iterations of the outermost loop.
    pub const LANE: Needs = Needs(1 << (2 * LOOPS));
    /// It is computed in the tail, for one iteration after the other.
    pub const ORDER: Needs = Needs(Self::LANE.0 << 1);
    pub const ELEMENT: Needs = Needs(Self::LANE.0 << 2);
    pub const OBJECT: Needs = Needs(Self::LANE.0 << 3);
    /// It needs what other lanes of its block have: a carried value, or a least one.
    pub const BLOCK: Needs = Needs(Self::LANE.0 << 4);
    pub const ANY_LOOP: Needs = Needs(EACH_LOOP);
    pub const ANY_RESULT: Needs = Needs(EACH_LOOP << LOOPS);
    /// It is not known when a block begins.
    pub const LATE: Needs = Needs(Self::ANY_RESULT.0 | Self::ORDER.0 | Self::BLOCK.0);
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

    pub fn outside_loops(self) -> Needs {
        Needs(self.0 & !EACH_LOOP)
    }

    /// Whether each lane can know it before the inner loops begin.
    pub fn is_early(self) -> bool {
        !self.has(Needs::LATE | Needs::ANY_LOOP)
    }
}

impl BitOr for Needs {
    type Output = Needs;

    fn bitor(self, other: Needs) -> Needs {
        Needs(self.0 | other.0)
    }
}

pub struct Analysis {
    /// What variables and serial nodes need besides their operands. Lanes share any other variable.
    sources: Vec<(Node, Needs)>,
    known: RefCell<Vec<Option<Needs>>>,
}

impl Analysis {
    pub fn new(body: &Loop) -> Self {
        Self::with(body, &[], &[])
    }

    /// `serial` are nodes that only the tail may compute, and `least` are variables that the head gives a value.
    pub fn with(body: &Loop, serial: &[Node], least: &[Node]) -> Self {
        let graph = &body.graph;
        let mut analysis = Analysis { sources: Vec::new(), known: RefCell::default() };
        serial.iter().for_each(|&node| _ = analysis.add(node, Needs::LANE | Needs::ORDER));
        least.iter().for_each(|&node| _ = analysis.add(node, Needs::BLOCK));
        body.phis.iter().for_each(|phi| _ = analysis.add(phi.node, Needs::LANE | Needs::BLOCK));
        analysis.add_reads(&body.statements, Needs::LANE);
        for (number, inner) in body.loops.iter().enumerate() {
            analysis.add_reads(&inner.statements, Needs::inside(number));
            let around = body.parent_of(number).map_or(Needs::default(), Needs::inside);
            analysis.add(inner.counter, Needs::inside(number));
            inner.phis.iter().for_each(|phi| _ = analysis.add(phi.node, Needs::inside(number)));
            inner.results.iter().for_each(|&result| _ = analysis.add(result, Needs::after(number) | around));
        }
        while (0..body.loops.len())
            .fold(false, |grew, number| analysis.spread(graph, number, &body.loops[number]) | grew)
        {
            analysis.known.get_mut().clear();
        }
        analysis
    }

    /// For a node that nothing has been asked about. Says whether that was new.
    pub fn add(&mut self, node: Node, needs: Needs) -> bool {
        let known = self.source(node);
        self.sources.retain(|source| source.0 != node);
        self.sources.push((node, known | needs));
        known | needs != known
    }

    fn add_reads(&mut self, statements: &[Statement], place: Needs) {
        for statement in statements {
            if let Statement::Read(variable, _) = *statement {
                self.add(variable, place | Needs::ELEMENT);
            }
        }
    }

    fn source(&self, node: Node) -> Needs {
        self.sources.iter().find(|source| source.0 == node).map_or(Needs::default(), |source| source.1)
    }

    fn spread(&mut self, graph: &Graph, number: usize, inner: &InnerLoop) -> bool {
        let mut grew = false;
        for phi in &inner.phis {
            grew |= self.add(phi.node, self.of_all(graph, [phi.first, phi.next]));
        }
        let ends = self.of_all(graph, ends_of(inner));
        for (position, &result) in inner.results.iter().enumerate() {
            let needs = ends | self.of_all(graph, inner.values_of(position));
            grew |= self.add(result, Needs(needs.0 & !Needs::inside(number).0));
        }
        grew
    }

    pub fn of(&self, graph: &Graph, node: Node) -> Needs {
        if !graph.varies(node) {
            return Needs::default();
        }
        if let Some(&Some(known)) = self.known.borrow().get(node.index()) {
            return known;
        }
        let own = match graph.op(node) {
            Op::Phi(_) => self.source(node),
            Op::Iteration => self.source(node) | Needs::LANE,
            Op::Load(_) => self.source(node) | Needs::ELEMENT,
            Op::Checked(..) => self.source(node) | Needs::OBJECT,
            _ => Needs::default(),
        };
        let needs = own | self.of_all(graph, graph.op(node).operands());
        let mut known = self.known.borrow_mut();
        known.resize(graph.node_count(), None);
        *known[node.index()].insert(needs)
    }

    pub fn of_all(&self, graph: &Graph, nodes: impl IntoIterator<Item = Node>) -> Needs {
        nodes.into_iter().fold(Needs::default(), |needs, node| needs | self.of(graph, node))
    }

    /// Of everything that a loop computes, with the loops inside it.
    pub fn of_loop(&self, graph: &Graph, body: &Loop, number: usize) -> Needs {
        let inner = &body.loops[number];
        let statements = inner.statements.iter().flat_map(Statement::nodes);
        let variables = inner.phis.iter().map(|phi| phi.node).chain(inner.results.iter().copied());
        let own = self.of_all(graph, statements.chain(variables).chain(ends_of(inner)));
        inner.statements.loops().fold(own, |needs, child| needs | self.of_loop(graph, body, child))
    }
}

/// What decides how many passes a loop makes. A lane that did not enter it counts as having left.
pub fn ends_of(inner: &InnerLoop) -> impl Iterator<Item = Node> {
    inner.statements.leaves().flat_map(|(condition, _)| [condition, inner.entered]).chain(inner.trips)
}
