//! Tells from samples alone whether the calls of a method come and go, or one of them lasts.
//!
//! Compiled code keeps nothing in registers across a call, so the frames of its callers stay the same just while that
//! call lasts, unless objects move. A caller may have no state that changes, though. Then the call's own state tells:
//! one that lasts has a counter which keeps going one way.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;

use crate::Snapshot;

const WORD: usize = size_of::<usize>();

/// How much of the callers' frames is compared.
const CALLER_WORDS: usize = 64;

/// A call that has had no sample for this long is no longer running.
const STALE_MILLIS: u64 = 250;

/// In so many steps between samples, a counter goes one way at least this many times as often as the other.
const STEPS: u32 = 15;
const ONE_WAY: u32 = 4;
const MOST_DOUBLINGS: u32 = 6;

#[derive(Default)]
struct Call {
    callers: u64,
    collections: usize,
    /// Since its first sample.
    millis: u64,
    last_seen: u64,
    /// Each register and each word of its frame, with how often it has risen and fallen.
    words: Vec<(usize, [u32; 2])>,
    samples: u32,
    /// A step spans two to the power of this many samples. An argument that rises from call to call for a while and
    /// then starts again looks like a counter only in short steps.
    doublings: u32,
    has_no_counter: bool,
}

/// Of one method.
#[derive(Default)]
pub struct Calls {
    /// By the end of their frames.
    running: HashMap<usize, Call>,
    ended: u32,
    longest_ended: u64,
}

impl Calls {
    /// `now` is the program's time in milliseconds.
    pub fn add(&mut self, snapshot: &Snapshot, frame: Range<usize>, now: u64) {
        // The caller's frame pointer may hold a value of its own, and is saved under the return address.
        let (callers, mut hasher) = (frame.end - 2 * WORD, DefaultHasher::new());
        for index in 0..CALLER_WORDS {
            let Some(word) = snapshot.word_at(callers + index * WORD) else { return };
            hasher.write_usize(word);
        }
        self.running.retain(|_, call| now <= call.last_seen + STALE_MILLIS);
        let new = || Call { callers: hasher.finish(), collections: snapshot.collections, ..Call::default() };
        let call = self.running.entry(frame.end).and_modify(|call| call.millis += u64::from(snapshot.millis));
        let call = call.or_insert_with(new);
        if call.callers != hasher.finish() && call.collections == snapshot.collections {
            self.ended += 1;
            self.longest_ended = self.longest_ended.max(call.millis - u64::from(snapshot.millis));
            *call = new();
        }
        (call.callers, call.collections, call.last_seen) = (hasher.finish(), snapshot.collections, now);
        let own = (frame.start..callers).step_by(WORD).filter_map(|address| snapshot.word_at(address));
        // So this call's own is in its callee's frame, if it has one.
        let frame_pointer = snapshot.word_at(frame.start.wrapping_sub(2 * WORD)).unwrap_or(snapshot.fp);
        call.step(snapshot.registers.into_iter().chain([frame_pointer]).chain(own));
    }

    /// HotSpot has inlined the method, which it does only for calls that it has seen come and go.
    pub fn add_inlined(&mut self) {
        self.ended += 1;
    }

    /// How many milliseconds a call lasts beyond one tick, unless one may go on for ever. `counter_would_show` is for a
    /// method whose calls are known to end, unless they have a counter that keeps going.
    pub fn longest(&self, now: u64, counter_would_show: bool) -> Option<u64> {
        let running = || self.running.values().filter(|call| now <= call.last_seen + STALE_MILLIS);
        let repeats = |call: &Call| counter_would_show && call.has_no_counter;
        let is_usual = |call: &Call| self.ended >= 2 && call.millis <= 2 * self.longest_ended;
        let has_evidence = self.ended >= 2 || running().next().is_some();
        (has_evidence && running().all(|call| repeats(call) || is_usual(call))).then_some(self.longest_ended)
    }
}

impl Call {
    fn step(&mut self, words: impl Iterator<Item = usize>) {
        if self.words.is_empty() {
            return self.words.extend(words.map(|word| (word, [0; 2])));
        }
        self.samples += 1;
        if !self.samples.is_multiple_of(1 << self.doublings) {
            return;
        }
        for ((last, moves), word) in self.words.iter_mut().zip(words) {
            moves[usize::from(word < *last)] += u32::from(word != *last);
            *last = word;
        }
        if self.samples == STEPS << self.doublings {
            let is_counter =
                |[rises, falls]: [u32; 2]| rises + falls > 0 && rises.max(falls) >= ONE_WAY * rises.min(falls);
            self.has_no_counter = !std::mem::take(&mut self.words).into_iter().any(|(_, moves)| is_counter(moves));
            (self.samples, self.doublings) = (0, MOST_DOUBLINGS.min(self.doublings + u32::from(!self.has_no_counter)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each of 1,000 samples, `state` gives a word of the caller's, one of the call's own, and the collections so far.
    fn longest(counter_would_show: bool, state: impl Fn(usize) -> [usize; 3]) -> Option<u64> {
        let mut calls = Calls::default();
        for number in 0..1000 {
            let [callers, own, collections] = state(number);
            let snapshot = Snapshot { collections, ..Snapshot::new(4, [0, 800, 0], &[own, 0, 0, 0, callers]) };
            calls.add(&snapshot, 800..832, 4 * number as u64);
        }
        calls.longest(4000, counter_would_show)
    }

    #[test]
    fn a_call_ends_when_its_caller_moves_on() {
        assert_eq!(longest(false, |number| [number, 0, 0]), Some(0));
        assert_eq!(longest(false, |number| [number / 5, 0, 0]), Some(16));
        assert_eq!(longest(false, |number| [number.min(9), 0, 0]), None);
    }

    #[test]
    fn a_counter_is_seen_in_the_frame_pointer_that_a_callee_has_saved() {
        let mut calls = Calls::default();
        for number in 0..40 {
            calls.add(&Snapshot::new(4, [0, 784, 0], &[number]), 800..832, 4 * number as u64);
        }
        assert_eq!(calls.longest(160, true), None);
    }

    #[test]
    fn objects_that_move_end_no_call() {
        assert_eq!(longest(false, |number| [number, 0, number]), None);
    }

    #[test]
    fn under_a_caller_without_state_only_a_call_with_a_counter_lasts() {
        assert_eq!(longest(true, |number| [0, number * 7 % 11, 0]), Some(0));
        assert_eq!(longest(true, |number| [0, number, 0]), None);
        assert_eq!(longest(false, |number| [0, number * 7 % 11, 0]), None);
    }

    #[test]
    fn an_argument_that_keeps_starting_again_is_no_counter() {
        assert_eq!(longest(true, |number| [0, number % 33, 0]), Some(0));
    }
}
