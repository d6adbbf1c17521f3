//! How a nest runs, for any instruction set.
//!
//! A *block* of outer iterations goes through up to four phases. Only the last one stores, so a check that fails
//! before it costs nothing but the block's time.
//!
//! | Phase | Runs | Does |
//! |---|---|---|
//! | Prologue | Once | Reads what all lanes share |
//! | Head | For each lane | Follows references, and fills tables with what the lanes need |
//! | Lanes | Once, in vectors | The inner loops, each lane in Java's order |
//! | Tail | For each lane, in order | All that is left, and then the stores |
//!
//! Values are computed when they are first used. The steps make sure that each read has been checked by then.

use std::collections::{HashMap, HashSet};

use hotstub_ir::{ClassId, Elem, Entry, FieldId, InnerPhi, Node, ObjectLayout, Phi};

#[derive(Clone, Debug)]
pub struct NestPlan {
    pub entry: Entry,
    /// For each invariant number that the kernel is given, its position in the entry's scalars.
    pub scalars: HashMap<Node, usize>,
    pub objects: Option<Objects>,
    /// What the outer loop carries, apart from counters. They are the entry's results.
    pub ordered: Vec<Phi>,
    /// Each takes over when the one before has too few iterations left, or has given up on a block.
    pub stages: Vec<Stage>,
    /// [`Op::Iteration`](hotstub_ir::Op).
    pub iteration: Node,
    /// The `int` number of the iteration in a block's first lane.
    pub start: Node,
    /// The `int` number of iterations that are complete, which is more than `start` where blocks overlap.
    pub progress: Node,
    pub vector_bytes: u32,
    /// How many lanes each register has. Values narrower than the widest fill only a part of it.
    pub part_lanes: u32,
    pub summary: String,
}

impl NestPlan {
    /// In cycles, estimated as if data came from main memory. A call pauses once it has spent the first, and gives up
    /// on a block that would take it past the second.
    pub const WORK_TO_PAUSE: i64 = 1 << 18;
    pub const WORK_TO_GIVE_UP: i64 = 1 << 21;

    /// The fewest iterations of which the kernel can run any.
    pub fn least_count(&self) -> u32 {
        self.stages.last().filter(|last| last.ending != Ending::Padded).map_or(1, |last| last.iterations)
    }
}

/// What a kernel must know to follow references.
#[derive(Clone, Debug)]
pub struct Objects {
    pub layout: ObjectLayout,
    pub class_words: HashMap<ClassId, u32>,
    pub field_offsets: HashMap<FieldId, i32>,
}

#[derive(Clone, Debug)]
pub struct Stage {
    /// In a block.
    pub iterations: u32,
    pub ending: Ending,
    /// Of a block, outside its loops.
    pub work: i64,
    pub prologue: Code,
    pub head: Option<Head>,
    /// `None` if the tail does everything, once for all of the block's iterations.
    pub lanes: Option<Code>,
    pub tail: Option<Code>,
    /// What the tail gives each of [`NestPlan::ordered`].
    pub next: Vec<Node>,
    /// Each has an entry for each lane.
    pub tables: Vec<Entries>,
}

/// What a stage does with fewer iterations than its block has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It leaves them.
    Whole,
    /// The spare lanes repeat the last iteration, and have no tail.
    Padded,
    /// The block starts early enough to be full. The iterations that are complete already do not store again.
    Overlapping,
}

#[derive(Clone, Debug, Default)]
pub struct Code {
    pub steps: Vec<Step>,
    /// After the steps, when nothing can fail any more.
    pub sweeps: Vec<Sweep>,
    pub writes: Vec<Write>,
    /// The tables that it fills.
    pub exports: Vec<usize>,
    /// The values that it takes from a table.
    pub imports: HashMap<Node, usize>,
    /// For each [`Op::Read`](hotstub_ir::Op), and each element of an array of references.
    pub places: HashMap<Node, Place>,
    /// The values that differ between lanes.
    pub vectors: HashSet<Node>,
}

/// A lane at which it gives up ends the block before that lane.
#[derive(Clone, Debug)]
pub struct Head {
    pub code: Code,
    /// `long` variables, each the least that a `long` is in any lane.
    pub least: Vec<(Node, Node)>,
    /// Objects that must not be in a table at any earlier lane.
    pub distinct: Vec<(Node, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entries {
    /// A condition is an `int` there.
    Values(Node),
    /// Of an array's element at a `long` index.
    Addresses(Node, Elem, Node),
}

/// An array's element at the index `fixed + moving + displacement`. Both nodes are `long`s that all lanes share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub array: Node,
    /// `None` for references.
    pub elem: Option<Elem>,
    pub fixed: Node,
    pub moving: Node,
    pub displacement: i32,
    pub lanes: Across,
}

/// Where the other lanes' elements are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Across {
    Same,
    Neighbours,
    /// The index counts from each lane's address in this table, and not from `array`.
    Rows(usize),
}

#[derive(Clone, Debug)]
pub enum Step {
    /// Gives up if the condition holds in any lane.
    Check(Node),
    /// The same for each of the others, if the first holds. All lanes share them.
    CheckIf(Node, Vec<Node>),
    /// Computes a value that all lanes share. A checked object may give up.
    Compute(Node),
    /// Computes a value, and puts it in every lane.
    Spread(Node),
    /// Computes the address from which a loop will count.
    Point(Place),
    /// Gives up if the call cannot afford this `long` amount of work.
    Spend(Node),
    /// Ends the innermost loop, for the lanes in which the condition holds.
    Leave(Node, Vec<Node>),
    Loop(Box<Repeat>),
}

/// An [`InnerLoop`](hotstub_ir::InnerLoop) whose lanes keep in step.
#[derive(Clone, Debug)]
pub struct Repeat {
    pub passes: Passes,
    /// Set if lanes can leave at different times: those that begin.
    pub entered: Option<Node>,
    pub phis: Vec<InnerPhi>,
    pub steps: Vec<Step>,
    pub results: Vec<Node>,
    pub at_end: Vec<Node>,
    /// The rows that it reads one element after another.
    pub rows: Vec<Place>,
    /// Whether to ask for the next block's rows meanwhile.
    pub prefetches: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Passes {
    /// The number of passes that are complete, as an `int` and as a `long`.
    pub counter: Node,
    pub position: Node,
    /// A `long`.
    pub limit: Option<Node>,
}

/// A loop with its own passes in the lanes.
#[derive(Clone, Debug)]
pub struct Sweep {
    pub passes: Passes,
    pub writes: Vec<Write>,
}

/// All values of a list of these are computed before the first is stored.
#[derive(Clone, Copy, Debug)]
pub struct Write {
    pub place: Place,
    pub value: Node,
    pub when: Node,
}
