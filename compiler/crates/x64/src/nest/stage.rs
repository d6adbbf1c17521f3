//! The loops over blocks, and over the lanes of a head or a tail.

use hotstub_ir::{Entry, Node};
use hotstub_vectorize::nest::{Code, Ending, Entries, Head, NestPlan, Stage};
use iced_x86::ConditionCode::{self, e, g, ge, l, le};
use iced_x86::Mnemonic::{Cmovl, Cmp, Mov, Or, Shl, Sub};

use super::Emitter;
use crate::machine::{Arg, Label, Mem, Reg};

/// What lasts from block to block is on the stack, so that giving up takes no values along.
#[derive(Clone, Copy)]
struct Frame {
    count: Mem,
    progress: Mem,
    /// The block's lanes from `first` and before `end` have iterations to run.
    first: Mem,
    end: Mem,
    /// A word for each of the plan's ordered values.
    ordered: Mem,
    /// Takes what to add to the progress.
    finish: Label,
}

impl<'a> Emitter<'a> {
    /// Returns the kernel's result.
    pub(super) fn kernel(&mut self) -> Reg {
        let (plan, count) = (self.plan, self.argument(self.count_position()));
        let code = &mut self.simd.code;
        let (slots, zero) = (code.scratch(32 + 8 * plan.ordered.len() as u32), code.immediate(0));
        let [count_slot, progress, first, end] = [0, 8, 16, 24].map(|offset| slots.plus(offset).sized(8));
        let frame =
            Frame { count: count_slot, progress, first, end, ordered: slots.plus(32), finish: code.label(&[zero]) };
        let count = code.general32(Mov, &[count.view(4).into()]);
        self.put(frame.count, count);
        self.put(frame.progress, zero);
        for (position, phi) in (0..).zip(&plan.ordered) {
            self.scoped(|it| it.store_scalar(frame.ordered.plus(8 * position), phi.first));
        }
        plan.stages.iter().for_each(|stage| self.scoped(|it| it.stage(stage, frame)));
        let zero = self.simd.code.immediate(0);
        let flags = self.simd.code.fall_into(frame.finish, &[zero])[0];
        let result = self.simd.code.update(Or, flags, &[frame.progress.into()]);
        self.add_results(result, frame)
    }

    fn add_results(&mut self, result: Reg, frame: Frame) -> Reg {
        let entry = &self.plan.entry;
        if entry.returns_through_memory() {
            let array = self.argument(self.count_position() - 1);
            for offset in (0..).step_by(8).take(entry.results.len()) {
                let value = self.get(frame.ordered.plus(offset));
                self.put(Mem::at(array).plus(offset), value);
            }
        } else if !entry.results.is_empty() {
            let value = self.simd.code.general32(Mov, &[frame.ordered.into()]);
            let upper = self.simd.code.update(Shl, value, &[Arg::Imm(32)]);
            return self.simd.code.update(Or, upper, &[result.into()]);
        }
        result
    }

    pub(super) fn get(&mut self, from: Mem) -> Reg {
        self.simd.code.general(Mov, &[from.into()])
    }

    fn put(&mut self, to: Mem, value: Reg) {
        self.simd.code.effect(Mov, &[to.into(), value.into()]);
    }

    pub(super) fn offset(&mut self, value: Reg, by: impl Into<i64>) -> Reg {
        self.simd.code.address_of(Mem::at(value).plus(by))
    }

    fn jump_if(&mut self, x: Reg, condition: ConditionCode, y: impl Into<Arg>, label: Label) {
        self.simd.code.compare_and_jump(x, condition, y.into(), label, &[]);
    }

    fn maximum(&mut self, x: Reg, y: Reg) -> Reg {
        self.simd.code.effect(Cmp, &[x.into(), y.into()]);
        self.simd.code.update(Cmovl, x, &[y.into()])
    }

    fn finish(&mut self, frame: Frame, flags: u32) {
        let flags = self.simd.code.immediate(flags.into());
        self.simd.code.jump(frame.finish, &[flags]);
    }

