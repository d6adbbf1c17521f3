//! The policy on simulated programs, whose loops take turns.

use hotstub_compiler::Outlook;
use hotstub_policy::{Action, Event, Facts, Millis, Policy, State, Verdict};

const TICK: Millis = 4.0;
const SCREENING: Millis = 2.0;

#[derive(Clone)]
struct Loop {
    trip: f64,
    price: Millis,
    outlook: Outlook,
    break_even: Option<u32>,
    /// Of its stub, by the program's time.
    speed_up: fn(Millis) -> f64,
    inner: Vec<usize>,
}

const WINNER: Loop =
    Loop { trip: 1000.0, price: 50.0, outlook: Outlook::Compiles, break_even: None, speed_up: |_| 4.0, inner: vec![] };

#[derive(Default)]
struct Outcome {
    policy: Policy<usize>,
    /// When each try began, and of which loop.
    tries: Vec<(Millis, usize)>,
    /// On screening, and on tries that lost.
    wasted: Millis,
}

fn run(loops: &[Loop], millis: Millis) -> Outcome {
    let Outcome { mut policy, mut tries, mut wasted } = Outcome::default();
    for tick in 0..(millis / TICK) as usize {
        let (now, id) = (tick as f64 * TICK, tick % loops.len());
        let Loop { trip, price, speed_up, inner, .. } = loops[id].clone();
        let outer = Vec::from_iter((0..loops.len()).filter(|&outer| loops[outer].inner.contains(&id)));
        policy.apply(Event::Ran(TICK));
        policy.apply(Event::Sampled(
            id,
            TICK,
            Facts { trip: Some(trip), price, group: id, inner, outer, passes: 1.0, drives_callees: false },
        ));
        if let Some(State::OnTrial { .. } | State::Winning { .. }) = policy.state(id) {
            let verdict = Verdict {
                gains: speed_up(now) > 1.1,
                speed_up: speed_up(now),
                hook_share: (2.0 / trip).max(0.05),
                has_run: true,
            };
            policy.apply(Event::Judged(id, Some(verdict)));
        }
        while let Some(action) = policy.next_action() {
            match action {
                Action::Screen(id) => {
                    wasted += SCREENING;
                    policy.apply(Event::Spent(SCREENING));
                    policy.apply(Event::Estimated(id, loops[id].break_even));
                    policy.apply(Event::Screened(id, loops[id].outlook));
                }
                Action::Try { id, .. } => {
                    tries.push((now, id));
                    policy.apply(Event::Began(id, loops[id].price));
                }
                Action::Retire(id) => {
                    wasted += loops[id].price;
                    policy.apply(Event::Lost(id));
                }
            }
        }
    }
    Outcome { policy, tries, wasted }
}

fn is_winning(outcome: &Outcome, id: usize) -> bool {
    matches!(outcome.policy.state(id), Some(State::Winning { .. }))
}

#[test]
fn a_likely_winner_is_tried_at_once_and_only_once() {
    let outcome = run(&[WINNER], 4000.0);
    assert!(matches!(outcome.tries[..], [(when, 0)] if when <= 20.0) && is_winning(&outcome, 0), "{:?}", outcome.tries);
}

#[test]
fn short_trips_and_hopeless_loops_are_not_tried_in_a_short_run() {
    for hopeless in [Loop { trip: 5.0, ..WINNER }, Loop { outlook: Outlook::None, ..WINNER }] {
        assert_eq!(run(&[hopeless], 1000.0).tries, []);
    }
}

#[test]
fn a_trip_counts_as_long_or_short_by_what_its_stub_needs() {
    let first_try = |trip, break_even| {
        let mut loops = vec![Loop { outlook: Outlook::None, ..WINNER }; 10];
        loops[0] = Loop { trip, break_even, price: 20.0, ..WINNER };
        run(&loops, 20_000.0).tries[0].0
    };
    assert!(first_try(12.0, Some(4)) < first_try(12.0, None));
    assert!(first_try(48.0, None) < first_try(48.0, Some(400)));
}

#[test]
fn a_winner_with_a_small_share_waits_until_that_can_repay_its_recompilation() {
    let mut loops = vec![Loop { outlook: Outlook::None, ..WINNER }; 50];
    loops[0] = Loop { price: 400.0, ..WINNER };
    assert_eq!(run(&loops, 10_000.0).tries, []);
    assert!(is_winning(&run(&loops, 60_000.0), 0));
}

