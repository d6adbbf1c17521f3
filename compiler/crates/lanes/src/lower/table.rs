//! Small tables, which each call reads into registers and indexes by shuffles.
//!
//! Exact because the plan exits at an index outside the entries, and lets no store of the call reach them. Any other
//! index fits 8 bits.

use hotstub_ir::{Elem, Node, Op, Rule};
use hotstub_vectorize::{Load, Plan};

use super::{Abilities, Lowering};
use crate::{Lane, LaneOp, Table};

pub fn fits_registers(elem: Elem, entries: u32, abilities: Abilities) -> bool {
    elem.size() <= abilities.table_entry_bytes && entries.next_power_of_two() * elem.size() <= abilities.table_bytes
}

/// The table's load, if the node compares one of its entries with an invariant and the table is large enough that
/// one bit for each entry is cheaper to index. The entry must be all that varies under the comparison.
pub fn tested_table(plan: &Plan, node: Node, abilities: Abilities) -> Option<Node> {
    let graph = plan.graph();
    let mut inner = Some(node).filter(|&node| matches!(graph.op(node), Op::Compare(..)))?;
    while let op @ (Op::Unary(..) | Op::Binary(..) | Op::Compare(..)) = graph.op(inner) {
        (!plan.loads.contains_key(&inner)).then_some(())?;
        let mut varying = op.operands().filter(|&operand| graph.varies(operand));
        inner = varying.next().filter(|_| varying.next().is_none())?;
    }
    let (Op::Load(address), &Load::Table { entries, .. }) = (graph.op(inner), plan.loads.get(&inner)?) else {
        return None;
    };
    (entries * address.elem.size() > abilities.tested_table_bytes && entries > 16).then_some(inner)
}

impl Lowering<'_> {
    /// The table that a node loads from, and its index.
    pub(super) fn table_of(&self, load: Node) -> (Table, Node) {
        let (Op::Load(address), Load::Table { pointer, entries }) = (self.graph.op(load), self.plan.loads[&load])
        else {
            unreachable!("only a table has entries")
        };
        (Table { pointer, entries, elem: address.elem }, address.index)
    }

    fn over_entries(&mut self, lower: impl FnOnce(&mut Self) -> Lane) -> Lane {
        self.is_over_entries = true;
        let lane = lower(self);
        self.is_over_entries = false;
        lane
    }

    pub(super) fn look_up(&mut self, load: Node, bits: u32) -> Lane {
        let (table, index) = self.table_of(load);
        let contents = self.over_entries(|it| it.value(load, bits));
        let (rule, index_bits) = match bits {
            16 if !self.abilities.shuffles_shorts => (Rule::TableByBytes, 8),
            _ => (Rule::TableInRegisters, bits),
        };
        let index = self.value(index, index_bits);
        self.add_by(rule, LaneOp::LookUp { table, contents, index }, bits)
    }

    /// A mask over lanes of 8 bits.
    pub(super) fn test_table(&mut self, test: Node, load: Node) -> Lane {
        let (table, index) = self.table_of(load);
        let (outcomes, index) = (self.over_entries(|it| it.mask(test, 8)), self.value(index, 8));
        self.add_by(Rule::TableOfBits, LaneOp::TestTable { table, outcomes, index }, 8)
    }
}
