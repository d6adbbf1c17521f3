//! A method's control flow, one instruction at a time.

use hotstub_classfile::{Code, Error, Instruction, Result, instructions};

const MAX_EXCEPTION_EDGES: usize = 1 << 18;

pub(crate) struct Step {
    pub bci: u32,
    pub instruction: Instruction,
    pub successors: Vec<usize>,
    pub handlers: Vec<usize>,
    /// Whether some path from here returns.
    pub returns: bool,
}

pub(crate) fn steps(code: &Code) -> Result<Vec<Step>> {
    let decoded = instructions(&code.bytes).collect::<Result<Vec<_>>>()?;
    let first_from = |bci: u32| decoded.partition_point(|entry| entry.0 < bci);
    let position = |bci: u32| decoded.binary_search_by_key(&bci, |it| it.0).map_err(|_| Error::BadInstruction(bci));
    let mut steps = Vec::with_capacity(decoded.len());
    for (index, (bci, instruction)) in decoded.iter().enumerate() {
        let mut successors = instruction.targets().map(position).collect::<Result<Vec<_>>>()?;
        let runs_off_the_end = instruction.falls_through() && index + 1 == decoded.len();
        if runs_off_the_end || matches!(instruction, Instruction::Jsr(_) | Instruction::Ret(_)) {
            return Err(Error::BadInstruction(*bci));
        }
        successors.extend(instruction.falls_through().then_some(index + 1));
        steps.push(Step {
            bci: *bci,
            instruction: instruction.clone(),
            successors,
            handlers: Vec::new(),
            returns: false,
        });
    }
    let mut edges = 0;
    for handler in &code.handlers {
        let (covered, target) = (first_from(handler.start)..first_from(handler.end), position(handler.target)?);
        edges += covered.len();
        if edges > MAX_EXCEPTION_EDGES {
            return Err(Error::Malformed("exception table"));
        }
        covered.for_each(|index| steps[index].handlers.push(target));
    }
    mark_returning(&mut steps);
    if steps.is_empty() { Err(Error::Malformed("code length")) } else { Ok(steps) }
}

fn mark_returning(steps: &mut [Step]) {
    let mut predecessors = vec![Vec::new(); steps.len()];
    for (index, step) in steps.iter().enumerate() {
        step.successors.iter().chain(&step.handlers).for_each(|&next| predecessors[next].push(index));
    }
    let mut pending: Vec<_> =
        (0..steps.len()).filter(|&it| matches!(steps[it].instruction, Instruction::Return(_))).collect();
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut steps[index].returns, true) {
            pending.extend(&predecessors[index]);
        }
    }
}
