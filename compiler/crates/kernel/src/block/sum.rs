//! Adds up a block's terms in the narrowest lanes that cannot overflow, and widens as late as possible.
//!
//! Exact because `Partial::range` bounds every lane at every step: lanes are added only while twice the range fits
//! them, and are widened by the sign that the range gives. At the sum's own width, wrapping around is what Java does.
//! Nothing narrow outlives a block, so the length of a call does not matter.

use hotstub_ir::{BinaryOp, Rule, Stamp, UnaryOp};
use hotstub_lanes::{Addends, Lane, LaneOp, Order, Summand};

use crate::writer::Writer;
use crate::{Mem, Reg};
use crate::{Shape, lane_bytes};

/// Registers whose lanes, all of them together, add up to the wanted sum.
struct Partial {
    regs: Vec<Reg>,
    bits: u32,
    /// Of each lane.
    range: Stamp,
}

fn scaled(range: Stamp, factor: i64) -> Stamp {
    Stamp::new(range.low.saturating_mul(factor), range.high.saturating_mul(factor))
}

impl Writer<'_> {
    /// A register whose lanes of `bits` add up to the block's sum, by the first shortcut that fills its registers.
    pub fn narrow_sum(&mut self, shortcuts: &[Addends], bits: u32) -> Option<(Reg, Shape)> {
        let shortcut = shortcuts.iter().find(|it| self.shape_of(it.summand.operands()[0]).is_full())?;
        let mut addends = self.partial_sums(*shortcut);
        while addends.bits < bits {
            while addends.regs.len() > 1 && scaled(addends.range, 2).lane_bits() <= addends.bits {
                let mut add = |x, y| self.machine.integers(BinaryOp::Add, addends.bits, x, y);
                addends.regs =
                    addends.regs.chunks(2).filter_map(|pair| pair.iter().copied().reduce(&mut add)).collect();
                addends.range = scaled(addends.range, 2);
            }
            self.findings.rules.insert(Rule::NarrowSum);
            addends = self.widen(addends);
        }

        let sum = self.tree(&addends.regs, &mut |machine, x, y| machine.integers(BinaryOp::Add, bits, x, y));
        Some((sum, Shape { bits, count: 8 * sum.bytes / bits }))
    }

    fn partial_sums(&mut self, Addends { summand, range }: Addends) -> Partial {
        let (rule, x, y, to) = match summand {
            Summand::Plain(x) => return Partial { regs: self.active_parts(x, 0), bits: self.program.bits(x), range },
            Summand::TimesIteration(bytes) => {
                self.findings.rules.insert(Rule::SumWeightedByIteration);
                return self.weighted_by_iteration(bytes);
            }
            Summand::BitCount(x) => {
                self.findings.rules.insert(Rule::SumOfBitCounts);
                let regs = self
                    .active_parts(x, 0)
                    .into_iter()
                    .map(|x| self.machine.unary(UnaryOp::BitCount, Order::Signed, 8, x))
                    .collect();
                return Partial { regs, bits: 8, range: Stamp::new(0, 8) };
            }
            Summand::Distance(x, y) => (Rule::SumOfDifferences, x, y, self.machine.byte_sum_bits()),
            Summand::Product(x, y) => (Rule::SumOfProducts, x, y, 32),
        };
        self.findings.rules.insert(rule);
        let dot = self.byte_factors(x, y).filter(|_| rule == Rule::SumOfProducts);
        let (x, y) = dot.map_or((x, y), |(_, x, y)| (x, y));
        let from = self.program.bits(x);
        let regs = self.parts(from).map(|part| {
            let (x, y) = (self.value(x, part), self.value(y, part));
            let (x, y) = (self.only_active(x, from, part, 0), self.only_active(y, from, part, 0));
            match dot {
                Some((order, ..)) => self.machine.dot_products(order, x, y),
                None if from == 8 => self.machine.sum_distances(x, y),
                None => self.machine.sum_products(16, x, y),
            }
        });
        Partial { regs: regs.collect(), bits: to, range: scaled(range, (to / from).into()) }
    }

    /// The bytes that two factors were extended from, if the target can multiply and add those.
    fn byte_factors(&self, x: Lane, y: Lane) -> Option<(Order, Lane, Lane)> {
        let (LaneOp::Extend { from: x, is_signed }, LaneOp::Extend { from: y, is_signed: other }) =
            (self.program.op(x), self.program.op(y))
        else {
            return None;
        };
        let order = if is_signed { Order::Signed } else { Order::Unsigned };
        (self.machine.has_dot_products() && is_signed == other && self.shape(8).is_full()).then_some((order, x, y))
    }

    /// `k * x` over a run of lanes is their middle `k` times the sum of `x`, plus each `x` times its distance from
    /// the middle. Those distances fit a byte, and their products in pairs fit 16 bits. A dot product wants no negative
    /// distances, so there the run's least `k` stands for the middle.
    fn weighted_by_iteration(&mut self, x: Lane) -> Partial {
        const RUN: u32 = 128;
        const LARGEST: i64 = u8::MAX as i64;
        const _: () = assert!(RUN / 2 <= 1 << 7 && 2 * LARGEST * (RUN as i64 / 2) <= i16::MAX as i64);
        let (shape, parts) = (self.shape(8), self.active_parts(x, 0));
        let (run, bytes) = (self.block.lanes.min(RUN), shape.register_bytes());
        let (has_dot, mut regs) = (self.machine.has_dot_products(), Vec::new());
        let below_middle = if has_dot { 0 } else { run / 2 };
        for (first, parts) in (0..).step_by(run as usize).zip(parts.chunks((run / shape.count) as usize)) {
            let middle = self.step_of(first).min(self.step_of(first + run - 1)) + i64::from(below_middle);
            for (start, &part) in (first..).step_by(shape.count as usize).zip(parts) {
                let distances = lane_bytes(8, (start..start + shape.count).map(|lane| self.step_of(lane) - middle));
                let distances = self.machine.constant(distances, bytes);
                if has_dot {
                    regs.push(self.machine.dot_products(Order::Unsigned, part, distances));
                    continue;
                }
                let ones = self.machine.splat(16, 1, bytes);
                let pairs = self.machine.sum_products(8, part, distances);
                regs.push(self.machine.sum_products(16, pairs, ones));
            }
            let sums: Vec<Reg> = parts.iter().map(|&part| self.byte_sums(part)).collect();
            let sums =
                self.tree(&sums, &mut |machine, x, y| machine.integers(BinaryOp::Add, machine.byte_sum_bits(), x, y));
            let middle = self.machine.address_of(Mem::at(self.block.iteration).plus(middle));
            let middle = self.machine.broadcast(32, middle);
            regs.push(self.machine.sum_products(16, sums, middle));
        }
        // The largest lanes are a middle times a sum of up to eight bytes from each part, and both must fit a `short`.
        let largest_sum = 8 * LARGEST * i64::from(run / shape.count);
        let largest_middle = i64::from(self.program.max_iterations + self.block.lanes - run / 2);
        debug_assert!(largest_sum.max(largest_middle) <= i16::MAX.into());
        let largest = (largest_sum * largest_middle).max(4 * LARGEST * i64::from(run - below_middle));
        Partial { regs, bits: 32, range: Stamp::new(-largest, largest) }
    }

    fn byte_sums(&mut self, x: Reg) -> Reg {
        *self.emitted.byte_sums.entry(x).or_insert_with(|| self.machine.sum_bytes(x))
    }

    /// Adds neighbouring lanes into wider ones.
    fn widen(&mut self, Partial { regs, bits, range }: Partial) -> Partial {
        let are_bytes = bits == 8 && range.low >= 0;
        let to = if are_bytes { self.machine.byte_sum_bits() } else { 2 * bits };
        let regs = regs
            .into_iter()
            .map(|x| if are_bytes { self.byte_sums(x) } else { self.machine.sum_pairs(bits, range, x) });
        Partial { regs: regs.collect(), bits: to, range: scaled(range, (to / bits).into()) }
    }
}
