//! From a plan to its lanes. A node is asked for at a width, as the low bits of its value.

mod condition;
mod copies;
mod fields;
mod saturating;
mod state;
mod sum;
mod table;
mod value;
mod width;

use hotstub_ir::{Graph, Node, Rule, Rules, Ty};
use hotstub_vectorize::{Plan, Store};
use rustc_hash::FxHashMap as HashMap;

use self::width::Widths;
use crate::{Head, Lane, LaneOp, LaneProgram, LaneStore, Operand, Placement, Regions, Step, Tail};

/// What decides, for a target, which form of a value is the cheapest.
#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    /// The largest table that shuffles index faster than a gather does, and its widest entry, in bytes.
    pub table_bytes: u32,
    pub table_entry_bytes: u32,
    /// A larger table whose entries are only tested is cheaper to index as bits.
    pub tested_table_bytes: u32,
    /// Whether lanes of 16 bits can be shuffled, and not only bytes and `int`s.
    pub shuffles_shorts: bool,
    /// Whether bits can be counted in lanes wider than a byte.
    pub counts_wide_bits: bool,
}

struct Lowering<'a> {
    plan: &'a Plan,
    graph: &'a Graph,
    abilities: Abilities,
    widths: Widths,
    program: LaneProgram,
    /// Set while a table's load stands for the table's entries in order.
    is_over_entries: bool,
    /// By node, width and `is_over_entries`.
    lowered: HashMap<(Node, u32, bool), Lane>,
}

pub fn lower(plan: &Plan, abilities: Abilities) -> LaneProgram {
    let program = LaneProgram {
        values: Vec::new(),
        numbering: HashMap::default(),
        graph: plan.graph().clone(),
        frame: plan.frame.clone(),
        regions: Regions { prologue: scalar_steps(&plan.regions.prologue), head: None, lanes: Vec::new(), tail: None },
        sweeps: plan.sweeps.iter().map(|sweep| lower(sweep, abilities)).collect(),
        tabulations: Vec::new(),
        exit: None,
        stores: Vec::new(),
        states: Vec::new(),
        copies: copies::count(plan).unwrap_or(1),
        max_iterations: plan.entry.max_iterations,
        typical_count: plan.typical_count,
        pauses: plan.entry.pauses,
    };
    let (graph, widths) = (plan.graph(), Widths::new(plan, abilities));
    let mut lowering =
        Lowering { plan, graph, abilities, widths, program, is_over_entries: false, lowered: HashMap::default() };
    lowering.regions();
    lowering.program.exit = plan.exit.map(|exit| lowering.narrowest_mask(exit));
    lowering.program.states = plan.carried.iter().map(|carried| lowering.state(carried)).collect();
    lowering.program.stores = plan.stores.iter().map(|store| lowering.store(store, lowering.program.copies)).collect();
    lowering.program
}

fn scalar_steps(steps: &[Step<Node>]) -> Vec<Step<Operand>> {
    Step::map_all(steps, &[], &mut |_, value| Operand::Shared(value))
}

impl Lowering<'_> {
    fn add(&mut self, op: LaneOp, bits: u32) -> Lane {
        self.program.add(op, bits, Rules::default())
    }

    fn add_by(&mut self, rule: Rule, op: LaneOp, bits: u32) -> Lane {
        self.program.add(op, bits, rule.into())
    }

    fn remembered(&mut self, node: Node, bits: u32, lower: impl FnOnce(&mut Self) -> Lane) -> Lane {
        let key = (node, bits, self.is_over_entries);
        let lane = self.lowered.get(&key).copied().unwrap_or_else(|| lower(self));
        self.lowered.insert(key, lane);
        lane
    }

    fn regions(&mut self) {
        let Regions { head, lanes, tail, .. } = &self.plan.regions;
        self.program.regions.head = head.clone().map(|Head { steps, exports, least, distinct }| Head {
            steps: scalar_steps(&steps),
            exports,
            least,
            distinct,
        });
        self.program.regions.lanes = Step::map_all(lanes, &[], &mut |variable, value| self.operand(variable, value));
        self.program.regions.tail = tail.as_ref().map(|tail| Tail {
            imports: tail.imports.iter().map(|&(node, value)| (node, self.operand(value, value))).collect(),
            when: tail.when.map(|when| self.operand(when, when)),
            steps: scalar_steps(&tail.steps),
        });
    }

    /// The value in the form that `variable` has.
    fn operand(&mut self, variable: Node, value: Node) -> Operand {
        match self.graph.ty(variable) {
            _ if !self.plan.differs(variable) => Operand::Shared(value),
            Ty::Bool => Operand::Lanes(self.mask(value, self.widths.floor(variable))),
            _ => Operand::Lanes(self.whole_value(value)),
        }
    }

    fn constant(&mut self, value: u32, bits: u32) -> Lane {
        let value = self.program.graph.int(value as i32);
        self.add(LaneOp::Splat(value), bits)
    }

    fn store(&mut self, store: &Store, copies: u32) -> LaneStore {
        let (stream, bits) = (store.stream(), store.stream().elem.bits());
        let (values, when, placement) = match store {
            Store::Stream { values, when, .. } => (&values[..values.len() / copies as usize], *when, Placement::InStep),
            Store::Compress { value, when, overwrites, .. } => (
                std::slice::from_ref(value),
                Some(*when),
                if *overwrites { Placement::Overwriting } else { Placement::Packed },
            ),
        };
        let values = values.iter().map(|&value| self.value(value, bits)).collect();
        LaneStore { stream, values, when: when.map(|when| self.mask(when, bits)), placement }
    }
}
