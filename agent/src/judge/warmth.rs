//! Whether a trip shows the speed that its way will have for good.
//!
//! A trip's own time has no part in that, or the trips that count would be those that were held up.

use std::time::{Duration, Instant};

use super::{Trip, Way};

/// Trips that are longer than this hide how they were entered and left.
const LONG_TRIP_NANOS: f64 = 200_000.0;

/// What a call costs at most before C2 has compiled its adapter, and the share of a trip that this may have.
const UNOPTIMIZED_CALL_NANOS: f64 = 20_000.0;
const UNOPTIMIZED_SHARE: f64 = 0.1;

/// C2 may be off, or never come to a loop that is seldom entered.
const WAIT_FOR_C2: Duration = Duration::from_millis(1500);

/// What one way's earlier trips were like.
#[derive(Default)]
pub struct Warmth {
    last_nanos: [f64; 2],
    last_ended_optimized: bool,
    first_trip: Option<Instant>,
    has_been_warm: bool,
}

impl Warmth {
    pub fn expected_nanos(&self) -> f64 {
        self.last_nanos[0].min(self.last_nanos[1])
    }

    pub fn admits(&mut self, trip: Trip, way: Way, is_on_trial: bool, now: Instant) -> bool {
        let is_long = self.expected_nanos() > LONG_TRIP_NANOS;
        let is_warm = if way == Way::Java {
            // The first trip to end in C2's code has waited for it.
            trip.ended_optimized && (trip.began_optimized || is_long && self.last_ended_optimized)
        } else {
            // A stub that takes the whole trip leaves Java no iterations in which to be compiled.
            let calls = f64::from(trip.unoptimized_calls) * UNOPTIMIZED_CALL_NANOS;
            (is_long || trip.began_optimized && trip.ended_optimized)
                && calls <= UNOPTIMIZED_SHARE * self.expected_nanos()
        };
        (self.last_nanos, self.last_ended_optimized) = ([self.last_nanos[1], trip.nanos], trip.ended_optimized);
        self.has_been_warm |= is_warm;
        let has_waited = now > *self.first_trip.get_or_insert(now) + WAIT_FOR_C2;
        // A method that a stub leaves few iterations is seldom in C2's code. Cold trips can only understate the gain.
        is_warm || has_waited && (!self.has_been_warm || is_on_trial && way != Way::Java)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admitted(way: Way, trips: &[(f64, bool, u32)]) -> Vec<bool> {
        let (mut warmth, now) = (Warmth::default(), Instant::now());
        let admits = |&(nanos, optimized, unoptimized_calls)| {
            let began_optimized = optimized && way != Way::Java;
            let trip = Trip { nanos, began_optimized, ended_optimized: optimized, unoptimized_calls, ran_stub: true };
            warmth.admits(trip, way, false, now)
        };
        trips.iter().map(admits).collect()
    }

    #[test]
    fn a_cold_trip_does_not_count_for_having_been_held_up() {
        let trips = [(2e3, true, 1), (2e3, true, 1), (3e5, true, 1), (2e3, true, 1), (2e3, true, 0)];
        assert_eq!(admitted(Way::Once, &trips), [false, false, false, false, true]);
    }

    #[test]
    fn a_long_trip_in_java_counts_once_it_finds_c2s_code_ready() {
        let trips = [(2e7, false, 0), (2e7, false, 0), (9e6, true, 0), (1e6, true, 0)];
        assert_eq!(admitted(Way::Java, &trips), [false, false, false, true]);
    }
}
