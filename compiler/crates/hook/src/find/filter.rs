//! Which paths around a loop a stub may run, and the variables that they need.
//!
//! Paths that look like work on primitive arrays go first, by the names that they call. If a loop has none, the
//! compiler is given every path that neither locks nor stores a reference.

use hotstub_classfile::{BlockId, ControlFlow, Element, Instruction, Kind};

use super::bound::constant_bound;
use super::calls::{gives_rows, is_opaque, returns_its_buffer};
use super::liveness::Written;
use super::loops::NaturalLoop;
use super::values::{State, holds_reference};
use super::{ClassPool, nests};
use crate::{Skip, Variable};

/// No stub pays for its call in so few iterations, unless they make calls or run so many instructions in all.
pub(super) const FEW_ITERATIONS: i32 = 16;
const MANY_INSTRUCTIONS: usize = 300;

/// The part of a loop that a stub may run.
pub(super) struct Body {
    /// The header first, and every block before its successors, except along back edges.
    pub blocks: Vec<BlockId>,
    pub inputs: Vec<Variable>,
    pub outputs: Vec<Variable>,
    pub looks_numeric: bool,
    pub few_iterations: Option<u32>,
}

/// A path does not look like work on primitive arrays.
pub(super) struct Unlikely;

impl From<Skip> for Unlikely {
    fn from(_: Skip) -> Self {
        Self
    }
}

impl From<hotstub_classfile::Error> for Unlikely {
    fn from(_: hotstub_classfile::Error) -> Self {
        Self
    }
}

impl Body {
    pub fn of(graph: &ControlFlow, pool: &ClassPool<'_>, natural: &NaturalLoop) -> Result<Self, Skip> {
        Self::numeric(graph, pool, natural).map_or_else(|| Self::of_any_kind(graph, pool, natural), Ok)
    }

    pub fn numeric(graph: &ControlFlow, pool: &ClassPool<'_>, natural: &NaturalLoop) -> Option<Self> {
        let is_innermost = natural.children.is_empty();
        is_innermost.then(|| Self::of_innermost(graph, pool, natural).ok()).flatten().or_else(|| {
            let is_nest = !is_innermost || nests::calls_kernel(graph, pool, &natural.blocks);
            is_nest.then(|| Self::of_nest(graph, pool, natural).ok())?
        })
    }

    fn of_any_kind(graph: &ControlFlow, pool: &ClassPool<'_>, natural: &NaturalLoop) -> Result<Self, Skip> {
        // The compiler can tell whether a reference is stored only in an object that the iteration has made.
        let mut instructions = natural.blocks.iter().flat_map(|&block| graph.instructions(block));
        let allocates = instructions.any(|it| matches!(it, Instruction::New(_) | Instruction::NewReferenceArray(_)));
        let blocks = plain_paths(graph, &natural.blocks, |instruction| match check_instruction(instruction, pool) {
            Err(Skip::StoresReference) if allocates => Ok(()),
            checked => checked,
        })?;
        let body = Self::without_carried_objects(graph, pool, natural, &blocks)?;
        nests::check_passes(graph, pool, natural, &body.blocks)?;
        let few = constant_bound(graph, natural).filter(|&it| it <= FEW_ITERATIONS && natural.children.is_empty());
        let instructions = || body.blocks.iter().flat_map(|&block| graph.instructions(block));
        let calls = instructions().any(|it| matches!(it, Instruction::Invoke { .. }));
        match few {
            Some(bound) if !calls && bound as usize * instructions().count() < MANY_INSTRUCTIONS => {
                Err(Skip::FewIterations(bound))
            }
            _ => Ok(Self { looks_numeric: false, few_iterations: few.map(|it| it as u32), ..body }),
        }
    }

    /// All of a method but its ways to a `throw`.
    pub fn of_method(graph: &ControlFlow, pool: &ClassPool<'_>) -> Result<Self, Skip> {
        let blocks = Vec::from_iter((0..graph.len()).filter(|&block| graph.last(block).1 != Instruction::Throw));
        blocks.iter().flat_map(|&block| graph.instructions(block)).try_for_each(|it| check_instruction(it, pool))?;
        let whole = NaturalLoop { header: 0, blocks: (0..graph.len()).collect(), back_edges: 0, children: Vec::new() };
        let written = Written::in_loop(graph, &whole)?;
        Ok(Self::with_variables(graph, blocks, &written, &written.carried(graph, 0)))
    }

    /// A nest may take another object in each iteration.
    fn of_nest(graph: &ControlFlow, pool: &ClassPool<'_>, natural: &NaturalLoop) -> Result<Self, Unlikely> {
        let blocks = plain_paths(graph, &natural.blocks, |instruction| match *instruction {
            Instruction::Invoke { index, .. } if gives_rows(&pool.member(index)?) => Ok(()),
            _ => check_likely(instruction, pool),
        })?;
        nests::computes(graph, pool, natural, &blocks).then_some(()).ok_or(Unlikely)?;
        let body = Self::without_carried_objects(graph, pool, natural, &blocks)?;
        nests::check_passes(graph, pool, natural, &body.blocks)?;
        nests::computes(graph, pool, natural, &body.blocks).then_some(body).ok_or(Unlikely)
    }

    fn without_carried_objects(
        graph: &ControlFlow,
        pool: &ClassPool<'_>,
        natural: &NaturalLoop,
        blocks: &[BlockId],
    ) -> Result<Self, Skip> {
        let written = Written::in_loop(graph, natural)?;
        let carried = written.carried(graph, natural.header);
        let blocks = paths_through(graph, blocks, |block| check_carried(graph, pool, block, &carried))?;
        Ok(Self::with_variables(graph, blocks, &written, &carried))
    }

