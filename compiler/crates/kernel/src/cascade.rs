//! The kernel's control flow: a cascade of loops over ever smaller blocks. Without a head or inner loops it goes down to
//! single iterations or to one masked block, and so stops exactly at the first eventful iteration.
//!
//! A stage hands over when too few iterations are left for its block, or when it gives up on one. A long run goes down the
//! cascade twice, first only as far as makes its main stream aligned.

use hotstub_ir::BinaryOp::{Add, And, Min, Or, Sub, Ushr};
use hotstub_ir::{Entry, Rule};
use hotstub_lanes::{Frame, Placement, Stream};

use crate::block::Block;
use crate::stages::{Remainder, Stage};
use crate::writer::{Emitted, Writer};
use crate::{Label, Reg, Source, Test};

/// Shorter runs, in bytes of the main stream, lose more by the extra cascade than by split cache lines.
const ALIGNED_FROM_BYTES: u32 = 4096;
/// The same for a sweep, whose stores the next one may load.
const SWEEP_ALIGNED_FROM_BYTES: u32 = 768;
/// A sweep's count, where the samples do not say.
const USUAL_COUNT: u32 = 64;

impl Writer<'_> {
    /// Gives the progress and the results. A sweep's reductions may go on from `accumulators`, and are then left in lanes.
    pub fn call(&mut self, stages: &[Stage], count: Source, accumulators: Option<&[Reg]>) -> (Reg, Vec<Reg>) {
        self.findings.rules.extend(self.is_descending.then_some(Rule::DescendingLanes));
        self.block.state = [self.first_state(), self.first_cursors()].concat();
        self.block.state.iter_mut().zip(accumulators.unwrap_or_default()).for_each(|(state, &sum)| state[0] = sum);
        match count {
            Source::Constant(count)
                if count <= stages[0].lanes.into()
                    && self.program.exit.is_none()
                    && self.program.regions.are_empty() =>
            {
                self.run_once(count as u32)
            }
            Source::Constant(count) => {
                let count = self.machine.immediate(count);
                self.descend(stages, count)
            }
            Source::Reg(count) => self.descend(stages, count),
        }
        (self.block.iteration, if accumulators.is_some() { self.block.state.concat() } else { self.results() })
    }

    /// A block for each bit of the count.
    fn run_once(&mut self, count: u32) {
        self.open_scope();
        for lanes in (0..u32::BITS).rev().map(|bit| count & 1 << bit).filter(|&lanes| lanes > 0) {
            (self.block.lanes, self.emitted) = (lanes, Emitted::default());
            self.enter_stage();
            self.run_block(None);
            self.leave_stage();
        }
        self.close_scope();
    }

    fn descend(&mut self, stages: &[Stage], mut count: Reg) {
        for &mark in &self.program.frame.closing_marks {
            let (place, none) = (self.address(mark), self.machine.immediate(0));
            let mark = self.machine.load_scalar(place, 4, true);
            self.machine.compare(mark, Source::Constant(0));
            count = self.machine.choose(Test::Less, none, count);
        }
        let first_limit = self.aligning_count(count);
        let (descend, finish) = (self.label(&[count]), self.label(&[]));
        self.open_scope();
        let limit = self.fall_into(descend, &[first_limit.unwrap_or(count)])[0];
        let (frequency, typical) = (*self.machine.frequency(), self.program.typical_count.unwrap_or(USUAL_COUNT));
        let mut left = typical;
        for (position, &stage) in stages.iter().enumerate() {
            let turns = left / stage.lanes;
            left %= stage.lanes;
            let turns = if self.sweep.is_some() { frequency * f64::from(turns) } else { f64::from(position == 0) };
            self.stage(stage, limit, finish, turns);
        }
        if self.can_run_partial_blocks() {
            self.partial_stage(limit);
        }
        if first_limit.is_some() {
            self.compare_and_jump(Test::Less, limit, finish);
            let values = [self.values(), vec![count]].concat();
            self.machine.compare_and_jump(limit, Test::Less, count, descend, &values);
        }
        self.fall_into(finish, &[]);
        self.close_scope();
    }

    /// The iteration number and then the state, as a block's parameters.
    pub fn values(&self) -> Vec<Reg> {
        std::iter::once(self.block.iteration).chain(self.block.state.iter().flatten().copied()).collect()
    }

    fn label(&mut self, extra: &[Reg]) -> Label {
        let values = [self.values(), extra.to_vec()].concat();
        self.machine.label(&values)
    }

    /// Jumps to `label` with `extra` after the usual values, and takes up its parameters. Returns the extra ones.
    fn fall_into(&mut self, label: Label, extra: &[Reg]) -> Vec<Reg> {
        let values = [self.values(), extra.to_vec()].concat();
        self.machine.jump(label, &values);
        self.take_up(label)
    }

    fn take_up(&mut self, label: Label) -> Vec<Reg> {
        let mut parameters = self.machine.bind(label).into_iter();
        let iteration = parameters.next().unwrap_or(self.block.iteration);
        let state = self.block.state.iter().map(|regs| parameters.by_ref().take(regs.len()).collect()).collect();
        (self.block, self.emitted) = (Block::new(self.block.lanes, iteration, state), Emitted::default());
        parameters.collect()
    }

    fn compare_and_jump(&mut self, test: Test, limit: Reg, label: Label) {
        let values = self.values();
        self.machine.compare_and_jump(values[0], test, limit, label, &values);
    }

    /// The iterations up to the main stream's first aligned vector, or all of a short run.
    fn aligning_count(&mut self, count: Reg) -> Option<Reg> {
        let program = self.program;
        let is_written = |stream: &Stream| program.stores.iter().any(|store| store.stream == *stream);
        let is_packed =
            |stream: &Stream| program.stores.iter().any(|it| it.placement != Placement::InStep && it.stream == *stream);
        let dense =
            program.streams().into_iter().filter(|it| it.stride.unsigned_abs().is_power_of_two() && !is_packed(it));
        // A store that straddles two cache lines costs about twice what such a load does.
        let stream = dense
            .max_by_key(|it| it.stride.unsigned_abs() << u32::from(is_written(it)))
            .filter(|_| program.regions.are_empty())?;
        let speed = stream.stride.unsigned_abs();
        let shortest = match self.sweep {
            Some(_) => SWEEP_ALIGNED_FROM_BYTES,
            None => ALIGNED_FROM_BYTES >> u32::from(self.can_run_partial_blocks()),
        } / speed;
        program.typical_count.filter(|_| self.sweep.is_some()).is_none_or(|count| count >= shortest).then_some(())?;
        let (start, zero) = (self.start_of(stream), self.machine.immediate(0));
        let edge = self.machine.address_of(start.plus(if stream.stride < 0 { speed } else { 0 }));
        let distance = if stream.stride < 0 { edge } else { self.machine.scalar(Sub, zero, edge.into()) };
        let bytes = self.machine.scalar_with(And, distance, self.machine.vector_bytes() - 1);
        let head = self.machine.scalar_with(Ushr, bytes, speed.ilog2());
        self.machine.compare(count, Source::Constant(shortest.into()));
        Some(self.machine.choose(Test::Less, count, head))
    }

    fn stage(&mut self, Stage { lanes, remainder }: Stage, limit: Reg, finish: Label, frequency: f64) {
        let (last_start, next) = (self.machine.scalar_with(Sub, limit, lanes), self.label(&[]));
        let (goes_on, end) =
            if remainder == Remainder::Left { (Test::NotGreater, last_start) } else { (Test::Less, limit) };
        self.compare_and_jump(!goes_on, end, next);
        if remainder == Remainder::Overlapped {
            let values = self.values();
            self.machine.compare_and_jump(last_start, Test::Less, Source::Constant(0), next, &values);
        }
        if let Some(budget) = self.budget {
            let whole = self.machine.immediate(Frame::WORK_TO_GIVE_UP);
            self.machine.store_scalar(budget, whole);
        }
        self.machine.begin_constants();
        self.block.lanes = lanes;
        self.enter_stage();
        let (repeat, done) = (self.label(&[]), self.label(&[]));
        let outside = std::mem::replace(self.machine.frequency(), frequency);
        self.fall_into(repeat, &[]);
        if lanes > self.natural_lanes() && !self.program.regions.are_heavy() {
            self.machine.align();
        }
        let (before, progress) = (self.values(), self.block.iteration);
        match remainder {
            Remainder::Left => {}
            Remainder::Padded => {
                let left = self.machine.scalar(Sub, limit, progress.into());
                self.block.end = Some(self.machine.scalar_with(Min, left, lanes));
            }
            Remainder::Overlapped => {
                self.block.iteration = self.machine.scalar(Min, last_start, progress.into());
                self.block.first = Some(self.machine.scalar(Sub, progress, self.block.iteration.into()));
            }
        }
        let ((), given_up) = self.catching(|it| it.run_block(Some(finish)));
        self.pause_if_due(finish);
        self.compare_and_jump(goes_on, end, repeat);
        let after = self.values();
        self.machine.jump(done, &after);
        *self.machine.frequency() = outside;
        if let Some(label) = given_up {
            self.machine.bind(label);
            self.machine.mark_cold();
            self.machine.jump(done, &before);
        }
        self.take_up(done);
        self.leave_stage();
        self.machine.end_constants();
        self.fall_into(next, &[]);
    }

    /// `finish` ends the call, and takes the usual values. A block without an exit or a tail needs none.
    fn run_block(&mut self, finish: Option<Label>) {
        let regions = &self.program.regions;
        self.begin_block();
        self.steps(&regions.prologue);
        regions.head.iter().for_each(|head| self.head(head));
        self.steps(&regions.lanes);
        finish.into_iter().for_each(|finish| self.test_exit(finish));
        let (states, imports) = (self.next_state(), regions.tail.as_ref().map(|tail| self.imports(tail)));
        self.block.state = [states, self.store_all()].concat();
        regions
            .tail
            .iter()
            .zip(imports)
            .zip(finish)
            .for_each(|((tail, imports), finish)| self.tail(tail, &imports, finish));
        let count = self.block.end.map_or(Source::Constant(self.block.lanes.into()), Source::Reg);
        self.block.iteration = self.machine.scalar(Add, self.block.iteration, count);
    }

    fn begin_block(&mut self) {
        let lanes = self.machine.immediate(self.block.lanes.into());
        self.emitted
            .scalars
            .extend([(self.program.frame.start, self.block.iteration), (self.program.frame.lanes, lanes)]);
    }

    fn pause_if_due(&mut self, finish: Label) {
        let Some(budget) = self.budget else { return };
        let (left, mut values) = (self.machine.load_scalar(budget, 8, true), self.values());
        self.machine.compare(left, Source::Constant(Frame::WORK_TO_GIVE_UP - Frame::WORK_TO_PAUSE));
        let rest = self.machine.side_path(Test::NotGreater);
        values[0] = self.machine.scalar_with(Or, values[0], Entry::PAUSED);
        self.machine.jump(finish, &values);
        self.machine.bind(rest);
    }

    /// One block, of the iterations that are left before `limit` or before the exit that stopped the last stage.
    fn partial_stage(&mut self, limit: Reg) {
        let next = self.label(&[]);
        self.compare_and_jump(Test::NotLess, limit, next);
        self.findings.rules.insert(Rule::PartialBlock);
        self.machine.begin_constants();
        self.begin_block();
        let left = self.machine.scalar(Sub, limit, self.block.iteration.into());
        let mut count = self.machine.scalar_with(Min, left, self.block.lanes);
        self.activate(count);
        if let Some(exit) = self.program.exit {
            let before_exit = self.iterations_before(exit);
            count = self.machine.scalar(Min, count, before_exit.into());
            self.activate(count);
        }
        self.block.state = [self.next_state(), self.store_all()].concat();
        self.block.iteration = self.machine.scalar(Add, count, self.block.iteration.into());
        self.machine.end_constants();
        self.fall_into(next, &[]);
    }

    fn test_exit(&mut self, finish: Label) {
        let program = self.program;
        let Some(exit) = program.exit else { return };
        let any = self.test_any(exit, false);
        // With nothing to commit for the lanes before the exit, it is enough to count them.
        if program.states.is_empty()
            && program.stores.is_empty()
            && program.regions.are_empty()
            && self.block.lanes <= self.natural_lanes()
        {
            self.findings.rules.insert(Rule::CountedExit);
            let rest = self.machine.side_path(any);
            let before = self.on_side_path(|writer| writer.iterations_before(exit));
            let progress = self.machine.scalar(Add, before, self.block.iteration.into());
            self.machine.jump(finish, &[progress]);
            self.machine.bind(rest);
        } else {
            let label = self.give_up();
            self.machine.jump_if(any, label, &[]);
        }
    }
}
