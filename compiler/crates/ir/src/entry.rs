//! The scalar half of a stub, which runs in Java around each call of the kernel.

use crate::{ClassId, Elem, Graph, GuardKind, Node, Op, Ty};

/// To run a stub:
///
/// 1. Evaluate `checks` in order. The count is the least of the bounds and of `max_iterations`.
///    A failed guard, a partial node without a value or a count under 1 means no progress.
/// 2. Call the kernel with System V integer arguments: its own address; for each of `arrays`, for each of `objects` as if it were an `int[]`, and for a `long[]`
///    if [`Entry::returns_through_memory`], a slot that JDK 17 fills with the length and then a pointer to the
///    first element; the count; and `scalars`. The address and the lengths are ignored. Scalars are 64 bits
///    wide; only the low 32 of an `int` or `float` (raw bits) matter, and conditions never occur.
/// 3. The low half of its result, without [`Entry::PAUSED`], is the progress. If that is 0, nothing has changed. Otherwise evaluate `writes`
///    and `outputs`, in which [`Op::Iteration`](crate::Op) is the progress and `Op::Result(k)` is element `k`
///    of the `long[]`, or else the upper half of the result. They use no partial node but those in step 1 and `before`.
#[derive(Clone, Debug)]
pub struct Entry {
    pub graph: Graph,
    pub inputs: Vec<Ty>,
    /// The first bound is the loop's own condition where it has one.
    pub checks: Vec<Check>,
    pub max_iterations: u32,
    /// Whether the kernel may set [`Entry::PAUSED`].
    pub pauses: bool,
    /// Whether a call that reaches its bound may go on: that takes a cursor to move in every iteration, or is where an
    /// index wraps around.
    pub has_loose_bound: bool,
    /// Whether the kernel must answer a fault by making no progress. Java can then repeat whatever it has stored.
    pub may_fault: bool,
    /// The `int` number of Java's iterations that a call has run, if that is not its progress. Evaluate it in step 3.
    pub java_iterations: Option<Node>,
    pub arrays: Vec<(Node, Elem)>,
    /// None of them may be null. The kernel follows references from these.
    pub objects: Vec<Node>,
    /// The classes that the kernel knows by their place in memory, and which must therefore still be loaded.
    pub classes: Vec<ClassId>,
    pub scalars: Vec<Node>,
    /// The other invariants that step 3 needs. Evaluate them before the kernel runs.
    pub before: Vec<Node>,
    pub results: Vec<Ty>,
    pub writes: Vec<WriteBack>,
    pub outputs: Vec<Node>,
    /// Objects that must stay reachable until the kernel has returned.
    pub keep_alive: Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// A condition that must hold.
    Guard(Node, GuardKind),
    /// A `long` upper limit on the count, which may be negative.
    Bound(Node),
}

/// Written only if the bits of `new` differ from those of `old`, since Java may not have stored at all.
#[derive(Clone, Copy, Debug)]
pub struct WriteBack {
    /// The [`Op::Field`] or [`Op::Element`] to write.
    pub old: Node,
    pub new: Node,
}

impl Check {
    pub fn node(self) -> Node {
        match self {
            Check::Guard(node, _) | Check::Bound(node) => node,
        }
    }
}

impl Entry {
    /// With the objects.
    pub const MAX_ARRAYS: usize = 8;
    pub const MAX_SCALARS: usize = 24;
    pub const MAX_RESULTS: usize = 16;

    /// Says that the kernel stopped only so that its thread could reach a safepoint.
    pub const PAUSED: u32 = 1 << 30;

    pub fn returns_through_memory(&self) -> bool {
        self.results.iter().map(|ty| ty.bits()).sum::<u32>() > 32
    }

    /// The nodes to evaluate before the kernel runs, in order.
    pub fn roots_before(&self) -> Vec<Node> {
        let checks = self.checks.iter().map(|check| check.node());
        let arrays = self.arrays.iter().map(|&(array, _)| array);
        checks
            .chain(arrays)
            .chain([&self.objects, &self.scalars, &self.before, &self.keep_alive].into_iter().flatten().copied())
            .collect()
    }

    /// Whether one of `arrays` is a table of objects, whose references the kernel reads as `int`s.
    pub fn holds_references(&self, array: Node) -> bool {
        self.graph.reachable(self.roots_before()).into_iter().any(|node| self.graph.op(node) == Op::Length(array, None))
    }

    /// The reads of volatile fields.
    pub fn volatile_reads(&self) -> Vec<Node> {
        let mut nodes = self.graph.reachable(self.roots_before());
        nodes.retain(|&node| matches!(self.graph.op(node), Op::Field(_, field) if self.graph.is_volatile(field)));
        nodes
    }

    pub fn roots_after(&self) -> Vec<Node> {
        self.writes
            .iter()
            .map(|write| write.new)
            .chain(self.outputs.iter().copied())
            .chain(self.java_iterations)
            .collect()
    }
}
