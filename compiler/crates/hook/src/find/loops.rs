//! Natural loops.

use crate::Skip;
use hotstub_classfile::{BlockId, ControlFlow};

const MAX_LOOP_BYTES: u32 = 4000;
const MAX_INNER_LEVELS: usize = 3;

/// The back edges of a method, found by one depth-first search.
pub(super) struct Nest<'g> {
    graph: &'g ControlFlow,
    /// Each header and latch, in order.
    back_edges: Vec<(BlockId, BlockId)>,
    /// When the search left each block; zero if it never got there.
    finished: Vec<usize>,
}

pub(super) struct NaturalLoop {
    pub header: BlockId,
    /// The header first, and every block before its successors.
    pub blocks: Vec<BlockId>,
    /// How many blocks branch back to the header, including those of enclosing loops that share it.
    pub back_edges: usize,
    /// The loops directly inside it.
    pub children: Vec<NaturalLoop>,
}

impl<'g> Nest<'g> {
    pub fn new(graph: &'g ControlFlow) -> Self {
        let mut nest = Self { graph, back_edges: Vec::new(), finished: vec![0; graph.len()] };
        let mut seen = vec![false; graph.len()];
        let mut clock = 0;
        let mut path = vec![(0, 0)];
        seen[0] = true;
        while let Some((block, edge)) = path.pop() {
            let normal = graph.successors(block);
            let Some(&next) = normal.get(edge).or_else(|| graph.handlers(block).get(edge - normal.len())) else {
                clock += 1;
                nest.finished[block] = clock;
                continue;
            };
            path.push((block, edge + 1));
            if !std::mem::replace(&mut seen[next], true) {
                path.push((next, 0));
            } else if nest.finished[next] == 0 && edge < normal.len() {
                // Only normal edges count: the handler of a `synchronized` block covers itself, and is no loop.
                nest.back_edges.push((next, block));
            }
        }
        nest.back_edges.sort_unstable();
        nest
    }

    pub fn headers(&self) -> impl Iterator<Item = BlockId> {
        self.back_edges.chunk_by(|a, b| a.0 == b.0).map(|edges| edges[0].0)
    }

    fn latches(&self, header: BlockId) -> impl Iterator<Item = BlockId> {
        let first = self.back_edges.partition_point(|edge| edge.0 < header);
        self.back_edges[first..].iter().take_while(move |edge| edge.0 == header).map(|edge| edge.1)
    }

    fn is_header(&self, block: BlockId) -> bool {
        self.latches(block).next().is_some()
    }

    /// The loop at `header`. Compilers give nested loops one header when the inner one comes first in the outer one's
    /// body, so if some back edges have no other loop on their paths, it is made of those alone.
    pub fn natural_loop(&self, header: BlockId) -> Result<NaturalLoop, Skip> {
        self.with_inner_levels(header, MAX_INNER_LEVELS)
    }

    fn with_inner_levels(&self, header: BlockId, levels: usize) -> Result<NaturalLoop, Skip> {
        let all = self.reaching(header, self.latches(header))?;
        let mut after_inner_loop = vec![false; self.graph.len()];
        for &block in &all[1..] {
            after_inner_loop[block] =
                self.is_header(block) || self.graph.predecessors(block).iter().any(|&from| after_inner_loop[from]);
        }
        let mut plain = self.latches(header).filter(|&latch| !after_inner_loop[latch]).peekable();
        let is_nest = plain.peek().is_none();
        let blocks = if after_inner_loop.contains(&true) && !is_nest { self.reaching(header, plain)? } else { all };
        let length: u32 = blocks.iter().map(|&block| self.graph.start(block + 1) - self.graph.start(block)).sum();
        if length > MAX_LOOP_BYTES {
            return Err(Skip::TooLong(MAX_LOOP_BYTES));
        }
        let mut children: Vec<NaturalLoop> = Vec::new();
        for &block in blocks[1..].iter().filter(|&&block| is_nest && self.is_header(block)) {
            if children.iter().all(|child| !child.blocks.contains(&block)) {
                children.push(self.with_inner_levels(block, levels.checked_sub(1).ok_or(Skip::Outer)?)?);
            }
        }
        Ok(NaturalLoop { header, blocks, back_edges: self.latches(header).count(), children })
    }

    /// The loop at `header` with all that is nested in it.
    pub fn whole(&self, header: BlockId) -> Result<Vec<BlockId>, Skip> {
        self.reaching(header, self.latches(header))
    }

    /// The blocks between `header` and `latches`, in reverse postorder.
    fn reaching(&self, header: BlockId, latches: impl Iterator<Item = BlockId>) -> Result<Vec<BlockId>, Skip> {
        let mut member = vec![false; self.graph.len()];
        member[header] = true;
        let mut blocks = vec![header];
        let mut pending: Vec<_> = latches.collect();
        while let Some(block) = pending.pop() {
            if self.finished[block] == 0 || std::mem::replace(&mut member[block], true) {
                continue;
            }
            if block == 0 {
                return Err(Skip::Irreducible);
            }
            blocks.push(block);
            pending.extend(self.graph.predecessors(block));
        }
        blocks.sort_unstable_by_key(|&block| std::cmp::Reverse(self.finished[block]));
        Ok(blocks)
    }
}
