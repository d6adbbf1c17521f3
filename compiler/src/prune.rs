//! A loop's usual path may vectorise where the whole does not, or be much cheaper. Java then runs the other iterations.

use std::cell::LazyCell;

use hotstub_frontend::{Translation, Translator};
use hotstub_ir::{Interpreter, Loop, Samples};
use hotstub_vectorize::Plan;

use crate::cost::LONG_RUN;

const MAX_CUTS: usize = 4;
/// With more sides of branches than this, one cut hardly ever leaves a loop that compiles.
const MAX_GUESSES: usize = 24;

/// These bound the time spent in the interpreter.
const SAMPLES_TO_RUN: usize = 4;
pub const LONGEST_RUN: usize = 256;

/// A path that a sample keeps to for this long is taken to be the usual one.
pub const CONVINCING_RUN: usize = 32;

/// Cuts one branch after another that the samples do not take. Without samples, or where they are stale, a hook that
/// `reenters` gets the first path that compiles after one cut, and the judge decides. The translator bounds the work.
pub fn without_rare_paths(
    translator: &Translator<'_>,
    whole: &Translation,
    samples: Option<Samples<'_>>,
    reenters: bool,
    plan: &dyn Fn(&Loop) -> Option<Plan>,
) -> Option<(Translation, Plan)> {
    let cuts_of = |translation: &Translation, accepts: &dyn Fn(&Loop) -> bool| {
        let pruned = translation.branches.iter().filter_map(|&edge| translator.without(translation, edge).ok());
        let mut simplest = None;
        for pruned in pruned.filter(|pruned| accepts(&pruned.body)) {
            match plan(&pruned.body) {
                Some(plan) => return Ok((pruned, plan)),
                None => simplest = simplest.or(Some(pruned)),
            }
        }
        Err(simplest.map(Box::new))
    };
    let mut pruned: Option<Box<Translation>> = None;
    for samples in std::iter::repeat_n(samples, MAX_CUTS).flatten() {
        match cuts_of(pruned.as_deref().unwrap_or(whole), &|body| keeps_running(body, samples, CONVINCING_RUN)) {
            Ok(found) => return Some(found),
            Err(None) => break,
            Err(simpler) => pruned = simpler,
        }
    }
    (reenters && whole.branches.len() <= MAX_GUESSES).then(|| cuts_of(whole, &|_| true).ok()).flatten()
}

/// Cuts the branches that the samples seldom take from a loop that vectorises with them, so that no lane computes
/// them. Also gives the mean number of iterations between two that the cuts leave to Java.
pub fn without_rare_arms(
    translator: &Translator<'_>,
    whole: &Translation,
    samples: Samples<'_>,
) -> Option<(Translation, usize)> {
    let samples = Samples { inputs: &samples.inputs[..samples.inputs.len().min(SAMPLES_TO_RUN)], ..samples };
    let whole_runs = LazyCell::new(|| Vec::from_iter(runs(&whole.body, samples, LONGEST_RUN)));
    let mean_run = |body: &Loop| {
        let runs = Vec::from_iter(runs(body, samples, LONGEST_RUN));
        let total: usize = runs.iter().sum();
        let stops = || runs.iter().zip(&*whole_runs).filter(|(cut, whole)| cut < whole).count();
        if total < LONG_RUN { 0 } else { total / stops().max(1) }
    };
    let mut best: Option<(Translation, usize)> = None;
    for _ in 0..MAX_CUTS {
        let from = best.as_ref().map_or(whole, |(translation, _)| translation);
        let cuts = from.branches.iter().filter_map(|&edge| translator.without(from, edge).ok());
        let mut rare = cuts.map(|cut| (mean_run(&cut.body), cut)).filter(|&(run, _)| run >= LONG_RUN);
        let Some((run, cut)) = rare.next() else { break };
        best = Some((cut, run));
    }
    best
}

/// Whether some sample makes `length` iterations in a row.
pub fn keeps_running(body: &Loop, samples: Samples<'_>, length: usize) -> bool {
    runs(body, samples, length).any(|run| run == length)
}

fn runs(body: &Loop, samples: Samples<'_>, limit: usize) -> impl Iterator<Item = usize> {
    let run = move |inputs: &Vec<_>| Interpreter::new(body, samples.heap, inputs).map_or(0, |mut it| it.run(limit));
    samples.inputs.iter().map(run)
}
