//! A method's basic blocks and the edges between them.

use std::ops::Range;

use crate::{Error, Handler, Instruction, Result, decode};

/// Blocks are numbered in the order of the code, so block 0 is the entry.
pub type BlockId = usize;

/// Bounds the work on one method: its loops times its size, as each loop may walk the whole graph.
const MAX_WORK: usize = 1 << 22;
const MAX_EXCEPTION_EDGES: usize = 1 << 16;

pub struct ControlFlow {
    instructions: Vec<(u32, Instruction)>,
    /// The position in `instructions` of each block's first one, and then their count.
    firsts: Vec<usize>,
    code_length: u32,
    successors: Edges,
    handlers: Edges,
    predecessors: Edges,
    /// Whether exception edges were dropped for being too many.
    incomplete: bool,
}

/// For each block, the distinct blocks at the other end of its edges.
#[derive(Default)]
struct Edges {
    spans: Vec<Range<usize>>,
    ends: Vec<BlockId>,
}

impl Edges {
    fn new(blocks: usize, mut pairs: Vec<(BlockId, BlockId)>) -> Self {
        pairs.sort_unstable();
        pairs.dedup();
        let mut spans = vec![0..0; blocks];
        let mut start = 0;
        for run in pairs.chunk_by(|a, b| a.0 == b.0) {
            spans[run[0].0] = start..start + run.len();
            start += run.len();
        }
        Self { spans, ends: pairs.iter().map(|pair| pair.1).collect() }
    }

    fn of(&self, block: BlockId) -> &[BlockId] {
        &self.ends[self.spans[block].clone()]
    }
}

impl ControlFlow {
    pub fn new(code: &[u8], handlers: &[Handler]) -> Result<Self> {
        let mut decoded = Vec::with_capacity(code.len() / 2);
        let mut bci = 0;
        while (bci as usize) < code.len() {
            let (instruction, next) = decode(code, bci)?;
            decoded.push((std::mem::replace(&mut bci, next), instruction));
        }
        let mut graph = Self {
            firsts: block_firsts(&decoded, code, handlers)?,
            instructions: decoded,
            code_length: code.len() as u32,
            successors: Edges::default(),
            handlers: Edges::default(),
            predecessors: Edges::default(),
            incomplete: false,
        };
        graph.connect(handlers);
        Ok(graph)
    }

    fn connect(&mut self, handlers: &[Handler]) {
        let mut normal = Vec::with_capacity(2 * self.len());
        for block in 0..self.len() {
            let last = &self.last(block).1;
            normal.extend(last.targets().map(|target| (block, self.block_at(target))));
            if last.falls_through() && block + 1 < self.len() {
                normal.push((block, block + 1));
            }
        }
        let exceptional = handlers.iter().flat_map(|handler| {
            let target = self.block_at(handler.target);
            (self.block_at(handler.start)..self.block_at(handler.end)).map(move |block| (block, target))
        });
        let exceptional: Vec<_> = exceptional.take(MAX_EXCEPTION_EDGES).collect();
        self.incomplete = exceptional.len() == MAX_EXCEPTION_EDGES;
        let reversed = normal.iter().chain(&exceptional).map(|&(from, to)| (to, from)).collect();
        self.predecessors = Edges::new(self.len(), reversed);
        self.successors = Edges::new(self.len(), normal);
        self.handlers = Edges::new(self.len(), exceptional);
    }

    pub fn block_at(&self, bci: u32) -> BlockId {
        self.firsts[..self.len()].partition_point(|&first| self.instructions[first].0 < bci)
    }

    #[expect(clippy::len_without_is_empty, reason = "code has at least one block")]
    pub fn len(&self) -> usize {
        self.firsts.len() - 1
    }

    /// The bytecode index of `block`; the length of the code for the block after the last.
    pub fn start(&self, block: BlockId) -> u32 {
        self.instructions.get(self.firsts[block]).map_or(self.code_length, |first| first.0)
    }

    pub fn last(&self, block: BlockId) -> &(u32, Instruction) {
        &self.instructions[self.firsts[block + 1] - 1]
    }

    pub fn instructions(&self, block: BlockId) -> impl Iterator<Item = &Instruction> {
        self.instructions[self.positions(block)].iter().map(|entry| &entry.1)
    }

    /// The positions of a block's instructions among [`Self::decoded`].
    pub fn positions(&self, block: BlockId) -> Range<usize> {
        self.firsts[block]..self.firsts[block + 1]
    }

    /// Every instruction, with its bytecode index.
    pub fn decoded(&self) -> &[(u32, Instruction)] {
        &self.instructions
    }

    pub fn all_instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().map(|entry| &entry.1)
    }

    /// Where control goes when nothing is thrown.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.successors.of(block)
    }

    pub fn handlers(&self, block: BlockId) -> &[BlockId] {
        self.handlers.of(block)
    }

    /// By normal edges and by exceptions.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.predecessors.of(block)
    }

    pub fn has_subroutine(&self) -> bool {
        self.all_instructions().any(|instruction| matches!(instruction, Instruction::Jsr(_) | Instruction::Ret(_)))
    }

    pub fn is_too_complex_for(&self, loop_count: usize) -> bool {
        self.incomplete || loop_count * (self.instructions.len() + self.predecessors.ends.len()) > MAX_WORK
    }
}

/// Blocks also end where a handler's range does, so that all of a block has the same handlers.
fn block_firsts(instructions: &[(u32, Instruction)], code: &[u8], handlers: &[Handler]) -> Result<Vec<usize>> {
    let mut starts_block = vec![false; code.len() + 1];
    let mut mark = |bci: u32| starts_block.get_mut(bci as usize).map(|it| *it = true).ok_or(Error::BadInstruction(bci));
    let mut follows_branch = true;
    for (bci, instruction) in instructions {
        if follows_branch {
            mark(*bci)?;
        }
        follows_branch = !instruction.falls_through();
        for target in instruction.targets() {
            mark(target)?;
            follows_branch = true;
        }
    }
    for handler in handlers {
        [handler.start, handler.end, handler.target].into_iter().try_for_each(&mut mark)?;
    }
    let mut firsts = Vec::with_capacity(instructions.len() / 2);
    firsts.extend((0..instructions.len()).filter(|&it| std::mem::take(&mut starts_block[instructions[it].0 as usize])));
    firsts.push(instructions.len());
    let is_in_an_instruction = starts_block[..code.len()].contains(&true);
    if is_in_an_instruction || handlers.iter().any(|handler| handler.target as usize == code.len()) {
        return Err(Error::Malformed("branch or handler"));
    }
    Ok(firsts)
}
