//! Values that go from block to block, each in whole vector registers.
//!
//! A reduction keeps one accumulator through the kernel. The others keep their current value in every lane; within
//! a stage a polynomial has an accumulator for each part instead. Each block multiplies those by the factor to the
//! power of its length, which is Horner's rule regrouped, and exact in wrapping arithmetic.

use hotstub_ir::{BinaryOp, Node, Rule, Stamp, semantics};
use hotstub_vectorize::{Carried, Store, VectorPlan};

use super::Lanes;
use super::width::is_signed;
use crate::machine::Reg;
use crate::simd::{Shape, Simd, lane_bytes};

/// Whether the lanes of a block may be in any order.
pub fn allows_any_order(plan: &VectorPlan) -> bool {
    plan.carried.iter().all(|carried| matches!(carried, Carried::Reduce { .. }))
        && plan.stores.iter().all(|store| matches!(store, Store::Stream { .. }))
}

/// An operator at the lane width at which it accumulates.
#[derive(Clone, Copy)]
struct Combiner {
    op: BinaryOp,
    bits: u32,
    is_float: bool,
    is_signed: bool,
    identity: i64,
}

impl Combiner {
    fn apply(self, simd: &mut Simd, x: Reg, y: Reg) -> Reg {
        if self.is_float {
            simd.float_op(self.op, self.bits, x, y)
        } else {
            simd.integer_op(self.op, self.bits, self.is_signed, x, y)
        }
    }
}

