//! Which loops to screen, to try and to retire.
//!
//! All that the agent takes from a program is paid from one budget, which a small part of the program's time fills, and
//! a part of what the stubs save. A try is charged the part of its price that it is likely to lose, and the rest when it
//! has lost. A loop that is likely to win may borrow against its own saving, so a short program need not wait.

use std::collections::BTreeMap;

use hotstub_compiler::Outlook;

use crate::candidate::Candidate;
use crate::{Facts, Millis, State, Verdict};

/// The budget at the start, its part of the program's time, and its part of what stubs save.
const ALLOWANCE: Millis = 10.0;
const PART_OF_TIME: f64 = 0.005;
const PART_OF_SAVINGS: f64 = 0.3;

/// A loop is hot from this time, which chance alone seldom gives it, if that is this part of the program's meanwhile.
const LEAST_HEAT: Millis = 10.0;
const HOT_SHARE: f64 = 0.005;

/// While the budget is in debt, a loop is screened only from this time on, of which screening takes a few percent.
const HEAT_IN_DEBT: Millis = 40.0;
/// Nests and large loops take far longer to screen, so the next needs this much more for the part of the debt that
/// looking has made. An innermost loop with long trips does not wait for that, since its stub is what pays the debt.
const HEAT_FOR_LOOKING: f64 = 8.0;

/// A try that could not begin is put off by this part of the time since that first happened.
const POSTPONEMENT: f64 = 1.0 / 16.0;

/// A program is taken to run on for at least this long. A loop's share is of at least the second, so that a burst of
/// it does not pass for much.
const HORIZON: Millis = 3000.0;
const LEAST_WARMING: Millis = 250.0;

/// After a loss, a loop runs for this many times the price before its next try, and twice as long after each further one.
const BACK_OFF: f64 = 100.0;

/// A stub that gains nothing goes once its hook has cost this part of the price: on trial, and after it has won. Until
/// then longer trips may come, and taking it out and back in would cost the whole.
const PATIENCE: (f64, f64) = (0.05, 0.5);

/// From this chance on, a loop goes before the loop around it, and from the second it joins the try of a neighbour.
pub(crate) const PROMISING: f64 = 0.75;
const FAIR: f64 = 0.25;

/// What a stub inside a nest leaves of its chance: if the nest has much to add, and if not. It has if it compiles whole,
/// or if that stub's trips are so short that its calls take much of its time.
const CHANCE_OVER_A_WINNER: (f64, f64) = (0.7, 0.2);
const SHORT_TRIP: f64 = 512.0;

/// A neighbour is screened for a try if it has had this part of the hot loop's time.
const NEIGHBOUR_SHARE: f64 = 0.05;

#[derive(Clone, Debug)]
pub enum Event<Id> {
    /// The program has run for this much longer.
    Ran(Millis),
    /// So much of that was in a loop, or in the loops inside it.
    Sampled(Id, Millis, Facts<Id>),
    /// The agent has used this much on looking.
    Spent(Millis),
    /// The trip from which the compiler expects the loop's stub to gain, if it can tell without samples.
    Estimated(Id, Option<u32>),
    Screened(Id, Outlook),
    /// That is the outlook of what it runs now, but it may be given other code. At twice its time it is unscreened again.
    Deferred(Id, Outlook),
    /// A loop's hook has opened, at this price.
    Began(Id, Millis),
    /// A try could not begin now.
    Postponed(Id),
    /// `None` while the judge is in doubt.
    Judged(Id, Option<Verdict>),
    /// The hook has closed, and another try might win.
    Lost(Id),
    /// The hook has closed through no fault of the stub's.
    Interrupted(Id),
    Ended(Id),
    /// The loop's code is gone.
    Forgotten(Id),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action<Id> {
    /// To be answered by `Screened`, `Deferred` or `Ended`.
    Screen(Id),
    /// By `Began`, unless the price turns out to be over `most`. The companions are recompiled with it anyway.
    Try { id: Id, most: Millis, companions: Vec<Id> },
    /// By `Lost`, or by `Began` for another stub.
    Retire(Id),
}

pub struct Policy<Id> {
    loops: BTreeMap<Id, Candidate<Id>>,
    budget: Millis,
    /// All that has gone on looking.
    spent: Millis,
    /// The program's time.
    now: Millis,
}

impl<Id> Default for Policy<Id> {
    fn default() -> Self {
        Self { loops: BTreeMap::new(), budget: ALLOWANCE, spent: 0.0, now: 0.0 }
    }
}

impl<Id: Copy + Ord> Policy<Id> {
    pub fn state(&self, id: Id) -> Option<State> {
        Some(self.loops.get(&id)?.state)
    }

