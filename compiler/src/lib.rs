//! From a loop's bytecode to a stub, as one pure function.

mod cost;
mod nest;
mod outlook;
mod prune;
mod site;
mod stub;
mod superword;

use std::fmt::Display;

pub use hotstub_frontend::LoopSite;
use hotstub_frontend::{Translation, Translator};
use hotstub_ir::{Entry, verify};
pub use hotstub_ir::{Rejection, Rule, Rules, Samples};
use hotstub_lanes::LaneProgram;
pub use hotstub_program::Program;
use hotstub_vectorize::{VectorPlan, unroll_by_period, vectorize};
use hotstub_x64::Kernel;
pub use hotstub_x64::{Isa, Linkage, warm_up};
pub use outlook::fails_on_usual_paths;
pub use site::loop_site;
pub use stub::{Resumption, Stub, Target};

/// Without `samples` the compiler guesses at classes and values, which is good enough to explain a loop.
pub fn compile(
    site: &LoopSite,
    program: &dyn Program,
    samples: Option<Samples<'_>>,
    target: Target,
) -> Result<Stub, Rejection> {
    compile_and_trace(site, program, samples, target, &mut |_, _| {})
}

/// The stub that the estimates put second, if the first [`Stub::has_alternative`].
pub fn compile_alternative(
    site: &LoopSite,
    program: &dyn Program,
    samples: Option<Samples<'_>>,
    target: Target,
) -> Result<Stub, Rejection> {
    let (translator, trace) = (Translator::new(site, program, samples), &mut |_: &str, _: &dyn Display| {});
    let mut candidates = candidates(&translator, site, samples, target, trace)?;
    match translator.has_met_loop().then(|| nest::compile(site, program, samples, target, trace)) {
        Some(Ok(Some(nest))) => Ok(nest),
        _ => finish(candidates.swap_remove(candidates.len() - 1), false, site, samples, target),
    }
}

/// Also shows `trace` each stage's name and textual form.
pub fn compile_and_trace(
    site: &LoopSite,
    program: &dyn Program,
    samples: Option<Samples<'_>>,
    target: Target,
    trace: &mut dyn FnMut(&str, &dyn Display),
) -> Result<Stub, Rejection> {
    let translator = Translator::new(site, program, samples);
    let flat = candidates(&translator, site, samples, target, trace).and_then(|mut candidates| {
        let is_doubtful = candidates[0].translation.skips_loop && !keeps_running(&candidates[0], samples);
        Ok((finish(candidates.swap_remove(0), !candidates.is_empty(), site, samples, target)?, is_doubtful))
    });
    // Another row in each iteration stops the translation before it comes to any loop.
    if !translator.has_met_loop() && flat.as_ref().err().is_none_or(|it| it.name() != Rejection::VaryingObject.name()) {
        return flat.map(|(stub, _)| stub);
    }
    // Without its inner loops, a body is unrolled, or leaves the iterations that run them to Java.
    match (flat, nest::compile(site, program, samples, target, trace)) {
        (Ok((stub, false)), nest) => {
            Ok(Stub { has_alternative: stub.has_alternative || matches!(nest, Ok(Some(_))), ..stub })
        }
        (_, Ok(Some(nest))) => Ok(nest),
        (Ok((stub, true)), _) if !site.has_inner_loop => Ok(stub),
        (Err(rejection), Err(Rejection::Call { .. } | Rejection::SameInnerLoops)) if !site.has_inner_loop => {
            Err(rejection)
        }
        (_, Err(rejection)) | (Err(rejection), _) => Err(rejection),
        (Ok(_), Ok(None)) => Err(Rejection::NeverRepeats),
    }
}

fn keeps_running(candidate: &Candidate, samples: Option<Samples<'_>>) -> bool {
    samples.is_some_and(|samples| prune::keeps_running(&candidate.translation.body, samples, prune::CONVINCING_RUN))
}

struct Candidate {
    translation: Translation,
    plan: VectorPlan,
    lanes: LaneProgram,
    kernel: Kernel,
    follows_one_path: bool,
}