impl Lanes<'_> {
    fn whole_combiner(&self, op: BinaryOp, term: Node) -> Combiner {
        let ty = self.graph.ty(term);
        Combiner {
            op,
            bits: ty.bits(),
            is_float: ty.is_float(),
            is_signed: true,
            identity: semantics::identity(op, ty),
        }
    }

    /// Minima, maxima and bitwise operators stay within the range of their terms, and so in narrow lanes.
    fn reducer(&self, op: BinaryOp, term: Node) -> Combiner {
        let whole = self.whole_combiner(op, term);
        if matches!(op, BinaryOp::Add | BinaryOp::Mul) || whole.is_float || !self.graph.varies(term) {
            return whole;
        }
        let bits = self.widths.natural(term);
        let is_signed = is_signed(self.graph.stamp(term), bits);
        let range = if is_signed { Stamp::signed(bits) } else { Stamp::unsigned(bits) };
        Combiner {
            bits,
            is_signed,
            identity: if op == BinaryOp::And { -1 } else { whole.identity.clamp(range.low, range.high) },
            ..whole
        }
    }

    fn whole_shape(&self, bits: u32) -> Shape {
        Shape { bits, count: 8 * self.simd.vector_bytes() / bits }
    }

    pub fn first_state(&mut self) -> Vec<Vec<Reg>> {
        let states = self.plan.carried.iter().map(|carried| match *carried {
            Carried::Reduce { op, term } => {
                let reducer = self.reducer(op, term);
                vec![self.simd.splat(reducer.bits, reducer.identity, self.simd.vector_bytes())]
            }
            _ => carried.firsts().into_iter().map(|first| self.broadcast(first, self.graph.ty(first).bits())).collect(),
        });
        states.collect()
    }

    /// Spreads each polynomial over accumulators. The value so far goes in the last lane, whose weight is 1.
    pub fn enter_stage(&mut self) {
        for (position, carried) in self.plan.carried.iter().enumerate() {
            let &Carried::Polynomial { term, .. } = carried else { continue };
            let shape = self.shape(self.graph.ty(term).bits());
            let only_last = lane_bytes(shape.bits, (1..=shape.count).map(|lane| -i64::from(lane == shape.count)));
            let only_last = self.simd.constant(only_last, shape.register_bytes());
            let last = self.simd.and(only_last, self.block.state[position][0]);
            let zero = self.simd.splat(shape.bits, 0, shape.register_bytes());
            self.block.state[position] = self.parts(shape.bits).skip(1).map(|_| zero).chain([last]).collect();
        }
    }

    /// Weighs each polynomial's lanes by the iterations that follow theirs, and adds them up.
    pub fn leave_stage(&mut self) {
        for (position, carried) in self.plan.carried.iter().enumerate() {
            let &Carried::Polynomial { factor, term, .. } = carried else { continue };
            let shape = self.shape(self.graph.ty(term).bits());
            let weighted: Vec<Reg> = (self.parts(shape.bits).zip(self.block.state[position].clone()))
                .map(|(part, sums)| {
                    let weights = (0..shape.count)
                        .map(|lane| factor.wrapping_pow(self.block.lanes - 1 - part * shape.count - lane));
                    let weights = self.simd.code.pooled(&lane_bytes(shape.bits, weights));
                    let weights = self.simd.load(weights, shape.used_bytes());
                    if self.block.lanes == 1 { sums } else { self.simd.multiply(shape.bits, sums, weights) }
                })
                .collect();
            let mut add = |simd: &mut Simd, x, y| simd.add(shape.bits, x, y);
            let sums = self.tree(&weighted, &mut add);
            let total = self.simd.across_lanes(sums, shape, &mut add);
            self.block.state[position] = vec![self.simd.broadcast_lane(shape.bits, total, 0)];
        }
    }

    /// The carried values after the block.
    pub fn next_state(&mut self) -> Vec<Vec<Reg>> {
        let states = self.plan.carried.iter().zip(self.block.state.clone()).map(|(carried, state)| match *carried {
            Carried::Reduce { op, term } => vec![self.accumulate(self.reducer(op, term), term, state[0])],
            Carried::Polynomial { factor, term, .. } => {
                let bits = self.graph.ty(term).bits();
                let advance = self.simd.splat(bits, factor.wrapping_pow(self.block.lanes), state[0].bytes);
                let next = (0..).zip(state).map(|(part, sums)| {
                    let (advanced, terms) = (self.simd.multiply(bits, sums, advance), self.value(term, bits, part));
                    self.simd.add(bits, advanced, terms)
                });
                next.collect()
            }
            Carried::Scan { phi, op, term, .. } => {
                vec![self.scan(phi, op, term, state[0], self.parts(self.graph.ty(phi).bits()).end - 1).1]
            }
            Carried::Previous { value, .. } => {
                let shape = self.shape(self.graph.ty(value).bits());
                let last = self.value(value, shape.bits, self.parts(shape.bits).end - 1);
                vec![self.simd.broadcast_lane(shape.bits, last, shape.count - 1)]
            }
            Carried::Pick(ref pick) => self.pick(pick, &state),
        });
        states.collect()
    }

    fn accumulate(&mut self, reducer: Combiner, term: Node, accumulator: Reg) -> Reg {
        let (mut terms, shape) = if reducer.op == BinaryOp::Add {
            self.block_sum(term)
        } else {
            let parts = self.active_parts(term, reducer.bits, reducer.identity);
            (self.tree(&parts, &mut |simd, x, y| reducer.apply(simd, x, y)), self.shape(reducer.bits))
        };
        if reducer.bits < self.graph.ty(term).bits() {
            self.rules.insert(Rule::NarrowReduction);
        }
        let whole = self.whole_shape(reducer.bits);
        if shape != whole {
            let valid = self.simd.constant(vec![0xff; shape.used_bytes() as usize], accumulator.bytes);
            terms = self.simd.and(valid, terms);
            if reducer.identity != 0 {
                let rest = lane_bytes(
                    shape.bits,
                    (0..whole.count).map(|lane| if lane < shape.count { 0 } else { reducer.identity }),
                );
                let rest = self.simd.constant(rest, accumulator.bytes);
                terms = self.simd.or(terms, rest);
            }
        }
        reducer.apply(&mut self.simd, accumulator, terms)
    }

    /// The running values after each lane of a part, and the last of them in every lane. The carry joins last,
    /// so that parts wait for each other for one operation only.
    fn scan(&mut self, phi: Node, op: BinaryOp, term: Node, first: Reg, part: u32) -> (Reg, Reg) {
        if let Some(&known) = self.block.emitted.scans.get(&(phi, part)) {
            return known;
        }
        let carry = if part == 0 { first } else { self.scan(phi, op, term, first, part - 1).1 };
        let combiner = self.whole_combiner(op, term);
        let shape = self.shape(combiner.bits);
        let (terms, identity) = (
            self.value(term, shape.bits, part),
            self.simd.splat(shape.bits, combiner.identity, shape.register_bytes()),
        );
        let terms = self.only_active(terms, shape.bits, part, combiner.identity);
        let local = (0..shape.count.ilog2()).fold(terms, |local, step| {
            let earlier = self.simd.shift_in(identity, local, (shape.bits / 8) << step);
            combiner.apply(&mut self.simd, earlier, local)
        });
        let total = self.simd.broadcast_lane(shape.bits, local, shape.count - 1);
        let scanned = (
            combiner.apply(&mut self.simd, carry.view(local.bytes), local),
            combiner.apply(&mut self.simd, carry, total),
        );
        self.block.emitted.scans.insert((phi, part), scanned);
        scanned
    }

    /// The lanes of a node that is a carried value, or a scan's next value.
    pub(super) fn running_value(&mut self, node: Node, part: u32) -> Option<Reg> {
        let shape = self.shape(self.graph.ty(node).bits());
        self.plan.carried.iter().enumerate().find_map(|(position, carried)| {
            let state = |lanes: &Self| lanes.block.state[position][0];
            let (before, after) = match *carried {
                Carried::Scan { phi, next, op, term, .. } if node == phi || node == next => {
                    let after = self.scan(phi, op, term, state(self), part).0;
                    if node == next {
                        return Some(after);
                    }
                    (if part == 0 { state(self) } else { self.scan(phi, op, term, state(self), part - 1).1 }, after)
                }
                Carried::Previous { phi, value, .. } if node == phi => (
                    if part == 0 { state(self) } else { self.value(value, shape.bits, part - 1) },
                    self.value(value, shape.bits, part),
                ),
                Carried::Pick(ref pick) if pick.key.is_some_and(|key| key.phi == node) => return Some(state(self)),
                _ => return None,
            };
            Some(self.simd.shift_in(before, after, shape.bits / 8))
        })
    }

    /// The kernel's results, in general registers.
    pub fn results(&mut self) -> Vec<Reg> {
        let results =
            self.plan.carried.iter().zip(self.block.state.clone()).flat_map(|(carried, state)| match *carried {
                Carried::Reduce { op, term } => {
                    let reducer = self.reducer(op, term);
                    let total = self.simd.across_lanes(state[0], self.whole_shape(reducer.bits), &mut |simd, x, y| {
                        reducer.apply(simd, x, y)
                    });
                    vec![self.simd.first_lane(reducer.bits, reducer.is_signed, total)]
                }
                _ => state.into_iter().map(|value| self.simd.first_lane(64, false, value)).collect(),
            });
        results.collect()
    }
}
