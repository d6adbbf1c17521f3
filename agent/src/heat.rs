//! When a loop is busy: once it has kept up a high rate of elements for a while. The worker's lookout then decides
//! whether it is hot.
//!
//! Compiling a loop costs the JVM tens of milliseconds in recompilations, so a total is no criterion: in a large
//! program hundreds of loops reach any total, and none of them matters.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

/// The fuel for a hook that need not call again.
pub const NEVER_AGAIN: i32 = i32::MAX;

/// Elements a second. A compiled loop needs a few percent of a core for it, and an interpreted one most of a core.
const BUSY_RATE: f64 = 25e6;

const WINDOW: Duration = Duration::from_millis(30);

/// How many windows in a row must have the rate.
const BUSY_WINDOWS: u32 = 3;

/// The least busy time between two requests to the lookout. Later gaps are as long as all the time before them.
const SHORTEST_GAP: Duration = Duration::from_millis(250);

/// After this much busy time a loop is hot whatever the lookout saw, since a mistake is then cheap by comparison.
const PATIENCE: Duration = Duration::from_secs(10);

/// What an entry counts for however little data it has. Entered that often, a hook is too dear to leave counting.
const LEAST_WEIGHT: u64 = 16;

/// Bounds the time that it takes to notice a loop whose trips have turned long. The period is a prime, so that it
/// does not keep meeting the same entry of a repeating pattern.
const MAX_FUEL: u64 = 1020;

/// How many times as long as it took to weigh a hint the result is used.
const WEIGHT_LIFETIME: u32 = 1000;

/// Counts the hot loops that have not won. Where there are many, being busy says little about a loop.
#[derive(Default)]
pub struct Scepticism(AtomicU32);

impl Scepticism {
    pub fn turned_hot(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    pub fn won(&self) {
        let _ = self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |count| count.checked_sub(1));
    }

    fn patience(&self) -> Duration {
        PATIENCE * (1 + self.0.load(Ordering::Relaxed))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Cold {
        fuel: i32,
    },
    /// The lookout should watch this thread.
    Busy {
        fuel: i32,
    },
    Hot,
}

#[derive(Default)]
pub struct Heat {
    entries: u64,
    fuel: u64,
    /// When the current window opened, and the entries until then.
    window: Option<(Instant, u64)>,
    /// The latest windows in a row that had the rate.
    streak: u32,
    /// The length of all windows that had it.
    busy_time: Duration,
    /// The busy time from which to ask the lookout again.
    next_request: Duration,
    weight: u64,
    weight_expires: Option<Instant>,
    weighing_cost: Duration,
}

impl Heat {
    pub fn entries(&self) -> u64 {
        self.entries
    }

    /// Whether the last window had the rate.
    pub fn is_busy(&self) -> bool {
        self.streak > 0
    }

    /// Whether the next [`Heat::refuel`] closes a window, and has no recent weight for it.
    pub fn wants_weight(&self, now: Instant) -> bool {
        self.window.is_some_and(|(opened, _)| now >= opened + WINDOW)
            && self.weight_expires.is_none_or(|end| now >= end)
    }

    pub fn set_weight(&mut self, weight: u64, now: Instant, cost: Duration) {
        // Long and short data may take turns, as values and keys do.
        self.weight = weight.max(self.weight / 4 * 3);
        // One high cost may only mean that the thread was descheduled.
        self.weight_expires = Some(now + cost.min(self.weighing_cost) * WEIGHT_LIFETIME);
        self.weighing_cost = cost;
    }

    /// Counts the entries since the last call.
    pub fn refuel(&mut self, now: Instant, eager: bool, scepticism: &Scepticism) -> Verdict {
        let used = self.fuel + 1;
        self.entries += used;
        let (opened, entries_before) = *self.window.get_or_insert((now, self.entries));
        let (elapsed, entries) = (now.saturating_duration_since(opened), self.entries - entries_before);
        let entry_rate = entries as f64 / elapsed.as_secs_f64().max(f64::MIN_POSITIVE);
        if elapsed >= WINDOW {
            if entry_rate * self.weight.max(LEAST_WEIGHT) as f64 >= BUSY_RATE {
                (self.streak, self.busy_time) = (self.streak.saturating_add(1), self.busy_time + elapsed);
            } else {
                self.streak = 0;
            }
            self.window = Some((now, self.entries));
        }
        let has_streak = self.streak >= BUSY_WINDOWS;
        if eager || has_streak && self.busy_time >= scepticism.patience() {
            self.fuel = 0;
            return Verdict::Hot;
        }
        let per_window = (entry_rate * WINDOW.as_secs_f64()) as u64;
        self.fuel = (per_window / 2).min(2 * used).min(MAX_FUEL);
        let fuel = self.fuel as i32;
        if !has_streak || self.busy_time < self.next_request {
            return Verdict::Cold { fuel };
        }
        self.next_request = self.busy_time + self.busy_time.max(SHORTEST_GAP);
        Verdict::Busy { fuel }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Default, PartialEq)]
    struct Millis {
        busy: Vec<u128>,
        hot: Option<u128>,
    }

