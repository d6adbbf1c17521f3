//! Times a loop's trips with its stub and without, on the program's own data.
//!
//! Trips are timed in short bursts of rounds. In a round the ways take turns in a random order, and each gets a number
//! of trips that was fixed before it began. Every one of those counts, however long it was and however it ended, so the
//! ways' total times are for the same work.
//!
//! Back edges that lead to the hook can slow Java's own iterations severalfold. So a [`Baseline`] is timed before they
//! open, and gains are counted from that.

use std::time::{Duration, Instant};

use hotstub_compiler::Resumption;

use crate::rounds::{Round, Rounds, Turn};
use crate::{Baseline, Verdict, Way};

/// What Java's turn takes, and the most trips in it.
const TURN: (f64, f64) = (40_000.0, 256.0);

/// The clock says little of a shorter turn.
const BRIEF_TURN_NANOS: f64 = 500.0;

/// A turn finds the caches and predictors as another way left them, so it starts with trips that do not count: for this
/// long, and at most this many.
const SETTLING: (f64, f64) = (3000.0, 48.0);

/// A stub that takes whole trips leaves its method too few iterations to reach C2. So a trial starts in Java, and a turn
/// of Java's that was not C2's code is followed by one with this much settling.
const FIRST_JAVA: Duration = Duration::from_millis(5);
const WARMING: (f64, f64) = (1e6, 4096.0);

/// C2 may never come to a loop that is seldom entered.
const WAIT_FOR_C2: Duration = Duration::from_millis(1500);

/// A trip that is longer than this hides how it was entered. A call into an adapter that C2 has not compiled costs up
/// to a tenth of that.
const LONG_TRIP_NANOS: f64 = 200_000.0;

const ROUNDS_IN_A_BURST: u32 = 4;

/// What timing adds to a trip.
const TIMING_NANOS: f64 = 200.0;

/// A trip that ends in an exception is heard of only at the next. The wait doubles each time, since it may just be long.
const FIRST_WAIT_FOR_TRIP: Duration = Duration::from_millis(50);

/// The least gap between two bursts, and how many times a burst's cost it is.
struct Pace(Duration, f64);

const UNDECIDED: Pace = Pace(Duration::from_millis(2), 2.0);
const IN_DOUBT: Pace = Pace(Duration::from_millis(5), 50.0);
const GAINING: Pace = Pace(Duration::from_millis(25), 200.0);

#[derive(Clone, Copy)]
pub struct Trip {
    pub nanos: f64,
    /// Whether the loop's method was running as C2's code.
    pub began_optimized: bool,
    pub ended_optimized: bool,
    pub unoptimized_calls: u32,
    pub ran_stub: bool,
}

struct Burst {
    round: Round,
    /// The ways that have yet to end their turn. The last is having it.
    order: Vec<Way>,
    /// What is left of that turn's trips, of those that settle and of those that count.
    settling: u32,
    counting: u32,
    is_disturbed: bool,
    rounds: u32,
    /// What its trips have taken, by way, and their number.
    nanos: [f64; 3],
    trips: [u32; 3],
    last_heard: Instant,
    is_in_a_trip: bool,
}

pub struct Judge {
    ways: &'static [Way],
    /// For trips that are not timed.
    usual: Way,
    /// Until it has, every trip runs in Java.
    has_begun: bool,
    verdict: Option<Verdict>,
    rounds: Rounds,
    /// Until there are enough rounds to compare with it, which must be soon, since the program's input may change.
    baseline: Option<Baseline>,
    /// How many times as long Java takes as in the baseline.
    tax: f64,
    /// The mean time of a trip in the last round, by way, for when no round has counted.
    last_trip_nanos: [Option<f64>; 3],
    /// From then on, cold code counts as it is.
    waits_for_c2_until: Instant,
    java_was_cold: bool,
    has_seen_c2: bool,
    burst: Option<Burst>,
    next_burst: Instant,
    last_cost: f64,
    least_trips: u32,
    wait_for_trip: Duration,
    random: fastrand::Rng,
}

impl Judge {
    pub fn new(resumption: Resumption, has_c2: bool, now: Instant) -> Self {
        Self {
            ways: if resumption == Resumption::Never {
                &[Way::Java, Way::Once]
            } else {
                &[Way::Java, Way::Once, Way::Resuming]
            },
            usual: if resumption == Resumption::Promising { Way::Resuming } else { Way::Once },
            has_begun: false,
            verdict: None,
            rounds: Rounds::default(),
            baseline: None,
            tax: 1.0,
            last_trip_nanos: [None; 3],
            waits_for_c2_until: if has_c2 { now + WAIT_FOR_C2 } else { now },
            java_was_cold: false,
            has_seen_c2: false,
            burst: None,
            next_burst: now + FIRST_JAVA,
            last_cost: f64::INFINITY,
            least_trips: 1,
            wait_for_trip: FIRST_WAIT_FOR_TRIP,
            random: fastrand::Rng::with_seed(1),
        }
    }

