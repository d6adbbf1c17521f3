//! Which loops are hot, and when a program can afford to try one.
//!
//! A try has HotSpot recompile the loop's callers, once to open the hook and once more if the stub loses, and they run
//! slowly meanwhile. So a loop pays for its try with the time that it has taken, and for the failed tries before it too.

use std::time::{Duration, Instant};

/// How long a sample counts towards a loop's current share.
const MEMORY: Duration = Duration::from_secs(1);

/// Somewhat under 1%, so that chance seldom hides a loop that has that much.
const HOT_SHARE: f64 = 0.006;

/// More than one tick of the kernel, at its usual rate.
const LEAST_MILLIS: f64 = 5.0;

/// Two compilations by C2, for each byte of its code, and what linking a stub takes.
const MILLIS_PER_BYTE: f64 = 0.02;
const MILLIS_TO_LINK: f64 = 10.0;

/// The parts of a loop's time, and of the program's, that may be staked on a try.
const STAKE_OF_LOOP: f64 = 0.5;
const STAKE_OF_PROGRAM: f64 = 0.005;

/// What the worker may waste on finding that loops do not compile: a start, and parts of a loop's time and the program's.
const SCREENING_MILLIS: f64 = 20.0;
const SCREENING_OF_LOOP: f64 = 0.1;
const SCREENING_OF_PROGRAM: f64 = 0.01;

/// The trip at which a stub is as likely to win as to lose, and the range of the odds against it.
const EVEN_TRIP: f64 = 32.0;
const ODDS: (f64, f64) = (0.1, 50.0);
const FAIR_ODDS: f64 = 4.0;
const GOOD_ODDS: f64 = 0.25;
const ODDS_PER_CALLEE: f64 = 10.0;

/// A loop may have changed in a way that its samples do not show, so it is tried again at this much longer odds.
const ODDS_IF_UNCHANGED: f64 = 50.0;

/// Milliseconds, of which old ones fade away.
#[derive(Default)]
struct Recent(Option<(f64, Instant)>);

impl Recent {
    fn at(&self, now: Instant) -> f64 {
        self.0.map_or(0.0, |(millis, then)| millis * (-(now - then).div_duration_f64(MEMORY)).exp())
    }

    fn add(&mut self, millis: u32, now: Instant) {
        self.0 = Some((self.at(now) + f64::from(millis), now));
    }
}

/// Processor time, of a loop or of the whole program.
#[derive(Default)]
pub struct Heat {
    millis: f64,
    recent: Recent,
}

impl Heat {
    pub fn add(&mut self, millis: u32, now: Instant) {
        self.millis += f64::from(millis);
        self.recent.add(millis, now);
    }
}

/// What speaks against a try, apart from short trips.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    None,
    /// A loop inside it has a stub that wins.
    InnerWins,
    /// It does not compile without samples, and they seldom change that.
    Rejected,
    /// The same, where samples could cut no path that would help: in a nest, or where no such path is rare.
    Hopeless,
}

#[derive(Clone, Copy)]
pub struct Price {
    /// What a try that fails takes from the program.
    pub millis: f64,
    odds: f64,
}

impl Price {
    /// `code_size` is that of the compiled method that the loop is in. `trip` is from HotSpot's profile, which is
    /// of the warm-up, so it only delays a try and says nothing about later ones.
    pub fn new(code_size: usize, trip: Option<f64>, earlier_tries: u32) -> Self {
        let odds = match (earlier_tries, trip) {
            (0, Some(trip)) => (EVEN_TRIP / trip).powi(2).clamp(ODDS.0, ODDS.1),
            _ => 2f64.powf(earlier_tries.into()),
        };
        Self { millis: MILLIS_TO_LINK + MILLIS_PER_BYTE * code_size as f64, odds }
    }

    pub fn has_a_chance(self) -> bool {
        self.odds <= FAIR_ODDS
    }

    pub fn is_promising(self) -> bool {
        self.odds <= GOOD_ODDS
    }

    pub fn with(self, doubt: Doubt) -> Self {
        let least_odds = match doubt {
            Doubt::None => 0.0,
            Doubt::InnerWins => 1.0,
            Doubt::Rejected => FAIR_ODDS,
            Doubt::Hopeless => ODDS.1,
        };
        Self { odds: self.odds.max(least_odds), ..self }
    }

