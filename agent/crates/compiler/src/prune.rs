//! When a loop does not vectorise as a whole, its usual path may. Java then runs the other iterations.

use hotstub_frontend::{Translation, Translator};
use hotstub_ir::{Interpreter, Loop, Samples};
use hotstub_vectorize::{Plan, vectorize};

const MAX_CUTS: usize = 4;

/// A path that a sample keeps to for this long is taken to be the usual one.
const CONVINCING_RUN: usize = 32;

/// Cuts one branch after another that the samples do not take. Without samples, or where they are stale, a hook that
/// `reenters` gets the first path that compiles after one cut, and the judge decides. The translator bounds the work.
pub fn without_rare_paths(
    translator: &Translator<'_>,
    whole: &Translation,
    samples: Option<Samples<'_>>,
    reenters: bool,
) -> Option<(Translation, Plan)> {
    let cuts_of = |translation: &Translation, accepts: &dyn Fn(&Loop) -> bool| {
        let pruned = translation.branches.iter().filter_map(|&edge| translator.without(translation, edge).ok());
        let mut simplest = None;
        for pruned in pruned.filter(|pruned| accepts(&pruned.body)) {
            match vectorize(pruned.body.clone(), samples) {
                Ok(plan) => return Ok((pruned, plan)),
                Err(_) => simplest = simplest.or(Some(pruned)),
            }
        }
        Err(simplest.map(Box::new))
    };
    let mut pruned: Option<Box<Translation>> = None;
    for samples in std::iter::repeat_n(samples, MAX_CUTS).flatten() {
        match cuts_of(pruned.as_deref().unwrap_or(whole), &|body| keeps_running(body, samples)) {
            Ok(found) => return Some(found),
            Err(None) => break,
            Err(simpler) => pruned = simpler,
        }
    }
    reenters.then(|| cuts_of(whole, &|_| true).ok()).flatten()
}

fn keeps_running(body: &Loop, samples: Samples<'_>) -> bool {
    let mut interpreters = samples.inputs.iter().filter_map(|inputs| Interpreter::new(body, samples.heap, inputs));
    interpreters.any(|mut interpreter| interpreter.run(CONVINCING_RUN) == CONVINCING_RUN)
}