    pub fn against(self, baseline: Option<Baseline>) -> Self {
        Self { baseline, ..self }
    }

    /// For a further stub behind the same hook.
    pub fn following(self, earlier: &Self) -> Self {
        Self { baseline: earlier.baseline, tax: earlier.tax, ..self }
    }

    /// Once there have been enough rounds for one.
    pub fn baseline(&self) -> Option<Baseline> {
        self.rounds.baseline().filter(|_| self.rounds.has_evidence())
    }

    pub fn usual(&self) -> Way {
        if self.has_begun { self.usual } else { Way::Java }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.verdict.filter(|_| self.baseline.is_none())
    }

    /// When to ask [`Judge::starts_burst`] again.
    pub fn deadline(&self, now: Instant) -> Instant {
        if self.burst.is_some() { now + self.pace().0 } else { self.next_burst }
    }

    /// Whether the next trip is to be timed from now.
    pub fn starts_burst(&mut self, now: Instant) -> bool {
        match &self.burst {
            None if now < self.next_burst => return false,
            None => {}
            Some(burst) if now < burst.last_heard + self.wait_for_trip => return false,
            Some(burst) => self.wait_for_trip *= 1 + u32::from(burst.is_in_a_trip),
        }
        self.has_begun = true;
        self.burst = Some(Burst {
            round: Round::default(),
            order: Vec::new(),
            settling: 0,
            counting: 0,
            is_disturbed: false,
            rounds: 0,
            nanos: [0.0; 3],
            trips: [0; 3],
            last_heard: now,
            is_in_a_trip: false,
        });
        self.start_round();
        true
    }

    pub fn trip_begins(&mut self, now: Instant) -> Way {
        let usual = self.usual();
        let Some(burst) = &mut self.burst else { return usual };
        (burst.last_heard, burst.is_in_a_trip) = (now, true);
        burst.order.last().copied().unwrap_or(usual)
    }

    /// Returns whether to time the next trip too. `None` stands for a trip that was disturbed.
    pub fn trip_ended(&mut self, trip: Option<Trip>, now: Instant) -> bool {
        let Some(burst) = &mut self.burst else { return false };
        let Some(&way) = burst.order.last() else { return false };
        (burst.last_heard, burst.is_in_a_trip) = (now, false);
        burst.nanos[way as usize] += trip.map_or(0.0, |trip| trip.nanos);
        burst.trips[way as usize] += 1;
        if burst.settling > 0 {
            burst.settling -= 1;
        } else {
            burst.counting -= 1;
            // The worker may change the way in mid-trip.
            match trip.filter(|trip| way != Way::Java || !trip.ran_stub) {
                Some(trip) => count(&mut burst.round.turns[way as usize], trip, way, self.has_seen_c2),
                None => burst.is_disturbed = true,
            }
        }
        self.has_seen_c2 |= trip.is_some_and(|trip| trip.ended_optimized);
        if burst.counting == 0 {
            burst.order.pop();
            if burst.order.is_empty() {
                return self.end_round(now);
            }
            self.start_turn();
        }
        true
    }

    /// How many trips of a way fill a time, up to a limit. It varies, so as not to fall in step with the program.
    fn trips_in(&mut self, way: Way, (nanos, most): (f64, f64)) -> u32 {
        let each = self.rounds.trip_nanos(way).or(self.last_trip_nanos[way as usize]).unwrap_or(TURN.0);
        ((nanos / each).min(most) * (0.5 + self.random.f64())).round() as u32
    }

    fn start_round(&mut self) {
        // Trips that have become short need larger rounds before the old ones are forgotten.
        let trips = self.trips_in(Way::Java, TURN).max(self.least_trips);
        let mut order = self.ways.to_vec();
        self.random.shuffle(&mut order);
        if let Some(burst) = &mut self.burst {
            (burst.round, burst.order, burst.is_disturbed) = (Round { trips, ..Round::default() }, order, false);
        }
        self.start_turn();
    }

    fn start_turn(&mut self) {
        let Some(&way) = self.burst.as_ref().and_then(|burst| burst.order.last()) else { return };
        let settling = self.trips_in(way, if way == Way::Java && self.java_was_cold { WARMING } else { SETTLING });
        if let Some(burst) = &mut self.burst {
            (burst.settling, burst.counting) = (settling, burst.round.trips);
        }
    }

