//! The kernel's control flow: a cascade of loops over ever smaller blocks, down to single iterations or to
//! one masked block.
//!
//! A stage hands over when too few iterations are left for its block, or when the block holds an exit. So the
//! kernel stops exactly at the first eventful iteration. A long run goes down the cascade twice, first only as far
//! as makes its main stream aligned.

use std::collections::HashSet;
use std::ops::Range;

use hotstub_ir::{Entry, Rejection, Rule, Rules};
use hotstub_lanes::{Lane, LaneProgram, Placement, State, Stream};
use hotstub_vectorize::VectorPlan;
use iced_x86::{ConditionCode, Mnemonic};

use crate::Isa;
use crate::block::{Block, BlockWriter};
use crate::machine::{Arg, Function, Label, Mem, Reg};
use crate::simd::{Hoisted, Simd};

/// A lane's number must fit a general register's bits wherever the kernel looks for one.
const MAX_SEARCHED_LANES: u32 = 64;

/// Shorter runs, in bytes of the main stream, lose more by the extra cascade than by split cache lines.
const ALIGNED_FROM_BYTES: u32 = 4096;

pub struct Built {
    pub function: Function,
    pub lanes: u32,
    /// The main loop, as positions in the function's order of blocks.
    pub main_loop: Range<usize>,
    pub extra_cycles: u32,
    pub rules: Rules,
}

struct Cascade<'a> {
    writer: BlockWriter<'a>,
    /// Takes the progress and the state.
    finish: Label,
}

pub fn build(program: &LaneProgram, entry: &Entry, isa: Isa) -> Result<Built, Rejection> {
    let mut shared_loads = HashSet::new();
    loop {
        let known = shared_loads.len();
        let built = build_with(program, entry, isa, &mut shared_loads)?;
        if shared_loads.len() == known {
            return Ok(built);
        }
    }
}

fn build_with(
    program: &LaneProgram,
    entry: &Entry,
    isa: Isa,
    shared_loads: &mut HashSet<Lane>,
) -> Result<Built, Rejection> {
    let mut simd = Simd::new(isa);
    let pointer_count = entry.arrays.len() + entry.objects.len() + usize::from(entry.returns_through_memory());
    let pointers: Vec<Reg> = (0..pointer_count).map(|position| simd.code.argument(2 + 2 * position)).collect();
    let count = simd.code.argument(1 + 2 * pointer_count);
    let mut count = simd.code.general32(Mnemonic::Mov, &[count.view(4).into()]);
    for (&object, &place) in pointers[entry.arrays.len()..].iter().zip(&program.closing_marks) {
        let none = simd.code.immediate(0);
        simd.code.effect(Mnemonic::Cmp, &[Mem::at(object).plus(place).sized(4).into(), Arg::Imm(0)]);
        count = simd.code.update(Mnemonic::Cmovl, count, &[none.into()]);
    }
    let scalars =
        (0..entry.scalars.len()).map(|position| simd.code.argument(2 + 2 * pointer_count + position)).collect();

    let mut writer = BlockWriter::new(program, simd, &pointers, scalars);
    if writer.is_descending {
        writer.rules.insert(Rule::DescendingLanes);
    }
    writer.shared_loads.clone_from(shared_loads);
    writer.block.state = [writer.first_state(), writer.first_cursors()].concat();
    let finish = writer.simd.code.label(&flatten(&writer.block));
    let mut cascade = Cascade { writer, finish };
    let sizes = cascade.block_sizes();
    let (main_loop, extra_cycles) = cascade.run(&sizes, count);

    let mut writer = cascade.writer;
    let result = pack_results(&mut writer, pointers.get(entry.arrays.len() + entry.objects.len()).copied());
    *shared_loads = writer.shared_loads;
    writer.failure.map_or(Ok(()), Err)?;
    Ok(Built {
        function: writer.simd.code.finish(result),
        lanes: sizes[0],
        main_loop,
        extra_cycles,
        rules: writer.rules,
    })
}

