//! From a loop's bytecode to a stub, as one pure function.

mod backend;
mod candidate;
mod cost;
mod outlook;
mod prune;
mod ranking;
mod site;
mod stub;
mod superword;

use std::fmt::Display;

pub use backend::derive_routine;
pub use candidate::Approach;
pub use hotstub_frontend::{LoopSite, is_exact};
pub use hotstub_ir::{Rejection, Rule, Rules, Samples};
pub use hotstub_kernel::{BatchedRoutine, Isa};
pub use hotstub_program::Program;
pub use hotstub_x64::warm_up;
pub use outlook::{Outlook, Preview, outlook};
pub use site::loop_site;
pub use stub::{Linkage, Resumption, Stub, Target};

use crate::candidate::{Candidate, Trace};
use crate::ranking::Ranking;

/// Without `samples` the compiler guesses at classes and values, which is good enough to explain a loop.
pub fn compile(
    site: &LoopSite,
    program: &dyn Program,
    samples: Option<Samples<'_>>,
    target: Target,
) -> Result<Stub, Rejection> {
    compile_ranked(site, program, samples, target, Rank::Nth(0), &mut |_, _| {})
}

/// Which of the candidates to finish. If there is none such, it is the last.
#[derive(Clone, Copy)]
pub enum Rank<'a> {
    /// The one with so many more promising ones before it.
    Nth(usize),
    /// The most promising of those that have not lost.
    BestBesides(&'a [Approach]),
}

/// `trace` sees each stage's name and textual form.
pub fn compile_ranked(
    site: &LoopSite,
    program: &dyn Program,
    samples: Option<Samples<'_>>,
    target: Target,
    rank: Rank<'_>,
    trace: &mut dyn FnMut(&str, &dyn Display),
) -> Result<Stub, Rejection> {
    finish_ranked(&Ranking::new(site, program, samples, target), rank, trace)
}

fn finish_ranked(ranking: &Ranking<'_>, rank: Rank<'_>, trace: Trace<'_>) -> Result<Stub, Rejection> {
    let (&Ranking { site, samples, target, .. }, ranked) = (ranking, ranking.candidates(trace)?);
    let mut ranked = Vec::from_iter(ranked.into_iter().flat_map(Candidate::forms));
    let last = ranked[ranked.len() - 1].clone();
    match rank {
        Rank::Nth(count) => _ = ranked.drain(..count.min(ranked.len())),
        Rank::BestBesides(lost) => ranked.retain(|it| !lost.contains(&it.approach())),
    }
    ranked.extend(ranked.is_empty().then_some(last));
    let mut first_rejection = None;
    while !ranked.is_empty() {
        match ranked.remove(0).finish(site, samples, target, trace) {
            Ok(stub) => return Ok(Stub { has_runner_up: !ranked.is_empty() && first_rejection.is_none(), ..stub }),
            Err(fault @ Rejection::Internal { .. }) => return Err(fault),
            Err(rejection) => first_rejection = first_rejection.or(Some(rejection)),
        }
    }
    Err(first_rejection.expect("there was a candidate"))
}
