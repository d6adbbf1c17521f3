//! The regions of a block, and their steps. `V` is a value that may differ between lanes: a node in a plan, and a vector
//! or a scalar in the vector IR. A plain [`Node`] is a scalar.
//!
//! | Region | Runs | Does |
//! |---|---|---|
//! | Prologue | Once | Reads and checks what all lanes share |
//! | Head | For each lane | Follows references, and exports what the lanes need |
//! | Lanes | Once, in vectors | The inner loops, each lane in Java's order |
//! | Tail | For each lane, in order | All that has no vector form |
//!
//! Steps are what reads memory, stops or stores. Arithmetic has no step, and may be done wherever its operands are known.

use hotstub_ir::Node;
use rustc_hash::FxHashMap as HashMap;

use crate::Stream;

/// The scalars that a block starts with.
#[derive(Clone, Debug)]
pub struct Frame {
    pub arguments: HashMap<Node, Argument>,
    /// [`Op::Iteration`](hotstub_ir::Op), which the head and the tail have as a scalar.
    pub iteration: Node,
    /// The `long` number of the block's first iteration, and of its lanes.
    pub start: Node,
    pub lanes: Node,
    /// Where there is an `int` that forbids any progress while it is negative.
    pub closing_marks: Vec<Stream>,
    /// The address of some stack space, and its bytes. A nest that is reordered has it, and runs a call as *one block*:
    /// `iteration` is then the count, the prologue checks all, and the lanes' steps do all. If the prologue stops, the
    /// block is tried with half the count.
    pub scratch: Option<(Node, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// A position among the entry's scalars. A condition is 0 or 1.
    Scalar(usize),
    /// A position among the entry's arrays and then its objects, and how many bytes to add to its first element's address.
    Address(usize, i32),
}

impl Frame {
    /// In cycles, estimated as if data came from main memory. A call pauses once it has spent the first, and gives up
    /// on a block that would take it past the second.
    pub const WORK_TO_PAUSE: i64 = 1 << 18;
    pub const WORK_TO_GIVE_UP: i64 = 1 << 21;
}

#[derive(Clone, Debug)]
pub struct Regions<V> {
    pub prologue: Vec<Step<V>>,
    pub head: Option<Head<V>>,
    pub lanes: Vec<Step<V>>,
    pub tail: Option<Tail<V>>,
}

/// A lane at which it stops ends the block before that lane. The spare lanes repeat the last that has an iteration.
#[derive(Clone, Debug)]
pub struct Head<V> {
    pub steps: Vec<Step<V>>,
    pub exports: Vec<Node>,
    /// `long` variables, each the least that a `long` is in any lane.
    pub least: Vec<(Node, Node)>,
    /// Objects that must not be what an export was at any earlier lane.
    pub distinct: Vec<(Node, usize)>,
}

/// A lane at which it stops ends the call, with the lanes before it complete. Then only the tail may store or carry.
#[derive(Clone, Debug)]
pub struct Tail<V> {
    /// The scalars that it takes from the lanes. A condition is an `int` there.
    pub imports: Vec<(Node, V)>,
    /// The lanes that it runs for, unless it runs for all.
    pub when: Option<V>,
    pub steps: Vec<Step<V>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step<V> {
    /// Gives up if the condition holds in any lane.
    Stop(V),
    /// Gives up if the call cannot afford this `long` amount of work.
    Spend(Node),
    /// Gives the node its value, from memory.
    Read(Node, Stream),
    /// Gives the first node the second's value.
    Let(Node, Node),
    /// Ends the innermost loop with these results, if the condition holds in every lane.
    Leave(V, Vec<V>),
    Loop(Box<Repeat<V>>),
    Sweep(Box<Sweep>),
    Write {
        to: Stream,
        value: Node,
        when: Node,
    },
    /// Gives the rest of its loop's body so many lanes, and the variable their numbers.
    Widen(V, u32),
    /// Gives variables their lanes, from memory.
    Fetch(Transfer<V>),
    /// Stores lanes, if there is no condition or it holds. In lanes, that is an integer as wide as the element.
    Put(Transfer<V>, Option<V>),
    /// Gives each lane of a variable, or a scalar one, some lane of a value. A scalar is the same in all.
    Arrange(V, Vec<(V, u32)>),
    /// Asks for a line that a later loop will read. A wrong address does no harm.
    Prefetch(Stream),
    /// Computes a value now, which frees the registers of its operands.
    Compute(V),
}

/// Lanes and their elements. Several values lie side by side, in 16 bytes of each lane's own.
#[derive(Clone, Debug, PartialEq)]
pub struct Transfer<V> {
    pub values: Vec<V>,
    /// One contiguous stream, or a place for each lane.
    pub places: Vec<Stream>,
}

impl Transfer<Node> {
    fn map<V>(&self, map: &mut dyn FnMut(Node, Node) -> V) -> Transfer<V> {
        Transfer { values: self.values.iter().map(|&value| map(value, value)).collect(), places: self.places.clone() }
    }
}

/// An [`InnerLoop`](hotstub_ir::InnerLoop) whose lanes keep in step.
#[derive(Clone, Debug, PartialEq)]
pub struct Repeat<V> {
    /// The number of passes that are complete, as an `int` and as a `long`.
    pub counter: Node,
    pub position: Node,
    /// A `long`, which may be negative.
    pub limit: Option<Node>,
    /// How many it had in the samples.
    pub typical_passes: Option<u32>,
    /// Each variable, with its first value and its next.
    pub phis: Vec<[V; 3]>,
    pub steps: Vec<Step<V>>,
    pub results: Vec<V>,
    pub at_end: Vec<V>,
}

/// A call of another plan, which is part of the same kernel.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    /// A position among the sweeps.
    pub plan: usize,
    pub arrays: Vec<Node>,
    pub scalars: Vec<Node>,
    /// Both are `long`s.
    pub count: Node,
    pub progress: Node,
    pub results: Vec<Node>,
}

impl<V: Copy> Step<V> {
    /// Those that it uses itself, and not through the steps of a loop.
    pub fn scalars(&self) -> Vec<Node> {
        match self {
            Step::Spend(only) | Step::Let(_, only) => vec![*only],
            Step::Read(_, from) | Step::Prefetch(from) => vec![from.base, from.index],
            Step::Write { to, value, when } => vec![to.base, to.index, *value, *when],
            Step::Loop(repeat) => Vec::from_iter(repeat.limit),
            Step::Sweep(sweep) => [&sweep.arrays[..], &sweep.scalars, &[sweep.count]].concat(),
            Step::Fetch(it) | Step::Put(it, _) => it.places.iter().flat_map(|it| [it.base, it.index]).collect(),
            Step::Stop(_) | Step::Leave(..) | Step::Widen(..) | Step::Arrange(..) | Step::Compute(_) => Vec::new(),
        }
    }

