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

use std::collections::HashMap;

use hotstub_ir::{Graph, Node, Rule, Rules};
use hotstub_vectorize::{Store, VectorPlan};

use self::width::Widths;
use crate::{Invariant, Lane, LaneOp, LaneProgram, LaneStore, Placement};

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
    plan: &'a VectorPlan,
    graph: &'a Graph,
    abilities: Abilities,
    widths: Widths,
    program: LaneProgram,
    /// Set while a table's load stands for the table's entries in order.
    is_over_entries: bool,
    /// By node, width and `is_over_entries`.
    lowered: HashMap<(Node, u32, bool), Lane>,
}

pub fn lower(plan: &VectorPlan, abilities: Abilities) -> LaneProgram {
    let mut lowering = Lowering {
        plan,
        graph: plan.graph(),
        abilities,
        widths: Widths::new(plan, abilities),
        program: LaneProgram::default(),
        is_over_entries: false,
        lowered: HashMap::new(),
    };
    let copies = copies::count(plan).unwrap_or(1);
    lowering.program.exit = plan.exit.map(|exit| lowering.narrowest_mask(exit));
    lowering.program.states = plan.carried.iter().map(|carried| lowering.state(carried)).collect();
    lowering.program.stores = plan.stores.iter().map(|store| lowering.store(store, copies)).collect();
    lowering.program.pointers = plan.pointers.iter().map(|it| (it.array, lowering.invariant(it.offset))).collect();
    lowering.program.closing_marks.clone_from(&plan.closing_marks);
    lowering.program.copies = copies;
    lowering.program.max_iterations = plan.entry.max_iterations;
    lowering.program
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

    fn invariant(&self, node: Node) -> Invariant {
        match self.graph.as_constant(node) {
            Some(value) => Invariant::Constant(value),
            None => Invariant::Scalar(self.plan.scalars[&node], self.graph.ty(node)),
        }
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
