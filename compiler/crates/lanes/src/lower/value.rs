//! Lanes of numbers.

use std::cmp::Ordering;

use hotstub_ir::{Address, BinaryOp, Node, Op, Rule, Stamp, Ty, UnaryOp, position_or_push};
use hotstub_vectorize::Load;

use super::saturating::saturating;
use super::width::order_of;
use super::{Lowering, table};
use crate::{Lane, LaneOp, Order};

impl Lowering<'_> {
    pub(super) fn whole_value(&mut self, node: Node) -> Lane {
        self.value(node, self.graph.ty(node).bits())
    }

    /// The low `bits` of the node. An integer may be asked for wider than its type.
    pub(super) fn value(&mut self, node: Node, bits: u32) -> Lane {
        let graph = self.graph;
        if !self.plan.differs(node) {
            return self.add(LaneOp::Splat(node), bits);
        }
        let source = graph.low_bits_source(node, bits);
        if source != node {
            return self.value(source, bits);
        }
        let home = match graph.op(node) {
            Op::Load(address) if self.is_over_entries || matches!(self.plan.loads[&node], Load::Stream(_)) => {
                address.elem.bits()
            }
            _ => self.widths.home(graph, node, bits),
        };
        self.remembered(node, bits, |it| match home.cmp(&bits) {
            Ordering::Equal => {
                let lane = it.compute(node, bits);
                let is_narrowed = bits < graph.ty(node).bits() && !matches!(graph.op(node), Op::Load(_));
                if is_narrowed { it.add_by(Rule::NarrowLanes, it.program.op(lane), bits) } else { lane }
            }
            Ordering::Less => {
                let from = it.value(node, home);
                it.add(LaneOp::Extend { from, is_signed: graph.stamp(node).low < 0 }, bits)
            }
            Ordering::Greater => {
                let from = it.value(node, 2 * bits);
                it.add(LaneOp::Truncate { from, range: graph.stamp(node) }, bits)
            }
        })
    }

    fn compute(&mut self, node: Node, bits: u32) -> Lane {
        let graph = self.graph;
        if let Some(running) = self.running_value(node) {
            return self.add(running, bits);
        }
        match self.plan.loads.get(&node) {
            Some(&Load::Bit { pointer, bytes, first }) => {
                let (bit, one) =
                    (self.add(LaneOp::Bit { pointer, region_bytes: bytes, first }, 8), self.constant(1, 8));
                return self.add(LaneOp::Keep(bit, one), 8);
            }
            Some(&Load::Exported(export)) => return self.add(LaneOp::Exported(export), bits),
            Some(Load::Variable) => return self.add(LaneOp::Variable(node), bits),
            _ => {}
        }
        if let Some(fields) = self.shuffled_fields(node, bits) {
            return fields;
        }
        if let Some(it) = saturating(graph, node).filter(|saturated| saturated.bits == bits) {
            let op = LaneOp::Saturating(it.op, it.order, self.value(it.x, bits), self.value(it.y, bits));
            return self.add_by(Rule::SaturatingArithmetic, op, bits);
        }
        match graph.op(node) {
            Op::Iteration => self.add(LaneOp::Iteration, bits),
            Op::Load(address) => self.load(node, address, bits),
            Op::Unary(op, x) => self.unary(op, x, graph.ty(node), bits),
            Op::Binary(op, x, y) => self.binary(op, x, y, bits),
            Op::Select(condition, x, y) => self.select(condition, x, y, bits),
            Op::Tabulated(table, x) => {
                let (table, index) = (graph.tabulation(table), self.value(x, 8));
                let tables = &mut self.program.tabulations;
                let position = position_or_push(tables, table.clone());
                self.add(LaneOp::Tabulated(position, index), 8)
            }
            Op::Fma(x, y, z) => {
                let [x, y, z] = [x, y, z].map(|operand| self.value(operand, bits));
                self.add(LaneOp::Fma(x, y, z), bits)
            }
            Op::Math(function, x, y) => {
                let op = LaneOp::Math(function, self.value(x, bits), y.map(|y| self.value(y, bits)));
                self.add(op, bits)
            }
            op => unreachable!("{op:?} does not vary, or is a condition"),
        }
    }

    fn load(&mut self, node: Node, Address { index, scale, elem, .. }: Address, bits: u32) -> Lane {
        let (pointer, region_bytes, rule) = match self.plan.loads[&node] {
            _ if self.is_over_entries => return self.add(LaneOp::Entries(self.table_of(node).0), bits),
            Load::Stream(stream) => return self.add(LaneOp::Stream(stream), bits),
            Load::Table { entries, .. } if table::fits_registers(elem, entries, self.abilities) => {
                return self.look_up(node, bits);
            }
            Load::Table { pointer, entries } => {
                (pointer, self.program.graph.int((entries * elem.size()) as i32), Rule::TableByGather)
            }
            Load::Expand { stream, when } => {
                let when = self.mask(when, bits);
                return self.add(LaneOp::Expand { stream, when }, bits);
            }
            Load::Rows { export, stream } => return self.add(LaneOp::Rows { export, stream }, bits),
            Load::Bit { .. } | Load::Exported(_) | Load::Variable => unreachable!("it is not read from an address"),
            Load::Gather { pointer, bytes } => (pointer, bytes, Rule::GatherLoad),
        };
        let last = self.program.graph.binary_with(BinaryOp::Sub, region_bytes, (bits / 8).into());
        let last = self.program.graph.binary_with(
            BinaryOp::Ushr,
            last,
            if elem.size() < 4 { 0 } else { scale.ilog2().into() },
        );
        let (last, index) = (self.add(LaneOp::Splat(last), 32), self.value(index, 32));
        self.add_by(rule, LaneOp::Gather { pointer, last, index, scale, elem }, bits)
    }

    fn unary(&mut self, op: UnaryOp, operand: Node, to: Ty, bits: u32) -> Lane {
        let from = self.graph.ty(operand);
        if op == UnaryOp::Convert && (from.is_float() || to.is_float()) {
            return self.convert(operand, to);
        }
        let x = self.value(operand, bits);
        match op {
            UnaryOp::Convert | UnaryOp::Reinterpret => x,
            _ => self.add(LaneOp::Unary(op, if from.is_float() { Order::Float } else { Order::Signed }, x), bits),
        }
    }

    /// A `long` whose stamp fits an `int` converts as that `int`: the value is the same, and so is its rounding.
    fn convert(&mut self, operand: Node, to: Ty) -> Lane {
        let ty = self.graph.ty(operand);
        if ty == Ty::I64 && self.graph.stamp(operand).is_within(Stamp::signed(32)) {
            let from = self.value(operand, 32);
            return self.add_by(Rule::LongConvertedAsInt, LaneOp::Convert { from, types: [Ty::I32, to] }, to.bits());
        }
        let (mut from, mut ty) = (self.whole_value(operand), ty);
        if (ty, to) == (Ty::F32, Ty::I64) {
            (from, ty) = (self.add(LaneOp::Convert { from, types: [ty, Ty::F64] }, 64), Ty::F64);
        }
        self.add(LaneOp::Convert { from, types: [ty, to] }, to.bits())
    }

    fn binary(&mut self, op: BinaryOp, x: Node, y: Node, bits: u32) -> Lane {
        if let Some(special) = self.rotation(op, [x, y], bits).or_else(|| self.narrow_product(op, [x, y], bits)) {
            return special;
        }
        let (graph, left) = (self.graph, self.value(x, bits));
        if let Some(count) = graph.as_constant(y).filter(|_| op.is_shift()) {
            return self.add(LaneOp::Shift(op, left, count as u32), bits);
        }
        let right = self.value(y, bits);
        self.add(LaneOp::Binary(op, order_of(graph, x, y, bits), left, right), bits)
    }

    /// Exact, since the two shifts leave no bit in the same place, so that `|`, `^` and `+` agree.
    fn rotation(&mut self, op: BinaryOp, [x, y]: [Node; 2], bits: u32) -> Option<Lane> {
        let graph = self.graph;
        (matches!(op, BinaryOp::Or | BinaryOp::Xor | BinaryOp::Add) && graph.ty(x).bits() == bits).then_some(())?;
        let shifts =
            |high, low| graph.as_binary_with(BinaryOp::Shl, high).zip(graph.as_binary_with(BinaryOp::Ushr, low));
        let ((source, up), (same, down)) = shifts(x, y).or(shifts(y, x))?;
        (source == same && up + down == i64::from(bits) && up > 0 && down > 0).then(|| {
            let source = self.value(source, bits);
            self.add_by(Rule::RotatedLanes, LaneOp::Rotate(source, up as u32), bits)
        })
    }

    /// A factor that is narrow but for a shift is shifted afterwards, which is the same modulo the width.
    fn narrow_product(&mut self, op: BinaryOp, [x, y]: [Node; 2], bits: u32) -> Option<Lane> {
        let graph = self.graph;
        (op == BinaryOp::Mul && graph.ty(x).is_integer() && bits >= 32).then_some(())?;
        // The kernel is given what all lanes share, but not its operands.
        let plan = self.plan;
        let operand_of = |op, node| graph.as_binary_with(op, node).filter(|_| plan.differs(node));
        let unshifted = |shifted, other| operand_of(BinaryOp::Shl, shifted).map(|(it, count)| (it, other, count));
        let mut forms = [Some((x, y, 0)), unshifted(x, y), unshifted(y, x)].into_iter().flatten();
        let range_of = |x, y| graph.stamp(x).union(graph.stamp(y));
        let (x, y, count) = forms.find(|&(x, y, _)| range_of(x, y).lane_bits() <= bits / 2)?;
        let [left, right] = [x, y].map(|factor| {
            let unmasked = operand_of(BinaryOp::And, factor).filter(|it| bits == 64 && it.1 == u32::MAX.into());
            self.value(unmasked.map_or(factor, |it| it.0), bits)
        });
        let product = self.add(LaneOp::NarrowProduct(range_of(x, y), left, right), bits);
        let shifted = LaneOp::Shift(BinaryOp::Shl, product, count as u32);
        Some(if count == 0 { product } else { self.add_by(Rule::ShiftAfterProduct, shifted, bits) })
    }

    /// An arm whose bits are all zero needs only a mask. That leaves out `-0.0`.
    fn select(&mut self, condition: Node, x: Node, y: Node, bits: u32) -> Lane {
        let mask = self.mask(condition, bits);
        let (mask, kept) = match [x, y].map(|arm| self.graph.as_constant(arm) == Some(0)) {
            [_, true] => (mask, x),
            [true, _] => (self.add(LaneOp::Not(mask), bits), y),
            _ => {
                let op = LaneOp::Select(mask, self.value(x, bits), self.value(y, bits));
                return self.add(op, bits);
            }
        };
        let kept = self.value(kept, bits);
        self.add_by(Rule::SelectAsMask, LaneOp::Keep(mask, kept), bits)
    }
}
