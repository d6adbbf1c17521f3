//! The steps of a block's regions.

mod arrange;
mod one_block;
mod repeat;
mod scalar;
mod serial;

use hotstub_ir::BinaryOp;
use hotstub_ir::Node;
use hotstub_lanes::{LaneOp, Operand, Step, Sweep};

pub use self::repeat::{PASSES_AT_ONCE, Turn};
pub use self::serial::SELECTED_SHARE;
use crate::writer::Writer;
use crate::{Reg, Source, Test};

impl Writer<'_> {
    pub fn steps(&mut self, steps: &[Step<Operand>]) {
        steps.iter().for_each(|step| self.step(step));
    }

    fn step(&mut self, step: &Step<Operand>) {
        match *step {
            Step::Stop(Operand::Lanes(mask)) => {
                let (any, label) = (self.test_any(mask, false), self.give_up());
                self.machine.jump_if(any, label, &[]);
            }
            Step::Stop(Operand::Shared(condition)) => {
                let label = self.give_up();
                self.jump_when(condition, label);
            }
            Step::Spend(work) => {
                let (work, label, budget) = (self.source(work), self.give_up(), self.budget.expect("it pauses"));
                let left = self.machine.load_scalar(budget, 8, true);
                let left = self.machine.scalar(BinaryOp::Sub, left, work);
                self.machine.compare_and_jump(left, Test::Less, Source::Constant(0), label, &[]);
                self.machine.store_scalar(budget, left);
            }
            Step::Read(node, from) => {
                let (place, bits) = (self.address(from), from.elem.bits());
                let reg = match self.program.find(LaneOp::Splat(node), bits) {
                    // Lanes get it straight from memory. Scalar code takes it from them, so that it is read only once.
                    Some(splat) => {
                        let everywhere = self.machine.load_everywhere(place, bits);
                        self.emitted.values.insert((splat, 0), everywhere);
                        self.first_element(everywhere, from.elem)
                    }
                    None => self.load_element(place, from.elem),
                };
                self.emitted.scalars.insert(node, reg);
            }
            Step::Let(node, value) => {
                let reg = self.scalar(value);
                self.emitted.scalars.insert(node, reg);
            }
            Step::Write { to, value, when } => {
                let (place, value) = (self.address(to), self.scalar(value));
                self.only_if(when, |it| it.store_low_bytes(place, value, to.elem.size()));
            }
            Step::Widen(numbers, lanes) => self.number_lanes(numbers, lanes),
            Step::Fetch(ref transfer) => self.fetch(transfer),
            Step::Put(ref transfer, when) => self.put(transfer, when),
            Step::Arrange(variable, ref sources) => self.arrange(variable, sources),
            Step::Prefetch(from) => {
                let place = self.address(from);
                self.machine.prefetch(place);
            }
            Step::Compute(value) => _ = self.registers([value].into_iter()),
            Step::Loop(ref repeat) => self.repeat(repeat),
            Step::Sweep(ref sweep) => {
                let results = self.sweep(sweep, None);
                for (&result, reg) in sweep.results.iter().zip(results) {
                    let ty = self.program.graph.ty(result);
                    let reg = if ty.is_float() { self.machine.in_first_lane(reg.view(ty.bits() / 8)) } else { reg };
                    self.emitted.scalars.insert(result, reg);
                }
            }
            Step::Leave(..) => unreachable!("a loop handles its own ways out"),
        }
    }

    /// What `emit` computes is known only within it.
    fn only_if(&mut self, condition: Node, emit: impl FnOnce(&mut Self)) {
        if self.program.graph.as_constant(condition) == Some(1) {
            return emit(self);
        }
        let (holds, skip) = (self.test(condition), self.machine.label(&[]));
        self.machine.jump_if(!holds, skip, &[]);
        self.on_side_path(emit);
        self.machine.fall_into(skip, &[]);
    }

    fn sweep(&mut self, sweep: &Sweep, accumulators: Option<&[Reg]>) -> Vec<Reg> {
        let [arrays, scalars] =
            [&sweep.arrays, &sweep.scalars].map(|nodes| Vec::from_iter(nodes.iter().map(|&it| self.scalar(it))));
        let (count, program) = (self.source(sweep.count), &self.program.sweeps[sweep.plan]);
        let mut writer = Writer::new(program, Some(sweep.plan), self.machine, self.findings, &arrays, &scalars);
        let (progress, results) = writer.call(&writer.stages(), count, accumulators);
        self.emitted.scalars.insert(sweep.progress, progress);
        results
    }
}
