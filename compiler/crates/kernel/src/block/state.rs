//! Values that go from block to block, each in whole vector registers unless it is the tail's.
//!
//! A reduction keeps one accumulator through the kernel. The others keep their current value in every lane; within
//! a stage a polynomial has an accumulator for each part instead. Each block multiplies those by the factor to the
//! power of its length, which is Horner's rule regrouped, and exact in wrapping arithmetic.

use hotstub_ir::BinaryOp;
use hotstub_lanes::{Addends, Combiner, Lane, Order, State};

use crate::Reg;
use crate::writer::Writer;
use crate::{Class, Machine, Shape, lane_bytes};

fn combine(machine: &mut dyn Machine, Combiner { op, order, bits, .. }: Combiner, x: Reg, y: Reg) -> Reg {
    machine.binary(op, order, bits, x, y)
}

impl Writer<'_> {
    fn whole_shape(&self, bits: u32) -> Shape {
        Shape { bits, count: 8 * self.machine.vector_bytes() / bits }
    }

    pub fn first_state(&mut self) -> Vec<Vec<Reg>> {
        let states = self.program.states.iter().map(|state| match state {
            State::Reduce { combiner, .. } => {
                vec![self.machine.splat(combiner.bits, combiner.identity, self.machine.vector_bytes())]
            }
            State::Serial { first, .. } => vec![self.scalar(*first)],
            _ => state.firsts().into_iter().map(|first| self.splat(first)).collect(),
        });
        states.collect()
    }

    /// Spreads each polynomial over accumulators. The value so far goes in the last lane, whose weight is 1.
    pub fn enter_stage(&mut self) {
        for (position, state) in self.program.states.iter().enumerate() {
            let &State::Polynomial { terms, .. } = state else { continue };
            let shape = self.shape_of(terms);
            let only_last = lane_bytes(shape.bits, (1..=shape.count).map(|lane| -i64::from(lane == shape.count)));
            let only_last = self.machine.constant(only_last, shape.register_bytes());
            let last = self.machine.integers(BinaryOp::And, shape.bits, only_last, self.block.state[position][0]);
            let zero = self.machine.splat(shape.bits, 0, shape.register_bytes());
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
                    let weights = self.machine.pooled(&lane_bytes(shape.bits, weights));
                    let weights = self.machine.load(weights, shape.used_bytes());
                    if self.block.lanes == 1 {
                        sums
                    } else {
                        self.machine.integers(BinaryOp::Mul, shape.bits, sums, weights)
                    }
                })
                .collect();
            let mut add = |machine: &mut dyn Machine, x, y| machine.integers(BinaryOp::Add, shape.bits, x, y);
            let sums = self.tree(&weighted, &mut add);
            let total = self.machine.across_lanes(sums, shape, &mut add);
            self.block.state[position] = vec![self.machine.broadcast_lane(shape.bits, total, 0)];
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
                self.findings.rules |= rules;
                vec![self.accumulate(combiner, terms, shortcuts, registers[0])]
            }
            State::Polynomial { factor, terms, .. } => {
                let bits = self.program.bits(terms);
                let advance = self.machine.splat(bits, factor.wrapping_pow(self.block.lanes), registers[0].bytes);
                let next = (0..).zip(registers).map(|(part, sums)| {
                    let (advanced, terms) =
                        (self.machine.integers(BinaryOp::Mul, bits, sums, advance), self.value(terms, part));
                    self.machine.integers(BinaryOp::Add, bits, advanced, terms)
                });
                next.collect()
            }
            State::Scan { combiner, .. } => vec![self.scan(position, self.parts(combiner.bits).end - 1).1],
            State::Previous { values, .. } => {
                let shape = self.shape_of(values);
                let last = self.value(values, self.parts(shape.bits).end - 1);
                vec![self.machine.broadcast_lane(shape.bits, last, shape.count - 1)]
            }
            State::Serial { .. } => registers,
            State::Pick(ref pick) => self.pick(pick, position),
        }
    }

    fn accumulate(&mut self, combiner: Combiner, terms: Lane, shortcuts: &[Addends], accumulator: Reg) -> Reg {
        let Combiner { bits, identity, .. } = combiner;
        let (mut terms, shape) = self.narrow_sum(shortcuts, bits).unwrap_or_else(|| {
            let parts = self.active_parts(terms, identity);
            (self.tree(&parts, &mut |machine, x, y| combine(machine, combiner, x, y)), self.shape(bits))
        });
        let whole = self.whole_shape(bits);
        if shape != whole {
            let valid = self.machine.constant(vec![0xff; shape.used_bytes() as usize], accumulator.bytes);
            terms = self.machine.integers(BinaryOp::And, bits, valid, terms);
            if identity != 0 {
                let rest = lane_bytes(bits, (0..whole.count).map(|lane| if lane < shape.count { 0 } else { identity }));
                let rest = self.machine.constant(rest, accumulator.bytes);
                terms = self.machine.integers(BinaryOp::Or, bits, terms, rest);
            }
        }
        combine(self.machine, combiner, accumulator, terms)
    }

    /// The running values after each lane of a part, and the last of them in every lane. The carry joins last,
    /// so that parts wait for each other for one operation only.
    pub fn scan(&mut self, position: usize, part: u32) -> (Reg, Reg) {
        if let Some(&known) = self.emitted.scans.get(&(position, part)) {
            return known;
        }
        let State::Scan { combiner, terms, .. } = self.program.states[position] else { unreachable!("it is a scan") };
        let carry = if part == 0 { self.block.state[position][0] } else { self.scan(position, part - 1).1 };
        let (shape, terms) = (self.shape(combiner.bits), self.value(terms, part));
        let identity = self.machine.splat(shape.bits, combiner.identity, shape.register_bytes());
        let terms = self.only_active(terms, shape.bits, part, combiner.identity);
        let local = (0..shape.count.ilog2()).fold(terms, |local, step| {
            let earlier = self.machine.shift_in(identity, local, (shape.bits / 8) << step);
            combine(self.machine, combiner, earlier, local)
        });
        let total = self.machine.broadcast_lane(shape.bits, local, shape.count - 1);
        let scanned = (
            combine(self.machine, combiner, carry.view(local.bytes), local),
            combine(self.machine, combiner, carry, total),
        );
        self.emitted.scans.insert((position, part), scanned);
        scanned
    }

    /// A state as each lane's iteration finds it. A key is only compared with, and may be that before the block.
    pub fn before(&mut self, position: usize, part: u32) -> Reg {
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
        self.machine.shift_in(below, after, bits / 8)
    }

    pub fn reduced(&mut self, combiner: Combiner, accumulator: Reg) -> Reg {
        let shape = self.whole_shape(combiner.bits);
        let total =
            self.machine.across_lanes(accumulator, shape, &mut |machine, x, y| combine(machine, combiner, x, y));
        let total = self.machine.first_lane(total).view(combiner.bits / 8);
        self.machine.widen(total, combiner.order != Order::Unsigned)
    }

    /// The kernel's results, in general registers.
    pub fn results(&mut self) -> Vec<Reg> {
        let results =
            self.program.states.iter().zip(self.block.state.clone()).flat_map(|(state, registers)| match *state {
                State::Reduce { combiner, .. } => vec![self.reduced(combiner, registers[0])],
                _ => registers
                    .into_iter()
                    .map(|value| if value.class == Class::General { value } else { self.machine.first_lane(value) })
                    .collect(),
            });
        results.collect()
    }
}
