//! A program's values, and what it does with them.

use hotstub_ir::{BinaryOp, Graph, Node, Rules, Stamp, Tabulation};
use rustc_hash::FxHashMap as HashMap;

use crate::{Frame, Lane, LaneOp, Operand, Order, Regions, Step, Stream};

/// A block of iterations runs the regions before the tail and tests `exit` in every lane. It then computes all that it
/// needs, and only then stores, updates its states and runs the tail.
#[derive(Clone, Debug)]
pub struct LaneProgram {
    pub(crate) values: Vec<Definition>,
    pub(crate) numbering: HashMap<(LaneOp, u32), Lane>,
    /// Its scalars. Their leaves are constants, what the frame has, and what a step gives a value.
    pub graph: Graph,
    pub frame: Frame,
    pub regions: Regions<Operand>,
    pub sweeps: Vec<LaneProgram>,
    pub tabulations: Vec<Tabulation>,
    pub exit: Option<Lane>,
    pub stores: Vec<LaneStore>,
    /// They give the entry's results, in order.
    pub states: Vec<State>,
    /// Above 1, each iteration does its work on so many neighbouring elements of every stream, and lanes may stand for
    /// elements instead of iterations.
    pub copies: u32,
    pub max_iterations: u32,
    pub typical_count: Option<u32>,
    /// Whether its steps spend work, so that it pauses.
    pub pauses: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Definition {
    op: LaneOp,
    bits: u32,
    rules: Rules,
}

#[derive(Clone, Debug)]
pub struct LaneStore {
    pub stream: Stream,
    /// They lie side by side.
    pub values: Vec<Lane>,
    pub when: Option<Lane>,
    pub placement: Placement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// Each iteration has its own place in the stream.
    InStep,
    /// The iterations for which `when` holds store one after the other.
    Packed,
    /// The same, but the others store too, where the next one will.
    Overwriting,
}

/// An operator that can be reordered, at the width at which it accumulates.
#[derive(Clone, Copy, Debug)]
pub struct Combiner {
    pub op: BinaryOp,
    pub order: Order,
    pub bits: u32,
    pub identity: i64,
}

/// What goes from one iteration to the next. Each `first` in lanes is a splat.
#[derive(Clone, Debug)]
pub enum State {
    /// The result is extended to 64 bits as the combiner's order says. A sum may add up any of `shortcuts` in place of
    /// `terms`; the best comes first.
    Reduce {
        combiner: Combiner,
        terms: Lane,
        shortcuts: Vec<Addends>,
        rules: Rules,
    },
    /// `state * factor + terms`.
    Polynomial {
        first: Lane,
        factor: i64,
        terms: Lane,
    },
    Scan {
        first: Lane,
        combiner: Combiner,
        terms: Lane,
    },
    Previous {
        first: Lane,
        values: Lane,
    },
    Pick(LanePick),
    /// A scalar of the tail.
    Serial {
        variable: Node,
        first: Node,
        next: Node,
    },
}

/// Narrow lanes that add up to the same as a sum's terms.
#[derive(Clone, Copy, Debug)]
pub struct Addends {
    pub summand: Summand,
    /// Of each.
    pub range: Stamp,
}

#[derive(Clone, Copy, Debug)]
pub enum Summand {
    /// With a sign if the range needs one.
    Plain(Lane),
    /// Between bytes without a sign.
    Distance(Lane, Lane),
    /// Of `short`s.
    Product(Lane, Lane),
    BitCount(Lane),
    /// A byte without a sign, times the number of its iteration, which fits a `short`.
    TimesIteration(Lane),
}

/// Variables that take their values from one lane: the last of the candidates, or that with the best key.
#[derive(Clone, Debug)]
pub struct LanePick {
    /// Unless every iteration assigns them.
    pub when: Option<Lane>,
    /// `when` at the width of the first payload. `None` if it only says that the key is better.
    pub candidates: Option<Lane>,
    /// It is the first payload.
    pub key: Option<LaneKey>,
    /// Each variable's first value, and what is assigned to it.
    pub payloads: Vec<(Lane, Lane)>,
}

#[derive(Clone, Copy, Debug)]
pub struct LaneKey {
    /// `Min` or `Max`.
    pub op: BinaryOp,
    pub order: Order,
    pub first_wins_ties: bool,
}

impl Summand {
    pub fn operands(self) -> Vec<Lane> {
        match self {
            Summand::Plain(x) | Summand::BitCount(x) | Summand::TimesIteration(x) => vec![x],
            Summand::Distance(x, y) | Summand::Product(x, y) => vec![x, y],
        }
    }
}

impl LaneStore {
    pub fn roots(&self) -> impl Iterator<Item = Lane> {
        self.values.iter().copied().chain(self.when)
    }
}

impl State {
    /// The splats that it starts from.
    pub fn firsts(&self) -> Vec<Lane> {
        match self {
            State::Reduce { .. } | State::Serial { .. } => Vec::new(),
            State::Polynomial { first, .. } | State::Scan { first, .. } | State::Previous { first, .. } => vec![*first],
            State::Pick(pick) => pick.payloads.iter().map(|&(first, _)| first).collect(),
        }
    }

