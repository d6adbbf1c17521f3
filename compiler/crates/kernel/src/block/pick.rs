//! Arg-max and its kin. Most blocks hold no new best and cost one comparison; the others take a side path.

use hotstub_ir::{BinaryOp, Condition};
use hotstub_lanes::{LaneKey, LaneOp, LanePick, Order};

use crate::Reg;
use crate::writer::Writer;
use crate::{BitOp, Machine, Mask};

impl Writer<'_> {
    /// The payloads of the state at `position` after a block of at most 64 lanes.
    pub fn pick(&mut self, pick: &LanePick, position: usize) -> Vec<Reg> {
        let Some(when) = pick.when else { return self.winning_payloads(pick) };
        let state = self.block.state[position].clone();
        let (any, done) = (self.test_any(when, false), self.machine.label(&state));
        let unchanged = self.machine.side_path(any);
        let payloads = self.on_side_path(|it| {
            // The block's best beats the first value too. Comparing with that, side paths do not wait for each other.
            it.emitted.masks.clear();
            if pick.key.is_some() {
                let reads_key = it.program.dependents(|op| op == LaneOp::Before(position));
                it.emitted.values.retain(|&(lane, _), _| !reads_key[lane.index()]);
                it.block.state[position][0] = it.splat(pick.payloads[0].0);
            }
            it.winning_payloads(pick)
        });
        self.block.state[position].clone_from(&state);
        self.machine.jump(done, &payloads);
        self.machine.bind(unchanged);
        self.machine.fall_into(done, &state)
    }

    fn winning_payloads(&mut self, pick: &LanePick) -> Vec<Reg> {
        let winners = match pick.key {
            Some(key) => self.best_lanes(pick, key),
            None => pick.candidates.into_iter().flat_map(|candidates| self.all_masks(candidates)).collect(),
        };
        let winners = self.lane_bits(&winners, self.shape_of(pick.payloads[0].1));
        let first_wins = pick.key.is_some_and(|key| key.first_wins_ties);
        let lane = self.machine.bits(if first_wins { BitOp::TrailingZeros } else { BitOp::LeadingZeros }, winners);
        let lane = if first_wins { lane } else { self.machine.scalar_with(BinaryOp::Xor, lane, 63) };
        let payloads = pick.payloads.iter().map(|&(_, values)| {
            let (spilled, bits) = (self.spill(values), self.program.bits(values));
            self.machine.load_everywhere(spilled.indexed(lane, bits / 8), bits)
        });
        payloads.collect()
    }

    /// Of the candidates, those with the best key.
    fn best_lanes(&mut self, pick: &LanePick, key: LaneKey) -> Vec<Mask> {
        let ((first, values), is_float) = (pick.payloads[0], key.order == Order::Float);
        let shape = self.shape_of(values);
        let mut better = |machine: &mut dyn Machine, x, y| match is_float {
            true => machine.plain_extreme(key.op, shape.bits, x, y),
            false => machine.integers(key.op, shape.bits, x, y),
        };
        let (keys, first) = (self.all_parts(values), self.splat(first));
        let eligible: Vec<Option<Mask>> =
            self.parts(shape.bits).map(|part| pick.candidates.map(|candidates| self.mask(candidates, part))).collect();
        // A NaN among the keys loses to the second operand, which is never one.
        let best = keys.iter().zip(&eligible).fold(first, |best, (&keys, eligible)| {
            let keys = eligible.map_or(keys, |eligible| self.machine.select(shape.bits, eligible, keys, first));
            better(self.machine, keys, best)
        });
        let best = self.machine.across_lanes(best, shape, &mut better);
        let best = self.machine.broadcast_lane(shape.bits, best, 0);
        let winners = keys.into_iter().zip(eligible).map(|(keys, eligible)| {
            let is_best = self.machine.compare_lanes((Condition::Equal, key.order), shape.bits, [keys, best], false);
            eligible.map_or(is_best, |eligible| self.machine.both(eligible, is_best))
        });
        winners.collect()
    }
}
