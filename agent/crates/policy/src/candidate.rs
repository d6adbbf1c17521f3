//! What the policy knows of one loop, and what it expects of a try.

use hotstub_compiler::Outlook;

use crate::{Millis, Verdict};

/// The trip at which an unknown stub is as likely to win as to lose. HotSpot counts trips only during the warm-up, so no
/// loop counts as shorter than the second.
const EVEN_TRIP: f64 = 32.0;
const SHORTEST_TRIP: f64 = 4.0;

/// That of a loop with much work in each iteration.
const LOW_BREAK_EVEN: u32 = 4;

/// A call of a stub can afford a few outer iterations with so many inner ones.
const MOST_PASSES: f64 = 150_000.0;
/// The part of a loop's time that a stub which wins is taken to save.
const LIKELY_SAVING: f64 = 0.75;

/// What the profiler and HotSpot's own counts say of a loop.
#[derive(Clone, Debug)]
pub struct Facts<Id> {
    /// Its iterations for each entry, times those of the loops inside it.
    pub trip: Option<f64>,
    /// What a try that fails takes from the program: HotSpot compiles the code around the loop twice.
    pub price: Millis,
    /// Loops of one group are recompiled together.
    pub group: usize,
    /// The loops inside it that have its time.
    pub inner: Vec<Id>,
    /// The loops around it.
    pub outer: Vec<Id>,
    /// The iterations of the loops inside it, for each of its own.
    pub passes: f64,
    /// Whether its time is spread over several methods that HotSpot did not inline, as for a loop over an iterator.
    pub drives_callees: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    /// The compiler has not seen it.
    Unscreened,
    /// It runs its own bytecode until a try is worth its price.
    Waiting,
    /// Its hook is open. `stake` is the part of `price` that has been charged.
    OnTrial {
        price: Millis,
        stake: Millis,
    },
    Winning {
        price: Millis,
    },
    /// It will not compile.
    Ended,
}

pub(crate) struct Candidate<Id> {
    pub state: State,
    pub facts: Facts<Id>,
    pub outlook: Outlook,
    /// The heat from which that counts as unknown.
    pub outlook_expires: Option<Millis>,
    pub break_even: Option<u32>,
    /// Its time since it last lost.
    pub heat: Millis,
    /// The program's time when that began.
    pub warming_since: Millis,
    /// The heat before which it is neither screened nor tried.
    pub not_before: Millis,
    /// The program's time when a try first had to wait, and when it comes next.
    pub postponed: Option<(Millis, Millis)>,
    pub losses: i32,
    pub verdict: Option<Verdict>,
    /// What the open hook has cost since the stub last gained.
    pub regret: Millis,
}

impl<Id> Candidate<Id> {
    pub fn new(facts: Facts<Id>, now: Millis) -> Self {
        Self {
            state: State::Unscreened,
            facts,
            // It is screened when even the best answer would be of use.
            outlook: Outlook::Compiles,
            outlook_expires: None,
            break_even: None,
            heat: 0.0,
            warming_since: now,
            not_before: 0.0,
            postponed: None,
            losses: 0,
            verdict: None,
            regret: 0.0,
        }
    }

    pub fn takes_whole_nest(&self) -> bool {
        let is_promising =
            self.losses == 0 && self.facts.passes < MOST_PASSES && self.chance() >= crate::policy::PROMISING;
        self.outlook == Outlook::CompilesWhole && is_promising
    }

    pub fn is_postponed(&self, now: Millis) -> bool {
        self.postponed.is_some_and(|(_, until)| now < until)
    }

    /// That a try ends in a stub which wins.
    pub fn chance(&self) -> f64 {
        self.chance_with(self.break_even)
    }

    /// The best that screening could make of that. It estimates no break-even for a nest.
    pub fn hope(&self) -> f64 {
        self.chance_with((self.facts.inner.is_empty() && !self.facts.drives_callees).then_some(LOW_BREAK_EVEN))
    }

    fn chance_with(&self, break_even: Option<u32>) -> f64 {
        let compiles = match self.outlook {
            Outlook::Compiles | Outlook::CompilesWhole => 0.95,
            Outlook::Open if !self.facts.drives_callees => 0.8,
            // For a nest it means that the loops inside must seldom run.
            Outlook::Doubtful if !self.facts.drives_callees && self.facts.inner.is_empty() => 0.25,
            Outlook::None => 0.0,
            _ => 0.02,
        };
        // The compiler's estimate is rough, so it moves the even trip only half of the way.
        let even = break_even.map_or(EVEN_TRIP, |estimate| (EVEN_TRIP * f64::from(estimate)).sqrt());
        let trip = self.facts.trip.unwrap_or(even).max(SHORTEST_TRIP);
        compiles / (1.0 + (even / trip).powi(2))
    }

    /// A loop is taken to run on for as long as it has.
    pub fn likely_saving(&self, chance: f64) -> Millis {
        self.heat * chance * LIKELY_SAVING
    }
}
