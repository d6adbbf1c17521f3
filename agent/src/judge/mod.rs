//! Times a loop's trips with its stub and without, on the program's own data, and says whether to keep the stub.
//!
//! Trips are timed in short bursts. Within a burst the ways take turns in a random order, so that all of them meet
//! the same data and the same machine. It is a pure state machine: every time is given to it.

mod stalls;
mod tally;
mod warmth;

use std::time::{Duration, Instant};

use hotstub_compiler::Resumption;

pub use self::stalls::{Stalls, processor_time};
use self::tally::Tally;
use self::warmth::Warmth;

/// The Java side pays a nanosecond or two for an open hook, so a stub must gain a little to break even.
const GAIN_TO_WIN: f64 = 1.1;
const GAIN_TO_STAY: f64 = 1.03;

/// In standard errors.
const CONFIDENCE: f64 = 2.5;

/// A few long trips may hold most of a loop's time, so a loss needs this much of Java's time or this many trips.
const EVIDENCE_TO_LOSE: (f64, u32) = (3e5, 300);

/// From here on the means decide, however uncertain.
const EVIDENCE_TO_END: (f64, u32) = (5e7, 10_000);

/// A round's first turn ends at whichever comes first. The trips are those after it has settled, and at least as many
/// as that took.
const TURN_TRIPS: u32 = 7;
const TURN_NANOS: f64 = 50_000.0;

/// A turn finds the caches and predictors as another way left them, until it has had this much time or this many trips.
const SETTLING: (f64, f64) = (3000.0, 48.0);

/// A stub that takes whole trips leaves its method too few iterations to get into C2's code, so Java's turn goes on for
/// up to this long until it is there.
const WARMING_NANOS: f64 = 1e6;

/// A trip may end in an exception, which no hook sees. The wait doubles each time, since it may also just be long.
const FIRST_WAIT_FOR_TRIP: Duration = Duration::from_millis(50);

/// A job may have stretches with short trips, so a stub goes only after it has lost several times in a row.
const LOSSES_TO_RETIRE: u32 = 3;
const LOSING_TIME_ON_TRIAL: Duration = Duration::from_millis(50);
const LOSING_TIME_AFTER_A_WIN: Duration = Duration::from_secs(1);

struct Pace {
    burst: Duration,
    least_gap: Duration,
    /// How many times as long as a burst spent on other ways the gap after it is.
    thrift: f64,
}

const IN_DOUBT: Pace = Pace { burst: Duration::from_micros(300), least_gap: Duration::from_millis(5), thrift: 1.0 };
const WINNING: Pace = Pace { burst: Duration::from_micros(20), least_gap: Duration::from_millis(100), thrift: 200.0 };

/// How a trip runs. `HotstubSite` has the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Java = 0,
    /// The stub runs up to the first iteration that it cannot, and Java does all the rest.
    Once = 1,
    /// The stub is called again after each iteration that Java has run.
    Resuming = 2,
}

#[derive(Clone, Copy)]
pub struct Trip {
    pub nanos: f64,
    /// Whether the loop's method was running as C2's code.
    pub began_optimized: bool,
    pub ended_optimized: bool,
    pub unoptimized_calls: u32,
    pub ran_stub: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    OnTrial,
    Won,
    Lost,
}

struct Burst {
    began: Option<Instant>,
    /// The ways that have yet to have their turn in this round. The last is having it.
    round: Vec<Way>,
    turn: Tally,
    /// A random factor on [`SETTLING`], so that turns do not fall in step with a period of the program's.
    stretch: f64,
    settled: u32,
    /// The trips of this turn that count, and of the round's first. Later turns get as many, or a way would be judged
    /// mostly by its short trips where their lengths drift, as in a triangle.
    counted: u32,
    quota: u32,
    detour_nanos: f64,
    last_heard: Instant,
}