    fn end_round(&mut self, now: Instant) -> bool {
        let Some(burst) = &mut self.burst else { return false };
        burst.rounds += 1;
        let (round, is_patient) = (burst.round, now < self.waits_for_c2_until);
        self.last_trip_nanos = round.turns.map(|turn| Some((turn.nanos / f64::from(round.trips)).max(1.0)));
        let was_brief = round.turns.iter().all(|turn| turn.nanos < BRIEF_TURN_NANOS);
        self.least_trips = if was_brief { (4 * round.trips).min(TURN.1 as u32 / 4) } else { 1 };
        // Cold code can only overstate the gain in Java's turn, and only understate it in the others.
        self.java_was_cold = round.turns[Way::Java as usize].is_cold() && (is_patient || self.has_seen_c2);
        if !burst.is_disturbed && !self.java_was_cold {
            self.rounds.add(round);
        }
        let (cost, is_full) = (burst.cost(self.usual), burst.rounds >= ROUNDS_IN_A_BURST);
        self.weigh(is_patient);
        if !is_full && cost < TURN.0 * f64::from(ROUNDS_IN_A_BURST) && self.verdict().is_none_or(|it| !it.gains) {
            self.start_round();
            return true;
        }
        // One costly burst, as after a recompilation, must not blind the judge for long.
        let (Pace(least_gap, thrift), cost) = (self.pace(), cost.min(std::mem::replace(&mut self.last_cost, cost)));
        (self.burst, self.next_burst) = (None, now + least_gap.max(Duration::from_nanos((cost * thrift) as u64)));
        false
    }

    fn weigh(&mut self, is_patient: bool) {
        if self.ways.iter().any(|&way| self.rounds.drop_last_phase(way)) {
            (self.verdict, self.baseline) = (None, None);
        }
        if let Some((without_hook, now)) = self.baseline.zip(self.rounds.baseline()) {
            self.tax = now.slowdown_since(without_hook);
            if self.rounds.has_evidence() {
                (self.verdict, self.baseline) = (None, None);
            }
        }
        let has_gained = self.verdict().is_some_and(|verdict| verdict.gains);
        let Some((best, verdict, is_clear)) = self.rounds.weigh(self.ways, has_gained, self.tax) else { return };
        // A cold stub must run to warm up.
        if !verdict.gains && is_patient && self.rounds.drop_cold() {
            return;
        }
        // Changing the way costs nothing, so it need not wait for certainty.
        if is_clear || self.rounds.len() >= ROUNDS_IN_A_BURST as usize || self.rounds.is_costly_loss(self.usual) {
            self.usual = if verdict.speed_up * self.tax > 1.0 { best } else { Way::Java };
        }
        if self.usual != Way::Resuming && self.rounds.is_costly_loss(Way::Resuming) {
            self.ways = &[Way::Java, Way::Once];
        }
        if is_clear || self.verdict.is_some_and(|earlier| earlier.gains == verdict.gains) {
            self.verdict = Some(verdict);
        } else if verdict.gains {
            self.verdict = None;
        }
    }

    fn pace(&self) -> Pace {
        match self.verdict() {
            None => UNDECIDED,
            Some(verdict) if !verdict.gains => IN_DOUBT,
            Some(_) if self.rounds.has_just_lost(self.usual) => UNDECIDED,
            Some(_) if self.rounds.len() < ROUNDS_IN_A_BURST as usize => IN_DOUBT,
            Some(_) => GAINING,
        }
    }
}

impl Burst {
    /// How much longer its trips have taken than they would have in the usual way.
    fn cost(&self, usual: Way) -> f64 {
        let trips = f64::from(self.trips.iter().sum::<u32>());
        let as_usual = trips * self.nanos[usual as usize] / f64::from(self.trips[usual as usize].max(1));
        (self.nanos.iter().sum::<f64>() - as_usual).max(0.0) + TIMING_NANOS * trips
    }
}

/// The first trip to end in C2's code has waited for it.
fn count(turn: &mut Turn, trip: Trip, way: Way, has_seen_c2: bool) {
    let is_long = trip.nanos > LONG_TRIP_NANOS;
    let cold_nanos = match way {
        _ if trip.began_optimized && trip.ended_optimized => 0.0,
        Way::Java if is_long && trip.ended_optimized && has_seen_c2 => 0.0,
        // A stub that takes the whole trip leaves Java no iterations in which to be compiled.
        Way::Once | Way::Resuming if is_long => 0.0,
        _ => trip.nanos,
    };
    turn.nanos += trip.nanos;
    turn.cold_nanos += cold_nanos.max(trip.nanos.min(f64::from(trip.unoptimized_calls) * LONG_TRIP_NANOS / 10.0));
    turn.ran_stub |= trip.ran_stub;
}
