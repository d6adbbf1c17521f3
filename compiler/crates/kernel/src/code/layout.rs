//! Puts the blocks in order, with the cold ones last.

use super::{Allocated, Function, Terminator};
use crate::Test;

pub struct Placed {
    pub block: usize,
    /// It comes before the ending.
    pub branch: Option<(Test, usize)>,
    pub ending: Ending,
}

pub enum Ending {
    FallThrough,
    Jump(usize),
    Return,
}

impl<O> Allocated<O> {
    /// The first block on the way that does something.
    fn destination(&self, function: &Function<O>, block: usize) -> usize {
        match function.blocks[block].terminator {
            Terminator::Jump(target, _) if self.insts[block].is_empty() && block != 0 => {
                self.destination(function, target)
            }
            _ => block,
        }
    }

    pub fn layout(&self, function: &Function<O>) -> Vec<Placed> {
        let destination = |block| self.destination(function, block);
        let mut order = Vec::from_iter(function.order.iter().copied().filter(|&block| destination(block) == block));
        order.sort_by_key(|&block| function.blocks[block].is_cold);
        let placed = order.iter().enumerate().map(|(position, &block)| {
            let going_to = |target| match destination(target) {
                target if order.get(position + 1) == Some(&target) => Ending::FallThrough,
                target => Ending::Jump(target),
            };
            let (branch, ending) = match function.blocks[block].terminator {
                Terminator::Jump(target, _) => (None, going_to(target)),
                Terminator::Branch(test, [target, otherwise]) => {
                    (Some((test, destination(target))), going_to(otherwise))
                }
                Terminator::Return(_) => (None, Ending::Return),
            };
            Placed { block, branch, ending }
        });
        placed.collect()
    }
}