    /// Enters a loop at these intervals, on a clock of its own.
    fn verdicts_despite(scepticism: &Scepticism, weight: u64, intervals: impl Iterator<Item = Duration>) -> Millis {
        let (mut heat, mut fuel, start) = (Heat::default(), 0, Instant::now());
        let (mut now, mut busy) = (start, Vec::new());
        for interval in intervals {
            now += interval;
            fuel -= 1;
            if fuel < 0 {
                if heat.wants_weight(now) {
                    heat.set_weight(weight, now, Duration::from_micros(10));
                }
                fuel = match heat.refuel(now, false, scepticism) {
                    Verdict::Cold { fuel } => fuel,
                    Verdict::Busy { fuel } => {
                        busy.push((now - start).as_millis());
                        fuel
                    }
                    Verdict::Hot => return Millis { busy, hot: Some((now - start).as_millis()) },
                };
            }
        }
        Millis { busy, hot: None }
    }

    fn verdicts(weight: u64, intervals: impl Iterator<Item = Duration>) -> Millis {
        verdicts_despite(&Scepticism::default(), weight, intervals)
    }

    fn steady(nanos: u64, count: usize) -> impl Iterator<Item = Duration> {
        std::iter::repeat_n(Duration::from_nanos(nanos), count)
    }

    #[test]
    fn a_loop_is_busy_within_a_fifth_of_a_second_whatever_its_size() {
        for (weight, nanos) in [(8, 200), (16_384, 5_000), (1_000_000, 10_000_000)] {
            assert!(verdicts(weight, steady(nanos, 1_000_000)).busy[0] < 200, "{weight}");
        }
    }

    #[test]
    fn a_loop_that_takes_little_of_the_time_stays_cold_however_long_it_runs() {
        assert_eq!(verdicts(100, steady(100_000, 1_000_000)), Millis::default());
    }

    #[test]
    fn a_short_burst_is_not_enough() {
        assert_eq!(verdicts(16_384, steady(5_000, 8_000).chain(steady(10_000_000, 10_000))), Millis::default());
    }

    #[test]
    fn a_cold_loop_can_turn_busy_later() {
        let busy_after = verdicts(16_384, steady(1_000_000_000, 100).chain(steady(5_000, 100_000))).busy[0];
        assert!((100_000..100_300).contains(&busy_after), "{busy_after}");
    }

    #[test]
    fn the_lookout_is_asked_ever_more_rarely_until_patience_runs_out() {
        let Millis { busy, hot } = verdicts(1_000_000, steady(10_000_000, 2000));
        assert_eq!((busy, hot), (vec![120, 400, 800, 1600, 3200, 6400], Some(10_040)));
    }

    #[test]
    fn only_loops_that_fail_to_win_make_the_next_ones_wait() {
        let scepticism = Scepticism::default();
        (0..3).for_each(|_| scepticism.turned_hot());
        scepticism.won();
        assert_eq!(verdicts_despite(&scepticism, 1_000_000, steady(10_000_000, 9000)).hot, Some(30_040));
    }

    #[test]
    fn one_short_hint_or_one_slow_weighing_does_not_hide_a_loop() {
        let (mut heat, start) = (Heat::default(), Instant::now());
        heat.refuel(start, false, &Scepticism::default());
        heat.set_weight(2048, start, Duration::from_millis(5));
        assert!(heat.wants_weight(start + WINDOW));
        heat.set_weight(4, start + WINDOW, Duration::from_micros(10));
        assert_eq!(heat.weight, 1536);
    }

    #[test]
    fn eager_makes_the_first_entry_hot() {
        assert_eq!(Heat::default().refuel(Instant::now(), true, &Scepticism::default()), Verdict::Hot);
    }
}
