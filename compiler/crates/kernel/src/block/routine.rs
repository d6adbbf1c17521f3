//! Calls of `Math`'s routines. One call takes all lanes of a block, since it costs every vector register.

use hotstub_ir::{Batch, MathFunction, Rule};
use hotstub_lanes::Lane;

use crate::Reg;
use crate::writer::Writer;

impl Writer<'_> {
    pub(super) fn call_routine(&mut self, lane: Lane, function: MathFunction, part: u32) -> Reg {
        let (routine, shape) = (self.program.graph.routine(function), self.shape(64));
        let operands = self.program.op(lane).operands().into_iter().zip(Batch::HARMLESS);
        let arguments = Vec::from_iter(operands.map(|(it, harmless)| self.active_parts(it, harmless.to_bits() as i64)));
        if self.block.lanes == 1 {
            return self.call_scalar_routine(function, &arguments.concat());
        }
        self.findings.rules.insert(Rule::BatchedRoutine);
        let batch = *self.batch.get_or_insert_with(|| self.machine.scratch(size_of::<Batch>() as u32));
        let mut results = Vec::new();
        for parts in Vec::from_iter(0..arguments[0].len()).chunks((Batch::LANES / shape.count) as usize) {
            let count = (parts.len() as u32 * shape.count).next_multiple_of(routine.batch_step);
            for (position, argument) in arguments.iter().enumerate() {
                let start = batch.plus(Batch::argument_offset(position));
                for (slot, &part) in (0..count / shape.count).zip(parts.iter().cycle()) {
                    self.machine.store(start.plus(slot * shape.used_bytes()), argument[part], shape.used_bytes());
                }
            }
            let passed = [self.machine.address_of(batch), self.machine.immediate(count.into())];
            self.machine.call(routine.batched, &passed, routine.batched_cycles * f64::from(count));
            let places = (0..parts.len() as u32).map(|slot| Batch::RESULTS_OFFSET + slot * shape.used_bytes());
            results.extend(places.map(|offset| self.machine.load(batch.plus(offset), shape.used_bytes())));
        }
        self.emitted.values.extend((0..).zip(&results).map(|(part, &result)| ((lane, part), result)));
        results[part as usize]
    }

    pub fn call_scalar_routine(&mut self, function: MathFunction, arguments: &[Reg]) -> Reg {
        self.findings.rules.insert(Rule::ScalarRoutine);
        let routine = self.program.graph.routine(function);
        self.machine.call_with_doubles(routine.scalar as usize, arguments, routine.scalar_cycles)
    }
}
