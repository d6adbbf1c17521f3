//! What a loop writes, and which of those variables are live at its header.

use hotstub_classfile::Instruction;

use super::loops::NaturalLoop;
use crate::Skip;
use crate::Variable;
use hotstub_classfile::{BlockId, ControlFlow};

/// One bit for each written variable.
type Set = u128;

pub(super) struct Written {
    /// In order.
    locals: Vec<Variable>,
    /// A bit for each of their slots, modulo 64, which spares most searches.
    slots: u64,
    /// The constants of the fields that the loop assigns.
    fields: Vec<u16>,
}

impl Written {
    pub fn in_loop(graph: &ControlFlow, natural: &NaturalLoop) -> Result<Self, Skip> {
        let instructions = || natural.blocks.iter().flat_map(|&block| graph.instructions(block));
        let mut locals: Vec<_> = instructions().filter_map(Variable::written_by).collect();
        locals.sort_unstable();
        locals.dedup();
        if locals.len() > Set::BITS as usize {
            return Err(Skip::TooManyVariables);
        }
        let fields = instructions().filter_map(|instruction| match *instruction {
            Instruction::PutField(field) | Instruction::PutStatic(field) => Some(field),
            _ => None,
        });
        let slots = locals.iter().fold(0, |slots, local| slots | slot_bit(*local));
        Ok(Self { locals, slots, fields: fields.collect() })
    }

    pub fn locals(&self) -> &[Variable] {
        &self.locals
    }

    pub fn has_field(&self, field: u16) -> bool {
        self.fields.contains(&field)
    }

    pub fn position(&self, local: Variable) -> Option<usize> {
        if self.slots & slot_bit(local) == 0 { None } else { self.locals.binary_search(&local).ok() }
    }

    fn bit(&self, local: Option<Variable>) -> Set {
        local.and_then(|local| self.position(local)).map_or(0, |position| 1 << position)
    }

    /// The written variables whose value at `header` may be read, in order.
    pub fn carried(&self, graph: &ControlFlow, header: BlockId) -> Vec<Variable> {
        let mut live: Set = 0;
        // The variables that some path has brought to each block without overwriting them.
        let mut arrived = vec![0; graph.len()];
        let mut pending = vec![(header, Set::MAX.unbounded_shr(Set::BITS - self.locals.len() as u32))];
        while let Some((block, intact)) = pending.pop() {
            let mut intact = intact & !live & !arrived[block];
            if intact == 0 {
                continue;
            }
            arrived[block] |= intact;
            // An exception may come before any store of the block that throws it.
            pending.extend(graph.handlers(block).iter().map(|&handler| (handler, intact)));
            for instruction in graph.instructions(block) {
                live |= self.bit(Variable::read_by(instruction)) & intact;
                intact &= !self.bit(Variable::written_by(instruction));
            }
            pending.extend(graph.successors(block).iter().map(|&next| (next, intact)));
        }
        self.locals.iter().copied().filter(|&local| live & self.bit(Some(local)) != 0).collect()
    }
}

fn slot_bit(local: Variable) -> u64 {
    1 << (local.slot % 64)
}