    /// A loop whose time is in several methods that HotSpot did not inline drives other code, as over iterators.
    pub fn with_callees(self, count: usize) -> Self {
        Self { odds: self.odds.max((count.saturating_sub(1) as f64 * ODDS_PER_CALLEE).min(ODDS.1)), ..self }
    }

    pub fn if_unchanged(self) -> Self {
        Self { odds: self.odds * ODDS_IF_UNCHANGED, ..self }
    }
}

/// `program` is the heat of all Java threads.
pub fn is_hot(heat: &Heat, program: &Heat, now: Instant) -> bool {
    heat.recent.at(now) >= LEAST_MILLIS.max(HOT_SHARE * program.recent.at(now))
}

/// The worker competes with the JIT compilers for processors, so its fruitless work must be paid for too.
pub fn can_screen(heat: &Heat, program: &Heat, wasted_millis: f64) -> bool {
    wasted_millis <= SCREENING_MILLIS + SCREENING_OF_LOOP * heat.millis + SCREENING_OF_PROGRAM * program.millis
}

/// `at_risk` is the price of all tries that have not won.
pub fn can_afford(price: Price, heat: &Heat, program: &Heat, at_risk: f64) -> bool {
    // A try that is likely to win makes the losses no worse, so it carries as little of them.
    price.millis * price.odds + at_risk * price.odds.min(1.0)
        <= STAKE_OF_LOOP * heat.millis + STAKE_OF_PROGRAM * program.millis
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fruitless_screening_holds_back_small_loops_and_not_large_ones() {
        let [small, large, program] = [20.0, 800.0, 2000.0].map(|millis| Heat { millis, ..Heat::default() });
        assert!(can_screen(&small, &program, 0.0) && can_screen(&large, &program, 100.0));
        assert!(!can_screen(&small, &program, 100.0));
    }

    /// When a loop that gets every `period`th sample from `from` milliseconds on is first tried, within a minute.
    fn tried_at(period: u64, from: u64, price: Price, at_risk: f64) -> Option<u64> {
        let (start, mut heat, mut program) = (Instant::now(), Heat::default(), Heat::default());
        (4..60_000).step_by(4).find(|&millis| {
            let now = start + Duration::from_millis(millis);
            program.add(4, now);
            if millis > from && (millis / 4).is_multiple_of(period) {
                heat.add(4, now);
            }
            is_hot(&heat, &program, now) && can_afford(price, &heat, &program, at_risk)
        })
    }

    #[test]
    fn a_loop_with_one_percent_is_tried_within_a_second_also_late_in_a_run() {
        let price = Price::new(2000, Some(1000.0), 0);
        assert_eq!(tried_at(100, 0, price, 0.0), Some(800));
        assert_eq!(tried_at(100, 30_000, price, 0.0), Some(30_800));
        assert_eq!(tried_at(1000, 0, price, 0.0), None);
    }

    #[test]
    fn time_in_several_callees_delays_a_try_and_time_in_one_does_not() {
        let at = |callees| tried_at(2, 0, Price::new(2000, Some(1000.0), 0).with_callees(callees), 0.0).unwrap();
        assert!(at(1) == at(0) && at(3) > 100 * at(0), "{} against {}", at(3), at(0));
    }

    #[test]
    fn a_retired_loop_that_looks_the_same_spends_half_a_percent_on_its_next_try() {
        let price = Price::new(2000, None, 1).if_unchanged();
        let millis = tried_at(1, 0, price, price.millis).unwrap();
        assert!((0.004..0.006).contains(&(price.millis / millis as f64)), "{millis}");
    }

    #[test]
    fn short_trips_large_methods_and_earlier_failures_each_delay_a_try() {
        let at = |size, trip, tries, at_risk| tried_at(10, 0, Price::new(size, Some(trip), tries), at_risk).unwrap();
        let usual = at(2000, 32.0, 0, 0.0);
        for delayed in
            [at(2000, 8.0, 0, 0.0), at(20_000, 32.0, 0, 0.0), at(2000, 32.0, 3, 0.0), at(2000, 32.0, 0, 400.0)]
        {
            assert!(delayed > 7 * usual, "{delayed} against {usual}");
        }
    }
}
