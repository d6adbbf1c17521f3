//! Recognises `for (int i = A; i < B; i++)` with constants, also with `<=`, whether the test is at the top or at the bottom.

use hotstub_classfile::Instruction::{Const, Goto, IfCompare, Increment, Load, Store};
use hotstub_classfile::{Condition, Constant, Kind};

use super::loops::NaturalLoop;
use crate::Variable;
use hotstub_classfile::{BlockId, ControlFlow};

/// A number of iterations that the loop cannot exceed.
pub(super) fn constant_bound(graph: &ControlFlow, natural: &NaturalLoop) -> Option<i32> {
    let test: Vec<_> = graph.instructions(natural.header).collect();
    let [&Load { slot, .. }, &Const(Constant::Int(bound)), &IfCompare { cond, target }] = test[..] else { return None };
    let branch_stays = natural.blocks.iter().any(|&block| graph.start(block) == target);
    let falling_stays = natural.blocks.contains(&(natural.header + 1));
    let stays_while = if branch_stays { cond } else { cond.negated() };
    if branch_stays == falling_stays || !matches!(stays_while, Condition::Lt | Condition::Le) {
        return None;
    }

    let instructions = natural.blocks.iter().flat_map(|&block| graph.instructions(block));
    let mut writes = instructions.filter(|&it| Variable::written_by(it) == Some(Variable { slot, kind: Kind::Int }));
    let only_counts_up = writes.all(|write| matches!(write, Increment { by: 1.., .. }));
    let (latches, entries): (Vec<BlockId>, Vec<BlockId>) =
        graph.predecessors(natural.header).iter().partition(|from| natural.blocks.contains(from));
    (only_counts_up && latches.into_iter().all(|latch| counts(graph, latch, slot))).then_some(())?;
    let first = entries.into_iter().map(|entry| first_value(graph, entry, slot)).min()??;
    bound.checked_add((stays_while == Condition::Le).into())?.checked_sub(first)
}

/// Whether an `int` moves one way in each iteration.
pub(super) fn has_counter(graph: &ControlFlow, natural: &NaturalLoop) -> bool {
    let all = || natural.blocks.iter().flat_map(|&block| graph.instructions(block));
    let latches = || graph.predecessors(natural.header).iter().filter(|from| natural.blocks.contains(from));
    all().any(|step| {
        let &Increment { slot, by } = step else { return false };
        let mut writes = all().filter(|&it| Variable::written_by(it) == Some(Variable { slot, kind: Kind::Int }));
        writes.all(|write| matches!(write, Increment { by: other, .. } if other.signum() == by.signum()))
            && latches().all(|&latch| counts(graph, latch, slot))
    })
}

fn counts(graph: &ControlFlow, latch: BlockId, counter: u16) -> bool {
    graph.instructions(latch).any(|instruction| matches!(*instruction, Increment { slot, .. } if slot == counter))
}

fn first_value(graph: &ControlFlow, entry: BlockId, counter: u16) -> Option<i32> {
    let instructions: Vec<_> =
        graph.instructions(entry).filter(|instruction| !matches!(instruction, Goto(_))).collect();
    match instructions[..] {
        [.., &Const(Constant::Int(first)), &Store { slot, .. }] if slot == counter => Some(first),
        _ => None,
    }
}
