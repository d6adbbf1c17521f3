//! Values that differ between lanes, each at the width of its type.

use hotstub_ir::{BinaryOp, Node, Op, Rejection, Ty, UnaryOp};
use iced_x86::ConditionCode;

use super::Emitter;
use crate::machine::Reg;
use crate::simd::{Mask, lane_bytes};

impl Emitter<'_> {
    pub(super) fn vector(&mut self, node: Node, part: u32) -> Reg {
        let bytes = self.shape(self.graph.ty(node).bits()).register_bytes();
        if !self.is_vector(node) {
            return self.spread(node).view(bytes);
        }
        if let Some(&known) = self.known.vectors.get(&(node, part)) {
            return known;
        }
        let reg = self.compute_vector(node, part).view(bytes);
        self.known.vectors.insert((node, part), reg);
        reg
    }

    fn spread(&mut self, node: Node) -> Reg {
        let bits = self.graph.ty(node).bits();
        if let Some(value) = self.graph.as_constant(node) {
            return self.simd.splat(bits, value, self.simd.vector_bytes());
        }
        self.known.spread.get(&node).copied().unwrap_or_else(|| {
            let scalar = self.scalar(node);
            let reg = self.known.spread.get(&node).copied().unwrap_or_else(|| self.simd.broadcast(bits, scalar));
            self.known.spread.insert(node, reg);
            reg
        })
    }

    /// Computes what a loop will use in its lanes.
    pub(super) fn spread_for_loop(&mut self, node: Node) {
        for part in 0..self.parts {
            if self.is_condition(node) {
                self.mask(node, self.widest_bits(), part);
            } else {
                self.vector(node, part);
            }
        }
    }

    fn compute_vector(&mut self, node: Node, part: u32) -> Reg {
        let (op, bits) = (self.graph.op(node), self.graph.ty(node).bits());
        if let Some(imported) = self.import_vector(node, part) {
            return imported;
        }
        match (op, self.across) {
            (_, Some((counter, first))) if counter == node => {
                let steps = lane_bytes(32, (0..self.part_lanes).map(|lane| (part * self.part_lanes + lane).into()));
                let first = *self.known.spread.entry(node).or_insert_with(|| self.simd.broadcast(32, first));
                let steps = self.simd.code.pooled(&steps);
                let steps = self.simd.load(steps, 4 * self.part_lanes);
                self.simd.add(32, first.view(steps.bytes), steps)
            }
            (Op::Read(..), _) => self.read_vector(node, part),
            (Op::Select(condition, x, y), _) => {
                let (x, y, mask) = (self.vector(x, part), self.vector(y, part), self.mask(condition, bits, part));
                self.simd.select(bits, mask, x, y)
            }
            _ => {
                let mut operands = Vec::from_iter(op.operands().map(|operand| self.vector(operand, part)));
                if self.wants_first_operand_last(op) {
                    operands.swap(0, 1);
                }
                self.operate(node, &operands, self.part_lanes)
            }
        }
    }

    /// Only the last operand can come from memory, and which NaN comes of two is not specified. `MulHigh` takes its
    /// invariant there.
    fn wants_first_operand_last(&self, op: Op) -> bool {
        match op {
            Op::Binary(BinaryOp::Add | BinaryOp::Mul, x, _) => {
                matches!(self.graph.op(x), Op::Read(..)) && self.is_vector(x)
            }
            Op::Binary(BinaryOp::MulHigh, x, _) => !self.is_vector(x),
            _ => false,
        }
    }

    /// The node's operator, on `count` lanes.
    pub(super) fn operate(&mut self, node: Node, operands: &[Reg], count: u32) -> Reg {
        let (graph, simd, x) = (self.graph, &mut self.simd, operands[0]);
        let (ty, bits) = (graph.ty(node), graph.ty(node).bits());
        match graph.op(node) {
            Op::Fma(..) => simd.fma(bits, x, operands[1], operands[2]),
            Op::Binary(op, ..) if ty.is_float() => simd.float_op(op, bits, x, operands[1]),
            Op::Binary(op, _, amount) if op.is_shift() => match graph.as_constant(amount) {
                Some(amount) => simd.shift(op, bits, x, amount as u32 % bits),
                None => {
                    let amounts = simd.and_with(32, operands[1], (bits - 1).into());
                    let amounts = if bits == 64 {
                        simd.extend(amounts, 32, crate::simd::Shape { bits, count }, false)
                    } else {
                        amounts
                    };
                    simd.integer_op(op, bits, true, x, amounts)
                }
            },
            Op::Binary(op, ..) => simd.integer_op(op, bits, true, x, operands[1]),
            Op::Unary(UnaryOp::Convert | UnaryOp::Truncate, from) => self.convert(graph.ty(from), ty, x, count),
            Op::Unary(UnaryOp::Reinterpret, _) => x,
            Op::Unary(op, _) if ty.is_float() => simd.float_unary(op, bits, x),
            Op::Unary(op, _) => simd.integer_unary(op, bits, x),
            op => unreachable!("{op:?} is no operator"),
        }
    }

    fn convert(&mut self, from: Ty, to: Ty, x: Reg, count: u32) -> Reg {
        match (from, to) {
            (Ty::I32, Ty::I64) => self.simd.extend(x, 32, crate::simd::Shape { bits: 64, count }, true),
            (Ty::I64, Ty::I32) => self.simd.truncate(x, None, 64, hotstub_ir::Stamp::full(from)),
            _ => self.simd.convert(from, to, count, x).unwrap_or_else(|| {
                let what = "casts between `long` and floating point without AVX-512".to_owned();
                self.failure = Some(Rejection::NoVectorForm { what });
                x
            }),
        }
    }

    /// The condition in one part, laid out for lanes of `bits`.
    pub(super) fn mask(&mut self, node: Node, bits: u32, part: u32) -> Mask {
        let is_vector = self.is_vector(node);
        // A shared one is the same for every part and width.
        let key = if is_vector { (node, part, bits) } else { (node, 0, 0) };
        let mask = self.known.masks.get(&key).copied().unwrap_or_else(|| {
            if is_vector {
                return self.compute_mask(node, bits, part);
            }
            let flag = self.scalar(node);
            self.simd.uniform_mask(flag)
        });
        self.known.masks.insert(key, mask);
        if self.simd.is_wide() { mask } else { Mask { reg: mask.reg.view(self.shape(bits).register_bytes()), ..mask } }
    }

    fn compute_mask(&mut self, node: Node, bits: u32, part: u32) -> Mask {
        let other_bits = if bits == 32 { 64 } else { 32 };
        if let Some(&known) = self.known.masks.get(&(node, part, other_bits)) {
            return self.resize(known, other_bits, bits);
        }
        if let Some(flags) = self.import_vector(node, part) {
            let mask = self.simd.test_bits(32, flags, flags);
            return self.resize(mask, 32, bits);
        }
        match self.graph.op(node) {
            Op::Unary(_, x) => !self.mask(x, bits, part),
            Op::Compare(order, x, y) => {
                let (ty, x, y) = (self.graph.ty(x), self.vector(x, part), self.vector(y, part));
                let mask = match ty.is_float() {
                    true => self.simd.compare_floats(order, ty.bits(), x, y, false),
                    false => self.simd.compare_integers(order, ty.bits(), true, x, y),
                };
                self.known.masks.insert((node, part, ty.bits()), mask);
                self.resize(mask, ty.bits(), bits)
            }
            Op::Binary(op, x, y) => {
                let (x, y) = (self.mask(x, bits, part), self.mask(y, bits, part));
                match op {
                    BinaryOp::And => self.simd.both(x, y),
                    BinaryOp::Or => self.simd.either(x, y),
                    _ => self.simd.differ(x, y),
                }
            }
            op => unreachable!("{op:?} is not a condition"),
        }
    }

    pub(super) fn resize(&mut self, mut mask: Mask, mut from_bits: u32, to_bits: u32) -> Mask {
        if from_bits < to_bits {
            return self.simd.widen_mask(mask, from_bits, 0, self.shape(to_bits));
        }
        while from_bits > to_bits {
            mask = self.simd.narrow_masks(mask, None, self.shape(from_bits));
            from_bits /= 2;
        }
        mask
    }

    /// Sets the flags so that the returned condition says whether any of the widest masks holds in any lane.
    pub(super) fn test_any(&mut self, masks: &[Mask]) -> ConditionCode {
        let any = masks[1..].iter().fold(masks[0], |any, &mask| self.simd.either(any, mask));
        self.simd.test_any(any, self.shape(self.widest_bits()))
    }
}