    pub fn is_in_debt(&self) -> bool {
        self.budget < 0.0
    }

    /// Whether some loop has a stub, or a fair chance of one.
    pub fn is_hopeful(&self) -> bool {
        self.loops.values().any(|it| match it.state {
            State::OnTrial { .. } | State::Winning { .. } => true,
            State::Waiting => it.losses == 0 && it.chance() >= FAIR,
            State::Unscreened | State::Ended => false,
        })
    }

    pub fn apply(&mut self, event: Event<Id>) {
        match event {
            Event::Ran(millis) => (self.now, self.budget) = (self.now + millis, self.budget + PART_OF_TIME * millis),
            Event::Sampled(id, millis, facts) => self.add_time(id, millis, facts),
            Event::Spent(millis) => (self.budget, self.spent) = (self.budget - millis, self.spent + millis),
            Event::Estimated(id, break_even) => self.change(id, |it| it.break_even = break_even),
            Event::Screened(id, outlook) => self.change(id, |it| {
                (it.not_before, it.outlook_expires) = (0.0, None);
                (it.outlook, it.state) =
                    (outlook, if outlook == Outlook::None { State::Ended } else { State::Waiting });
            }),
            Event::Deferred(id, outlook) => self.change(id, |it| {
                (it.outlook, it.state) = (outlook, State::Waiting);
                it.outlook_expires = Some(2.0 * it.heat.max(LEAST_HEAT));
            }),
            Event::Began(id, price) => {
                let stake = price * (1.0 - self.chance(id));
                self.settle(id, State::OnTrial { price, stake });
                self.budget -= stake;
            }
            Event::Postponed(id) => {
                let now = self.now;
                self.change(id, |it| {
                    let since = it.postponed.map_or(now, |(since, _)| since);
                    it.postponed = Some((since, now + LEAST_HEAT.max(POSTPONEMENT * (now - since))));
                });
            }
            Event::Judged(id, verdict) => self.judge(id, verdict),
            Event::Lost(id) => {
                let price = self.settle(id, State::Waiting);
                self.change(id, |it| {
                    (it.heat, it.not_before) = (0.0, BACK_OFF * price * 2f64.powi(it.losses));
                    it.losses += 1;
                });
            }
            Event::Interrupted(id) => {
                if let Some(State::OnTrial { stake, .. }) = self.state(id) {
                    self.budget += stake;
                }
                self.change(id, |it| it.state = State::Waiting);
            }
            Event::Ended(id) => drop(self.settle(id, State::Ended)),
            Event::Forgotten(id) => drop(self.loops.remove(&id)),
        }
    }

