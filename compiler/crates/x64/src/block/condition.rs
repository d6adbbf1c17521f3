//! Lanes of conditions.

use hotstub_ir::BinaryOp;
use hotstub_lanes::{Invariant, Lane, LaneOp, Order};
use iced_x86::{ConditionCode, Mnemonic};

use super::BlockWriter;
use crate::machine::{Arg, Reg};
use crate::simd::{Mask, Shape, Simd};

impl BlockWriter<'_> {
    pub(super) fn mask(&mut self, lane: Lane, part: u32) -> Mask {
        let mask =
            self.block.emitted.masks.get(&(lane, part)).copied().unwrap_or_else(|| self.compute_mask(lane, part));
        self.block.emitted.masks.insert((lane, part), mask);
        if self.simd.is_wide() {
            mask
        } else {
            Mask { reg: mask.reg.view(self.shape_of(lane).register_bytes()), ..mask }
        }
    }

    pub(super) fn all_masks(&mut self, lane: Lane) -> Vec<Mask> {
        self.parts(self.program.bits(lane)).map(|part| self.mask(lane, part)).collect()
    }

    fn uniform_mask(&mut self, flag: Invariant) -> Mask {
        self.uniform_masks.get(&flag).copied().unwrap_or_else(|| {
            let mask = self.in_setup(|it| {
                let flag = it.scalar(flag);
                it.simd.uniform_mask(flag)
            });
            self.uniform_masks.insert(flag, mask);
            mask
        })
    }

    fn compute_mask(&mut self, lane: Lane, part: u32) -> Mask {
        let (program, shape) = (self.program, self.shape_of(lane));
        self.rules |= program.rules(lane);
        match program.op(lane) {
            LaneOp::Uniform(flag) => self.uniform_mask(flag),
            LaneOp::Bit { pointer, region_bytes, first } => self.bitmap(pointer, region_bytes, first, part),
            LaneOp::Not(mask) => !self.mask(mask, part),
            LaneOp::Resize(from) if program.bits(from) < shape.bits => {
                let (first, whole) = (part * shape.count, self.shape_of(from).count);
                let narrow = self.mask(from, first / whole);
                self.simd.widen_mask(narrow, program.bits(from), first % whole, shape)
            }
            LaneOp::Resize(from) => {
                let (low, high) = self.halves(shape, part, |it, part| it.mask(from, part));
                self.simd.narrow_masks(low, high, self.shape_of(from))
            }
            LaneOp::TestTable { table, outcomes, index } => self.test_table(table, outcomes, index, part),
            LaneOp::Compare(condition, order, x, y) => {
                let (left, right) = (self.value(x, part), self.value(y, part));
                let x_last = matches!(program.op(y), LaneOp::Splat(_) | LaneOp::Before(_));
                if order == Order::Float {
                    return self.simd.compare_floats(condition, shape.bits, left, right, x_last);
                }
                self.simd.compare_integers_ordered(condition, shape.bits, order == Order::Signed, left, right, x_last)
            }
            LaneOp::Logic(op, x, y) => {
                let (x, y) = (self.mask(x, part), self.mask(y, part));
                match op {
                    BinaryOp::And => self.simd.both(x, y),
                    BinaryOp::Or => self.simd.either(x, y),
                    _ => self.simd.differ(x, y),
                }
            }
            op => unreachable!("{op:?} is no mask"),
        }
    }

    /// Sets the flags so that the returned condition says whether the mask holds anywhere in the block.
    pub fn test_any(&mut self, mask: Lane) -> ConditionCode {
        let mut any: Vec<Mask> = Vec::new();
        // Pairs are joined as soon as they exist, since mask registers are few.
        for part in self.parts(self.program.bits(mask)) {
            any.push(self.mask(mask, part));
            for _ in 0..part.trailing_ones() {
                let pair = any.split_off(any.len() - 2);
                any.push(self.simd.either(pair[0], pair[1]));
            }
        }
        self.simd.test_any(any[0], self.shape_of(mask))
    }

    /// One bit for each lane of a block of at most 64, from the masks of its parts.
    pub(super) fn lane_bits(&mut self, masks: &[Mask], shape: Shape) -> Reg {
        let placed: Vec<Reg> = (0..)
            .zip(masks)
            .map(|(part, &mask)| {
                let bits = self.simd.mask_bits(mask, shape);
                if part == 0 {
                    bits
                } else {
                    self.simd.code.update(Mnemonic::Shl, bits, &[Arg::Imm((part * shape.count).into())])
                }
            })
            .collect();
        self.tree(&placed, &mut |simd: &mut Simd, x, y| simd.code.update(Mnemonic::Or, x, &[y.into()]))
    }

    /// How many of the iterations of a block of at most 64 come before the first for which the mask holds.
    pub fn iterations_before(&mut self, mask: Lane) -> Reg {
        let masks = self.all_masks(mask);
        let lanes = self.lane_bits(&masks, self.shape_of(mask));
        if !self.is_descending {
            return self.simd.code.general(Mnemonic::Tzcnt, &[lanes.into()]);
        }
        let zeros = self.simd.code.general(Mnemonic::Lzcnt, &[lanes.into()]);
        self.simd.code.update(Mnemonic::Sub, zeros, &[Arg::Imm((64 - self.block.lanes).into())])
    }

    /// Emits code on a side path, whose values the main path must not reuse.
    pub fn on_side_path<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let emitted = self.block.emitted.clone();
        let result = emit(self);
        self.block.emitted = emitted;
        result
    }
}