#[test]
fn losers_cost_a_small_part_of_the_time_however_many_there_are() {
    for count in [1, 10, 300] {
        let outcome = run(&vec![Loop { trip: 20.0, speed_up: |_| 0.8, ..WINNER }; count], 60_000.0);
        assert!(outcome.wasted < 0.02 * 60_000.0, "{count} loops wasted {} ms", outcome.wasted);
    }
}

#[test]
fn a_costly_loss_does_not_keep_a_winner_waiting() {
    let outcome = run(&[Loop { price: 300.0, speed_up: |_| 0.9, ..WINNER }, WINNER], 1000.0);
    assert!(is_winning(&outcome, 1));
}

#[test]
fn a_stub_goes_when_its_phase_ends_and_comes_back_with_the_next() {
    let phases = Loop { speed_up: |now| if (300.0..3000.0).contains(&now) { 0.5 } else { 4.0 }, ..WINNER };
    assert_eq!(run(std::slice::from_ref(&phases), 2000.0).policy.state(0), Some(State::Waiting));
    assert!(is_winning(&run(&[phases], 10_000.0), 0));
}

#[test]
fn a_nest_that_compiles_whole_is_tried_first_and_its_inner_loop_only_if_it_loses() {
    let whole = Loop { inner: vec![1], outlook: Outlook::CompilesWhole, ..WINNER };
    let tried = |outer: Loop| Vec::from_iter(run(&[outer, WINNER], 200.0).tries.iter().map(|(_, id)| *id));
    assert_eq!(tried(whole.clone())[0], 0);
    let outcome = run(&[Loop { speed_up: |_| 1.0, ..whole }, WINNER], 4000.0);
    assert!(outcome.tries[0].1 == 0 && is_winning(&outcome, 1) && !is_winning(&outcome, 0));
}

#[test]
fn a_nest_is_tried_after_its_inner_loop() {
    let outcome = run(&[Loop { inner: vec![1], ..WINNER }, WINNER], 4000.0);
    assert_eq!(Vec::from_iter(outcome.tries.iter().map(|(_, id)| *id)), [1, 0]);
}

#[test]
fn a_deferred_loop_is_screened_again_each_time_that_its_time_has_doubled() {
    let (mut policy, mut screenings) = (Policy::default(), Vec::new());
    let facts =
        Facts { trip: None, price: 50.0, group: 0, inner: vec![], outer: vec![], passes: 1.0, drives_callees: false };
    for tick in 1..=1000 {
        policy.apply(Event::Ran(TICK));
        policy.apply(Event::Sampled(0, TICK, facts.clone()));
        while let Some(Action::Screen(id)) = policy.next_action() {
            screenings.push(f64::from(tick) * TICK);
            policy.apply(Event::Deferred(id, Outlook::None));
        }
    }
    assert!(screenings.len() > 4 && screenings.windows(2).all(|pair| pair[1] == 2.0 * pair[0]), "{screenings:?}");
}

#[test]
fn a_nest_that_was_slow_to_screen_does_not_keep_a_plain_loop_waiting() {
    let mut policy = Policy::default();
    policy.apply(Event::Spent(200.0));
    let facts = |inner| Facts {
        trip: Some(1000.0),
        price: 50.0,
        group: 0,
        inner,
        outer: vec![],
        passes: 1.0,
        drives_callees: false,
    };
    policy.apply(Event::Ran(200.0));
    policy.apply(Event::Sampled(0, 100.0, facts(vec![2])));
    assert_eq!(policy.next_action(), None);
    policy.apply(Event::Sampled(1, 100.0, facts(vec![])));
    assert_eq!(policy.next_action(), Some(Action::Screen(1)));
}

#[test]
fn a_loop_that_drives_callees_is_screened_only_once_its_try_could_be_paid_for() {
    let first_action = |price| {
        let mut policy = Policy::default();
        let facts =
            Facts { trip: Some(1e6), price, group: 0, inner: vec![], outer: vec![], passes: 1.0, drives_callees: true };
        policy.apply(Event::Ran(1000.0));
        policy.apply(Event::Sampled(0, 100.0, facts));
        policy.next_action()
    };
    assert_eq!([50.0, 5000.0].map(first_action), [Some(Action::Screen(0)), None]);
}
