//! When a loop is hot: once it has kept up a high rate of elements for a while.
//!
//! Compiling a loop costs the JVM tens of milliseconds in recompilations, so a total is no criterion: in a large
//! program hundreds of loops reach any total, and none of them matters.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use crate::weight::Weight;

/// The fuel for a hook that need not call again.
pub const NEVER_AGAIN: i32 = i32::MAX;

/// Elements a second. A compiled loop needs a few percent of a core for it, and an interpreted one most of a core.
const HOT_RATE: f64 = 25e6;

const WINDOW: Duration = Duration::from_millis(30);

/// How many windows in a row must have the rate.
const HOT_WINDOWS: u32 = 3;

/// An indirect weight is believed up to this. If the rate needs more, it must also last for `DOUBTFUL_TIME`.
const CREDIBLE_WEIGHT: u64 = 256;
const DOUBTFUL_TIME: Duration = Duration::from_millis(400);

/// What an entry counts for however little data it has. Entered that often, a hook is too dear to leave counting.
const LEAST_WEIGHT: u64 = 16;

/// Bounds the time that it takes to notice a loop whose trips have turned long.
const MAX_FUEL: u64 = 1024;

/// How many times as long as it took to weigh a hint the result is used.
const WEIGHT_LIFETIME: u32 = 1000;

/// How many hot loops may fail to win before the next ones must stay busy for longer.
const FREE_DISAPPOINTMENTS: u32 = 3;
const SCEPTICISM_UNIT: Duration = Duration::from_millis(100);
const MAX_SCEPTICISM: Duration = Duration::from_secs(3);

/// Counts the hot loops that have not won. Where there are many, a busy phase says little about a loop.
#[derive(Default)]
pub struct Scepticism(AtomicU32);

impl Scepticism {
    pub fn turned_hot(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    pub fn won(&self) {
        let _ = self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |count| count.checked_sub(1));
    }

    /// How much longer than usual a loop must keep up its rate.
    pub fn delay(&self) -> Duration {
        let excess = self.0.load(Ordering::Relaxed).saturating_sub(FREE_DISAPPOINTMENTS);
        (SCEPTICISM_UNIT * excess.saturating_mul(excess)).min(MAX_SCEPTICISM)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Cold { fuel: i32 },
    Hot,
}

/// The latest windows in a row that had the rate.
#[derive(Default)]
struct Streak {
    windows: u32,
    length: Duration,
}

impl Streak {
    fn add(&mut self, rate: f64, window: Duration) {
        *self = if rate >= HOT_RATE {
            Self { windows: self.windows + 1, length: self.length + window }
        } else {
            Self::default()
        };
    }

    fn lasted(&self, time: Duration) -> bool {
        self.windows >= HOT_WINDOWS && self.length >= time
    }
}

#[derive(Default)]
pub struct Heat {
    entries: u64,
    fuel: u64,
    /// When the current window opened, and the entries until then.
    window: Option<(Instant, u64)>,
    credible: Streak,
    doubtful: Streak,
    weight: Weight,
    weight_expires: Option<Instant>,
    hot_since: Option<Instant>,
}

impl Heat {
    pub fn entries(&self) -> u64 {
        self.entries
    }

    pub fn hot_since(&self) -> Option<Instant> {
        self.hot_since
    }

    /// Whether the next [`Heat::refuel`] closes a window, and has no recent weight for it.
    pub fn wants_weight(&self, now: Instant) -> bool {
        self.window.is_some_and(|(opened, _)| now >= opened + WINDOW)
            && self.weight_expires.is_none_or(|end| now >= end)
    }

    pub fn set_weight(&mut self, weight: Weight, now: Instant, cost: Duration) {
        (self.weight, self.weight_expires) = (weight, Some(now + cost * WEIGHT_LIFETIME));
    }

    /// Makes the loop hot along with another in its method, if it has the rate just now. Returns whether it did.
    pub fn join(&mut self, now: Instant) -> bool {
        let joins = self.hot_since.is_none() && self.doubtful.windows > 0;
        if joins {
            self.hot_since = Some(now);
        }
        joins
    }

