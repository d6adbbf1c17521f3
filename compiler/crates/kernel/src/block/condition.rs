//! Lanes of conditions.

use hotstub_ir::BinaryOp;
use hotstub_lanes::{Lane, LaneOp};

use crate::Reg;
use crate::writer::Writer;
use crate::{BitOp, Mask, Shape, Test};

impl Writer<'_> {
    pub fn mask(&mut self, lane: Lane, part: u32) -> Mask {
        let (scope, part) = (self.scope_of(lane), if self.program.op(lane).is_shared() { 0 } else { part });
        let mask = self.in_scope(scope, |it| {
            let mask = it.emitted.masks.get(&(lane, part)).copied().unwrap_or_else(|| it.compute_mask(lane, part));
            *it.emitted.masks.entry((lane, part)).or_insert(mask)
        });
        if self.machine.has_predicates() {
            mask
        } else {
            Mask { reg: mask.reg.view(self.shape_of(lane).register_bytes()), ..mask }
        }
    }

    pub fn all_masks(&mut self, lane: Lane) -> Vec<Mask> {
        self.parts(self.program.bits(lane)).map(|part| self.mask(lane, part)).collect()
    }

    fn compute_mask(&mut self, lane: Lane, part: u32) -> Mask {
        let (program, shape) = (self.program, self.shape_of(lane));
        self.findings.rules |= program.rules(lane);
        match program.op(lane) {
            LaneOp::Uniform(flag) => {
                let flag = self.scalar(flag);
                self.machine.uniform_mask(flag)
            }
            LaneOp::Bit { pointer, region_bytes, first } => self.bitmap(pointer, region_bytes, first, part),
            LaneOp::Not(mask) => !self.mask(mask, part),
            LaneOp::Resize(from) if program.bits(from) < shape.bits => {
                let (first, whole) = (part * shape.count, self.shape_of(from).count);
                let narrow = self.mask(from, first / whole);
                self.machine.widen_mask(narrow, program.bits(from), first % whole, shape)
            }
            LaneOp::Resize(from) => {
                let (low, high) = self.halves(shape, part, |it, part| it.mask(from, part));
                self.machine.narrow_masks(low, high, self.shape_of(from))
            }
            LaneOp::TestTable { table, outcomes, index } => self.test_table(table, outcomes, index, part),
            LaneOp::Compare(condition, order, x, y) => {
                let (left, right) = (self.value(x, part), self.value(y, part));
                let x_last = matches!(program.op(y), LaneOp::Splat(_) | LaneOp::Before(_));
                self.machine.compare_lanes((condition, order), shape.bits, [left, right], x_last)
            }
            LaneOp::Logic(op, x, y) => {
                let (x, y) = (self.mask(x, part), self.mask(y, part));
                match op {
                    BinaryOp::And => self.machine.both(x, y),
                    BinaryOp::Or => self.machine.either(x, y),
                    _ => self.machine.differ(x, y),
                }
            }
            op => unreachable!("{op:?} is no mask"),
        }
    }

    /// Compares so that the returned test says whether the mask, or else its negation, holds anywhere in the block.
    pub fn test_any(&mut self, mask: Lane, is_negated: bool) -> Test {
        let mut any: Vec<Mask> = Vec::new();
        // Pairs are joined as soon as they exist, since mask registers are few.
        for part in self.parts(self.program.bits(mask)) {
            let next = self.mask(mask, part);
            let earlier = any.split_off(any.len() - part.trailing_ones() as usize);
            any.push(
                earlier.into_iter().rfold(if is_negated { !next } else { next }, |x, y| self.machine.either(y, x)),
            );
        }
        let any = self.tree(&any, &mut |machine, x, y| machine.either(x, y));
        self.machine.test_any(any, self.shape_of(mask))
    }

    /// One bit for each lane of at most 64, from the masks of their parts.
    pub fn lane_bits(&mut self, masks: &[Mask], shape: Shape) -> Reg {
        let placed = Vec::from_iter((0..).zip(masks).map(|(part, &mask)| {
            let bits = self.machine.mask_bits(mask, shape);
            if part == 0 { bits } else { self.machine.scalar_with(BinaryOp::Shl, bits, part * shape.count) }
        }));
        self.tree(&placed, &mut |machine, x, y| machine.scalar(BinaryOp::Or, x, y.into()))
    }

    /// The same for a block of at most 64.
    pub fn selected_lanes(&mut self, mask: Lane) -> Reg {
        let masks = self.all_masks(mask);
        self.lane_bits(&masks, self.shape_of(mask))
    }

    /// How many of the iterations of such a block come before the first for which the mask holds.
    pub fn iterations_before(&mut self, mask: Lane) -> Reg {
        let lanes = self.selected_lanes(mask);
        if !self.is_descending {
            return self.machine.bits(BitOp::TrailingZeros, lanes);
        }
        let zeros = self.machine.bits(BitOp::LeadingZeros, lanes);
        self.machine.scalar_with(BinaryOp::Sub, zeros, 64 - self.block.lanes)
    }
}