    /// What to do next. The same comes again until it has been answered.
    pub fn next_action(&self) -> Option<Action<Id>> {
        let spent = self.loops.iter().find(|(_, it)| match it.state {
            State::OnTrial { price, .. } => it.regret > PATIENCE.0 * price,
            State::Winning { price } => it.regret > PATIENCE.1 * price,
            _ => false,
        });
        if let Some((&id, _)) = spent {
            return Some(Action::Retire(id));
        }
        // Screening comes first, so that loops which are recompiled together can be tried together.
        let unscreened = self.best(|id, it| {
            let is_large = !it.facts.inner.is_empty() || it.facts.drives_callees || it.chance() < PROMISING;
            let debt = if is_large { self.spent.min(-self.budget) } else { 0.0 };
            let is_paid_for = self.budget > 0.0 || it.heat >= HEAT_IN_DEBT + HEAT_FOR_LOOKING * debt;
            let is_hot = it.heat >= LEAST_HEAT && self.most_price(id) >= LEAST_HEAT;
            // Its debt would hold up other loops, so a costly look waits until a try could follow it.
            let can_wait = is_large && it.facts.price > self.most_price_at(id, it.hope() * self.left_to(it));
            is_hot && is_paid_for && !can_wait && self.may_screen(it)
        });
        unscreened.map(Action::Screen).or_else(|| {
            let id = self.best(|id, it| self.is_due(it) && it.facts.price <= self.most_price(id))?;
            let group = self.loops[&id].facts.group;
            // A second retransformation would cost the whole price again, so a lesser neighbour need not be hot.
            let least_heat = NEIGHBOUR_SHARE * self.loops[&id].heat;
            let is_neighbour = |it: &Candidate<Id>| it.facts.group == group && it.heat >= least_heat;
            if let Some(neighbour) = self.best(|_, it| is_neighbour(it) && self.may_screen(it)) {
                return Some(Action::Screen(neighbour));
            }
            let joins = |(&other, it): (&Id, &Candidate<Id>)| {
                (other != id && it.facts.group == group && self.is_due(it) && self.chance(other) >= FAIR)
                    .then_some(other)
            };
            let companions =
                self.loops.iter().filter_map(joins).filter(|other| !self.loops[other].facts.inner.contains(&id));
            Some(Action::Try { id, most: self.most_price(id), companions: companions.collect() })
        })
    }

    fn change(&mut self, id: Id, change: impl FnOnce(&mut Candidate<Id>)) {
        self.loops.get_mut(&id).map(change);
    }

    fn add_time(&mut self, id: Id, millis: Millis, facts: Facts<Id>) {
        let it = self.loops.entry(id).or_insert_with(|| Candidate::new(facts.clone(), self.now));
        if it.state == State::Unscreened && HOT_SHARE * (self.now - it.warming_since) > it.heat.max(LEAST_HEAT) {
            (it.warming_since, it.heat) = (self.now, 0.0);
        }
        (it.heat, it.facts) = (it.heat + millis, facts);
        if it.state == State::Waiting && it.outlook_expires.take_if(|heat| *heat <= it.heat).is_some() {
            (it.outlook, it.state) = (Outlook::Compiles, State::Unscreened);
        }
        match it.verdict.filter(|_| matches!(it.state, State::OnTrial { .. } | State::Winning { .. })) {
            Some(verdict) if verdict.gains => self.budget += PART_OF_SAVINGS * millis * (verdict.speed_up - 1.0),
            Some(verdict) => it.regret += millis * verdict.hook_share,
            None => {}
        }
    }

    fn judge(&mut self, id: Id, verdict: Option<Verdict>) {
        let Some(it) = self.loops.get_mut(&id) else { return };
        it.verdict = verdict;
        if verdict.is_some_and(|verdict| verdict.gains) {
            it.regret = 0.0;
            if let State::OnTrial { price, stake } = it.state {
                (it.state, self.budget) = (State::Winning { price }, self.budget + stake);
                let covers = it.takes_whole_nest();
                self.loops
                    .values_mut()
                    .filter(|it| covers && it.facts.outer.contains(&id))
                    .for_each(|it| it.heat = 0.0);
            }
        }
    }

    /// Charges what is left of the price of a try that has ended, and returns that price.
    fn settle(&mut self, id: Id, next: State) -> Millis {
        let Some(it) = self.loops.get_mut(&id) else { return 0.0 };
        (it.verdict, it.regret, it.postponed) = (None, 0.0, None);
        let (price, paid) = match std::mem::replace(&mut it.state, next) {
            State::OnTrial { price, stake } => (price, stake),
            State::Winning { price } => (price, 0.0),
            _ => (0.0, 0.0),
        };
        self.budget -= price - paid;
        price
    }

