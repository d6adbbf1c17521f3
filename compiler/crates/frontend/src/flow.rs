//! Orders a piece of code so that each instruction comes after all that lead to it.

use hotstub_classfile::{Instruction, decode};
use hotstub_ir::Rejection;
use rustc_hash::FxHashMap as HashMap;

use crate::state::malformed;

const MAX_INSTRUCTIONS: usize = 4000;

pub struct Step {
    pub bci: u32,
    pub instruction: Instruction,
    pub next: u32,
}

impl Step {
    fn successors(&self) -> impl Iterator<Item = u32> {
        self.instruction.falls_through().then_some(self.next).into_iter().chain(self.instruction.targets())
    }
}

fn loop_members(predecessors: &[Vec<usize>], header: usize) -> Option<Vec<bool>> {
    let mut pending: Vec<usize> = predecessors[header].iter().copied().filter(|&from| from >= header).collect();
    pending.first()?;
    let mut members = vec![false; predecessors.len()];
    members[header] = true;
    while let Some(position) = pending.pop() {
        (position >= header).then_some(())?;
        if !std::mem::replace(&mut members[position], true) {
            pending.extend(&predecessors[position]);
        }
    }
    Some(members)
}

/// In reverse postorder, so an edge to an earlier position closes a cycle.
pub struct Flow {
    pub steps: Vec<Step>,
    positions: HashMap<u32, usize>,
    /// By the position of its header, which positions each loop has. One that can be entered elsewhere is left out.
    loops: HashMap<usize, Vec<bool>>,
}

impl Flow {
    /// What `start` leads to by instructions for which `follows` holds.
    pub fn new(code: &[u8], start: u32, follows: impl Fn(u32) -> bool) -> Result<Flow, Rejection> {
        let mut positions = HashMap::default();
        let mut steps = Vec::new();
        let mut open: Vec<(Step, Vec<u32>)> = Vec::new();
        let mut visit = Some(start);
        loop {
            if let Some(bci) = visit.filter(|&bci| positions.insert(bci, 0).is_none()) {
                let (instruction, next) = decode(code, bci).map_err(malformed)?;
                let step = Step { bci, instruction, next };
                let successors = step.successors().filter(|&to| follows(to)).collect();
                open.push((step, successors));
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
        let mut predecessors = vec![Vec::new(); steps.len()];
        for (position, step) in steps.iter().enumerate() {
            step.successors().filter(|&to| follows(to)).for_each(|to| predecessors[positions[&to]].push(position));
        }
        let loops = (0..steps.len()).filter_map(|header| Some((header, loop_members(&predecessors, header)?)));
        Ok(Flow { loops: loops.collect(), steps, positions })
    }

    pub fn loop_at(&self, header: usize) -> Option<&[bool]> {
        self.loops.get(&header).map(Vec::as_slice)
    }

    /// Whether every path from a position ends by throwing.
    pub fn only_throws(&self, start: usize) -> bool {
        let (mut seen, mut pending) = (vec![false; self.steps.len()], vec![start]);
        while let Some(position) = pending.pop() {
            if matches!(self.steps[position].instruction, Instruction::Return(_)) {
                return false;
            }
            for target in self.steps[position].successors() {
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
