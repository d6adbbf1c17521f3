//! The judge on simulated programs. Each is a function from a trip's number and the time to what that trip takes.

use std::time::{Duration, Instant};

use hotstub_compiler::Resumption;
use hotstub_policy::{Baseline, Judge, Trip, Verdict, Way};

const RUN_SECONDS: f64 = 2.0;

struct Outcome {
    verdict: Verdict,
    /// What the same trips would have taken in Java, over what they took.
    speed_up: f64,
    baseline: Option<Baseline>,
}

/// `trip` gives the nanoseconds in Java and with the stub, for the number of a trip and the seconds so far.
fn run(trip: impl FnMut(u64, f64) -> (f64, f64)) -> Outcome {
    run_against(None, trip)
}

fn run_against(baseline: Option<Baseline>, mut trip: impl FnMut(u64, f64) -> (f64, f64)) -> Outcome {
    let start = Instant::now();
    let (mut judge, mut due) = (Judge::new(Resumption::Never, true, start).against(baseline), start);
    let (mut taken, mut in_java, mut is_timed) = (0.0, 0.0, false);
    for number in 0.. {
        if taken > RUN_SECONDS * 1e9 {
            break;
        }
        let now = start + Duration::from_nanos(taken as u64);
        if now >= due {
            is_timed |= judge.starts_burst(now);
            due = judge.deadline(now).min(now + Duration::from_millis(10));
        }
        let way = if is_timed { judge.trip_begins(now) } else { judge.usual() };
        let (java, stub) = trip(number, taken / 1e9);
        let nanos = if way == Way::Java { java } else { stub };
        (taken, in_java) = (taken + nanos, in_java + java);
        if is_timed {
            let ran_stub = way != Way::Java;
            let timed = Trip { nanos, began_optimized: true, ended_optimized: true, unoptimized_calls: 0, ran_stub };
            is_timed = judge.trip_ended(Some(timed), now + Duration::from_nanos(nanos as u64));
        }
    }
    Outcome { verdict: judge.verdict().expect("a verdict"), speed_up: in_java / taken, baseline: judge.baseline() }
}

#[track_caller]
fn assert_wins_by(outcome: Outcome, truth: f64) {
    assert!(outcome.verdict.gains && (outcome.verdict.speed_up / truth - 1.0).abs() < 0.25, "{:?}", outcome.verdict);
    assert!(outcome.speed_up > 0.9 * truth, "{}", outcome.speed_up);
}

#[track_caller]
fn assert_loses_harmlessly(outcome: Outcome) {
    assert!(!outcome.verdict.gains && outcome.speed_up > 0.97, "{:?}, {}", outcome.verdict, outcome.speed_up);
}

#[test]
fn short_and_long_trips_get_their_true_ratio() {
    for nanos in [500.0, 20_000.0, 2e6] {
        assert_wins_by(run(|_, _| (nanos, nanos / 4.0)), 4.0);
        assert_loses_harmlessly(run(|_, _| (nanos, nanos * 1.5)));
    }
}

#[test]
fn empty_trips_do_not_outvote_the_full_ones() {
    assert_wins_by(run(|number, _| if number % 2 == 0 { (8000.0, 1980.0) } else { (4.0, 21.0) }), 4.0);
}

#[test]
fn two_quick_wins_do_not_outvote_one_costly_loss() {
    assert_loses_harmlessly(run(|number, _| if number % 3 == 0 { (4000.0, 16_000.0) } else { (2000.0, 200.0) }));
}

#[test]
fn a_change_of_phase_turns_the_verdict_either_way() {
    let (long, short) = ((5000.0, 500.0), (200.0, 400.0));
    let outcome = run(|_, seconds| if seconds < 0.3 { long } else { short });
    assert!(!outcome.verdict.gains && outcome.speed_up > 0.97 * (0.3 * 10.0 + 1.7) / 2.0, "{}", outcome.speed_up);
    assert!(run(|_, seconds| if seconds < 0.3 { short } else { long }).verdict.gains);
}

#[test]
fn a_winner_is_kept_when_trips_differ_two_hundredfold_and_every_fourth_gains_nothing() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let outcome = run(|number, _| {
            let java = 7000.0 * 200f64.powf(random.f64());
            (java, if number % 4 == 3 { 1.2 * java } else { java / 10.0 })
        });
        assert!(outcome.verdict.gains && outcome.speed_up > 2.2, "seed {seed}: {}", outcome.speed_up);
    }
}

#[test]
fn gains_count_from_java_as_it_ran_before_the_hook_slowed_it() {
    let baseline = run(|_, _| (10_000.0, 10_000.0)).baseline;
    let beside_the_hook = |_, _| (30_000.0, 15_000.0);
    assert!(run(beside_the_hook).verdict.gains);
    assert!(!run_against(baseline, beside_the_hook).verdict.gains);
    assert_wins_by(run_against(baseline, |_, _| (30_000.0, 2500.0)), 4.0);
}

#[test]
fn trips_that_grow_later_are_not_put_down_to_the_hook() {
    let baseline = run(|_, _| (10_000.0, 10_000.0)).baseline;
    assert_wins_by(
        run_against(baseline, |_, seconds| if seconds < 0.1 { (10_000.0, 5000.0) } else { (90_000.0, 45_000.0) }),
        2.0,
    );
}

#[test]
fn a_stub_that_loses_by_more_than_its_cold_calls_stands_aside_after_one_round() {
    let after_a_round = |unoptimized_calls| {
        let start = Instant::now();
        let (mut judge, now) = (Judge::new(Resumption::Promising, true, start), start + Duration::from_millis(10));
        let mut is_timed = judge.starts_burst(now);
        while is_timed {
            let (nanos, unoptimized_calls, ran_stub) = match judge.trip_begins(now) {
                Way::Java => (3e7, 0, false),
                Way::Once => (3e7, 1, true),
                Way::Resuming => (9e7, unoptimized_calls, true),
            };
            let trip = Trip { nanos, began_optimized: true, ended_optimized: true, unoptimized_calls, ran_stub };
            is_timed = judge.trip_ended(Some(trip), now);
        }
        let later = now + Duration::from_secs(1);
        let (mut is_timed, mut has_resumed) = (judge.starts_burst(later), false);
        while is_timed {
            has_resumed |= judge.trip_begins(later) == Way::Resuming;
            is_timed = judge.trip_ended(None, later);
        }
        (judge.usual(), has_resumed)
    };
    assert_eq!([500, 4000].map(after_a_round), [(Way::Java, false), (Way::Resuming, true)]);
}