pub struct Judge {
    ways: &'static [Way],
    /// For trips that are not timed.
    usual: Way,
    standing: Standing,
    /// A trip's time in Java and in the best other way, averaged over the latest verdicts.
    typical_nanos: Option<(f64, f64)>,
    /// Since the last verdict, by way.
    tallies: [Tally; 3],
    warmth: [Warmth; 3],
    /// The losses in a row, and the time of the first.
    losing: Option<(u32, Instant)>,
    burst: Option<Burst>,
    next_burst: Instant,
    wait_for_trip: Duration,
    random: fastrand::Rng,
}

impl Judge {
    pub fn new(resumption: Resumption, now: Instant) -> Self {
        Self {
            ways: if resumption == Resumption::Never {
                &[Way::Java, Way::Once]
            } else {
                &[Way::Java, Way::Once, Way::Resuming]
            },
            usual: if resumption == Resumption::Promising { Way::Resuming } else { Way::Once },
            standing: Standing::OnTrial,
            typical_nanos: None,
            tallies: Default::default(),
            warmth: Default::default(),
            losing: None,
            burst: None,
            next_burst: now,
            wait_for_trip: FIRST_WAIT_FOR_TRIP,
            random: fastrand::Rng::with_seed(1),
        }
    }

    pub fn usual(&self) -> Way {
        self.usual
    }

    pub fn standing(&self) -> Standing {
        self.standing
    }

    pub fn speed_up(&self) -> Option<f64> {
        self.typical_nanos.map(|(java, stub)| java / stub)
    }

    /// When to ask [`Judge::starts_burst`] again.
    pub fn deadline(&self, now: Instant) -> Instant {
        if self.burst.is_some() { now + self.pace().least_gap } else { self.next_burst }
    }

    /// Whether the next trip is to be timed from now.
    pub fn starts_burst(&mut self, now: Instant) -> bool {
        match &self.burst {
            None if now < self.next_burst => return false,
            None => {}
            Some(burst) if now < burst.last_heard + self.wait_for_trip => return false,
            Some(burst) => self.wait_for_trip *= 1 + u32::from(burst.began.is_some()),
        }
        let (round, turn, stretch) = (self.shuffled_ways(), Tally::default(), 0.5 + self.random.f64());
        self.burst = Some(Burst {
            began: None,
            round,
            turn,
            stretch,
            settled: 0,
            counted: 0,
            quota: 0,
            detour_nanos: 0.0,
            last_heard: now,
        });
        true
    }

    pub fn trip_begins(&mut self, now: Instant) -> Way {
        let Some(burst) = &mut self.burst else { return self.usual };
        burst.began.get_or_insert(now);
        burst.last_heard = now;
        burst.round.last().copied().unwrap_or(self.usual)
    }

    /// Returns whether to time the next trip too. `None` stands for a trip that was disturbed.
    pub fn trip_ended(&mut self, trip: Option<Trip>, now: Instant) -> bool {
        let Some(burst) = &mut self.burst else { return false };
        burst.last_heard = now;
        let (Some(trip), Some(&way)) = (trip, burst.round.last()) else { return true };
        let is_settled = burst.turn.nanos >= SETTLING.0 * burst.stretch
            || f64::from(burst.turn.trips) >= SETTLING.1 * burst.stretch
            || self.warmth[way as usize].expected_nanos() >= TURN_NANOS / 2.0;
        let is_warm = self.warmth[way as usize].admits(trip, way, self.standing == Standing::OnTrial, now);
        if is_warm && is_settled {
            self.tallies[way as usize].add(trip.nanos);
            self.tallies[way as usize].ran_stub |= trip.ran_stub;
            burst.counted += 1;
        }
        burst.turn.add(trip.nanos);
        burst.settled += u32::from(is_settled);
        burst.detour_nanos += if way == self.usual { 0.0 } else { trip.nanos };
        let is_warming = way == Way::Java && !is_warm && burst.turn.nanos < WARMING_NANOS;
        let is_over = if is_warm && burst.quota > 0 {
            burst.counted >= burst.quota
        } else {
            !is_warming
                && (burst.settled >= TURN_TRIPS.max(burst.turn.trips - burst.settled) || burst.turn.nanos >= TURN_NANOS)
        };
        if is_over {
            (burst.turn, burst.quota, burst.counted) = (Tally::default(), burst.quota.max(burst.counted), 0);
            burst.settled = 0;
            burst.round.pop();
        }
        !burst.round.is_empty() || self.end_round(now)
    }

