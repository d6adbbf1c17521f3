//! What goes from one iteration to the next.

use hotstub_ir::{BinaryOp, Node, Op, Rule, Rules, Stamp, semantics};
use hotstub_vectorize::{Carried, Pick};

use super::Lowering;
use super::width::order_of;
use crate::{Combiner, LaneKey, LaneOp, LanePick, Order, State};

impl Lowering<'_> {
    pub(super) fn state(&mut self, carried: &Carried) -> State {
        match *carried {
            Carried::Reduce { op, term } => {
                let combiner = self.reducer(op, term);
                let is_narrow = combiner.bits < self.graph.ty(term).bits();
                State::Reduce {
                    combiner,
                    shortcuts: if op == BinaryOp::Add { self.shortcuts(term) } else { Vec::new() },
                    terms: self.value(term, combiner.bits),
                    rules: if is_narrow { Rule::NarrowReduction.into() } else { Rules::default() },
                }
            }
            Carried::Polynomial { first, factor, term } => {
                State::Polynomial { first: self.whole_value(first), factor, terms: self.whole_value(term) }
            }
            Carried::Scan { first, op, term, .. } => State::Scan {
                first: self.whole_value(first),
                combiner: self.whole_combiner(op, term),
                terms: self.whole_value(term),
            },
            Carried::Previous { first, value, .. } => {
                State::Previous { first: self.whole_value(first), values: self.whole_value(value) }
            }
            Carried::Serial { phi, first, next } => State::Serial { variable: phi, first, next },
            Carried::Pick(ref pick) => State::Pick(self.pick(pick)),
        }
    }

    fn whole_combiner(&self, op: BinaryOp, term: Node) -> Combiner {
        let ty = self.graph.ty(term);
        let order = if ty.is_float() { Order::Float } else { Order::Signed };
        Combiner { op, order, bits: ty.bits(), identity: semantics::identity(op, ty) }
    }

    /// Minima, maxima and bitwise operators stay within the range of their terms, and so in narrow lanes.
    fn reducer(&self, op: BinaryOp, term: Node) -> Combiner {
        let whole = self.whole_combiner(op, term);
        if matches!(op, BinaryOp::Add | BinaryOp::Mul) || whole.order == Order::Float || !self.plan.differs(term) {
            return whole;
        }
        let bits = self.widths.natural(term);
        let order = order_of(self.graph, term, term, bits);
        let range = if order == Order::Signed { Stamp::signed(bits) } else { Stamp::unsigned(bits) };
        let identity = if op == BinaryOp::And { -1 } else { whole.identity.clamp(range.low, range.high) };
        Combiner { op, order, bits, identity }
    }

    fn pick(&mut self, pick: &Pick) -> LanePick {
        let (graph, (_, first_payload)) = (self.graph, pick.payloads[0]);
        let compares_only = pick.key.is_some() && matches!(graph.op(graph.without_not(pick.when).0), Op::Compare(..));
        let key = pick.key.map(|key| LaneKey {
            op: key.op,
            order: self.whole_combiner(key.op, first_payload).order,
            first_wins_ties: key.first_wins_ties,
        });
        LanePick {
            when: (graph.as_constant(pick.when) != Some(1)).then(|| self.narrowest_mask(pick.when)),
            candidates: (!compares_only).then(|| self.mask(pick.when, graph.ty(first_payload).bits())),
            key,
            payloads: pick.payloads.iter().map(|&(x, y)| (self.whole_value(x), self.whole_value(y))).collect(),
        }
    }

    /// For a node that is a carried value, or a scan's next value.
    pub(super) fn running_value(&self, node: Node) -> Option<LaneOp> {
        self.plan.carried.iter().enumerate().find_map(|(position, carried)| match *carried {
            Carried::Scan { next, .. } if node == next => Some(LaneOp::After(position)),
            Carried::Scan { phi, .. } | Carried::Previous { phi, .. } if node == phi => Some(LaneOp::Before(position)),
            Carried::Pick(Pick { key: Some(key), .. }) if node == key.phi => Some(LaneOp::Before(position)),
            _ => None,
        })
    }
}