impl Candidate {
    fn new(translation: Translation, plan: VectorPlan, follows_one_path: bool, isa: Isa) -> Result<Self, Rejection> {
        let lanes = hotstub_lanes::lower(&plan, isa.abilities());
        hotstub_lanes::verify(&lanes)?;
        let kernel = hotstub_x64::emit(&lanes, &plan.entry, isa)?;
        Ok(Candidate { translation, plan, lanes, kernel, follows_one_path })
    }
}

/// The loop as a whole, its usual path, or both with the more promising first.
fn candidates(
    translator: &Translator<'_>,
    site: &LoopSite,
    samples: Option<Samples<'_>>,
    target: Target,
    trace: &mut dyn FnMut(&str, &dyn Display),
) -> Result<Vec<Candidate>, Rejection> {
    let whole = translator.translate()?;
    verify(&whole.body)?;
    if !target.eager {
        cost::reject_short_loop(&whole.body)?;
    }
    let planned = vectorize(whole.body.clone(), samples);
    let follows_one_path = planned.is_err();
    let (translation, plan) = match planned {
        Ok(plan) => (whole, Ok(plan)),
        Err(rejection) => match by_period(&whole, samples)
            .or_else(|| prune::without_rare_paths(translator, &whole, samples, site.reenters))
        {
            Some((pruned, plan)) => (pruned, Ok(plan)),
            None => (whole, Err(rejection)),
        },
    };
    trace("ssa", &translation.body);
    let plan = plan?;
    trace("plan", &plan);
    if !target.eager && superword::is_sure(&translation.body, &plan, target) {
        return Err(Rejection::LeftToC2);
    }
    let first = Candidate::new(translation, plan, follows_one_path, target.isa)?;
    trace("lanes", &first.lanes);
    let cycles = first.kernel.cycles_per_iteration;
    let cheaper = samples.filter(|_| cost::could_gain_by_exits(cycles)).and_then(|samples| {
        let (translation, run) = prune::without_rare_arms(translator, &first.translation, samples)?;
        let plan = vectorize(translation.body.clone(), Some(samples)).ok()?;
        let pruned = Candidate::new(translation, plan, true, target.isa).ok()?;
        let share = cost::cycles_with_exits(&pruned.kernel, run) / cycles;
        (share < 1.0).then_some((pruned, share))
    });
    Ok(match cheaper {
        Some((pruned, share)) if share < cost::CLEAR_GAIN => vec![pruned, first],
        Some((pruned, _)) => vec![first, pruned],
        None => vec![first],
    })
}

/// Java runs the iterations up to the start of a cycle, as it does those on a rare path.
fn by_period(whole: &Translation, samples: Option<Samples<'_>>) -> Option<(Translation, VectorPlan)> {
    let (body, period) = unroll_by_period(&whole.body, samples)?;
    let mut plan = vectorize(body.clone(), samples).ok()?;
    plan.entry.period = period;
    Some((whole.with_body(body), plan))
}

fn finish(
    Candidate { translation: Translation { body, inlined, .. }, plan, lanes, kernel, follows_one_path }: Candidate,
    has_alternative: bool,
    site: &LoopSite,
    samples: Option<Samples<'_>>,
    target: Target,
) -> Result<Stub, Rejection> {
    let economics = cost::weigh(&body, &plan, &kernel, target)?;
    let resumption = match samples {
        _ if !follows_one_path && !site.reenters => Resumption::Never,
        Some(samples) if prune::keeps_running(&body, samples, cost::LONG_RUN) => Resumption::Promising,
        _ => Resumption::Doubtful,
    };
    Ok(Stub {
        summary: format!("{}, {} iterations at a time", plan.summary(), kernel.lanes),
        rules: plan.graph().rules() | kernel.rules,
        entry: Entry { max_iterations: economics.max_iterations, ..plan.entry },
        break_even: economics.break_even,
        lanes: Some(lanes),
        kernel: kernel.bytes,
        isa: target.isa,
        code_length: kernel.code_length,
        recovery: kernel.recovery,
        inlined,
        follows_one_path,
        resumption,
        has_alternative,
    })
}
