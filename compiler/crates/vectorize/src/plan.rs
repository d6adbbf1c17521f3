//! What a back end needs to make a kernel.

use std::collections::HashMap;

use hotstub_ir::{BinaryOp, Elem, Entry, Graph, Node, Rule};

/// A kernel runs blocks of iterations. In each it first tests `exit` in every lane, then computes all that
/// the block needs, and only then stores and updates what is carried. The entry's checks make that order exact.
#[derive(Clone, Debug)]
pub struct VectorPlan {
    pub entry: Entry,
    /// For each invariant that a lane needs and that is not a constant, its position in `entry.scalars`.
    /// A condition is passed as 0 or 1.
    pub scalars: HashMap<Node, usize>,
    /// For each of the entry's objects, where it has an `int` that forbids any progress while it is negative.
    pub closing_marks: Vec<i32>,
    pub pointers: Vec<Pointer>,
    pub loads: HashMap<Node, Load>,
    pub exit: Option<Node>,
    pub stores: Vec<Store>,
    /// Each gives one of `entry.results`, in order, and a pick gives one for each payload.
    pub carried: Vec<Carried>,
    /// How many of Java's iterations one lane stands for.
    pub period: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    /// A position in `entry.arrays`, or `None` for an absolute address.
    pub array: Option<usize>,
    /// An invariant `long`, in bytes.
    pub offset: Node,
}

/// Iteration `k` touches `pointer + displacement + k * stride`, all in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stream {
    pub pointer: usize,
    pub displacement: i32,
    pub stride: i32,
    pub elem: Elem,
}

impl Stream {
    /// How far past its last element a kernel may read a stream that is not contiguous.
    pub const OVERREAD: u32 = 15;

    pub fn is_contiguous(&self) -> bool {
        self.stride.unsigned_abs() == self.elem.size()
    }
}

