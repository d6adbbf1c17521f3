//! Values that go from block to block, each in whole vector registers.
//!
//! A reduction keeps one accumulator through the kernel. The others keep their current value in every lane; within
//! a stage a polynomial has an accumulator for each part instead. Each block multiplies those by the factor to the
//! power of its length, which is Horner's rule regrouped, and exact in wrapping arithmetic.

use hotstub_ir::BinaryOp;
use hotstub_lanes::{Addends, Combiner, Lane, Order, State};

use super::BlockWriter;
use crate::machine::Reg;
use crate::simd::{Shape, Simd, lane_bytes};

fn combine(simd: &mut Simd, Combiner { op, order, bits, .. }: Combiner, x: Reg, y: Reg) -> Reg {
    simd.binary(op, order, bits, x, y)
}

impl BlockWriter<'_> {
    fn whole_shape(&self, bits: u32) -> Shape {
        Shape { bits, count: 8 * self.simd.vector_bytes() / bits }
    }

    pub fn first_state(&mut self) -> Vec<Vec<Reg>> {
        let states = self.program.states.iter().map(|state| match state {
            State::Reduce { combiner, .. } => {
                vec![self.simd.splat(combiner.bits, combiner.identity, self.simd.vector_bytes())]
            }
            _ => state.firsts().into_iter().map(|first| self.broadcast(first)).collect(),
        });
        states.collect()
    }

    /// Spreads each polynomial over accumulators. The value so far goes in the last lane, whose weight is 1.
    pub fn enter_stage(&mut self) {
        for (position, state) in self.program.states.iter().enumerate() {
            let &State::Polynomial { terms, .. } = state else { continue };
            let shape = self.shape_of(terms);
            let only_last = lane_bytes(shape.bits, (1..=shape.count).map(|lane| -i64::from(lane == shape.count)));
            let only_last = self.simd.constant(only_last, shape.register_bytes());
            let last = self.simd.and(only_last, self.block.state[position][0]);
            let zero = self.simd.splat(shape.bits, 0, shape.register_bytes());
            self.block.state[position] = self.parts(shape.bits).skip(1).map(|_| zero).chain([last]).collect();
        }
    }

    /// Weighs each polynomial's lanes by the iterations that follow theirs, and adds them up.
    pub fn leave_stage(&mut self) {
        for (position, state) in self.program.states.iter().enumerate() {
            let &State::Polynomial { factor, terms, .. } = state else { continue };
            let shape = self.shape_of(terms);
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

    /// The states after the block.
    pub fn next_state(&mut self) -> Vec<Vec<Reg>> {
        (0..self.program.states.len()).map(|position| self.advance(position)).collect()
    }

    fn advance(&mut self, position: usize) -> Vec<Reg> {
        let registers = self.block.state[position].clone();
        match self.program.states[position] {
            State::Reduce { combiner, terms, ref shortcuts, rules } => {
                self.rules |= rules;
                vec![self.accumulate(combiner, terms, shortcuts, registers[0])]
            }
            State::Polynomial { factor, terms, .. } => {
                let bits = self.program.bits(terms);
                let advance = self.simd.splat(bits, factor.wrapping_pow(self.block.lanes), registers[0].bytes);
                let next = (0..).zip(registers).map(|(part, sums)| {
                    let (advanced, terms) = (self.simd.multiply(bits, sums, advance), self.value(terms, part));
                    self.simd.add(bits, advanced, terms)
                });
                next.collect()
            }
            State::Scan { combiner, .. } => vec![self.scan(position, self.parts(combiner.bits).end - 1).1],
            State::Previous { values, .. } => {
                let shape = self.shape_of(values);
                let last = self.value(values, self.parts(shape.bits).end - 1);
                vec![self.simd.broadcast_lane(shape.bits, last, shape.count - 1)]
            }
            State::InOrder { terms, when, .. } => {
                let (masks, bits) = (self.all_masks(when), self.program.bits(terms));
                let (selected, spilled) = (self.lane_bits(&masks, self.shape_of(when)), self.spill(terms));
                let sum = self.simd.each_set_bit(
                    selected,
                    self.block.lanes,
                    registers[0].view(16),
                    &mut |simd, sum, lane| {
                        let term = simd.load(spilled.indexed(lane, bits / 8), bits / 8);
                        simd.float_op(BinaryOp::Add, bits, sum, term)
                    },
                );
                vec![sum.view(registers[0].bytes)]
            }
            State::Pick(ref pick) => self.pick(pick, position),
        }
    }

    fn accumulate(&mut self, combiner: Combiner, terms: Lane, shortcuts: &[Addends], accumulator: Reg) -> Reg {
        let Combiner { bits, identity, .. } = combiner;
        let (mut terms, shape) = self.narrow_sum(shortcuts, bits).unwrap_or_else(|| {
            let parts = self.active_parts(terms, identity);
            (self.tree(&parts, &mut |simd, x, y| combine(simd, combiner, x, y)), self.shape(bits))
        });
        let whole = self.whole_shape(bits);
        if shape != whole {
            let valid = self.simd.constant(vec![0xff; shape.used_bytes() as usize], accumulator.bytes);
            terms = self.simd.and(valid, terms);
            if identity != 0 {
                let rest = lane_bytes(bits, (0..whole.count).map(|lane| if lane < shape.count { 0 } else { identity }));
                let rest = self.simd.constant(rest, accumulator.bytes);
                terms = self.simd.or(terms, rest);
            }
        }
        combine(&mut self.simd, combiner, accumulator, terms)
    }

    /// The running values after each lane of a part, and the last of them in every lane. The carry joins last,
    /// so that parts wait for each other for one operation only.
    pub(super) fn scan(&mut self, position: usize, part: u32) -> (Reg, Reg) {
        if let Some(&known) = self.block.emitted.scans.get(&(position, part)) {
            return known;
        }
        let State::Scan { combiner, terms, .. } = self.program.states[position] else { unreachable!("it is a scan") };
        let carry = if part == 0 { self.block.state[position][0] } else { self.scan(position, part - 1).1 };
        let (shape, terms) = (self.shape(combiner.bits), self.value(terms, part));
        let identity = self.simd.splat(shape.bits, combiner.identity, shape.register_bytes());
        let terms = self.only_active(terms, shape.bits, part, combiner.identity);
        let local = (0..shape.count.ilog2()).fold(terms, |local, step| {
            let earlier = self.simd.shift_in(identity, local, (shape.bits / 8) << step);
            combine(&mut self.simd, combiner, earlier, local)
        });
        let total = self.simd.broadcast_lane(shape.bits, local, shape.count - 1);
        let scanned = (
            combine(&mut self.simd, combiner, carry.view(local.bytes), local),
            combine(&mut self.simd, combiner, carry, total),
        );
        self.block.emitted.scans.insert((position, part), scanned);
        scanned
    }

    /// A state as each lane's iteration finds it. A key is only compared with, and may be that before the block.
    pub(super) fn before(&mut self, position: usize, part: u32) -> Reg {
        let first = self.block.state[position][0];
        let (below, after, bits) = match self.program.states[position] {
            State::Scan { combiner, .. } => {
                let after = self.scan(position, part).0;
                (if part == 0 { first } else { self.scan(position, part - 1).1 }, after, combiner.bits)
            }
            State::Previous { values, .. } => {
                let below = if part == 0 { first } else { self.value(values, part - 1) };
                (below, self.value(values, part), self.program.bits(values))
            }
            _ => return first,
        };
        self.simd.shift_in(below, after, bits / 8)
    }

    /// The kernel's results, in general registers.
    pub fn results(&mut self) -> Vec<Reg> {
        let results =
            self.program.states.iter().zip(self.block.state.clone()).flat_map(|(state, registers)| match *state {
                State::Reduce { combiner, .. } => {
                    let shape = self.whole_shape(combiner.bits);
                    let total =
                        self.simd.across_lanes(registers[0], shape, &mut |simd, x, y| combine(simd, combiner, x, y));
                    vec![self.simd.first_lane(combiner.bits, combiner.order != Order::Unsigned, total)]
                }
                _ => registers.into_iter().map(|value| self.simd.first_lane(64, false, value)).collect(),
            });
        results.collect()
    }
}