    pub fn values(&self) -> Vec<V> {
        match self {
            Step::Stop(only) | Step::Widen(only, _) | Step::Compute(only) => vec![*only],
            Step::Fetch(it) => it.values.clone(),
            Step::Arrange(variable, sources) => sources.iter().map(|it| it.0).chain([*variable]).collect(),
            Step::Put(it, when) => it.values.iter().chain(when).copied().collect(),
            Step::Leave(condition, values) => [&[*condition][..], values].concat(),
            Step::Loop(repeat) => [repeat.phis.as_flattened(), &repeat.at_end, &repeat.results].concat(),
            _ => Vec::new(),
        }
    }

    /// With the steps of their loops.
    pub fn flatten<'a>(steps: &'a [Self]) -> Vec<&'a Self> {
        let inner =
            |step: &'a Self| if let Step::Loop(repeat) = step { Self::flatten(&repeat.steps) } else { Vec::new() };
        steps.iter().flat_map(|step| [vec![step], inner(step)].concat()).collect()
    }
}

impl Step<Node> {
    /// `map` gets each value with the variable that it is for, or else with itself.
    pub fn map_all<V>(steps: &[Self], results: &[Node], map: &mut dyn FnMut(Node, Node) -> V) -> Vec<Step<V>> {
        let given = |map: &mut dyn FnMut(Node, Node) -> V, results: &[Node], values: &[Node]| {
            Vec::from_iter(results.iter().zip(values).map(|(&result, &value)| map(result, value)))
        };
        let steps = steps.iter().map(|step| match *step {
            Step::Stop(condition) => Step::Stop(map(condition, condition)),
            Step::Spend(work) => Step::Spend(work),
            Step::Prefetch(from) => Step::Prefetch(from),
            Step::Widen(numbers, lanes) => Step::Widen(map(numbers, numbers), lanes),
            Step::Fetch(ref it) => Step::Fetch(it.map(map)),
            Step::Put(ref it, when) => Step::Put(it.map(map), when.map(|when| map(when, when))),
            Step::Arrange(variable, ref sources) => {
                Step::Arrange(map(variable, variable), sources.iter().map(|&(it, lane)| (map(it, it), lane)).collect())
            }
            Step::Compute(value) => Step::Compute(map(value, value)),
            Step::Read(node, from) => Step::Read(node, from),
            Step::Let(node, value) => Step::Let(node, value),
            Step::Leave(condition, ref values) => Step::Leave(map(condition, condition), given(map, results, values)),
            Step::Sweep(ref sweep) => Step::Sweep(sweep.clone()),
            Step::Write { to, value, when } => Step::Write { to, value, when },
            Step::Loop(ref it) => Step::Loop(Box::new(Repeat {
                counter: it.counter,
                position: it.position,
                limit: it.limit,
                typical_passes: it.typical_passes,
                phis: it.phis.iter().map(|phi| phi.map(|value| map(phi[0], value))).collect(),
                steps: Self::map_all(&it.steps, &it.results, map),
                results: given(map, &it.results, &it.results),
                at_end: given(map, &it.results, &it.at_end),
            })),
        });
        steps.collect()
    }
}

impl<V: Copy> Regions<V> {
    pub fn all_steps(&self) -> Vec<&Step<V>> {
        let (head, tail) = (self.head.iter().map(|it| &it.steps), self.tail.iter().map(|it| &it.steps));
        [&self.prologue]
            .into_iter()
            .chain(head)
            .chain([&self.lanes])
            .chain(tail)
            .flat_map(|it| Step::flatten(it))
            .collect()
    }

    /// Some of them may be shared.
    pub fn values_in_lanes(&self) -> Vec<V> {
        let imports = self.tail.iter().flat_map(|tail| tail.imports.iter().map(|import| import.1).chain(tail.when));
        Step::flatten(&self.lanes).into_iter().flat_map(Step::values).chain(imports).collect()
    }

    /// Whether a block costs so much that one with few lanes is not worth its code.
    pub fn are_heavy(&self) -> bool {
        self.head.is_some() || self.lanes.iter().any(|step| matches!(step, Step::Loop(_)))
    }

    pub fn are_empty(&self) -> bool {
        self.prologue.is_empty() && self.head.is_none() && self.lanes.is_empty() && self.tail.is_none()
    }
}
