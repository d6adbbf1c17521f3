//! Lanes of numbers.

use std::cmp::Ordering;

use hotstub_ir::{Address, BinaryOp, Node, Op, Rule, Stamp, Ty, UnaryOp};
use hotstub_vectorize::Load;

use super::saturating::saturating;
use super::width::order_of;
use super::{Lowering, table};
use crate::{Half, Invariant, Lane, LaneOp, Order};

impl Lowering<'_> {
    pub(super) fn whole_value(&mut self, node: Node) -> Lane {
        self.value(node, self.graph.ty(node).bits())
    }

    /// The low `bits` of the node. An integer may be asked for wider than its type.
    pub(super) fn value(&mut self, node: Node, bits: u32) -> Lane {
        let graph = self.graph;
        if !graph.varies(node) {
            return self.add(LaneOp::Splat(self.invariant(node)), bits);
        }
        let source = graph.low_bits_source(node, bits);
        if source != node {
            return self.value(source, bits);
        }
        let home = match graph.op(node) {
            Op::Load(address) if self.is_over_entries => address.elem.bits(),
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
        if let Some(&Load::Bit { pointer, bytes, first }) = self.plan.loads.get(&node) {
            let bit = LaneOp::Bit { pointer, region_bytes: self.invariant(bytes), first: self.invariant(first) };
            let (bit, one) = (self.add(bit, 8), self.add(LaneOp::Splat(Invariant::Constant(1)), 8));
            return self.add(LaneOp::Keep(bit, one), 8);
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
                let position = tables.iter().position(|known| known == table).unwrap_or(tables.len());
                tables.extend((position == tables.len()).then(|| table.clone()));
                self.add(LaneOp::Tabulated(position, index), 8)
            }
            Op::Fma(x, y, z) => {
                let [x, y, z] = [x, y, z].map(|operand| self.value(operand, bits));
                self.add(LaneOp::Fma(x, y, z), bits)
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
                (pointer, Invariant::Constant((entries * elem.size()).into()), Rule::TableByGather)
            }
            Load::Expand { stream, when } => {
                let when = self.mask(when, bits);
                return self.add(LaneOp::Expand { stream, when }, bits);
            }
            Load::Bit { .. } => unreachable!("a bit is no element"),
            Load::Gather { pointer, bytes } => (pointer, self.invariant(bytes), Rule::GatherLoad),
        };
        let (region_bytes, index) = (self.add(LaneOp::Splat(region_bytes), 32), self.value(index, 32));
        self.add_by(rule, LaneOp::Gather { pointer, region_bytes, index, scale, elem }, bits)
    }

    fn unary(&mut self, op: UnaryOp, operand: Node, to: Ty, bits: u32) -> Lane {
        let from = self.graph.ty(operand);
        if matches!(op, UnaryOp::Convert | UnaryOp::Truncate) && (from.is_float() || to.is_float()) {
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
        let from = self.whole_value(operand);
        self.add(LaneOp::Convert { from, types: [ty, to] }, to.bits())
    }

    fn binary(&mut self, op: BinaryOp, x: Node, y: Node, bits: u32) -> Lane {
        let (graph, left) = (self.graph, self.value(x, bits));
        if let Some(count) = graph.as_constant(y).filter(|_| op.is_shift()) {
            return self.add(LaneOp::Shift(op, left, count as u32), bits);
        }
        let (right, range) = (self.value(y, bits), graph.stamp(x).union(graph.stamp(y)));
        let halves = [
            (Half::Signed32, 64, Stamp::signed(32), Rule::SignedHalfMultiply),
            (Half::Unsigned32, 64, Stamp::unsigned(32), Rule::UnsignedHalfMultiply),
            (Half::Unsigned15, 32, Stamp::unsigned(15), Rule::ShortMultiply),
        ];
        match halves
            .into_iter()
            .find(|&(_, width, half, _)| op == BinaryOp::Mul && width == bits && range.is_within(half))
        {
            Some((half, .., rule)) => self.add_by(rule, LaneOp::HalfProduct(half, left, right), bits),
            None => self.add(LaneOp::Binary(op, order_of(graph, x, y, bits), left, right), bits),
        }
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