    fn stage(&mut self, stage: &'a Stage, frame: Frame) {
        let budget = self.simd.code.immediate(NestPlan::WORK_TO_GIVE_UP);
        self.put(self.budget, budget);
        self.tables = stage.tables.iter().map(|_| self.simd.code.scratch(8 * stage.iterations)).collect();
        let (again, next) = (self.simd.code.label(&[]), self.simd.code.label(&[]));
        self.simd.code.fall_into(again, &[]);
        self.give_up = Some(next);
        let start = self.begin_block(stage, frame, next);
        self.run(&stage.prologue);
        if let Some(head) = &stage.head {
            self.head(head, stage, frame, start);
        }
        if let Some(lanes) = &stage.lanes {
            self.parts = stage.iterations / self.plan.part_lanes;
            self.across = Some((self.plan.iteration, start));
            self.run(lanes);
            self.exports(lanes, stage);
            self.write_lanes(&lanes.writes);
            (self.parts, self.across) = (1, None);
        }
        match &stage.tail {
            Some(tail) if stage.lanes.is_some() => self.tail(tail, &stage.next, frame, start),
            tail => {
                if let Some(tail) = tail {
                    let values = self.load_ordered(frame);
                    self.iteration(tail, &stage.next, frame, start, &values);
                }
                let progress = self.offset(start, stage.iterations);
                self.put(frame.progress, progress);
            }
        }
        let code = &mut self.simd.code;
        let budget = code.general(Mov, &[self.budget.into()]);
        let budget = code.update(Sub, budget, &[Arg::Imm(stage.work.max(1))]);
        self.put(self.budget, budget);
        self.jump_if(budget, g, Arg::Imm(NestPlan::WORK_TO_GIVE_UP - NestPlan::WORK_TO_PAUSE), again);
        self.finish(frame, Entry::PAUSED);
        self.simd.code.bind(next);
    }

    /// Returns the number of the iteration in the first lane.
    fn begin_block(&mut self, stage: &Stage, frame: Frame, next: Label) -> Reg {
        let (progress, count) = (self.get(frame.progress), self.get(frame.count));
        let last_start = self.offset(count, -i64::from(stage.iterations));
        let (mut start, mut end) = (progress, self.simd.code.immediate(stage.iterations.into()));
        let (is_over, limit) = if stage.ending == Ending::Whole { (g, last_start) } else { (ge, count) };
        self.jump_if(progress, is_over, limit, next);
        match stage.ending {
            Ending::Whole => {}
            Ending::Padded => {
                let left = self.simd.code.update(Sub, count, &[progress.into()]);
                end = self.simd.code.minimum(left, end);
            }
            Ending::Overlapping => {
                self.jump_if(last_start, l, Arg::Imm(0), next);
                start = self.simd.code.minimum(last_start, progress);
            }
        }
        if stage.lanes.is_some() && stage.tail.is_some() {
            let first = self.simd.code.update(Sub, progress, &[start.into()]);
            self.put(frame.first, first);
            self.put(frame.end, end);
        }
        self.known.scalars.extend([(self.plan.start, start), (self.plan.progress, progress)]);
        start
    }

    fn run(&mut self, code: &'a Code) {
        self.code = code;
        self.steps(&code.steps);
    }

    fn exports(&mut self, code: &Code, stage: &Stage) {
        for &table in &code.exports {
            match (stage.tables[table], self.lane) {
                (Entries::Values(node), None) => self.store_vector(self.tables[table], node),
                (Entries::Values(node), Some(lane)) => {
                    self.store_scalar(self.tables[table].indexed(lane, self.size(node)), node)
                }
                (Entries::Addresses(array, elem, index), lane) => {
                    let address = self.element_address(array, Some(elem), index);
                    self.put(self.tables[table].indexed(lane.expect("only a head finds rows"), 8), address);
                }
            }
        }
    }