    fn of_innermost(graph: &ControlFlow, pool: &ClassPool<'_>, natural: &NaturalLoop) -> Result<Self, Unlikely> {
        // Many loops fail on an instruction alone, which spares them the analyses below.
        let blocks = plain_paths(graph, &natural.blocks, |instruction| check_likely(instruction, pool))?;

        let written = Written::in_loop(graph, natural)?;
        let carried = written.carried(graph, natural.header);
        let mut states = vec![None; graph.len()];
        states[natural.header] = Some(State::at_header(&written));
        let mut accesses = Vec::new();
        let blocks = paths_through(graph, &blocks, |block| {
            let mut state: State = states[block].take().ok_or(Unlikely)?;
            check_carried(graph, pool, block, &carried)?;
            for instruction in graph.instructions(block) {
                accesses.extend(state.step(instruction, pool, &written)?.then_some(block));
            }
            for &next in graph.successors(block) {
                states[next].get_or_insert_with(|| state.clone()).merge(&state);
            }
            Ok::<_, Unlikely>(())
        })?;
        let is_short = constant_bound(graph, natural).is_some_and(|bound| bound <= FEW_ITERATIONS);
        if is_short || !accesses.iter().any(|block| blocks.contains(block)) {
            return Err(Unlikely);
        }
        Ok(Self::with_variables(graph, blocks, &written, &carried))
    }

    fn with_variables(graph: &ControlFlow, blocks: Vec<BlockId>, written: &Written, carried: &[Variable]) -> Self {
        let instructions = || blocks.iter().flat_map(|&block| graph.instructions(block));
        let is_output = |local: &Variable| carried.contains(local) && local.kind != Kind::Reference;
        let outputs = sorted(instructions().filter_map(Variable::written_by).filter(is_output));
        let reads = instructions().filter_map(Variable::read_by);
        let reads = reads.filter(|local| written.position(*local).is_none() || carried.contains(local));
        let inputs = sorted(reads.chain(outputs.iter().copied()));
        Self { blocks, inputs, outputs, looks_numeric: true, few_iterations: None }
    }
}

/// A hook hands back only primitives. The compiler checks that a buffer which is passed to a method and taken back, as in
/// `pixel = raster.getPixel(x, y, pixel)`, stays the same.
fn check_carried(graph: &ControlFlow, pool: &ClassPool<'_>, block: BlockId, carried: &[Variable]) -> Result<(), Skip> {
    let mut before: [Option<&Instruction>; 2] = [None; 2];
    for instruction in graph.instructions(block).filter(|it| !matches!(it, Instruction::CheckCast(_))) {
        let is_taken_back = |local| match before {
            [Some(load), Some(&Instruction::Invoke { index, .. })] if Variable::read_by(load) == Some(local) => {
                pool.member(index).is_ok_and(|callee| returns_its_buffer(&callee))
            }
            _ => false,
        };
        let object = Variable::written_by(instruction).filter(|local| local.kind == Kind::Reference);
        if object.is_some_and(|local| carried.contains(&local) && !is_taken_back(local)) {
            return Err(Skip::ObjectPerIteration);
        }
        before = [before[1], Some(instruction)];
    }
    Ok(())
}

fn sorted(locals: impl Iterator<Item = Variable>) -> Vec<Variable> {
    let mut locals: Vec<_> = locals.collect();
    locals.sort_unstable();
    locals.dedup();
    locals
}

/// Like [`paths_through`], where a block passes if each of its instructions does.
fn plain_paths<E: From<Skip>>(
    graph: &ControlFlow,
    blocks: &[BlockId],
    check: impl Fn(&Instruction) -> Result<(), E>,
) -> Result<Vec<BlockId>, E> {
    paths_through(graph, blocks, |block| graph.instructions(block).try_for_each(&check))
}

/// Those of `blocks` that lie on a path from the header back to it on which every block passes `check`.
/// Blocks are checked in order, once reached. Without such a path, the first failure is the reason.
fn paths_through<E: From<Skip>>(
    graph: &ControlFlow,
    blocks: &[BlockId],
    mut check: impl FnMut(BlockId) -> Result<(), E>,
) -> Result<Vec<BlockId>, E> {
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
    if passed.is_empty() { Err(first_failure.unwrap_or(Skip::RepeatsAfterCatch.into())) } else { Ok(passed) }
}

fn check_likely(instruction: &Instruction, pool: &ClassPool<'_>) -> Result<(), Unlikely> {
    match *instruction {
        Instruction::Invoke { index, .. } if is_opaque(&pool.member(index)?) => Err(Unlikely),
        _ => Ok(check_instruction(instruction, pool)?),
    }
}

fn check_instruction(instruction: &Instruction, pool: &ClassPool<'_>) -> Result<(), Skip> {
    use Instruction::*;
    match *instruction {
        NewMultiArray { .. } => Err(Skip::Allocates),
        MonitorEnter | MonitorExit => Err(Skip::Locks),
        InvokeDynamic(site) if pool.raw_descriptor(site)?.ends_with(b")Ljava/lang/String;") => Err(Skip::JoinsStrings),
        ArrayStore(Element::Reference) => Err(Skip::StoresReference),
        PutField(field) | PutStatic(field) if holds_reference(pool, field)? => Err(Skip::StoresReference),
        _ => Ok(()),
    }
}
