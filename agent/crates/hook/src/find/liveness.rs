//! What a loop writes, and which of those variables are live at its header.

use hotstub_classfile::Instruction;

use super::Local;
use super::graph::Graph;
use super::loops::NaturalLoop;
use crate::Skip;

/// One bit for each written variable.
type Set = u128;

pub(super) struct Written {
    /// In order.
    locals: Vec<Local>,
    live: Set,
    /// The constants of the fields that the loop assigns.
    fields: Vec<u16>,
}

impl Written {
    pub fn in_loop(graph: &Graph, natural: &NaturalLoop) -> Result<Self, Skip> {
        let instructions = || natural.blocks.iter().flat_map(|&block| graph.instructions(block));
        let mut locals: Vec<_> = instructions().filter_map(Local::written_by).collect();
        locals.sort_unstable();
        locals.dedup();
        if locals.len() > Set::BITS as usize {
            return Err(Skip::TooManyVariables);
        }
        let fields = instructions().filter_map(|instruction| match *instruction {
            Instruction::PutField(field) | Instruction::PutStatic(field) => Some(field),
            _ => None,
        });
        let mut written = Self { locals, live: 0, fields: fields.collect() };
        written.live = written.live_at_block_starts(graph)[natural.header];
        Ok(written)
    }

    pub fn locals(&self) -> &[Local] {
        &self.locals
    }

    pub fn has_field(&self, field: u16) -> bool {
        self.fields.contains(&field)
    }

    pub fn position(&self, local: Local) -> Option<usize> {
        self.locals.binary_search(&local).ok()
    }

    /// Whether the loop writes `local`, and its value at the header may be read.
    pub fn is_carried(&self, local: Local) -> bool {
        self.live & self.bit(Some(local)) != 0
    }

    fn bit(&self, local: Option<Local>) -> Set {
        local.and_then(|local| self.position(local)).map_or(0, |position| 1 << position)
    }

    fn live_at_block_starts(&self, graph: &Graph) -> Vec<Set> {
        let (mut live, mut overwritten) = (vec![0; graph.len()], vec![0 as Set; graph.len()]);
        for block in 0..graph.len() {
            for instruction in graph.instructions(block) {
                live[block] |= self.bit(Local::read_by(instruction)) & !overwritten[block];
                overwritten[block] |= self.bit(Local::written_by(instruction));
            }
        }
        let mut changed: Vec<_> = (0..graph.len()).filter(|&block| live[block] != 0).collect();
        while let Some(block) = changed.pop() {
            for &from in graph.predecessors(block) {
                // An exception may come before any store of the block that throws it.
                let is_handler = graph.handlers(from).binary_search(&block).is_ok();
                let needed = if is_handler { live[block] } else { live[block] & !overwritten[from] };
                if needed & !live[from] != 0 {
                    live[from] |= needed;
                    changed.push(from);
                }
            }
        }
        live
    }
}
