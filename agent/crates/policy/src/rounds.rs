//! What the latest rounds say. In a round each way runs equally many trips, so their total times compare.

use std::collections::VecDeque;
use std::ops::Range;

/// Older rounds are forgotten. The latest few show a change of phase.
const REMEMBERED: usize = 256;
const LATEST: usize = 4;

/// Java is timed beside an open hook, which costs it a little. So a stub must gain this much to begin with, and to go on.
const GAIN_TO_WIN: f64 = 1.1;
const GAIN_TO_STAY: f64 = 1.04;

/// In standard errors.
const CONFIDENCE: f64 = 2.5;

/// After so many rounds a near tie is settled as it stands. A stub that has won must also be behind by this many
/// standard errors, since it is judged again and again.
const ENOUGH: (usize, f64) = (64, 1.0);

/// A few rounds that happen to be alike say little, so they start with this much relative variance.
const PRIOR_VARIANCE: f64 = 0.08;

/// A few long trips may hold most of a loop's time, so a loss or a baseline needs this many rounds or this much of Java's time.
const EVIDENCE: (usize, f64) = (16, 1e7);

/// An open hook costs a trip this much, and at least the first of these parts of its time. The second is for one to
/// which back edges may lead, which C2 compiles as a loop inside another.
const HOOK_NANOS: f64 = 2.0;
const HOOK_SHARE: (f64, f64) = (0.05, 0.4);

/// Trips that take longer still have changed for another reason than the hook.
const MOST_TAX: f64 = 4.0;

/// With longer trips, each that runs in a slower way costs a good part of a program's time.
const COSTLY_TRIP_NANOS: f64 = 5e6;

/// How a trip runs. `HotstubSite` has the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Java = 0,
    /// The stub runs up to the first iteration that it cannot, and Java does all the rest.
    Once = 1,
    /// The stub is called again after each iteration that Java has run.
    Resuming = 2,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    pub gains: bool,
    /// The total time of Java over that of the better way with the stub.
    pub speed_up: f64,
    /// The part of the loop's time that the open hook is likely to cost.
    pub hook_share: f64,
    /// Whether the stub ran in any trip that was timed.
    pub has_run: bool,
}

/// The mean time of a trip in Java, and the standard error of its logarithm.
#[derive(Clone, Copy)]
pub struct Baseline {
    nanos: f64,
    error: f64,
}

impl Baseline {
    /// How many times as long a trip takes as in `earlier`, less what chance explains.
    pub(crate) fn slowdown_since(self, earlier: Self) -> f64 {
        (self.nanos / earlier.nanos / (CONFIDENCE * self.error.hypot(earlier.error)).exp()).clamp(1.0, MOST_TAX)
    }
}

/// One way's trips in a round.
#[derive(Clone, Copy, Default)]
pub(crate) struct Turn {
    pub nanos: f64,
    /// The part of that in which HotSpot was not running C2's code.
    pub cold_nanos: f64,
    pub ran_stub: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Round {
    pub trips: u32,
    /// By way.
    pub turns: [Turn; 3],
}

#[derive(Default)]
pub(crate) struct Rounds(VecDeque<Round>);

/// How many times as fast as Java a way has been, and the standard error of its logarithm.
#[derive(Clone, Copy)]
struct Gain {
    ratio: f64,
    error: f64,
}

impl Gain {
    fn lead_over(self, needed: f64) -> f64 {
        (self.ratio / needed).ln() / self.error
    }
}

impl Turn {
    pub fn is_cold(&self) -> bool {
        self.cold_nanos > self.nanos / 10.0
    }
}

impl Round {
    /// A trip takes a nanosecond at least, whatever is left of it once the clock's own time has been taken off.
    fn nanos(&self, way: Way) -> f64 {
        self.turns[way as usize].nanos.max(self.trips.into())
    }

    /// Cold code is no excuse for a stub that loses costly trips without that part of its time too.
    fn excuses(&self, turn: &Turn) -> bool {
        let java = self.nanos(Way::Java);
        turn.is_cold() && (turn.nanos - turn.cold_nanos < java || java <= COSTLY_TRIP_NANOS * f64::from(self.trips))
    }

    fn is_lost_by(&self, way: Way) -> bool {
        self.nanos(Way::Java) < self.nanos(way)
    }
}

impl Rounds {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn add(&mut self, round: Round) {
        self.0.push_front(round);
        self.0.truncate(REMEMBERED);
    }

    /// The mean time of a trip.
    pub fn trip_nanos(&self, way: Way) -> Option<f64> {
        let trips: f64 = self.0.iter().map(|round| f64::from(round.trips)).sum();
        (trips > 0.0).then(|| self.total(way, self.all()) / trips)
    }

    pub fn baseline(&self) -> Option<Baseline> {
        let (nanos, total) = (self.trip_nanos(Way::Java)?, self.total(Way::Java, self.all()));
        let residual = |round: &Round| ((round.nanos(Way::Java) - nanos * f64::from(round.trips)) / total).powi(2);
        let variance = self.0.iter().map(residual).sum::<f64>() + PRIOR_VARIANCE / self.len().pow(2) as f64;
        Some(Baseline { nanos, error: variance.sqrt() })
    }

