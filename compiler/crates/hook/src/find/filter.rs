//! The cheap test of whether a loop might compile: some path around it must be plain, and must touch elements.

use hotstub_classfile::{Element, Instruction, Kind, dotted};

use super::bound::constant_bound;
use super::calls::{gives_rows, is_opaque};
use super::liveness::Written;
use super::loops::NaturalLoop;
use super::values::{State, holds_reference};
use super::{ClassPool, Local, nests};
use crate::Skip;
use hotstub_classfile::{BlockId, ControlFlow};

/// No stub pays for its call in so few iterations.
const FEW_ITERATIONS: i32 = 16;

/// The part of a loop that a stub may run.
pub(super) struct Body {
    /// The header first, and every block before its successors, except along back edges.
    pub blocks: Vec<BlockId>,
    pub inputs: Vec<Local>,
    pub outputs: Vec<Local>,
}

impl Body {
    pub fn of(graph: &ControlFlow, pool: &ClassPool<'_>, natural: &NaturalLoop) -> Result<Self, Skip> {
        if !natural.children.is_empty() {
            return Self::of_nest(graph, pool, natural);
        }
        Self::of_innermost(graph, pool, natural).or_else(|skip| match skip {
            Skip::ObjectPerIteration | Skip::Calls(_) | Skip::NoArrayAccess | Skip::FewIterations(_)
                if natural.blocks.iter().any(|&block| nests::calls_kernel(graph, pool, block)) =>
            {
                Self::of_nest(graph, pool, natural).map_err(|_| skip)
            }
            _ => Err(skip),
        })
    }

    /// A nest may take another object in each iteration.
    fn of_nest(graph: &ControlFlow, pool: &ClassPool<'_>, natural: &NaturalLoop) -> Result<Self, Skip> {
        let check = |instruction: &Instruction| match *instruction {
            Instruction::Invoke { index, .. } if gives_rows(&pool.member(index)?) => Ok(()),
            _ => check_instruction(instruction, pool),
        };
        let blocks = plain_paths(graph, &natural.blocks, |block| graph.instructions(block).try_for_each(check))?;
        nests::check_work(graph, pool, natural, &blocks)?;
        let written = Written::in_loop(graph, natural)?;
        let carried = written.carried(graph, natural.header);
        let blocks = plain_paths(graph, &blocks, |block| {
            graph.instructions(block).try_for_each(|instruction| check_carried(instruction, &carried))
        })?;
        nests::check_work(graph, pool, natural, &blocks)?;
        Ok(Self::with_variables(graph, blocks, &written, &carried))
    }

    fn of_innermost(graph: &ControlFlow, pool: &ClassPool<'_>, natural: &NaturalLoop) -> Result<Self, Skip> {
        // Many loops fail on an instruction alone, which spares them the analyses below.
        let blocks = plain_paths(graph, &natural.blocks, |block| {
            graph.instructions(block).try_for_each(|instruction| check_instruction(instruction, pool))
        })?;

        let written = Written::in_loop(graph, natural)?;
        let carried = written.carried(graph, natural.header);
        let mut states = vec![None; graph.len()];
        states[natural.header] = Some(State::at_header(&written));
        let mut accesses = Vec::new();
        let blocks = plain_paths(graph, &blocks, |block| {
            let mut state: State = states[block].take().ok_or(Skip::Unverifiable)?;
            for instruction in graph.instructions(block) {
                check_carried(instruction, &carried)?;
                accesses.extend(state.step(instruction, pool, &written)?.then_some(block));
            }
            for &next in graph.successors(block) {
                states[next].get_or_insert_with(|| state.clone()).merge(&state);
            }
            Ok(())
        })?;
        if !accesses.iter().any(|block| blocks.contains(block)) {
            return Err(Skip::NoArrayAccess);
        }
        if let Some(bound @ ..=FEW_ITERATIONS) = constant_bound(graph, natural) {
            return Err(Skip::FewIterations(bound));
        }
        Ok(Self::with_variables(graph, blocks, &written, &carried))
    }

    fn with_variables(graph: &ControlFlow, blocks: Vec<BlockId>, written: &Written, carried: &[Local]) -> Self {
        let instructions = || blocks.iter().flat_map(|&block| graph.instructions(block));
        let outputs = sorted(instructions().filter_map(Local::written_by).filter(|local| carried.contains(local)));
        let reads = instructions().filter_map(Local::read_by);
        let reads = reads.filter(|local| written.position(*local).is_none() || carried.contains(local));
        let inputs = sorted(reads.chain(outputs.iter().copied()));
        Self { blocks, inputs, outputs }
    }
}

/// A hook hands back only primitives.
fn check_carried(instruction: &Instruction, carried: &[Local]) -> Result<(), Skip> {
    match Local::written_by(instruction) {
        Some(local) if local.kind == Kind::Reference && carried.contains(&local) => Err(Skip::ObjectPerIteration),
        _ => Ok(()),
    }
}

fn sorted(locals: impl Iterator<Item = Local>) -> Vec<Local> {
    let mut locals: Vec<_> = locals.collect();
    locals.sort_unstable();
    locals.dedup();
    locals
}

/// Those of `blocks` that lie on a path from the header back to it on which every block passes `check`.
/// Blocks are checked in order, once reached. Without such a path, the first failure is the reason.
fn plain_paths(
    graph: &ControlFlow,
    blocks: &[BlockId],
    mut check: impl FnMut(BlockId) -> Result<(), Skip>,
) -> Result<Vec<BlockId>, Skip> {
    let header = blocks[0];
    let mut marked = vec![false; graph.len()];
    marked[header] = true;
    let mut first_failure = None;
    let mut passed = Vec::new();
    for &block in blocks {
        if !marked[block] {
            continue;
        }
        match check(block) {
            Ok(()) => {
                passed.push(block);
                graph.successors(block).iter().for_each(|&next| marked[next] = true);
            }
            Err(skip) => drop(first_failure.get_or_insert(skip)),
        }
    }

    marked.fill(false);
    // The blocks of an inner loop lead back only through its header, which comes before them.
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for &block in passed.iter().rev() {
            if !marked[block] && graph.successors(block).iter().any(|&next| next == header || marked[next]) {
                (marked[block], has_grown) = (true, true);
            }
        }
    }
    passed.retain(|&block| marked[block]);
    if passed.is_empty() { Err(first_failure.unwrap_or(Skip::RepeatsAfterCatch)) } else { Ok(passed) }
}

fn check_instruction(instruction: &Instruction, pool: &ClassPool<'_>) -> Result<(), Skip> {
    use Instruction::*;
    match *instruction {
        New(_) | NewArray(_) | NewReferenceArray(_) | NewMultiArray { .. } => Err(Skip::Allocates),
        MonitorEnter | MonitorExit => Err(Skip::Locks),
        InvokeDynamic(_) => Err(Skip::InvokeDynamic),
        ArrayStore(Element::Reference) => Err(Skip::StoresReference),
        PutField(field) | PutStatic(field) if holds_reference(pool, field)? => Err(Skip::StoresReference),
        Invoke { index, .. } => {
            let callee = pool.member(index)?;
            if is_opaque(&callee) {
                Err(Skip::Calls(format!("{}.{}", dotted(&callee.class), callee.name)))
            } else {
                Ok(())
            }
        }
        _ => Ok(()),
    }
}
