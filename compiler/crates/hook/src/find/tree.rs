//! All loops of a method that is already running, for a profiler.

use hotstub_classfile::{ConstantPool, Result};

use super::block::{self, Ending, may_be_block};
use super::bound::{constant_bound, has_counter};
use super::filter::FEW_ITERATIONS;
use super::loops::Nest;
use super::{bare_site, has_hooks, may_loop, refusal};
use crate::{Site, Skip};
use hotstub_classfile::{BlockId, ControlFlow};

/// It is made without exception handlers, which a JVM does not give out, so a `catch` block is in no loop.
pub struct LoopTree {
    graph: ControlFlow,
    /// For each block, the header of the innermost loop around it.
    headers: Vec<Option<BlockId>>,
    /// For each header, that of the loop around its loop.
    parents: Vec<Option<BlockId>>,
    /// Set if the method is one block.
    ending: Option<Ending>,
}

/// A conditional branch in a loop.
#[derive(Debug, PartialEq, Eq)]
pub struct Branch {
    pub bci: u32,
    /// `None` if neither side leaves the loop.
    pub leaves_if_taken: Option<bool>,
    /// Whether it is in no nested loop.
    pub is_own: bool,
}

impl LoopTree {
    /// A method that is one block counts as a loop.
    pub fn may_have_loops(bytecode: &[u8]) -> bool {
        may_loop(bytecode).unwrap_or(false) || may_be_block(bytecode)
    }

    pub fn of(bytecode: &[u8]) -> Result<Self> {
        let graph = ControlFlow::new(bytecode, &[])?;
        let (nest, mut headers) = (Nest::new(&graph), vec![None; graph.len()]);
        let is_feasible = !graph.is_too_complex_for(nest.headers().count());
        let mut loops: Vec<_> = nest.headers().filter(|_| is_feasible).filter_map(|it| nest.whole(it).ok()).collect();
        loops.sort_by_key(|blocks| std::cmp::Reverse(blocks.len()));
        let mut parents = headers.clone();
        for blocks in loops {
            parents[blocks[0]] = headers[blocks[0]];
            blocks.iter().for_each(|&block| headers[block] = Some(blocks[0]));
        }
        let ending = block::ending(bytecode, &graph, &nest);
        Ok(Self { graph, headers, parents, ending })
    }

    /// Whether the method itself can have a site, which is at 0 and is not among [`LoopTree::headers`].
    pub fn is_block(&self) -> bool {
        self.ending.is_some()
    }

    /// Whether the loop's bound is a constant that is so small that its trip says nothing of what a stub would gain.
    pub fn has_few_iterations(&self, header: u32) -> bool {
        self.constant_bound(header).is_some_and(|bound| bound <= FEW_ITERATIONS)
    }

    /// The headers of all loops, in order.
    pub fn headers(&self) -> impl Iterator<Item = u32> {
        (0..self.graph.len()).filter(|&block| self.headers[block] == Some(block)).map(|block| self.graph.start(block))
    }

    /// The header of the innermost loop around an instruction.
    fn header_around(&self, bci: u32) -> Option<u32> {
        self.headers[self.block_around(bci)?].map(|header| self.graph.start(header))
    }

    fn block_around(&self, bci: u32) -> Option<BlockId> {
        self.graph.block_at(bci + 1).checked_sub(1).filter(|_| bci < self.graph.start(self.graph.len()))
    }

    /// The headers of all loops around an instruction, innermost first.
    pub fn headers_around(&self, bci: u32) -> impl Iterator<Item = u32> {
        let outer = |&header: &u32| self.parents[self.graph.block_at(header)].map(|parent| self.graph.start(parent));
        std::iter::successors(self.header_around(bci), outer)
    }

    pub fn branches(&self, header: u32) -> Vec<Branch> {
        let (graph, header) = (&self.graph, self.graph.block_at(header));
        let blocks = Nest::new(graph).whole(header).unwrap_or_default();
        let branch = |&block: &BlockId| {
            let (bci, last) = graph.last(block);
            let target = graph.block_at(last.targets().next().filter(|_| last.falls_through())?);
            let leaving = [(target, true), (block + 1, false)].into_iter().find(|(next, _)| !blocks.contains(next));
            let is_own = self.headers[block] == Some(header);
            Some(Branch { bci: *bci, leaves_if_taken: leaving.map(|(_, taken)| taken), is_own })
        };
        blocks.iter().filter_map(branch).collect()
    }

    /// Enough of a site to ask the compiler about the loop, but not to hook it.
    pub fn site(&self, header: u32, pool: &ConstantPool) -> std::result::Result<Site, Skip> {
        let (graph, nest, pool) = (&self.graph, Nest::new(&self.graph), pool.borrowed());
        refusal(graph, nest.headers().count())?;
        if has_hooks(graph, &pool) {
            return Err(Skip::AlreadyHooked);
        }
        match self.ending.filter(|_| header == 0) {
            Some(ending) => block::site(graph, &nest, &pool, ending),
            None => bare_site(graph, &pool, &nest.natural_loop(graph.block_at(header))?),
        }
    }

    /// The headers of the loops that a frame at this instruction may still run, unless it catches an exception first.
    /// `None` for a method that is too complex.
    pub fn headers_ahead_of(&self, bci: u32) -> Option<Vec<u32>> {
        refusal(&self.graph, Nest::new(&self.graph).headers().count()).ok()?;
        let reached = self.reached_from(self.block_around(bci)?, |_| true);
        Some(self.headers().filter(|&header| reached[self.graph.block_at(header)]).collect())
    }

    /// Whether each iteration of the innermost loop around an instruction runs it, unless it is the last.
    pub fn is_in_every_iteration(&self, bci: u32) -> bool {
        let Some((block, header)) = self.block_around(bci).and_then(|it| Some((it, self.headers[it]?))) else {
            return false;
        };
        let is_inside = |other| self.headers_around(self.graph.start(other)).any(|it| it == self.graph.start(header));
        let without_it = self.reached_from(header, |other| other != block && is_inside(other));
        block == header || !self.graph.predecessors(header).iter().any(|&latch| without_it[latch])
    }

    /// How many iterations a loop makes at most, if its bytecode says so.
    pub fn constant_bound(&self, header: u32) -> Option<i32> {
        constant_bound(&self.graph, &Nest::new(&self.graph).natural_loop(self.graph.block_at(header)).ok()?)
    }

    pub fn has_counter(&self, header: u32) -> bool {
        Nest::new(&self.graph).natural_loop(self.graph.block_at(header)).is_ok_and(|it| has_counter(&self.graph, &it))
    }

    /// For each block, whether a path leads to it from `start`, through blocks that it `may_enter`.
    fn reached_from(&self, start: BlockId, may_enter: impl Fn(BlockId) -> bool) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; self.graph.len()], vec![start]);
        while let Some(block) = pending.pop() {
            if may_enter(block) && !std::mem::replace(&mut reached[block], true) {
                pending.extend(self.graph.successors(block));
            }
        }
        reached
    }
}