    pub fn has_evidence(&self) -> bool {
        self.len() >= EVIDENCE.0 || self.len() > 1 && self.total(Way::Java, self.all()) >= EVIDENCE.1
    }

    fn total(&self, way: Way, ages: Range<usize>) -> f64 {
        self.0.range(ages).map(|round| round.nanos(way)).sum()
    }

    fn all(&self) -> Range<usize> {
        0..self.len()
    }

    fn has_run(&self, way: Way) -> bool {
        self.0.iter().any(|round| round.turns[way as usize].ran_stub)
    }

    /// Over one round at least.
    fn gain(&self, way: Way, ages: Range<usize>) -> Gain {
        let [java, other] = [Way::Java, way].map(|it| self.total(it, ages.clone()));
        let residual = |round: &Round| (round.nanos(Way::Java) / java - round.nanos(way) / other).powi(2);
        let (prior, variance) =
            (PRIOR_VARIANCE / ages.len().pow(2) as f64, self.0.range(ages).map(residual).sum::<f64>());
        // Trips of a few nanoseconds differ by what the branch predictor is used to, which is no gain.
        let most = if self.has_run(way) { f64::INFINITY } else { 1.0 };
        Gain { ratio: most.min(java / other), error: (variance + prior).sqrt() }
    }

    /// Whether a way used to gain, and has lost the latest rounds by more than the earlier ones' spread explains.
    fn has_turned(&self, way: Way) -> bool {
        let (latest, earlier) = (self.gain(way, 0..LATEST), self.gain(way, LATEST..self.len()));
        let spread = earlier.error * ((self.len() - LATEST) as f64 / LATEST as f64).sqrt();
        let latest = Gain { error: latest.error.max(spread), ..latest };
        earlier.ratio > GAIN_TO_STAY && latest.ratio < 1.0 && latest.lead_over(earlier.ratio) < -2.0 * CONFIDENCE
    }

    /// Forgets the rounds from before a change of phase, and says whether there was one.
    pub fn drop_last_phase(&mut self, way: Way) -> bool {
        let has_turned = self.len() >= 2 * LATEST && self.has_turned(way);
        if has_turned {
            // The change came somewhere among the latest rounds, and one from before it could outweigh the others.
            let last_loss = self.0.iter().take(LATEST).rposition(|round| round.is_lost_by(way));
            self.0.truncate(last_loss.map_or(LATEST, |age| age + 1));
        }
        has_turned
    }

    /// Whether the very latest round speaks against a way.
    pub fn has_just_lost(&self, way: Way) -> bool {
        self.0.front().is_some_and(|round| round.is_lost_by(way))
    }

    /// Whether trips are costly, and a way is slower than Java beyond doubt.
    pub fn is_costly_loss(&self, way: Way) -> bool {
        self.trip_nanos(Way::Java).is_some_and(|nanos| nanos > COSTLY_TRIP_NANOS)
            && self.gain(way, self.all()).lead_over(1.0) < -CONFIDENCE
    }

    /// Forgets the rounds that a stub may have lost only as cold code, and says whether there was one.
    pub fn drop_cold(&mut self) -> bool {
        let before = self.len();
        self.0.retain(|round| !round.turns[Way::Once as usize..].iter().any(|turn| round.excuses(turn)));
        self.len() < before
    }

    /// The way with the least total time, the verdict on it, and whether that is beyond doubt. Java has been timed
    /// at `tax` times what it takes without a hook.
    pub fn weigh(&self, ways: &[Way], has_gained: bool, tax: f64) -> Option<(Way, Verdict, bool)> {
        let with_stub = || ways.iter().copied().filter(|&way| way != Way::Java);
        let java_nanos = self.trip_nanos(Way::Java)?;
        // Resuming wins a near tie, since it goes on gaining if the data gets less plain.
        let merit = |&(way, gain): &(Way, Gain)| {
            gain.ratio * if way == Way::Resuming && gain.ratio > GAIN_TO_WIN { GAIN_TO_WIN } else { 1.0 }
        };
        let after_tax = |gain: Gain| Gain { ratio: gain.ratio / tax, ..gain };
        let gains = || with_stub().map(|way| (way, after_tax(self.gain(way, self.all()))));
        let (best, gain) = gains().max_by(|one, other| merit(one).total_cmp(&merit(other)))?;
        let needed = if has_gained { GAIN_TO_STAY } else { GAIN_TO_WIN };
        let is_behind = gains().all(|(way, gain)| gain.lead_over(needed) < -CONFIDENCE || !self.has_run(way));
        let lead = gain.lead_over(needed);
        let least_share = if ways.contains(&Way::Resuming) { HOOK_SHARE.1 } else { HOOK_SHARE.0 };
        let hook_share = (HOOK_NANOS / java_nanos).clamp(least_share, 1.0);
        let verdict = Verdict { gains: lead > 0.0, speed_up: gain.ratio, hook_share, has_run: self.has_run(best) };
        let is_settled = self.len() >= ENOUGH.0 && (!has_gained || lead < -ENOUGH.1);
        let is_clear = lead > CONFIDENCE || is_behind && (self.has_evidence() || has_gained) || is_settled;
        Some((best, verdict, is_clear))
    }
}
