//! Finds narrow lanes that add up to the same as a sum's terms. Each is exact because the stamps show that the narrow
//! lanes hold their operands whole.

use hotstub_ir::{BinaryOp, Node, Op, Stamp, Ty, UnaryOp};
use hotstub_vectorize::Plan;

use super::Lowering;
use crate::{Addends, Summand};

impl Lowering<'_> {
    /// The best first.
    pub(super) fn shortcuts(&mut self, term: Node) -> Vec<Addends> {
        let graph = self.graph;
        let node = match graph.op(term) {
            Op::Unary(UnaryOp::Convert, x) if graph.ty(x).is_integer() && graph.stamp(x) == graph.stamp(term) => x,
            _ => term,
        };
        let summands =
            [self.times_iteration(node), self.paired(node, graph.ty(term)), self.plain(node, graph.ty(term))];
        summands.into_iter().flatten().map(|summand| Addends { summand, range: graph.stamp(node) }).collect()
    }

    fn fits(&self, node: Node, lanes: Stamp) -> bool {
        self.graph.stamp(node).is_within(lanes) && self.widths.floor(node) <= lanes.lane_bits()
    }

    fn times_iteration(&mut self, node: Node) -> Option<Summand> {
        let Op::Binary(BinaryOp::Mul, x, y) = self.graph.op(node) else { return None };
        let is_weighted = |&(x, y): &(Node, Node)| self.fits(x, Stamp::unsigned(8)) && self.is_iteration(y);
        let (bytes, _) = [(x, y), (y, x)].into_iter().find(is_weighted)?;
        Some(Summand::TimesIteration(self.value(bytes, 8)))
    }

    /// Whether the node is the iteration number, known to fit 16 bits.
    fn is_iteration(&self, node: Node) -> bool {
        let is_unchanged = self.graph.stamp(node) == Stamp::signed(16)
            && self.plan.entry.max_iterations <= Plan::MAX_WEIGHTED_ITERATIONS;
        is_unchanged && self.graph.op(self.graph.low_bits_source(node, 16)) == Op::Iteration
    }

    /// Products are added in pairs, which wrap around at `2^31`. Only an `int` sum may ignore that.
    fn paired(&mut self, node: Node, sum: Ty) -> Option<Summand> {
        let (graph, bytes, shorts) = (self.graph, Stamp::unsigned(8), Stamp::signed(16));
        match graph.op(node) {
            Op::Unary(UnaryOp::Abs, difference) => match graph.op(difference) {
                Op::Binary(BinaryOp::Sub, x, y) if self.fits(x, bytes) && self.fits(y, bytes) => {
                    Some(Summand::Distance(self.value(x, 8), self.value(y, 8)))
                }
                _ => None,
            },
            Op::Binary(BinaryOp::Mul, x, y) if self.fits(x, shorts) && self.fits(y, shorts) => {
                let cannot_overflow = sum == Ty::I32 || graph.stamp(node).is_within(Stamp::signed(31));
                cannot_overflow.then(|| Summand::Product(self.value(x, 16), self.value(y, 16)))
            }
            _ => None,
        }
    }

    fn plain(&mut self, node: Node, sum: Ty) -> Option<Summand> {
        let bits = self.plan.differs(node).then(|| self.widths.natural(node))?;
        match self.graph.op(node) {
            Op::Unary(UnaryOp::BitCount, x) if !self.abilities.counts_wide_bits => {
                Some(Summand::BitCount(self.value(x, bits)))
            }
            // Lanes of 64 bits under an `int` sum must have clear upper halves.
            _ => {
                (bits <= sum.bits() || self.graph.stamp(node).low >= 0).then(|| Summand::Plain(self.value(node, bits)))
            }
        }
    }
}