    /// Every lane gets entries that have been checked: a spare one those of the nearest lane that has an iteration.
    fn head(&mut self, head: &'a Head, stage: &Stage, frame: Frame, start: Reg) {
        let no_block = self.give_up();
        let mut values = vec![self.simd.code.immediate(0)];
        values.extend(head.least.iter().map(|_| self.simd.code.immediate(i64::MAX)));
        let (again, done) = (self.simd.code.label(&values), self.simd.code.label(&values));
        let values = self.simd.code.fall_into(again, &values);
        let (lane, end) = (values[0], self.get(frame.end));
        let last = self.offset(end, -1);
        let mut meant = self.simd.code.minimum(last, lane);
        if stage.ending == Ending::Overlapping {
            let first = self.get(frame.first);
            meant = self.maximum(meant, first);
        }
        self.lane = Some(lane);
        let (next, cut) = self.catching(|it| {
            it.scoped(|it| {
                it.set_iteration(start, meant);
                it.run(&head.code);
                head.distinct.iter().for_each(|&(object, table)| it.require_new(object, table, frame, meant));
                it.exports(&head.code, stage);
                let mut next = vec![it.offset(lane, 1)];
                for (&so_far, &(_, value)) in values[1..].iter().zip(&head.least) {
                    let value = it.scalar(value);
                    next.push(it.simd.code.minimum(so_far, value));
                }
                next
            })
        });
        self.lane = None;
        self.simd.code.compare_and_jump(next[0], l, Arg::Imm(stage.iterations.into()), again, &next);
        self.simd.code.jump(done, &next);
        if let Some(cut) = cut {
            self.simd.code.bind(cut);
            self.simd.code.block().is_cold = true;
            self.jump_if(meant, le, frame.first, no_block);
            self.put(frame.end, meant);
            self.simd.code.jump(again, &values);
        }
        let least = self.simd.code.bind(done);
        self.known.scalars.extend(head.least.iter().map(|&(variable, _)| variable).zip(least[1..].iter().copied()));
    }

    fn set_iteration(&mut self, start: Reg, lane: Reg) {
        let number = self.simd.code.address_of(Mem::at(start).indexed(lane, 1));
        self.known.scalars.insert(self.plan.iteration, number);
    }

    /// Gives up if a table has the object at a lane before `lane`.
    fn require_new(&mut self, object: Node, table: usize, frame: Frame, lane: Reg) {
        let (object, repeated, first) = (self.scalar(object), self.give_up(), self.get(frame.first));
        let (again, done) = (self.simd.code.label(&[first]), self.simd.code.label(&[]));
        self.jump_if(first, ge, lane, done);
        let other = self.simd.code.fall_into(again, &[first])[0];
        self.jump_if(object, e, self.tables[table].indexed(other, 8), repeated);
        let next = self.offset(other, 1);
        self.simd.code.compare_and_jump(next, l, lane.into(), again, &[next]);
        self.simd.code.fall_into(done, &[]);
    }

    fn load_ordered(&mut self, frame: Frame) -> Vec<Reg> {
        let phis = (0..).zip(&self.plan.ordered);
        phis.map(|(position, phi)| self.load_scalar(frame.ordered.plus(8 * position), self.graph.ty(phi.node)))
            .collect()
    }

    /// A lane at which it gives up ends the call: the lanes before it are complete.
    fn tail(&mut self, tail: &'a Code, next: &[Node], frame: Frame, start: Reg) {
        let values = [vec![self.get(frame.first)], self.load_ordered(frame)].concat();
        let (again, done) = (self.simd.code.label(&values), self.simd.code.label(&[]));
        let values = self.simd.code.fall_into(again, &values);
        let number = self.simd.code.address_of(Mem::at(start).indexed(values[0], 1));
        self.lane = Some(values[0]);
        let (ordered, stop) = self.catching(|it| it.iteration(tail, next, frame, number, &values[1..]));
        self.lane = None;
        let progress = self.offset(number, 1);
        self.put(frame.progress, progress);
        let next = [vec![self.offset(values[0], 1)], ordered].concat();
        self.simd.code.compare_and_jump(next[0], l, frame.end.into(), again, &next);
        self.simd.code.jump(done, &[]);
        if let Some(stop) = stop {
            self.simd.code.bind(stop);
            self.simd.code.block().is_cold = true;
            self.finish(frame, 0);
        }
        self.simd.code.bind(done);
    }

    /// The tail of one iteration. Returns the next ordered values, which it also stores.
    fn iteration(&mut self, tail: &'a Code, next: &[Node], frame: Frame, number: Reg, ordered: &[Reg]) -> Vec<Reg> {
        let phis = &self.plan.ordered;
        self.scoped(|it| {
            it.known.scalars.insert(it.plan.iteration, number);
            it.known.scalars.extend(phis.iter().map(|phi| phi.node).zip(ordered.iter().copied()));
            it.run(tail);
            tail.sweeps.iter().for_each(|sweep| it.sweep(sweep));
            it.write_scalars(&tail.writes);
            (0..).zip(next).for_each(|(position, &value)| it.store_scalar(frame.ordered.plus(8 * position), value));
            next.iter().map(|&value| it.scalar(value)).collect()
        })
    }
}
