//! A block of which only the first iterations run. Predicates make that one step instead of a cascade.
//!
//! Idle lanes load and store nothing, and give a reduction or a scan its identity. Other carried values have none, and
//! streams that are shuffled would need their masks shuffled too, so kernels with those keep the cascade.

use hotstub_ir::BinaryOp;
use hotstub_lanes::{Lane, Placement, State};

use crate::Reg;
use crate::writer::Writer;
use crate::{BitOp, Mask, Shape, low_bits};

impl Writer<'_> {
    pub fn can_run_partial_blocks(&self) -> bool {
        let is_in_lane_order =
            self.program.streams().iter().all(|&stream| stream.is_contiguous() && !self.is_reversed(stream));
        self.machine.has_predicates()
            && self.machine.masks_memory(8)
            && self.program.regions.are_empty()
            && is_in_lane_order
            && self
                .program
                .stores
                .iter()
                .all(|store| store.values.len() == 1 && store.placement != Placement::Overwriting)
            && self.program.expansions().next().is_none()
            && self.program.states.iter().all(|state| matches!(state, State::Reduce { .. } | State::Scan { .. }))
    }

    /// Limits the block to its first `count` iterations, at most 64. Lanes that were computed stay valid.
    pub fn activate(&mut self, count: Reg) {
        let bits = if self.is_descending {
            let lanes = self.machine.immediate(self.block.lanes.into());
            let idle = self.machine.scalar(BinaryOp::Sub, lanes, count.into());
            let idle = self.machine.bits(BitOp::OnesBelow, idle);
            self.machine.scalar_with(BinaryOp::Xor, idle, low_bits(self.block.lanes))
        } else {
            self.machine.bits(BitOp::OnesBelow, count)
        };
        self.block.active = Some(self.machine.byte_mask(bits, self.shape(8)));
        self.emitted.scans.clear();
    }

    /// Which of the lanes from `first` on run, unless all do.
    pub fn active_from(&mut self, first: u32, shape: Shape) -> Option<Mask> {
        self.block.active.map(|active| self.machine.widen_mask(active, 8, first, shape))
    }

    /// A part with `filler` in the lanes that do not run.
    pub fn only_active(&mut self, lanes: Reg, bits: u32, part: u32, filler: i64) -> Reg {
        let shape = self.shape(bits);
        let Some(active) = self.active_from(part * shape.count, shape) else { return lanes };
        let filler = self.machine.splat(bits, filler, lanes.bytes);
        self.machine.select(bits, active, lanes, filler)
    }

    pub fn active_parts(&mut self, lane: Lane, filler: i64) -> Vec<Reg> {
        let bits = self.program.bits(lane);
        (0..).zip(self.all_parts(lane)).map(|(part, lanes)| self.only_active(lanes, bits, part, filler)).collect()
    }
}
