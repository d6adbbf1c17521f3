//! A method's control flow, one instruction at a time.

use hotstub_classfile::{BlockId, Code, ControlFlow, Error, Instruction, Result};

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
    let flow = ControlFlow::new(&code.bytes, &code.handlers)?;
    let (last_bci, last) = flow.decoded().last().ok_or(Error::Malformed("code length"))?;
    if last.falls_through() || flow.has_subroutine() {
        return Err(Error::BadInstruction(*last_bci));
    }
    let edges = (0..flow.len()).map(|block| flow.positions(block).len() * flow.handlers(block).len());
    if flow.is_too_complex_for(0) || edges.sum::<usize>() > MAX_EXCEPTION_EDGES {
        return Err(Error::Malformed("exception table"));
    }
    let starts = |blocks: &[BlockId]| Vec::from_iter(blocks.iter().map(|&block| flow.positions(block).start));
    let mut steps = Vec::with_capacity(flow.decoded().len());
    for (block, returns) in returning(&flow).into_iter().enumerate() {
        for position in flow.positions(block) {
            let (bci, instruction) = flow.decoded()[position].clone();
            let is_last = position + 1 == flow.positions(block).end;
            let successors = if is_last { starts(flow.successors(block)) } else { vec![position + 1] };
            steps.push(Step { bci, instruction, successors, handlers: starts(flow.handlers(block)), returns });
        }
    }
    Ok(steps)
}

/// For each block, whether some path from it returns.
fn returning(flow: &ControlFlow) -> Vec<bool> {
    let mut returns = vec![false; flow.len()];
    let mut pending = Vec::from_iter((0..flow.len()).filter(|&it| matches!(flow.last(it).1, Instruction::Return(_))));
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut returns[block], true) {
            pending.extend(flow.predecessors(block));
        }
    }
    returns
}
