//! Bytes picked out of wider values, as pixel code does: one shuffle takes the place of a shift and a mask.
//!
//! Exact if the shift is by whole bytes and the byte lies within the lane; which kind of right shift then does not
//! matter. `vpmaddwd` takes weights that fit a `short`, and two bytes times those cannot overflow.

use hotstub_ir::{BinaryOp, Graph, Node, Op, Rule, Stamp};
use iced_x86::Mnemonic;

use super::Lanes;
use crate::machine::Reg;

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

impl Lanes<'_> {
    /// A byte field, or a weighted sum of two of one source's.
    pub(super) fn shuffled_fields(&mut self, node: Node, bits: u32, part: u32) -> Option<Reg> {
        if let Some(field) = byte_field(self.graph, node, bits).filter(|field| field.byte > 0) {
            self.rules.insert(Rule::ByteField);
            return Some(self.spread_bytes(field.source, &[field.byte], bits, part));
        }
        let Op::Binary(BinaryOp::Add, x, y) = self.graph.op(node) else { return None };
        let ((low, low_weight), (high, high_weight)) =
            weighted_field(self.graph, x).zip(weighted_field(self.graph, y))?;
        (bits == 32 && low.source == high.source).then(|| {
            self.rules.insert(Rule::WeightedByteFields);
            let fields = self.spread_bytes(low.source, &[low.byte, high.byte], bits, part);
            let weights = self.simd.splat(32, high_weight << 16 | low_weight & 0xffff, fields.bytes);
            self.simd.op2(Mnemonic::Vpmaddwd, weights, fields)
        })
    }

    /// Puts the given bytes of each lane in its 16-bit pieces, and clears the rest.
    fn spread_bytes(&mut self, source: Node, bytes: &[u32], bits: u32, part: u32) -> Reg {
        const CLEAR: u8 = 0x80;
        let (lanes, size) = (self.value(source, bits, part), bits / 8);
        let pick = |at: u32| {
            bytes
                .get((at % size / 2) as usize)
                .filter(|_| at.is_multiple_of(2))
                .map(|byte| at % 16 / size * size + byte)
        };
        let control = self
            .simd
            .constant((0..lanes.bytes).map(|at| pick(at).map_or(CLEAR, |byte| byte as u8)).collect(), lanes.bytes);
        self.simd.op2(Mnemonic::Vpshufb, lanes, control)
    }
}
