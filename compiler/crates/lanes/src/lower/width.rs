//! Chooses the lane width at which each node is computed.
//!
//! The low bits of a sum, product or bitwise result depend only on the operands' low bits, so those run at whatever
//! width their users want. Comparisons and right shifts need whole values, and so a width that the stamps fit.

use hotstub_ir::{BinaryOp, Graph, Node, Op, Stamp, Ty, UnaryOp};
use hotstub_vectorize::{Load, Plan, Stream};
use rustc_hash::FxHashMap as HashMap;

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

/// Streams that together read all elements of their stride are taken apart in fewer steps once they are narrow. That pays
/// as far as another stream makes the blocks longer, and if nothing needs the whole element.
fn narrowest_for(plan: &Plan, load: Node, stream: Stream) -> u32 {
    use BinaryOp::{Add, And, Mul, Or, Shl, Sub, Xor};
    let (bits, ways) = (stream.elem.bits(), stream.stride.unsigned_abs() / stream.elem.size());
    let is_member =
        |it: &&Load| matches!(**it, Load::Stream(it) if Stream { displacement: stream.displacement, ..it } == stream);
    let is_group = ways > 2 && ways.is_power_of_two() && plan.loads.values().filter(is_member).count() == ways as usize;
    let takes_low_bits = |node| match plan.graph().op(node) {
        Op::Binary(Add | Sub | Mul | And | Or | Xor | Shl, ..) => true,
        op => op.operands().all(|operand| operand != load),
    };
    if is_group && plan.lane_nodes().into_iter().all(takes_low_bits) {
        plan.streams().iter().map(|it| it.elem.bits()).fold(bits, u32::min)
    } else {
        bits
    }
}

impl Widths {
    pub fn new(plan: &Plan, abilities: Abilities) -> Widths {
        let graph = plan.graph();
        let mut widths = Widths { widths: HashMap::default() };
        let nodes = Vec::from_iter(plan.lane_nodes().into_iter().filter(|&node| plan.differs(node)));
        let variables = nodes.iter().filter(|node| plan.loads.get(node) == Some(&Load::Variable));
        let widest_variable = variables.map(|&node| graph.ty(node).bits()).max().unwrap_or_default();
        for node in nodes {
            let ty = graph.ty(node);
            let floor = match plan.loads.get(&node) {
                Some(Load::Variable) if ty == Ty::Bool => widest_variable,
                Some(Load::Variable | Load::Exported(_)) => ty.bits(),
                _ if ty.is_float() => ty.bits(),
                _ => widths.floor_of(plan, node, abilities),
            };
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

    fn floor_of(&self, plan: &Plan, node: Node, abilities: Abilities) -> u32 {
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
                    Load::Stream(stream) => narrowest_for(plan, node, stream),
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
            Op::Unary(UnaryOp::LeadingZeros | UnaryOp::ReverseBytes, _) => whole,
            Op::Binary(BinaryOp::MulHigh | BinaryOp::Div | BinaryOp::Rem, ..) => whole,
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
