//! Bytes picked out of wider values, as pixel code does: one shuffle takes the place of a shift and a mask.
//!
//! Exact if the shift is by whole bytes and the byte lies within the lane; which kind of right shift then does not
//! matter. Weights fit a `short`, and two bytes times those cannot overflow.

use hotstub_ir::{BinaryOp, Graph, Node, Op, Rule, Stamp};

use super::Lowering;
use crate::{Lane, LaneOp};

/// `(source >> 8 * byte) & 0xff`.
#[derive(Clone, Copy)]
struct ByteField {
    source: Node,
    byte: u32,
}

fn byte_field(graph: &Graph, node: Node, bits: u32) -> Option<ByteField> {
    let (shifted, _) = graph.as_binary_with(BinaryOp::And, node).filter(|&(_, mask)| mask == 0xff)?;
    let shift = [BinaryOp::Shr, BinaryOp::Ushr].into_iter().find_map(|op| graph.as_binary_with(op, shifted));
    let (source, count) = shift.unwrap_or((shifted, 0));
    (count % 8 == 0 && count < bits.into()).then_some(ByteField { source, byte: count as u32 / 8 })
}

fn weighted_field(graph: &Graph, node: Node) -> Option<(ByteField, i64)> {
    let doubled = graph.as_binary_with(BinaryOp::Shl, node).map(|(field, count)| (field, 1 << count));
    let (field, weight) = graph.as_binary_with(BinaryOp::Mul, node).or(doubled).unwrap_or((node, 1));
    byte_field(graph, field, 32).zip(Stamp::signed(16).contains(weight).then_some(weight))
}

impl Lowering<'_> {
    /// A byte field, or a weighted sum of two of one source's.
    pub(super) fn shuffled_fields(&mut self, node: Node, bits: u32) -> Option<Lane> {
        if let Some(field) = byte_field(self.graph, node, bits).filter(|field| field.byte > 0) {
            let source = self.value(field.source, bits);
            return Some(self.add_by(Rule::ByteField, LaneOp::Byte(source, field.byte), bits));
        }
        let Op::Binary(BinaryOp::Add, x, y) = self.graph.op(node) else { return None };
        let fields = [weighted_field(self.graph, x)?, weighted_field(self.graph, y)?];
        (bits == 32 && fields[0].0.source == fields[1].0.source).then(|| {
            let source = self.value(fields[0].0.source, bits);
            let weighted = fields.map(|(field, weight)| (field.byte, weight as i16));
            self.add_by(Rule::WeightedByteFields, LaneOp::WeightedBytes(source, weighted), bits)
        })
    }
}
