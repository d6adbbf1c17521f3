//! Lanes of conditions.

use hotstub_ir::{BinaryOp, Condition, Node, Op};
use iced_x86::{ConditionCode, Mnemonic};

use super::width::is_signed;
use super::{Lanes, table};
use crate::machine::{Arg, Reg};
use crate::simd::{Mask, Shape, Simd};

impl Lanes<'_> {
    /// The condition in one part of the block, laid out for lanes of `bits`.
    pub(super) fn mask(&mut self, node: Node, bits: u32, part: u32) -> Mask {
        let shape = self.shape(bits);
        let (node, is_negated) = if self.graph.varies(node) { self.graph.without_not(node) } else { (node, false) };
        let mask = if !self.graph.varies(node) {
            self.uniform_mask(node)
        } else if let Some(&known) = self.block.emitted.masks.get(&(node, bits, part)) {
            known
        } else {
            let mask = self.mask_at_any_width(node, shape, part);
            self.block.emitted.masks.insert((node, bits, part), mask);
            mask
        };
        let reg = if self.simd.is_wide() { mask.reg } else { mask.reg.view(shape.register_bytes()) };
        Mask { reg, is_inverted: mask.is_inverted != is_negated }
    }

    fn uniform_mask(&mut self, node: Node) -> Mask {
        self.uniform_masks.get(&node).copied().unwrap_or_else(|| {
            let mask = self.in_setup(|lanes| {
                let flag = lanes.scalar(node);
                lanes.simd.uniform_mask(flag)
            });
            self.uniform_masks.insert(node, mask);
            mask
        })
    }

    fn mask_at_any_width(&mut self, node: Node, shape: Shape, part: u32) -> Mask {
        let home = match self.graph.op(node) {
            Op::Compare(_, x, y) if self.block.table.is_some() => self.widths.comparison(self.graph, x, y),
            _ => self.widths.floor(node),
        };
        if home < shape.bits {
            let (first, whole) = (part * shape.count, self.shape(home).count);
            let narrow = self.mask(node, home, first / whole);
            return self.simd.widen_mask(narrow, home, first % whole, shape);
        }
        if home > shape.bits {
            let (low, high) = self.halves(shape, part, |lanes, part| lanes.mask(node, 2 * shape.bits, part));
            return self.simd.narrow_masks(low, high, self.shape(2 * shape.bits));
        }
        let tested_table = table::tested_table(self.plan, node, self.simd.isa).filter(|_| self.block.table.is_none());
        match (self.graph.op(node), tested_table) {
            (_, Some(load)) => self.test_table(node, load, part),
            (Op::Compare(condition, x, y), _) => self.compare(condition, x, y, shape.bits, part),
            (Op::Binary(op, x, y), _) => {
                let (x, y) = (self.mask(x, shape.bits, part), self.mask(y, shape.bits, part));
                match op {
                    BinaryOp::And => self.simd.both(x, y),
                    BinaryOp::Or => self.simd.either(x, y),
                    _ => self.simd.differ(x, y),
                }
            }
            (op, _) => unreachable!("{op:?} is not a varying condition"),
        }
    }

    fn compare(&mut self, condition: Condition, x: Node, y: Node, bits: u32, part: u32) -> Mask {
        let graph = self.graph;
        let (left, right) = (self.value(x, bits, part), self.value(y, bits, part));
        let x_last = !graph.varies(y) || matches!(graph.op(y), Op::Phi(_));
        if graph.ty(x).is_float() {
            return self.simd.compare_floats(condition, bits, left, right, x_last);
        }
        let range = graph.stamp(x).union(graph.stamp(y));
        self.simd.compare_integers_ordered(condition, bits, is_signed(range, bits), left, right, x_last)
    }

    /// Sets the flags so that the returned condition says whether the node holds anywhere in the block.
    pub fn test_any(&mut self, node: Node) -> ConditionCode {
        let bits = self.widths.floor(node);
        let mut any: Vec<Mask> = Vec::new();
        // Pairs are joined as soon as they exist, since mask registers are few.
        for part in self.parts(bits) {
            any.push(self.mask(node, bits, part));
            for _ in 0..part.trailing_ones() {
                let pair = any.split_off(any.len() - 2);
                any.push(self.simd.either(pair[0], pair[1]));
            }
        }
        self.simd.test_any(any[0], self.shape(bits))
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

    /// How many of the iterations of a block of at most 64 come before the first for which the node holds.
    pub fn iterations_before(&mut self, node: Node) -> Reg {
        let bits = self.widths.floor(node);
        let masks: Vec<Mask> = self.parts(bits).map(|part| self.mask(node, bits, part)).collect();
        let lanes = self.lane_bits(&masks, self.shape(bits));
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
