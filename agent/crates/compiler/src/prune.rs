//! When a loop does not vectorise as a whole, its usual path may. Java then runs the other iterations.

use std::collections::VecDeque;

use hotstub_frontend::{Edge, LoopSite, Translation, translate};
use hotstub_ir::{Interpreter, Loop, Samples};
use hotstub_program::Program;
use hotstub_vectorize::{Plan, vectorize};

const MAX_ATTEMPTS: usize = 24;
const MAX_CUTS: usize = 3;

/// A path that a sample keeps to for this long is taken to be the usual one.
const CONVINCING_RUN: usize = 32;
const SAMPLES_TRIED: usize = 3;

/// Cuts the fewest of `branches` that it can. Without samples, or where they are stale, a hook that is entered again
/// gets the first path that compiles, and the judge decides.
pub fn without_rare_paths(
    site: &LoopSite,
    program: &dyn Program,
    samples: Option<Samples<'_>>,
    branches: &[Edge],
) -> Option<(Translation, Plan)> {
    let mut candidates: VecDeque<Vec<Edge>> = branches.iter().map(|edge| vec![edge.clone()]).collect();
    let mut fallback = None;
    for _ in 0..MAX_ATTEMPTS {
        let Some(cuts) = candidates.pop_front() else { break };
        let Ok(pruned) = translate(site, program, samples, &cuts) else { continue };
        let is_usual = samples.is_some_and(|samples| keeps_running(&pruned.body, samples));
        if !is_usual && (fallback.is_some() || !site.reenters) {
            continue;
        }
        match vectorize(pruned.body.clone(), samples) {
            Ok(plan) if is_usual => return Some((pruned, plan)),
            Ok(plan) => fallback = Some((pruned, plan)),
            Err(_) if cuts.len() < MAX_CUTS => {
                let deeper = pruned.branches.iter().map(|edge| [&cuts[..], std::slice::from_ref(edge)].concat());
                candidates = if is_usual {
                    deeper.chain(candidates).collect()
                } else {
                    candidates.into_iter().chain(deeper).collect()
                };
            }
            Err(_) => {}
        }
    }
    fallback
}

fn keeps_running(body: &Loop, samples: Samples<'_>) -> bool {
    let interpreters =
        samples.inputs.iter().take(SAMPLES_TRIED).filter_map(|inputs| Interpreter::new(body, samples.heap, inputs));
    interpreters.into_iter().any(|mut interpreter| interpreter.run(CONVINCING_RUN) == CONVINCING_RUN)
}
