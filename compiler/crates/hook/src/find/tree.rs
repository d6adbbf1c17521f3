//! All loops of a method that is already running, for a profiler.

use hotstub_classfile::{ConstantPool, Result};

use super::filter::Body;
use super::loops::Nest;
use super::may_loop;
use crate::Skip;
use hotstub_classfile::{BlockId, ControlFlow};

/// It is made without exception handlers, which a JVM does not give out, so a `catch` block is in no loop.
pub struct LoopTree {
    graph: ControlFlow,
    /// For each block, the header of the innermost loop around it.
    headers: Vec<Option<BlockId>>,
    /// For each header, that of the loop around its loop.
    parents: Vec<Option<BlockId>>,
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
    pub fn may_have_loops(bytecode: &[u8]) -> bool {
        may_loop(bytecode).unwrap_or(false)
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
        Ok(Self { graph, headers, parents })
    }

    /// The headers of all loops, in order.
    pub fn headers(&self) -> impl Iterator<Item = u32> {
        (0..self.graph.len()).filter(|&block| self.headers[block] == Some(block)).map(|block| self.graph.start(block))
    }

    /// The header of the innermost loop around an instruction.
    fn header_around(&self, bci: u32) -> Option<u32> {
        let block = self.graph.block_at(bci + 1).checked_sub(1).filter(|_| bci < self.graph.start(self.graph.len()))?;
        self.headers[block].map(|header| self.graph.start(header))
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

    /// Why the loop gets no hook, if that lies in its own code.
    pub fn obstacle(&self, header: u32, pool: &ConstantPool) -> Option<Skip> {
        let natural = Nest::new(&self.graph).natural_loop(self.graph.block_at(header));
        natural.and_then(|natural| Body::of(&self.graph, &pool.borrowed(), &natural)).err()
    }
}
