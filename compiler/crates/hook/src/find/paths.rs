//! Guesses whether a loop goes on after an iteration that a stub cannot run, so that the stub is worth calling again.

use hotstub_classfile::{Instruction, Kind};

use super::ClassPool;
use super::calls::is_arithmetic;
use super::loops::NaturalLoop;
use crate::Variable;
use hotstub_classfile::{BlockId, ControlFlow};

pub(super) fn rejoins(graph: &ControlFlow, pool: &ClassPool<'_>, natural: &NaturalLoop, body: &[BlockId]) -> bool {
    let (always, sometimes) = split_by_certainty(graph, body);
    let mut after_unusual = vec![false; graph.len()];
    natural.blocks.iter().for_each(|&block| after_unusual[block] = true);
    body.iter().for_each(|&block| after_unusual[block] = false);

    let usual_calls: Vec<_> = always.iter().flat_map(|&block| calls(graph, pool, block)).collect();
    let irregular_output = writes_irregularly(graph, &always, &sometimes);
    for &block in &sometimes {
        after_unusual[block] = (irregular_output && stores_element(graph, block))
            || calls(graph, pool, block).any(|callee| !usual_calls.contains(&callee));
    }
    for &block in &natural.blocks[1..] {
        after_unusual[block] |= graph.predecessors(block).iter().any(|&from| after_unusual[from]);
    }

    let is_latch = |block| graph.successors(block).contains(&natural.header);
    body.iter().filter(|&&block| is_latch(block) && !after_unusual[block]).count() < natural.back_edges
}

/// The blocks that every iteration through `body` runs, and the others.
fn split_by_certainty(graph: &ControlFlow, body: &[BlockId]) -> (Vec<BlockId>, Vec<BlockId>) {
    let mut positions = vec![0; graph.len()];
    body.iter().enumerate().for_each(|(position, &block)| positions[block] = position);
    positions[body[0]] = body.len();
    let (mut always, mut sometimes) = (Vec::new(), Vec::new());
    // In topological order, a block can be avoided exactly if an earlier edge jumps over it.
    let mut furthest = 0;
    for (position, &block) in body.iter().enumerate() {
        if furthest > position { &mut sometimes } else { &mut always }.push(block);
        furthest = graph.successors(block).iter().fold(furthest, |furthest, &next| furthest.max(positions[next]));
    }
    (always, sometimes)
}

/// The constants of the methods that `block` calls, apart from operators.
fn calls(graph: &ControlFlow, pool: &ClassPool<'_>, block: BlockId) -> impl Iterator<Item = u16> {
    graph.instructions(block).filter_map(|instruction| match *instruction {
        Instruction::Invoke { index, .. } if !pool.member(index).is_ok_and(|it| is_arithmetic(&it.class)) => {
            Some(index)
        }
        _ => None,
    })
}

fn stores_element(graph: &ControlFlow, block: BlockId) -> bool {
    graph.instructions(block).any(|instruction| matches!(instruction, Instruction::ArrayStore(_)))
}

/// Whether several places store elements, and a branch moves a cursor as it does so: the shape of an encoder.
fn writes_irregularly(graph: &ControlFlow, always: &[BlockId], sometimes: &[BlockId]) -> bool {
    let moves_cursor = |block| {
        graph.instructions(block).any(|instruction| {
            matches!(instruction, Instruction::PutField(_))
                || Variable::written_by(instruction).is_some_and(|local| local.kind == Kind::Int)
        })
    };
    always.iter().chain(sometimes).filter(|&&block| stores_element(graph, block)).count() >= 2
        && sometimes.iter().any(|&block| stores_element(graph, block) && moves_cursor(block))
}