/// The progress in the low half, and a lone 32-bit result in the upper.
fn pack_results(writer: &mut BlockWriter<'_>, memory: Option<Reg>) -> Reg {
    let (results, progress) = (writer.results(), writer.block.iteration);
    let code = &mut writer.simd.code;
    match (memory, &results[..]) {
        (None, &[result]) => {
            let upper = code.update(Mnemonic::Shl, result, &[Arg::Imm(32)]);
            return code.update(Mnemonic::Or, upper, &[progress.into()]);
        }
        (Some(memory), _) => {
            (0..).zip(results).for_each(|(slot, result)| {
                code.effect(Mnemonic::Mov, &[Mem::at(memory).plus(8 * slot).into(), result.into()])
            });
        }
        _ => {}
    }
    progress
}

/// The iteration number and then the state, as a block's parameters.
fn flatten(block: &Block) -> Vec<Reg> {
    std::iter::once(block.iteration).chain(block.state.iter().flatten().copied()).collect()
}

impl Cascade<'_> {
    fn block_sizes(&self) -> Vec<u32> {
        let (natural, weight) = (self.writer.natural_lanes(), self.writer.weight());
        let unrolled = natural * [4, 2].into_iter().find(|factor| factor * weight <= 64).unwrap_or(1);
        let searches_lanes =
            self.writer.program.states.iter().any(|state| matches!(state, State::Pick(_) | State::InOrder { .. }));
        let mut sizes = vec![if searches_lanes { unrolled.min(MAX_SEARCHED_LANES) } else { unrolled }];
        sizes.push(natural);
        if !self.writer.can_run_partial_blocks() {
            sizes.extend([natural / 4, natural / 16].into_iter().filter(|&lanes| lanes >= 4).chain([1]));
        }
        sizes.dedup();
        debug_assert!(sizes[0] <= VectorPlan::MAX_BLOCK);
        sizes
    }

    fn values(&self) -> Vec<Reg> {
        flatten(&self.writer.block)
    }

    /// Jumps to `label` with `extra` after the usual values, and takes up its parameters. Returns the extra ones.
    fn fall_into(&mut self, label: Label, extra: &[Reg]) -> Vec<Reg> {
        let values = [self.values(), extra.to_vec()].concat();
        let mut parameters = self.writer.simd.code.fall_into(label, &values).into_iter();
        let block = &self.writer.block;
        let iteration = parameters.next().unwrap_or(block.iteration);
        let state = block.state.iter().map(|regs| parameters.by_ref().take(regs.len()).collect()).collect();
        self.writer.block = Block::new(block.lanes, iteration, state);
        parameters.collect()
    }

    fn label(&mut self, extra: &[Reg]) -> Label {
        let values = [self.values(), extra.to_vec()].concat();
        self.writer.simd.code.label(&values)
    }

    fn compare_and_jump(&mut self, condition: ConditionCode, limit: Reg, label: Label) {
        let values = self.values();
        self.writer.simd.code.compare_and_jump(values[0], condition, limit.into(), label, &values);
    }

    /// Returns the first stage's loop and its extra cycles.
    fn run(&mut self, sizes: &[u32], count: Reg) -> (Range<usize>, u32) {
        let first_limit = self.aligning_count(count);
        let descend = self.label(&[count]);
        let limit = self.fall_into(descend, &[first_limit])[0];
        let main_loop = self.stage(sizes[0], limit);
        let extra_cycles = self.writer.simd.extra_cycles;
        for &lanes in &sizes[1..] {
            self.stage(lanes, limit);
        }
        if self.writer.can_run_partial_blocks() {
            self.partial_stage(limit);
        }
        self.compare_and_jump(ConditionCode::l, limit, self.finish);
        let values = [self.values(), vec![count]].concat();
        self.writer.simd.code.compare_and_jump(limit, ConditionCode::l, count.into(), descend, &values);
        self.fall_into(self.finish, &[]);
        (main_loop, extra_cycles)
    }

    /// The iterations up to the main stream's first aligned vector, or all of a short run.
    fn aligning_count(&mut self, count: Reg) -> Reg {
        let program = self.writer.program;
        let written: Vec<Stream> = program.stores.iter().map(|store| store.stream).collect();
        let is_compressed = |stream: &Stream| {
            program.stores.iter().any(|store| store.placement != Placement::InStep && store.stream == *stream)
        };
        let dense = program
            .streams()
            .into_iter()
            .filter(|stream| stream.stride.unsigned_abs().is_power_of_two() && !is_compressed(stream));
        // A store that straddles two cache lines costs about twice what such a load does.
        let traffic = |stream: &Stream| stream.stride.unsigned_abs() << u32::from(written.contains(stream));
        let Some(stream) = dense.max_by_key(traffic) else { return count };
        let (speed, alignment) = (stream.stride.unsigned_abs(), self.writer.simd.vector_bytes());
        let aligned_from =
            if self.writer.can_run_partial_blocks() { ALIGNED_FROM_BYTES / 2 } else { ALIGNED_FROM_BYTES };
        let start = Mem::at(self.writer.pointers[stream.pointer]).plus(stream.displacement);
        let code = &mut self.writer.simd.code;
        let edge = code.address_of(start.plus(if stream.stride < 0 { speed } else { 0 }));
        let distance = if stream.stride < 0 { edge } else { code.update(Mnemonic::Neg, edge, &[]) };
        let bytes = code.update(Mnemonic::And, distance, &[Arg::Imm((alignment - 1).into())]);
        let head = code.update(Mnemonic::Shr, bytes, &[Arg::Imm(speed.ilog2().into())]);
        code.effect(Mnemonic::Cmp, &[count.into(), Arg::Imm((aligned_from / speed).into())]);
        code.update(Mnemonic::Cmovl, head, &[count.into()])
    }

    fn stage(&mut self, lanes: u32, limit: Reg) -> Range<usize> {
        let last_start = self.writer.simd.code.address_of(Mem::at(limit).plus(-i64::from(lanes)));
        let next = self.label(&[]);
        self.compare_and_jump(ConditionCode::g, last_start, next);
        self.writer.simd.preheader = Hoisted::new(self.writer.simd.code.current);
        self.writer.block.lanes = lanes;
        self.writer.enter_stage();

        let (repeat, done) = (self.label(&[]), self.label(&[]));
        let first_block = self.writer.simd.code.function.order.len();
        self.fall_into(repeat, &[]);
        self.writer.simd.code.block().is_aligned = lanes > self.writer.natural_lanes();
        self.test_exit(done);
        self.writer.block.state = [self.writer.next_state(), self.writer.store_all()].concat();
        self.writer.block.iteration =
            self.writer.simd.code.update(Mnemonic::Add, self.writer.block.iteration, &[Arg::Imm(lanes.into())]);
        self.compare_and_jump(ConditionCode::le, last_start, repeat);
        let blocks = first_block..self.writer.simd.code.function.order.len();

        self.fall_into(done, &[]);
        self.writer.leave_stage();
        self.fall_into(next, &[]);
        blocks
    }

    /// One block, of the iterations that are left before `limit` or before the exit that stopped the last stage.
    fn partial_stage(&mut self, limit: Reg) {
        let next = self.label(&[]);
        self.compare_and_jump(ConditionCode::ge, limit, next);
        let writer = &mut self.writer;
        writer.rules.insert(Rule::PartialBlock);
        writer.simd.preheader = Hoisted::new(writer.simd.code.current);
        let left = writer.simd.code.update(Mnemonic::Sub, limit, &[writer.block.iteration.into()]);
        let whole = writer.simd.code.immediate(writer.block.lanes.into());
        let mut count = writer.simd.code.minimum(left, whole);
        writer.activate(count);
        if let Some(exit) = writer.program.exit {
            let before_exit = writer.iterations_before(exit);
            count = writer.simd.code.minimum(count, before_exit);
            writer.activate(count);
        }
        writer.block.state = [writer.next_state(), writer.store_all()].concat();
        writer.block.iteration = writer.simd.code.update(Mnemonic::Add, count, &[writer.block.iteration.into()]);
        self.fall_into(next, &[]);
    }

    fn test_exit(&mut self, done: Label) {
        let program = self.writer.program;
        let Some(exit) = program.exit else { return };
        let any = self.writer.test_any(exit);
        // With nothing to commit for the lanes before the exit, it is enough to count them.
        if program.states.is_empty()
            && program.stores.is_empty()
            && self.writer.block.lanes <= self.writer.natural_lanes()
        {
            self.writer.rules.insert(Rule::CountedExit);
            let rest = self.writer.simd.code.side_path(any);
            let before = self.writer.on_side_path(|writer| writer.iterations_before(exit));
            let code = &mut self.writer.simd.code;
            let progress = code.update(Mnemonic::Add, before, &[self.writer.block.iteration.into()]);
            code.jump(self.finish, &[progress]);
            code.bind(rest);
        } else {
            let values = self.values();
            self.writer.simd.code.jump_if(any, done, &values);
        }
    }
}