    fn chance(&self, id: Id) -> f64 {
        self.loops.get(&id).map_or(0.0, |it| it.chance() * self.left_to(it))
    }

    /// The part of its chance that a nest keeps, since it is timed against what the loops inside it have become.
    fn left_to(&self, it: &Candidate<Id>) -> f64 {
        let left = |winner: &Candidate<Id>| match it.outlook {
            Outlook::CompilesWhole => CHANCE_OVER_A_WINNER.0,
            Outlook::Compiles if winner.facts.trip.is_some_and(|trip| trip < SHORT_TRIP) => CHANCE_OVER_A_WINNER.0,
            _ => CHANCE_OVER_A_WINNER.1,
        };
        self.inner(it).filter(|it| matches!(it.state, State::Winning { .. })).map(left).fold(1.0, f64::min)
    }

    fn inner<'a>(&'a self, outer: &'a Candidate<Id>) -> impl Iterator<Item = &'a Candidate<Id>> {
        outer.facts.inner.iter().filter_map(|inner| self.loops.get(inner))
    }

    /// Whether a loop around it is about to get a stub for the whole nest, or has one that takes most of its trips.
    fn is_covered(&self, it: &Candidate<Id>) -> bool {
        let outer = it.facts.outer.iter().filter_map(|outer| self.loops.get(outer));
        outer.filter(|outer| outer.takes_whole_nest()).any(|outer| match outer.state {
            State::Waiting => outer.postponed.is_none(),
            State::OnTrial { .. } => true,
            State::Winning { .. } => it.heat < outer.heat / 2.0 + HEAT_IN_DEBT,
            State::Unscreened | State::Ended => false,
        })
    }

    fn may_screen(&self, it: &Candidate<Id>) -> bool {
        it.state == State::Unscreened && it.heat >= it.not_before && !it.is_postponed(self.now) && !self.is_covered(it)
    }

    /// The levels of any other nest are tried from the inside out.
    fn is_due(&self, it: &Candidate<Id>) -> bool {
        let goes_first = |inner: &Candidate<Id>| match inner.state {
            State::OnTrial { .. } => true,
            State::Unscreened | State::Waiting => {
                inner.losses == 0
                    && inner.heat >= it.heat / 4.0
                    && inner.chance() >= PROMISING
                    && inner.postponed.is_none()
            }
            _ => false,
        };
        let has_waited = it.heat >= it.not_before && !it.is_postponed(self.now);
        it.state == State::Waiting
            && has_waited
            && !self.is_covered(it)
            && (it.takes_whole_nest() || !self.inner(it).any(goes_first))
    }

    fn most_price(&self, id: Id) -> Millis {
        self.most_price_at(id, self.chance(id))
    }

    /// The price at which a try is likely to save as much as it loses, and the budget covers the loss.
    fn most_price_at(&self, id: Id, chance: f64) -> Millis {
        let it = &self.loops[&id];
        let (saving, risk) = (it.likely_saving(chance), 1.0 - chance);
        // A loss has shown that the chance was wrong, and the wait since then has paid for the next.
        if it.losses > 0 {
            return self.budget.max(it.heat / BACK_OFF);
        }
        // A try that is likely to win makes a debt no worse, so it carries as little of it.
        let covered = saving * chance + if self.budget < 0.0 { self.budget * risk } else { self.budget };
        // Even a win costs a recompilation, which the loop's share of the time must repay.
        let warming = self.now - it.warming_since;
        let repaid = saving * HORIZON.max(self.now) / warming.max(LEAST_WARMING);
        repaid.min(saving.min(covered) / risk)
    }

    /// Of the loops that are `eligible`, the one that is likely to save most for its price.
    fn best(&self, eligible: impl Fn(Id, &Candidate<Id>) -> bool) -> Option<Id> {
        let worth = |(&id, it): (&Id, &Candidate<Id>)| (it.likely_saving(self.chance(id)) / it.facts.price, id);
        let all = self.loops.iter().filter(|&(&id, it)| eligible(id, it)).map(worth);
        all.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, id)| id)
    }
}
