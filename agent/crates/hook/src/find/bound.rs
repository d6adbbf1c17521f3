//! Recognises `for (int i = 0; i < N; i++)` with a constant `N`, whether the test is at the top or at the bottom.

use hotstub_classfile::Instruction::{Const, Goto, IfCompare, Increment, Load, Store};
use hotstub_classfile::{Condition, Constant, Kind};

use super::Local;
use super::graph::{BlockId, Graph};
use super::loops::NaturalLoop;

/// A number of iterations that the loop cannot exceed.
pub(super) fn constant_bound(graph: &Graph, natural: &NaturalLoop) -> Option<i32> {
    let test: Vec<_> = graph.instructions(natural.header).collect();
    let [&Load { slot, .. }, &Const(Constant::Int(bound)), &IfCompare { cond, target }] = test[..] else { return None };
    let branch_stays = natural.blocks.iter().any(|&block| graph.start(block) == target);
    let falling_stays = natural.blocks.contains(&(natural.header + 1));
    let stays_while = if branch_stays { cond } else { cond.negated() };
    if branch_stays == falling_stays || stays_while != Condition::Lt {
        return None;
    }

    let instructions = natural.blocks.iter().flat_map(|&block| graph.instructions(block));
    let mut writes = instructions.filter(|&it| Local::written_by(it) == Some(Local { slot, kind: Kind::Int }));
    let only_counts_up = writes.all(|write| matches!(write, Increment { by: 1.., .. }));
    let edges_fit = graph.predecessors(natural.header).iter().all(|&from| {
        if natural.blocks.contains(&from) {
            counts(graph, from, slot)
        } else {
            starts_from_zero_or_more(graph, from, slot)
        }
    });
    (only_counts_up && edges_fit).then_some(bound)
}

fn counts(graph: &Graph, latch: BlockId, counter: u16) -> bool {
    graph.instructions(latch).any(|instruction| matches!(*instruction, Increment { slot, .. } if slot == counter))
}

fn starts_from_zero_or_more(graph: &Graph, entry: BlockId, counter: u16) -> bool {
    let instructions: Vec<_> =
        graph.instructions(entry).filter(|instruction| !matches!(instruction, Goto(_))).collect();
    matches!(instructions[..], [.., Const(Constant::Int(0..)), &Store { slot, .. }] if slot == counter)
}
