//! Chooses the lane width at which each node is computed.
//!
//! The low bits of a sum, product or bitwise result depend only on the operands' low bits, so those run at whatever
//! width their users want. Comparisons and right shifts need whole values, and so a width that the stamps fit.

use std::collections::HashMap;

use hotstub_ir::{BinaryOp, Graph, Node, Op, Stamp, Ty, UnaryOp};
use hotstub_vectorize::{Load, VectorPlan};

use super::saturating::saturating;
use super::{Abilities, table};
use crate::Order;

#[derive(Clone, Copy)]
struct Width {
    /// The narrowest at which the node is computed. For a condition, the width of its mask.
    floor: u32,
    /// The narrowest that also holds the whole value. Users that want more extend it.
    natural: u32,
    /// From the iteration number alone, and so as cheap to make wide as to extend.
    is_counter: bool,
}

pub struct Widths {
    widths: HashMap<Node, Width>,
}

/// Wide enough for both values, either as signed or as unsigned.
fn common_bits(graph: &Graph, x: Node, y: Node) -> u32 {
    graph.stamp(x).union(graph.stamp(y)).lane_bits()
}

/// How to read lanes of `bits` that hold both values. A sign is preferred, since every target compares so.
pub fn order_of(graph: &Graph, x: Node, y: Node, bits: u32) -> Order {
    match graph.stamp(x).union(graph.stamp(y)) {
        _ if graph.ty(x).is_float() => Order::Float,
        range if range.is_within(Stamp::signed(bits)) => Order::Signed,
        _ => Order::Unsigned,
    }
}

impl Widths {
    pub fn new(plan: &VectorPlan, abilities: Abilities) -> Widths {
        let graph = plan.graph();
        let mut widths = Widths { widths: HashMap::new() };
        for node in plan.lane_nodes().into_iter().filter(|&node| graph.varies(node)) {
            let ty = graph.ty(node);
            let floor = if ty.is_float() { ty.bits() } else { widths.floor_of(plan, node, abilities) };
            let floor = if ty == Ty::Bool { floor } else { floor.min(ty.bits()) };
            let natural = if ty.is_integer() { floor.max(graph.stamp(node).lane_bits()) } else { floor };
            let is_counter = match graph.op(node) {
                _ if plan.loads.contains_key(&node) => false,
                Op::Phi(_) | Op::Tabulated(..) => false,
                op => op.operands().all(|operand| widths.widths.get(&operand).is_none_or(|width| width.is_counter)),
            };
            widths.widths.insert(node, Width { floor, natural, is_counter });
        }
        widths
    }

    pub fn floor(&self, node: Node) -> u32 {
        self.widths.get(&node).map_or(8, |width| width.floor)
    }

    /// For a varying node.
    pub fn natural(&self, node: Node) -> u32 {
        self.widths[&node].natural
    }

    /// The width at which to compute a varying node that is wanted at `bits`.
    pub fn home(&self, graph: &Graph, node: Node, bits: u32) -> u32 {
        let width = self.widths[&node];
        bits.clamp(width.floor, if width.is_counter { graph.ty(node).bits() } else { width.natural })
    }

    /// The width at which a comparison sees its operands.
    pub fn comparison(&self, graph: &Graph, x: Node, y: Node) -> u32 {
        if graph.ty(x).is_float() {
            graph.ty(x).bits()
        } else {
            common_bits(graph, x, y).max(self.floor(x)).max(self.floor(y))
        }
    }

    fn floor_of(&self, plan: &VectorPlan, node: Node, abilities: Abilities) -> u32 {
        let graph = plan.graph();
        let whole = graph.ty(node).bits();
        let as_unsigned = |x: Node| if graph.stamp(x).low < 0 { whole } else { graph.stamp(x).lane_bits() };
        if let Some(saturated) = saturating(graph, node) {
            return saturated.bits.max(self.floor(saturated.x)).max(self.floor(saturated.y));
        }
        let own = match graph.op(node) {
            Op::Binary(..) if plan.loads.contains_key(&node) => return 8,
            Op::Tabulated(..) => return 8,
            Op::Load(address) => {
                return match plan.loads[&node] {
                    Load::Stream(_) => address.elem.bits(),
                    Load::Table { entries, .. } if table::fits_registers(address.elem, entries, abilities) => 8,
                    _ => whole,
                };
            }
            Op::Compare(..) if table::tested_table(plan, node, abilities).is_some() => return 8,
            Op::Compare(_, x, y) => self.comparison(graph, x, y),
            Op::Phi(_) => whole,
            Op::Unary(_, x) if graph.ty(x).is_float() => whole,
            Op::Unary(UnaryOp::Abs, x) => graph.stamp(x).signed_lane_bits(),
            Op::Unary(UnaryOp::BitCount, x) => as_unsigned(x),
            Op::Unary(UnaryOp::LeadingZeros | UnaryOp::ReverseBytes, _) | Op::Binary(BinaryOp::MulHigh, ..) => whole,
            Op::Binary(op, _, count) if op.is_shift() && graph.as_constant(count).is_none() => whole,
            Op::Binary(BinaryOp::Ushr, x, _) => as_unsigned(x),
            Op::Binary(BinaryOp::Shr, x, _) => graph.stamp(x).signed_lane_bits(),
            Op::Binary(BinaryOp::Min | BinaryOp::Max, x, y) => common_bits(graph, x, y),
            Op::Binary(BinaryOp::Mul, ..) => 16,
            _ => 8,
        };
        graph.op(node).operands().map(|operand| self.floor(operand)).fold(own, u32::max)
    }
}
