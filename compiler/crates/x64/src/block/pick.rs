//! Arg-max and its kin. Most blocks hold no new best and cost one comparison; the others take a side path.

use hotstub_ir::Condition;
use hotstub_lanes::{LaneKey, LaneOp, LanePick, Order};
use iced_x86::Mnemonic;

use super::BlockWriter;
use crate::machine::Reg;
use crate::simd::{Mask, Simd};

impl BlockWriter<'_> {
    /// The payloads of the state at `position` after a block of at most 64 lanes.
    pub(super) fn pick(&mut self, pick: &LanePick, position: usize) -> Vec<Reg> {
        let Some(when) = pick.when else { return self.winning_payloads(pick) };
        let state = self.block.state[position].clone();
        let (any, done) = (self.test_any(when), self.simd.code.label(&state));
        let unchanged = self.simd.code.side_path(any);
        let payloads = self.on_side_path(|it| {
            // The block's best beats the first value too. Comparing with that, side paths do not wait for each other.
            it.block.emitted.masks.clear();
            if pick.key.is_some() {
                let reads_key = it.program.dependents(|op| op == LaneOp::Before(position));
                it.block.emitted.values.retain(|&(lane, _), _| !reads_key[lane.index()]);
                it.block.state[position][0] = it.broadcast(pick.payloads[0].0);
            }
            it.winning_payloads(pick)
        });
        self.block.state[position].clone_from(&state);
        self.simd.code.jump(done, &payloads);
        self.simd.code.bind(unchanged);
        self.simd.code.fall_into(done, &state)
    }

    fn winning_payloads(&mut self, pick: &LanePick) -> Vec<Reg> {
        let winners = match pick.key {
            Some(key) => self.best_lanes(pick, key),
            None => pick.candidates.into_iter().flat_map(|candidates| self.all_masks(candidates)).collect(),
        };
        let winners = self.lane_bits(&winners, self.shape_of(pick.payloads[0].1));
        let first_wins = pick.key.is_some_and(|key| key.first_wins_ties);
        let lane = self.simd.code.general(if first_wins { Mnemonic::Tzcnt } else { Mnemonic::Bsr }, &[winners.into()]);
        let payloads = pick.payloads.iter().map(|&(_, values)| {
            let (spilled, bits) = (self.spill(values), self.program.bits(values));
            let mnemonic = if bits == 32 { Mnemonic::Vpbroadcastd } else { Mnemonic::Vpbroadcastq };
            self.simd.vector(mnemonic, self.simd.vector_bytes(), &[spilled.indexed(lane, bits / 8).into()])
        });
        payloads.collect()
    }

    /// Of the candidates, those with the best key.
    fn best_lanes(&mut self, pick: &LanePick, key: LaneKey) -> Vec<Mask> {
        let ((first, values), is_float) = (pick.payloads[0], key.order == Order::Float);
        let shape = self.shape_of(values);
        let mut better = |simd: &mut Simd, x, y| match is_float {
            true => simd.plain_extreme(key.op, shape.bits, x, y),
            false => simd.extreme(key.op, shape.bits, true, x, y),
        };
        let (keys, first) = (self.all_parts(values), self.broadcast(first));
        let eligible: Vec<Option<Mask>> =
            self.parts(shape.bits).map(|part| pick.candidates.map(|candidates| self.mask(candidates, part))).collect();
        // A NaN among the keys loses to the second operand, which is never one.
        let best = keys.iter().zip(&eligible).fold(first, |best, (&keys, eligible)| {
            let keys = eligible.map_or(keys, |eligible| self.simd.select(shape.bits, eligible, keys, first));
            better(&mut self.simd, keys, best)
        });
        let best = self.simd.across_lanes(best, shape, &mut better);
        let best = self.simd.broadcast_lane(shape.bits, best, 0);
        let winners = keys.into_iter().zip(eligible).map(|(keys, eligible)| {
            let is_best = match is_float {
                true => self.simd.compare_floats(Condition::Equal, shape.bits, keys, best, false),
                false => self.simd.compare_integers(Condition::Equal, shape.bits, true, keys, best),
            };
            eligible.map_or(is_best, |eligible| self.simd.both(eligible, is_best))
        });
        winners.collect()
    }
}
