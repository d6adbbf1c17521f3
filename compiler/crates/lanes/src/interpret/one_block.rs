//! A call that is one block, with its stack space and its steps that move lanes to and from memory.

use hotstub_ir::Node;

use super::Run;
use crate::{Operand, State, Transfer};

/// No memory of a process is there.
const SCRATCH_ADDRESS: i64 = 1 << 60;
/// What the stack holds at first must not matter.
const RUBBISH: u8 = 0xa5;

impl Run<'_> {
    /// Gives the progress.
    pub(super) fn one_block(&mut self, (scratch, bytes): (Node, u32), mut count: u32) -> u32 {
        let program = self.program;
        (self.scratch, self.lanes) = (vec![RUBBISH; bytes as usize], 1);
        self.bind(scratch, SCRATCH_ADDRESS);
        while count > 0 {
            self.bind(program.frame.iteration, count.into());
            if self.steps(&program.regions.prologue).and_then(|_| self.steps(&program.regions.lanes)).is_ok() {
                for (position, state) in program.states.iter().enumerate() {
                    let &State::Serial { next, .. } = state else {
                        unreachable!("the verifier sees that it is a scalar")
                    };
                    self.states[position][0] = self.scalar(next);
                }
                break;
            }
            count /= 2;
        }
        count
    }

    fn in_scratch(&mut self, address: i64, bytes: u32) -> Option<&mut [u8]> {
        let offset = usize::try_from(address.checked_sub(SCRATCH_ADDRESS)?).ok()?;
        Some(&mut self.scratch[offset..][..bytes as usize])
    }

    pub(super) fn load(&mut self, address: i64, bytes: u32) -> i64 {
        match self.in_scratch(address, bytes) {
            Some(place) => place.iter().rfold(0, |value, &byte| value << 8 | i64::from(byte)),
            None => self.memory.read(address, bytes),
        }
    }

    pub(super) fn write(&mut self, address: i64, bytes: u32, value: i64) {
        match self.in_scratch(address, bytes) {
            Some(place) => place.copy_from_slice(&value.to_le_bytes()[..bytes as usize]),
            None => self.memory.write(address, bytes, value),
        }
    }

    /// For each lane, where the value at a position is.
    fn addresses(&mut self, Transfer { places, .. }: &Transfer<Operand>, position: usize) -> Vec<i64> {
        let addresses = (0..self.lanes).map(|lane| {
            let place = places[lane as usize % places.len()];
            self.lane = lane;
            self.address(place) + position as i64 * i64::from(place.elem.size())
        });
        addresses.collect()
    }

    pub(super) fn fetch(&mut self, transfer: &Transfer<Operand>) {
        let elem = transfer.places[0].elem;
        for (position, &variable) in transfer.values.iter().enumerate() {
            let addresses = self.addresses(transfer, position).into_iter();
            let lanes = addresses.map(|address| elem.extend(self.load(address, elem.size()))).collect();
            self.assign([variable].into_iter(), vec![lanes]);
        }
    }

    pub(super) fn put(&mut self, transfer: &Transfer<Operand>, when: Option<Operand>) {
        let flags = self.values(when.into_iter()).pop();
        for (position, values) in self.values(transfer.values.iter().copied()).into_iter().enumerate() {
            for (lane, address) in self.addresses(transfer, position).into_iter().enumerate() {
                if flags.as_ref().is_none_or(|flags| flags[lane] != 0) {
                    self.write(address, transfer.places[0].elem.size(), values[lane]);
                }
            }
        }
    }
}
