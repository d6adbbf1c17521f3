//! Arg-max and its kin. Most blocks hold no new best and cost one comparison; the others take a side path.

use hotstub_ir::{Condition, Op};
use hotstub_vectorize::{Key, Pick};
use iced_x86::Mnemonic;

use super::Lanes;
use crate::machine::Reg;
use crate::simd::{Mask, Simd};

impl Lanes<'_> {
    /// The payloads after a block of at most 64 lanes.
    pub(super) fn pick(&mut self, pick: &Pick, state: &[Reg]) -> Vec<Reg> {
        if self.graph.as_constant(pick.when) == Some(1) {
            return self.winning_payloads(pick);
        }
        let (any, done) = (self.test_any(pick.when), self.simd.code.label(state));
        let unchanged = self.simd.code.side_path(any);
        let payloads = self.on_side_path(|lanes| {
            // The block's best beats the first value too. Comparing with that, side paths do not wait for each other.
            let running = lanes.block.state.clone();
            lanes.block.emitted.masks.clear();
            if let Some(key) = pick.key {
                lanes.block.emitted.values.retain(|&(node, ..), _| node != key.phi);
                let first = lanes.broadcast(pick.payloads[0].0, lanes.graph.ty(key.phi).bits());
                lanes.block.state.iter_mut().filter(|regs| *regs == state).for_each(|regs| regs[0] = first);
            }
            let payloads = lanes.winning_payloads(pick);
            lanes.block.state = running;
            payloads
        });
        self.simd.code.jump(done, &payloads);
        self.simd.code.bind(unchanged);
        self.simd.code.fall_into(done, state)
    }

    fn winning_payloads(&mut self, pick: &Pick) -> Vec<Reg> {
        let bits = self.graph.ty(pick.payloads[0].1).bits();
        let winners = match pick.key {
            Some(key) => self.best_lanes(pick, key),
            None => self.parts(bits).map(|part| self.mask(pick.when, bits, part)).collect(),
        };
        let winners = self.lane_bits(&winners, self.shape(bits));
        let first_wins = pick.key.is_some_and(|key| key.first_wins_ties);
        let lane = self.simd.code.general(if first_wins { Mnemonic::Tzcnt } else { Mnemonic::Bsr }, &[winners.into()]);
        let payloads = pick.payloads.iter().map(|&(_, value)| {
            let shape = self.shape(self.graph.ty(value).bits());
            let spilled = self.simd.code.scratch(self.block.lanes * shape.bits / 8);
            for (part, lanes) in (0..).zip(self.all_parts(value, shape.bits)) {
                self.simd.store(spilled.plus(part * shape.used_bytes()), lanes, shape.used_bytes());
            }
            let mnemonic = if shape.bits == 32 { Mnemonic::Vpbroadcastd } else { Mnemonic::Vpbroadcastq };
            self.simd.vector(mnemonic, self.simd.vector_bytes(), &[spilled.indexed(lane, shape.bits / 8).into()])
        });
        payloads.collect()
    }

    /// Of the lanes for which `when` holds, those with the best key.
    fn best_lanes(&mut self, pick: &Pick, key: Key) -> Vec<Mask> {
        let ((first, value), is_float) = (pick.payloads[0], self.graph.ty(key.phi).is_float());
        let shape = self.shape(self.graph.ty(value).bits());
        let mut better = |simd: &mut Simd, x, y| match is_float {
            true => simd.plain_extreme(key.op, shape.bits, x, y),
            false => simd.extreme(key.op, shape.bits, true, x, y),
        };
        let (keys, first) = (self.all_parts(value, shape.bits), self.broadcast(first, shape.bits));
        let compares_only = matches!(self.graph.op(self.graph.without_not(pick.when).0), Op::Compare(..));
        let eligible: Vec<Option<Mask>> = self
            .parts(shape.bits)
            .map(|part| (!compares_only).then(|| self.mask(pick.when, shape.bits, part)))
            .collect();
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
