//! The function that runs one of `Math`'s routines for a [`Batch`].

use hotstub_ir::Batch;

use crate::{Machine, Mem, Reg};

/// The code for [`Routine::batched`](hotstub_ir::Routine), and what goes with it. It reads the routine's own tables.
pub struct BatchedRoutine {
    pub code: Vec<u8>,
    pub batch_step: u32,
    /// How many paths are in lanes.
    pub paths: usize,
    pub scalar_cycles: f64,
    pub batched_cycles: f64,
}

impl BatchedRoutine {
    /// For the estimates: what a call costs by itself, and what a routine takes whose code is unknown.
    pub const CALL_CYCLES: f64 = 8.0;
    const UNKNOWN_CYCLES: f64 = 40.0;

    /// For code that calls the routine for each lane.
    pub fn calling(code: Vec<u8>, batch_step: u32) -> Self {
        let cycles = Self::CALL_CYCLES + Self::UNKNOWN_CYCLES;
        BatchedRoutine { code, batch_step, paths: 0, scalar_cycles: cycles, batched_cycles: cycles }
    }
}

impl dyn Machine + '_ {
    /// `lanes` has a bit for each lane of the batch for which the routine at `scalar` is to be called.
    pub fn call_for_lanes(&mut self, batch: Reg, lanes: Reg, (scalar, arity): (usize, usize)) {
        self.each_set_bit(lanes, &[], |machine, _, lane| {
            let place = |offset: u32| Mem::at(batch).indexed(lane, 8).plus(offset);
            let arguments = Vec::from_iter((0..arity).map(|it| machine.load(place(Batch::argument_offset(it)), 8)));
            let result = machine.call_with_doubles(scalar, &arguments, 0.0);
            machine.store(place(Batch::RESULTS_OFFSET), result, 8);
            Vec::new()
        });
    }
}
