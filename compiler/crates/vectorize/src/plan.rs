//! How a loop runs in lanes, for any instruction set.

use hotstub_ir::{Address, BinaryOp, Elem, Entry, Graph, Node, Op, Rejection, Rule};
use rustc_hash::FxHashMap as HashMap;

use crate::steps::{Frame, Regions, Step};

/// A kernel runs blocks of iterations. In each it runs the regions before the tail and tests `exit` in every lane. It then
/// computes all that the block needs, and only then stores, updates what is carried, and runs the tail. The checks make
/// that order exact.
#[derive(Clone, Debug)]
pub struct Plan {
    pub entry: Entry,
    pub frame: Frame,
    pub regions: Regions<Node>,
    /// The plans that [`Step::Sweep`] names.
    pub sweeps: Vec<Plan>,
    pub loads: HashMap<Node, Load>,
    pub exit: Option<Node>,
    pub stores: Vec<Store>,
    /// Each gives one of `entry.results`, in order, and a pick gives one for each payload.
    pub carried: Vec<Carried>,
    /// How many of Java's iterations one lane stands for.
    pub period: u32,
    /// How many iterations a call had in the samples.
    pub typical_count: Option<u32>,
    /// What first made the planner leave something to the tail.
    pub obstacle: Option<Rejection>,
    /// Whether [cautious](crate::Choices::is_cautious) choices would give another plan.
    pub is_bold: bool,
    /// How a nest has been reordered, if it has.
    pub order: Option<String>,
    /// By node: see [`Plan::differs`].
    pub differs: Vec<bool>,
}