    /// What a whole block needs from each iteration.
    pub(crate) fn roots(&self) -> Vec<Lane> {
        match self {
            State::Reduce { terms, shortcuts, .. } => {
                shortcuts.first().map_or(vec![*terms], |it| it.summand.operands())
            }
            State::Polynomial { terms, .. } | State::Scan { terms, .. } => vec![*terms],
            State::Previous { values, .. } => vec![*values],
            State::Serial { .. } => Vec::new(),
            State::Pick(pick) => pick.payloads.iter().map(|&(_, values)| values).chain(pick.when).collect(),
        }
    }
}

impl LaneProgram {
    /// Equal computations are one value. `rules` are those that chose it.
    pub fn add(&mut self, op: LaneOp, bits: u32, rules: Rules) -> Lane {
        let lane = *self.numbering.entry((op, bits)).or_insert_with(|| {
            self.values.push(Definition { op, bits, rules });
            Lane(self.values.len() as u32 - 1)
        });
        self.values[lane.index()].rules = self.rules(lane) | rules;
        lane
    }

    pub fn find(&self, op: LaneOp, bits: u32) -> Option<Lane> {
        self.numbering.get(&(op, bits)).copied()
    }

    pub fn stores_anything(&self) -> bool {
        !self.stores.is_empty() || self.regions.all_steps().into_iter().any(|step| matches!(step, Step::Write { .. }))
    }

    pub fn calls_routines(&self) -> bool {
        self.values.iter().any(|value| matches!(value.op, LaneOp::Math(..)))
    }

    pub fn has_rows(&self) -> bool {
        self.values.iter().any(|value| matches!(value.op, LaneOp::Rows { .. }))
    }

    pub fn op(&self, lane: Lane) -> LaneOp {
        self.values[lane.index()].op
    }

    pub fn bits(&self, lane: Lane) -> u32 {
        self.values[lane.index()].bits
    }

    pub fn rules(&self, lane: Lane) -> Rules {
        self.values[lane.index()].rules
    }

    /// Operands first.
    pub fn lanes(&self) -> impl DoubleEndedIterator<Item = Lane> + use<> {
        (0..self.values.len() as u32).map(Lane)
    }

    /// The values that a whole block computes: not those of tables, and of a sum only its best shortcut.
    pub fn block_values(&self) -> Vec<Lane> {
        let mut is_needed = vec![false; self.values.len()];
        let stored = self.stores.iter().flat_map(LaneStore::roots);
        let stored = stored.chain(self.regions.values_in_lanes().into_iter().filter_map(Operand::lanes));
        for root in self.states.iter().flat_map(State::roots).chain(stored).chain(self.exit) {
            is_needed[root.index()] = true;
        }
        for lane in self.lanes().rev() {
            let operands = match self.op(lane) {
                _ if !is_needed[lane.index()] => continue,
                LaneOp::LookUp { index, .. } | LaneOp::TestTable { index, .. } => vec![index],
                op => op.operands(),
            };
            operands.into_iter().for_each(|operand| is_needed[operand.index()] = true);
        }
        self.lanes().filter(|&lane| is_needed[lane.index()] && !self.op(lane).is_shared()).collect()
    }

    /// For each value, whether it is computed from one for which `is_source` holds.
    pub fn dependents(&self, is_source: impl Fn(LaneOp) -> bool) -> Vec<bool> {
        let mut depends = Vec::with_capacity(self.values.len());
        for &Definition { op, .. } in &self.values {
            depends.push(is_source(op) || op.operands().into_iter().any(|operand| depends[operand.index()]));
        }
        depends
    }

    /// The streams that are read and then those that are written.
    pub fn streams(&self) -> Vec<Stream> {
        let read =
            self.values.iter().filter_map(|it| if let LaneOp::Stream(stream) = it.op { Some(stream) } else { None });
        read.chain(self.stores.iter().map(|store| store.stream)).collect()
    }

    /// The values that are read from a cursor, each with its stream and with when it moves.
    pub fn expansions(&self) -> impl Iterator<Item = (Lane, Stream, Lane)> {
        self.lanes().filter_map(|lane| match self.op(lane) {
            LaneOp::Expand { stream, when } => Some((lane, stream, when)),
            _ => None,
        })
    }

    /// Whether the lanes of a block may be in any order.
    pub fn allows_any_order(&self) -> bool {
        self.regions.are_empty()
            && self.states.iter().all(|state| matches!(state, State::Reduce { .. }))
            && self.stores.iter().all(|store| store.placement == Placement::InStep)
            && !self.values.iter().any(|value| matches!(value.op, LaneOp::Expand { .. } | LaneOp::Bit { .. }))
    }
}
