//! Orders a piece of code so that each instruction comes after all that lead to it.

use std::collections::HashMap;

use hotstub_classfile::{Instruction, decode};
use hotstub_ir::Rejection;

use crate::state::malformed;

const MAX_INSTRUCTIONS: usize = 4000;

pub struct Step {
    pub bci: u32,
    pub instruction: Instruction,
    pub next: u32,
}

/// In reverse postorder, so an edge to an earlier position closes a cycle.
pub struct Flow {
    pub steps: Vec<Step>,
    positions: HashMap<u32, usize>,
}

impl Flow {
    /// What `start` leads to by instructions for which `follows` holds.
    pub fn new(code: &[u8], start: u32, follows: impl Fn(u32) -> bool) -> Result<Flow, Rejection> {
        let mut positions = HashMap::new();
        let mut steps = Vec::new();
        let mut open: Vec<(Step, Vec<u32>)> = Vec::new();
        let mut visit = Some(start);
        loop {
            if let Some(bci) = visit.filter(|&bci| positions.insert(bci, 0).is_none()) {
                let (instruction, next) = decode(code, bci).map_err(malformed)?;
                let fall_through = instruction.falls_through().then_some(next);
                let successors =
                    fall_through.into_iter().chain(instruction.targets()).filter(|&to| follows(to)).collect();
                open.push((Step { bci, instruction, next }, successors));
            }
            if positions.len() > MAX_INSTRUCTIONS {
                return Err(Rejection::TooLarge { what: "instructions", limit: MAX_INSTRUCTIONS });
            }
            let Some((_, successors)) = open.last_mut() else { break };
            visit = successors.pop();
            if visit.is_none() {
                steps.extend(open.pop().map(|(step, _)| step));
            }
        }
        steps.reverse();
        positions.extend(steps.iter().enumerate().map(|(position, step)| (step.bci, position)));
        Ok(Flow { steps, positions })
    }

    /// Whether every path from a position ends by throwing.
    pub fn only_throws(&self, start: usize) -> bool {
        let (mut seen, mut pending) = (vec![false; self.steps.len()], vec![start]);
        while let Some(position) = pending.pop() {
            let Step { instruction, next, .. } = &self.steps[position];
            if matches!(instruction, Instruction::Return(_)) {
                return false;
            }
            for target in instruction.falls_through().then_some(*next).into_iter().chain(instruction.targets()) {
                let Some(position) = self.position(target).filter(|&position| position > 0) else { return false };
                pending.extend((!std::mem::replace(&mut seen[position], true)).then_some(position));
            }
        }
        true
    }

    pub fn position(&self, bci: u32) -> Option<usize> {
        self.positions.get(&bci).copied()
    }
}