/// Lanes whose index is out of range are not used, but must not fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    Stream(Stream),
    /// From the first `entries` elements of an array.
    Table {
        pointer: usize,
        entries: u32,
    },
    /// From anywhere in a region of `bytes` bytes, an invariant `int` of at least 8.
    Gather {
        pointer: usize,
        bytes: Node,
    },
    /// The iterations for which `when` holds read one element after the other. No other uses its value.
    Expand {
        stream: Stream,
        when: Node,
    },
    /// Not for a load's own node, but for one that is 0 or 1: bit `first + k` of such a region. `first` is a `long`.
    Bit {
        pointer: usize,
        bytes: Node,
        first: Node,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Store {
    /// `values` lie side by side and fill the stride. Only a single one may have a condition.
    Stream { stream: Stream, values: Vec<Node>, when: Option<Node> },
    /// The iterations for which `when` holds store one after the other.
    /// If it `overwrites`, the others store too, where the next one will.
    Compress { stream: Stream, value: Node, when: Node, overwrites: bool },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Carried {
    /// `op` over every iteration's `term`. The entry combines that with the first value.
    Reduce {
        op: BinaryOp,
        term: Node,
    },
    /// `value * factor + term`, from `first`.
    Polynomial {
        first: Node,
        factor: i64,
        term: Node,
    },
    /// `phi op term`, where lanes need the running value: `phi` before their iteration, `next` after it.
    Scan {
        phi: Node,
        first: Node,
        next: Node,
        op: BinaryOp,
        term: Node,
    },
    /// `phi` is the last iteration's `value`.
    Previous {
        phi: Node,
        first: Node,
        value: Node,
    },
    Pick(Pick),
    /// A floating-point sum, from `first`, of the terms for which `when` holds. They are added one at a time, in order.
    InOrder {
        first: Node,
        term: Node,
        when: Node,
    },
}

/// Variables that are assigned together under a condition, and that the loop does not otherwise read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pick {
    pub when: Node,
    /// With a key, `when` includes beating the best so far, and the key is the first payload.
    pub key: Option<Key>,
    /// Each variable's first value and what is assigned to it.
    pub payloads: Vec<(Node, Node)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub phi: Node,
    /// `Min` or `Max`.
    pub op: BinaryOp,
    pub first_wins_ties: bool,
}

impl Load {
    /// An index into a table fits a lane of 8 bits.
    pub const MAX_TABLE_ENTRIES: u32 = 256;

    pub(crate) fn rule(&self) -> Rule {
        match self {
            Load::Stream(stream) if stream.is_contiguous() => Rule::ContiguousLoad,
            Load::Stream(_) => Rule::StridedLoad,
            Load::Table { .. } => Rule::TableLoad,
            Load::Gather { .. } => Rule::GatherLoad,
            Load::Expand { .. } => Rule::ExpandLoad,
            Load::Bit { .. } => Rule::BitmapLoad,
        }
    }

    /// Those that the kernel needs, apart from its pointer's.
    pub(crate) fn invariants(&self) -> Vec<Node> {
        match *self {
            Load::Gather { bytes, .. } => vec![bytes],
            Load::Bit { bytes, first, .. } => vec![bytes, first],
            _ => Vec::new(),
        }
    }
}

impl Store {
    pub(crate) fn rule(&self) -> Rule {
        match self {
            Store::Stream { when: Some(_), .. } => Rule::ConditionalStore,
            Store::Stream { values, .. } if values.len() > 1 => Rule::InterleavedStores,
            Store::Stream { .. } => Rule::ContiguousStore,
            Store::Compress { overwrites: true, .. } => Rule::OverwritingStore,
            Store::Compress { .. } => Rule::CompressStore,
        }
    }

    pub fn stream(&self) -> Stream {
        match self {
            Store::Stream { stream, .. } | Store::Compress { stream, .. } => *stream,
        }
    }

    pub fn roots(&self) -> Vec<Node> {
        match self {
            Store::Stream { values, when, .. } => values.iter().chain(when).copied().collect(),
            Store::Compress { value, when, .. } => vec![*value, *when],
        }
    }
}

impl Carried {
    /// What it needs from each iteration.
    pub fn roots(&self) -> Vec<Node> {
        match self {
            Carried::Reduce { term, .. } | Carried::Polynomial { term, .. } | Carried::Scan { term, .. } => vec![*term],
            Carried::Previous { value, .. } => vec![*value],
            Carried::InOrder { term, when, .. } => vec![*term, *when],
            Carried::Pick(pick) => pick.payloads.iter().map(|&(_, value)| value).chain([pick.when]).collect(),
        }
    }

    /// The invariants that the kernel starts from.
    pub fn firsts(&self) -> Vec<Node> {
        match self {
            Carried::Reduce { .. } => Vec::new(),
            Carried::Polynomial { first, .. }
            | Carried::Scan { first, .. }
            | Carried::Previous { first, .. }
            | Carried::InOrder { first, .. } => {
                vec![*first]
            }
            Carried::Pick(pick) => pick.payloads.iter().map(|&(first, _)| first).collect(),
        }
    }
}

impl VectorPlan {
    /// The most iterations that a back end may put in one block.
    pub const MAX_BLOCK: u32 = 256;

    /// A sum of a running sum weighs each term by its iteration. That then fits a `short`, also in the lanes of a last
    /// block that lie past the end.
    pub const MAX_WEIGHTED_ITERATIONS: u32 = (1 << 15) - VectorPlan::MAX_BLOCK;

    pub fn graph(&self) -> &Graph {
        &self.entry.graph
    }

    pub fn roots(&self) -> Vec<Node> {
        let stores = self.stores.iter().flat_map(Store::roots);
        self.exit.into_iter().chain(stores).chain(self.carried.iter().flat_map(Carried::roots)).collect()
    }

    /// The nodes that lanes compute or broadcast, in the graph's order. Only a table's or a gather's index is among them.
    pub fn lane_nodes(&self) -> Vec<Node> {
        lane_nodes(self.graph(), &self.loads, self.roots())
    }

    /// The streams that are read and then those that are written.
    pub fn streams(&self) -> Vec<Stream> {
        let read = self.lane_nodes().into_iter().filter_map(|node| match self.loads.get(&node) {
            Some(&Load::Stream(stream)) => Some(stream),
            _ => None,
        });
        read.chain(self.stores.iter().map(Store::stream)).collect()
    }
}

pub fn lane_nodes(graph: &Graph, loads: &HashMap<Node, Load>, mut pending: Vec<Node>) -> Vec<Node> {
    let mut is_found = vec![false; graph.node_count()];
    let mut found = Vec::new();
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_found[node.index()], true) {
            found.push(node);
            match loads.get(&node) {
                Some(Load::Stream(_) | Load::Bit { .. }) => {}
                Some(&Load::Expand { when, .. }) => pending.push(when),
                _ if graph.varies(node) => pending.extend(graph.op(node).operands()),
                _ => {}
            }
        }
    }
    found.sort();
    found
}
