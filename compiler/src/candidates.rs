//! The ways to compile a loop that has no loop left inside it.

use std::fmt::Display;

use hotstub_frontend::{LoopSite, Translation, Translator};
use hotstub_ir::{BinaryOp, ClassId, Entry, Loop, Rejection, Samples, verify};
use hotstub_lanes::LaneProgram;
use hotstub_vectorize::{VectorPlan, steps_over_characters, unroll_by_period, vectorize, vectorize_by_code_unit};
use hotstub_x64::{Isa, Kernel};

use crate::{Resumption, Stub, Target, cost, prune, superword};

pub struct Lowered {
    plan: VectorPlan,
    lanes: LaneProgram,
    kernel: Kernel,
}

impl Lowered {
    pub fn of(plan: VectorPlan, isa: Isa) -> Result<Self, Rejection> {
        let lanes = hotstub_lanes::lower(&plan, isa.abilities());
        hotstub_lanes::verify(&lanes)?;
        let kernel = hotstub_x64::emit(&lanes, &plan.entry, isa)?;
        Ok(Lowered { plan, lanes, kernel })
    }

    pub fn trace(&self, trace: &mut dyn FnMut(&str, &dyn Display)) {
        trace("lanes", &self.lanes);
    }

    /// One that never needs to resume, and has no alternative.
    pub fn into_stub(self, body: &Loop, inlined: Vec<ClassId>, target: Target) -> Result<Stub, Rejection> {
        let Lowered { plan, lanes, kernel } = self;
        let economics = cost::weigh(body, &plan, &kernel, target)?;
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
            follows_one_path: false,
            resumption: Resumption::Never,
            has_alternative: false,
        })
    }
}

pub struct Candidate {
    pub translation: Translation,
    lowered: Lowered,
    follows_one_path: bool,
}

impl Candidate {
    fn new(translation: Translation, plan: VectorPlan, follows_one_path: bool, isa: Isa) -> Result<Self, Rejection> {
        Ok(Candidate { translation, lowered: Lowered::of(plan, isa)?, follows_one_path })
    }

    pub fn keeps_running(&self, samples: Option<Samples<'_>>, length: usize) -> bool {
        samples.is_some_and(|samples| prune::keeps_running(&self.translation.body, samples, length))
    }

    pub fn finish(
        self,
        has_alternative: bool,
        site: &LoopSite,
        samples: Option<Samples<'_>>,
        target: Target,
    ) -> Result<Stub, Rejection> {
        let resumption = if !self.follows_one_path && !site.reenters {
            Resumption::Never
        } else if self.keeps_running(samples, cost::LONG_RUN) {
            Resumption::Promising
        } else {
            Resumption::Doubtful
        };
        let Candidate { translation: Translation { body, inlined, .. }, lowered, follows_one_path } = self;
        Ok(Stub { follows_one_path, resumption, has_alternative, ..lowered.into_stub(&body, inlined, target)? })
    }
}

/// The loop as a whole, its usual path, or both with the more promising first.
pub fn candidates(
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
        Err(rejection) => {
            let plan = |body: &Loop| vectorize(body.clone(), samples).ok();
            let usual = by_period(&whole, samples)
                .or_else(|| prune::without_rare_paths(translator, &whole, samples, site.reenters, &plan));
            if let Some(for_any_text) = by_code_unit(translator, &whole, samples, target.isa) {
                let usual = usual.and_then(|(pruned, plan)| Candidate::new(pruned, plan, true, target.isa).ok());
                return Ok(for_text(for_any_text, usual, samples, trace));
            }
            usual.map_or((whole, Err(rejection)), |(pruned, plan)| (pruned, Ok(plan)))
        }
    };
    trace("ssa", &translation.body);
    let plan = plan?;
    trace("plan", &plan);
    if !target.eager && !translation.skips_loop && superword::is_sure(&translation.body, &plan, target) {
        return Err(Rejection::LeftToC2);
    }
    let first = Candidate::new(translation, plan, follows_one_path, target.isa)?;
    first.lowered.trace(trace);
    let cycles = first.lowered.kernel.cycles_per_iteration;
    let cheaper = samples.filter(|_| cost::could_gain_by_exits(cycles)).and_then(|samples| {
        let (translation, run) = prune::without_rare_arms(translator, &first.translation, samples)?;
        let plan = vectorize(translation.body.clone(), Some(samples)).ok()?;
        let pruned = Candidate::new(translation, plan, true, target.isa).ok()?;
        let share = cost::cycles_with_exits(&pruned.lowered.kernel, run) / cycles;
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
    plan.period = period;
    let progress = plan.entry.graph.iteration();
    plan.entry.java_iterations = Some(plan.entry.graph.binary_with(BinaryOp::Mul, progress, period.into()));
    Some((whole.with_body(body), plan))
}

fn by_code_unit(
    translator: &Translator<'_>,
    whole: &Translation,
    samples: Option<Samples<'_>>,
    isa: Isa,
) -> Option<Candidate> {
    steps_over_characters(&whole.body).then_some(())?;
    let plan = |body: &Loop| vectorize_by_code_unit(body, samples);
    let (translation, plan) = (plan(&whole.body).map(|plan| (whole.with_body(whole.body.clone()), plan)))
        .or_else(|| prune::without_rare_paths(translator, whole, samples, false, &plan))?;
    Candidate::new(translation, plan, true, isa).ok()
}

/// The usual path, which is mostly that of ASCII, goes first only if a sample keeps to it for long.
fn for_text(
    for_any_text: Candidate,
    usual: Option<Candidate>,
    samples: Option<Samples<'_>>,
    trace: &mut dyn FnMut(&str, &dyn Display),
) -> Vec<Candidate> {
    let is_plain = usual.as_ref().is_some_and(|usual| usual.keeps_running(samples, prune::LONGEST_RUN));
    let mut both = Vec::from_iter([for_any_text].into_iter().chain(usual));
    if is_plain {
        both.reverse();
    }
    trace("ssa", &both[0].translation.body);
    trace("plan", &both[0].lowered.plan);
    both[0].lowered.trace(trace);
    both
}