    fn end_round(&mut self, now: Instant) -> bool {
        let Some(burst) = self.burst.take() else { return false };
        if burst.began.is_some_and(|began| now < began + self.pace().burst) {
            self.burst = Some(Burst { round: self.shuffled_ways(), quota: 0, ..burst });
            return true;
        }
        self.weigh(now);
        let pace = self.pace();
        self.next_burst = now + pace.least_gap.max(Duration::from_nanos((burst.detour_nanos * pace.thrift) as u64));
        false
    }

    fn shuffled_ways(&mut self) -> Vec<Way> {
        let mut ways = self.ways.to_vec();
        self.random.shuffle(&mut ways);
        ways
    }

    fn tally(&self, way: Way) -> &Tally {
        &self.tallies[way as usize]
    }

    /// How many times as fast as Java a way has been since the last verdict.
    fn gain(&self, way: Way) -> Option<f64> {
        let (java, other) = (self.tally(Way::Java), self.tally(way));
        // Trips of a few nanoseconds differ by what the branch predictor is used to, which is no gain.
        let most = if other.ran_stub { f64::INFINITY } else { 1.0 };
        (java.trips > 0 && other.trips > 0).then(|| most.min(java.mean() / other.mean()))
    }

    fn pace(&self) -> &'static Pace {
        let looks_bad = self.losing.is_some() || self.gain(self.usual).is_some_and(|gain| gain < GAIN_TO_STAY);
        if self.standing == Standing::Won && !looks_bad { &WINNING } else { &IN_DOUBT }
    }

    /// The better way with the stub. Resuming wins a near tie, since it goes on gaining if the data gets less plain.
    fn best(&self) -> Option<(Way, f64)> {
        let once = self.gain(Way::Once)?;
        if !self.ways.contains(&Way::Resuming) {
            return Some((Way::Once, once));
        }
        let resuming = self.gain(Way::Resuming)?;
        Some(if resuming.min(resuming * GAIN_TO_WIN / once) > 1.0 || resuming > once {
            (Way::Resuming, resuming)
        } else {
            (Way::Once, once)
        })
    }

    fn weigh(&mut self, now: Instant) {
        let Some((best, gain)) = self.best() else { return };
        let java = self.tally(Way::Java);
        let has = |(nanos, trips): (f64, u32)| java.nanos >= nanos && java.trips > 1 || java.trips >= trips;
        let needed = if self.standing == Standing::Won { GAIN_TO_STAY } else { GAIN_TO_WIN };
        let lead = (gain / needed).ln() / (java.uncertainty() + self.tally(best).uncertainty()).sqrt();
        let is_behind = lead < -CONFIDENCE || !self.tally(best).ran_stub;
        if !(lead > CONFIDENCE || is_behind && has(EVIDENCE_TO_LOSE) || has(EVIDENCE_TO_END)) {
            return;
        }
        let latest = (java.mean(), java.mean() / gain);
        let (earlier, blend) = (self.typical_nanos.unwrap_or(latest), |old, new| old + (new - old) / 4.0);
        self.typical_nanos = Some((blend(earlier.0, latest.0), blend(earlier.1, latest.1)));
        self.tallies = Default::default();
        // Changing the way costs nothing, so a slow stub stands aside while it waits for its verdict.
        self.usual = if gain * GAIN_TO_WIN < 1.0 { Way::Java } else { best };
        if lead > 0.0 {
            (self.standing, self.losing) = (Standing::Won, None);
            return;
        }
        let (losses, since) = self.losing.map_or((1, now), |(losses, since)| (losses + 1, since));
        self.losing = Some((losses, since));
        let grace = if self.standing == Standing::Won { LOSING_TIME_AFTER_A_WIN } else { LOSING_TIME_ON_TRIAL };
        if losses >= LOSSES_TO_RETIRE && now >= since + grace {
            (self.standing, self.typical_nanos) = (Standing::Lost, Some(latest));
        }
    }
}

#[cfg(test)]
mod tests;