/// The one form of address. Lane `i` has its element at `base + index * scale + displacement + i * stride`, all in bytes.
/// Both nodes are `long`s that all lanes share. Scalar code has only lane 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stream {
    pub base: Node,
    pub index: Node,
    pub scale: i32,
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
        pointer: Node,
        entries: u32,
    },
    /// From anywhere in a region of `bytes` bytes, a shared `int` of at least 8.
    Gather {
        pointer: Node,
        bytes: Node,
    },
    /// The iterations for which `when` holds read one element after the other. No other uses its value.
    Expand {
        stream: Stream,
        when: Node,
    },
    /// Not for a load's own node, but for one that is 0 or 1: bit `first + k` of such a region. `first` is a `long`.
    Bit {
        pointer: Node,
        bytes: Node,
        first: Node,
    },
    /// Each lane adds its own address, which is one of the head's exports.
    Rows {
        export: usize,
        stream: Stream,
    },
    /// One of the head's exports.
    Exported(usize),
    /// An inner loop's phi or result.
    Variable,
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
    /// The tail has `phi` as a scalar, and gives it `next`.
    Serial {
        phi: Node,
        first: Node,
        next: Node,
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

    pub(crate) fn rule(&self) -> Option<Rule> {
        Some(match self {
            Load::Stream(stream) if stream.is_contiguous() => Rule::ContiguousLoad,
            Load::Stream(_) => Rule::StridedLoad,
            Load::Table { .. } => Rule::TableLoad,
            Load::Gather { .. } => Rule::GatherLoad,
            Load::Expand { .. } => Rule::ExpandLoad,
            Load::Bit { .. } => Rule::BitmapLoad,
            Load::Rows { .. } => Rule::RowForEachLane,
            Load::Exported(_) | Load::Variable => return None,
        })
    }

    /// The scalars that say where it is.
    pub(crate) fn scalars(&self) -> Vec<Node> {
        match *self {
            Load::Stream(stream) | Load::Expand { stream, .. } | Load::Rows { stream, .. } => {
                vec![stream.base, stream.index]
            }
            Load::Table { pointer, .. } => vec![pointer],
            Load::Gather { pointer, bytes } => vec![pointer, bytes],
            Load::Bit { pointer, bytes, first } => vec![pointer, bytes, first],
            Load::Exported(_) | Load::Variable => Vec::new(),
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
    /// What it needs from each lane.
    pub fn roots(&self) -> Vec<Node> {
        match self {
            Carried::Reduce { term, .. } | Carried::Polynomial { term, .. } | Carried::Scan { term, .. } => vec![*term],
            Carried::Previous { value, .. } => vec![*value],
            Carried::Serial { .. } => Vec::new(),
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
            | Carried::Serial { first, .. } => {
                vec![*first]
            }
            Carried::Pick(pick) => pick.payloads.iter().map(|&(first, _)| first).collect(),
        }
    }
}

impl Plan {
    /// The most iterations that a back end may put in one block.
    pub const MAX_BLOCK: u32 = 256;

    /// A sum of a running sum weighs each term by its iteration. That then fits a `short`, also in the lanes of a last
    /// block that lie past the end.
    pub const MAX_WEIGHTED_ITERATIONS: u32 = (1 << 15) - Plan::MAX_BLOCK;

    pub fn graph(&self) -> &Graph {
        &self.entry.graph
    }

    /// Whether lanes have a value each, and not one that they share.
    pub fn differs(&self, node: Node) -> bool {
        self.differs[node.index()]
    }

    /// For a nest: whether its own iterations stay in scalar code, around inner loops that have the lanes.
    pub fn only_sweeps(&self) -> bool {
        self.order.is_none() && !self.regions.are_heavy()
    }

    pub fn has_rows(&self) -> bool {
        self.loads.values().any(|load| matches!(load, Load::Rows { .. }))
    }

    /// Names the first array that it gathers from.
    pub fn blame_gather(&self) -> Option<Rejection> {
        self.lane_nodes().into_iter().find_map(|node| match (self.graph().op(node), self.loads.get(&node)) {
            (Op::Load(address), Some(Load::Gather { .. })) => Some(only_gathers(self.graph(), address)),
            _ => None,
        })
    }

    /// Whether a call may end before its count, other than to pause.
    pub fn may_stop(&self) -> bool {
        self.exit.is_some()
            || self.regions.all_steps().into_iter().any(|step| matches!(step, Step::Stop(_) | Step::Spend(_)))
    }

    /// What the lanes compute.
    pub fn roots(&self) -> Vec<Node> {
        let (stores, carried) =
            (self.stores.iter().flat_map(Store::roots), self.carried.iter().flat_map(Carried::roots));
        self.exit.into_iter().chain(stores).chain(carried).chain(self.regions.values_in_lanes()).collect()
    }

    /// The nodes that lanes compute or broadcast, in the graph's order. Only a table's or a gather's index is among them.
    pub fn lane_nodes(&self) -> Vec<Node> {
        lane_nodes(self.graph(), &self.loads, self.roots(), &|node| self.differs(node))
    }

    /// All that the kernel computes outside the lanes, and some of what it computes in them.
    pub(crate) fn scalars(&self) -> Vec<Node> {
        let (mut nodes, mut scalars) = (self.lane_nodes(), Vec::new());
        scalars.extend(nodes.iter().filter_map(|node| self.loads.get(node)).flat_map(Load::scalars));
        scalars.extend(self.stores.iter().flat_map(|store| [store.stream().base, store.stream().index]));
        scalars.extend(self.regions.all_steps().into_iter().flat_map(|step| [step.scalars(), step.values()].concat()));
        scalars.extend(
            self.regions.head.iter().flat_map(|it| it.exports.iter().copied().chain(it.least.iter().map(|it| it.1))),
        );
        for carried in &self.carried {
            scalars.extend(carried.firsts().into_iter().chain(if let Carried::Serial { next, .. } = *carried {
                Some(next)
            } else {
                None
            }));
        }
        nodes.retain(|&node| !self.differs(node));
        [scalars, nodes].concat()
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

pub fn only_gathers(graph: &Graph, address: Address) -> Rejection {
    Rejection::OnlyGathers { array: graph.memory_name(address), is_indirect: graph.needs_load(address.index) }
}

pub fn lane_nodes(
    graph: &Graph,
    loads: &HashMap<Node, Load>,
    mut pending: Vec<Node>,
    differs: &dyn Fn(Node) -> bool,
) -> Vec<Node> {
    let mut is_found = vec![false; graph.node_count()];
    let mut found = Vec::new();
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_found[node.index()], true) {
            found.push(node);
            match loads.get(&node) {
                Some(&Load::Expand { when, .. }) => pending.push(when),
                Some(Load::Table { .. } | Load::Gather { .. }) => pending.extend(graph.op(node).operands().take(1)),
                None if differs(node) => pending.extend(graph.op(node).operands()),
                _ => {}
            }
        }
    }
    found.sort();
    found
}
