//! Conditions, as masks.

use hotstub_ir::{Node, Op};

use super::width::order_of;
use super::{Lowering, table};
use crate::{Lane, LaneOp};

impl Lowering<'_> {
    pub(super) fn narrowest_mask(&mut self, node: Node) -> Lane {
        self.mask(node, self.widths.floor(node))
    }

    /// The condition, laid out for lanes of `bits`.
    pub(super) fn mask(&mut self, node: Node, bits: u32) -> Lane {
        if !self.plan.differs(node) {
            return self.add(LaneOp::Uniform(node), bits);
        }
        let (node, is_negated) = self.graph.without_not(node);
        let mask = self.remembered(node, bits, |it| it.mask_at_any_width(node, bits));
        if is_negated { self.add(LaneOp::Not(mask), bits) } else { mask }
    }

    fn mask_at_any_width(&mut self, node: Node, bits: u32) -> Lane {
        let graph = self.graph;
        let home = match graph.op(node) {
            Op::Compare(_, x, y) if self.is_over_entries => self.widths.comparison(graph, x, y),
            _ => self.widths.floor(node),
        };
        if home != bits {
            let other = self.mask(node, home.min(2 * bits));
            return self.add(LaneOp::Resize(other), bits);
        }
        if let Some(load) = table::tested_table(self.plan, node, self.abilities).filter(|_| !self.is_over_entries) {
            return self.test_table(node, load);
        }
        let op = match graph.op(node) {
            Op::Compare(condition, x, y) => {
                LaneOp::Compare(condition, order_of(graph, x, y, bits), self.value(x, bits), self.value(y, bits))
            }
            Op::Phi(_) => LaneOp::MaskVariable(node),
            Op::Binary(op, x, y) => LaneOp::Logic(op, self.mask(x, bits), self.mask(y, bits)),
            op => unreachable!("{op:?} is not a varying condition"),
        };
        self.add(op, bits)
    }
}