    /// Counts the entries since the last call.
    pub fn refuel(&mut self, now: Instant, eager: bool, scepticism: &Scepticism) -> Verdict {
        let used = self.fuel + 1;
        self.entries += used;
        let (opened, entries_before) = *self.window.get_or_insert((now, self.entries));
        let (elapsed, entries) = (now.saturating_duration_since(opened), self.entries - entries_before);
        let entry_rate = entries as f64 / elapsed.as_secs_f64().max(f64::MIN_POSITIVE);
        if elapsed >= WINDOW {
            let elements = self.weight.elements.max(LEAST_WEIGHT);
            let credible = if self.weight.is_direct { elements } else { elements.min(CREDIBLE_WEIGHT) };
            self.credible.add(entry_rate * credible as f64, elapsed);
            self.doubtful.add(entry_rate * elements as f64, elapsed);
            self.window = Some((now, self.entries));
        }
        let delay = scepticism.delay();
        let is_hot = eager || self.credible.lasted(delay) || self.doubtful.lasted(DOUBTFUL_TIME + delay);
        if is_hot && self.hot_since.is_none() {
            self.hot_since = Some(now);
            scepticism.turned_hot();
        }
        if self.hot_since.is_some() {
            self.fuel = 0;
            return Verdict::Hot;
        }
        let per_window = (entry_rate * WINDOW.as_secs_f64()) as u64;
        self.fuel = (per_window / 2).min(2 * used).min(MAX_FUEL);
        Verdict::Cold { fuel: self.fuel as i32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Enters a loop at these intervals, on a clock of its own. Returns when the loop turned hot.
    fn turns_hot(weight: Weight, intervals: impl Iterator<Item = Duration>) -> Option<Duration> {
        turns_hot_despite(&Scepticism::default(), weight, intervals)
    }

    fn turns_hot_despite(
        scepticism: &Scepticism,
        weight: Weight,
        intervals: impl Iterator<Item = Duration>,
    ) -> Option<Duration> {
        let (mut heat, mut fuel, start) = (Heat::default(), 0, Instant::now());
        let mut now = start;
        for interval in intervals {
            now += interval;
            fuel -= 1;
            if fuel < 0 {
                if heat.wants_weight(now) {
                    heat.set_weight(weight, now, Duration::from_micros(10));
                }
                match heat.refuel(now, false, scepticism) {
                    Verdict::Cold { fuel: more } => fuel = more,
                    Verdict::Hot => return Some(now - start),
                }
            }
        }
        None
    }

    fn array(elements: u64) -> Weight {
        Weight { elements, is_direct: true }
    }

    fn steady(nanos: u64, count: usize) -> impl Iterator<Item = Duration> {
        std::iter::repeat_n(Duration::from_nanos(nanos), count)
    }

    #[test]
    fn a_busy_loop_is_hot_within_a_fifth_of_a_second_whatever_its_size() {
        for (weight, nanos) in [(8, 200), (16_384, 5_000), (1_000_000, 10_000_000)] {
            let hot_after = turns_hot(array(weight), steady(nanos, 1_000_000)).unwrap();
            assert!(hot_after < Duration::from_millis(200), "{weight}: {hot_after:?}");
        }
    }

    #[test]
    fn a_loop_that_takes_little_of_the_time_stays_cold_however_long_it_runs() {
        assert_eq!(turns_hot(array(100), steady(100_000, 1_000_000)), None);
    }

    #[test]
    fn a_long_array_behind_an_object_takes_longer_to_convince() {
        let weight = Weight { elements: 1_000_000, is_direct: false };
        let hot_after = turns_hot(weight, steady(10_000_000, 1000)).unwrap();
        assert!((400..500).contains(&hot_after.as_millis()), "{hot_after:?}");
    }

    #[test]
    fn a_short_burst_is_not_enough() {
        assert_eq!(turns_hot(array(16_384), steady(5_000, 8_000).chain(steady(10_000_000, 10_000))), None);
    }

    #[test]
    fn a_cold_loop_can_turn_hot_later() {
        let hot_after = turns_hot(array(16_384), steady(1_000_000_000, 100).chain(steady(5_000, 100_000))).unwrap();
        assert!((100.0..100.3).contains(&hot_after.as_secs_f64()), "{hot_after:?}");
    }

    #[test]
    fn only_loops_that_fail_to_win_make_the_next_ones_wait() {
        let tenth_loop_waits = |wins: bool| {
            let scepticism = Scepticism::default();
            let waits = (0..10).map(|_| {
                let waited = turns_hot_despite(&scepticism, array(16_384), steady(100_000, 100_000)).unwrap();
                if wins {
                    scepticism.won();
                }
                waited
            });
            Vec::from_iter(waits)[9].as_millis()
        };
        assert!(tenth_loop_waits(true) < 200);
        assert!((3000..3100).contains(&tenth_loop_waits(false)));
    }

    #[test]
    fn eager_makes_the_first_entry_hot() {
        assert_eq!(Heat::default().refuel(Instant::now(), true, &Scepticism::default()), Verdict::Hot);
    }
}
