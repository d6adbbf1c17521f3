//! Whether a loop is worth sampling, as far as its bytecode and HotSpot's own counts of its branches tell.

use hotstub_frontend::{LoopSite, Translator};
use hotstub_ir::{Loop, Rejection};
use hotstub_program::Program;
use hotstub_vectorize::{
    Choices, could_reorder, could_use_samples, steps_over_characters, unroll_by_period, vectorize,
};

use crate::cost::SHARE_OF_A_WHOLE_NEST;
use crate::ranking::Ranking;
use crate::{Rank, Stub, Target, finish_ranked};

/// How likely samples are to give a stub.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outlook {
    /// No sample could change its rejection.
    None,
    Unlikely,
    /// It needs a path to be rare or a step to be 1, and nothing is known of that.
    Doubtful,
    /// What is in the way is what samples settle: a receiver's class, a factor or a divisor.
    Open,
    Compiles,
    /// It is a nest whose stub should leave nothing to gain in the loops inside it.
    CompilesWhole,
}

/// Of a stub that needs no samples.
pub struct Preview {
    pub summary: String,
    /// [`Stub::break_even`], if that counts all of a trip's iterations, as it does not for a nest or a block.
    pub break_even: Option<u32>,
}

impl From<Stub> for Preview {
    fn from(stub: Stub) -> Self {
        Preview { summary: stub.summary, break_even: (!stub.entry.pauses).then_some(stub.break_even) }
    }
}

/// Also previews the stub that needs no samples, or else gives the rejection. `is_rare` takes a branch of the
/// loop's method, and a side; `None` is for one without counts.
pub fn outlook(
    site: &LoopSite,
    looks_numeric: bool,
    program: &dyn Program,
    target: Target,
    is_rare: &dyn Fn(u32, bool) -> Option<bool>,
) -> (Outlook, Result<Preview, Rejection>) {
    let ranking = Ranking::new(site, program, None, target);
    let compile = || finish_ranked(&ranking, Rank::Nth(0), &mut |_, _| {});
    // A try would cost more than such a trip can win, unless the estimate shows a gain without samples.
    if site.few_iterations.is_some() {
        let verdict = compile().map(Preview::from);
        let at_best = if site.has_inner_loop { Outlook::CompilesWhole } else { Outlook::Compiles };
        return (if verdict.is_ok() { at_best } else { Outlook::None }, verdict);
    }
    if let Some(Ok(Some((_, whole)))) = site.has_inner_loop.then(|| ranking.reordered())
        && whole.is_thorough
        && whole.share < SHARE_OF_A_WHOLE_NEST
        && !Translator::new(site, program, None)
            .translate_nest(false)
            .iter()
            .flatten()
            .any(|it| ranking.leaves_to_c2(&it.body))
    {
        let preview = Preview { summary: whole.plan.summary(0), break_even: None };
        return (if whole.only_drives { Outlook::Doubtful } else { Outlook::CompilesWhole }, Ok(preview));
    }
    let verdict = compile();
    // Samples give an affine nest the lengths of its loops, and show which of its accesses meet.
    let is_affine = || ranking.in_order().is_ok_and(|it| could_reorder(it.body.clone()));
    if verdict.as_ref().is_err_and(|it| *it != Rejection::LeftToC2) && site.has_inner_loop && is_affine() {
        return (Outlook::Open, verdict.map(Preview::from));
    }
    if let Err(rejection) = &verdict
        && (rejection.needs_no_samples() || !looks_numeric && rejection.seldom_needs_samples(site.has_inner_loop))
    {
        return (Outlook::None, Err(rejection.clone()));
    }
    let is_whole = verdict.as_ref().is_ok_and(|stub| !stub.follows_one_path);
    let usual = (!is_whole && !site.has_inner_loop).then(|| usual_path(site, program, is_rare)).flatten();
    let outlook = match (
        usual.map(|body| {
            (
                is_open_to_samples(&body),
                vectorize(body, None, Choices::default())
                    .and_then(|plan| plan.obstacle.filter(|_| verdict.is_err()).map_or(Ok(()), Err)),
            )
        }),
        &verdict,
    ) {
        (Some((false, Err(rejection))), _) if rejection.is_of_variables_or_stores() => {
            return (Outlook::Unlikely, Err(rejection));
        }
        (_, Ok(stub)) if !is_whole && stub.entry.pauses => Outlook::Open,
        // Its stub leaves out the inner loop, and so gains only if that seldom runs.
        (_, Ok(_)) if !is_whole && site.has_inner_loop => Outlook::Doubtful,
        (_, Ok(_)) => Outlook::Compiles,
        (Some((_, Ok(_))), _) => Outlook::Open,
        (_, Err(Rejection::NoStream)) => Outlook::Unlikely,
        _ if !looks_numeric => Outlook::Unlikely,
        (_, Err(Rejection::UnknownCallee { .. })) if site.calls_back => Outlook::Doubtful,
        // The step of a range mostly is 1.
        (_, Err(Rejection::OnlyGathers { is_indirect: false, .. } | Rejection::ScatteredStore { .. }))
            if site.calls_back =>
        {
            Outlook::Open
        }
        // That between pixels or points is the length of their short loop.
        (_, Err(Rejection::OnlyGathers { .. } | Rejection::ScatteredStore { .. }))
            if !site.has_inner_loop && calls_short_loop(site, program) =>
        {
            Outlook::Open
        }
        (_, Err(Rejection::TooManyCases)) => Outlook::Open,
        // Samples give a nest its strides and the lengths of its short loops, but no order to indices from memory.
        (_, Err(Rejection::OnlyGathers { is_indirect, .. })) if site.has_inner_loop => {
            if *is_indirect {
                Outlook::Unlikely
            } else {
                Outlook::Open
            }
        }
        // A step that is not a constant is seldom 1.
        (_, Err(Rejection::OnlyGathers { .. } | Rejection::GappedStore { .. } | Rejection::ScatteredStore { .. })) => {
            Outlook::Doubtful
        }
        (_, Err(rejection)) if !rejection.seldom_needs_samples(site.has_inner_loop) => Outlook::Open,
        _ if site.has_inner_loop => Outlook::Unlikely,
        _ => Outlook::Doubtful,
    };
    (outlook, verdict.map(Preview::from))
}

fn calls_short_loop(site: &LoopSite, program: &dyn Program) -> bool {
    let translator = Translator::new(site, program, None);
    translator.translate().is_ok() && translator.has_met_short_loop()
}

fn is_open_to_samples(body: &Loop) -> bool {
    could_use_samples(body) || unroll_by_period(body, None).is_some() || steps_over_characters(body)
}

/// The loop with every rare branch cut. `None` unless all of its branches have counts.
fn usual_path(site: &LoopSite, program: &dyn Program, is_rare: &dyn Fn(u32, bool) -> Option<bool>) -> Option<Loop> {
    let translator = Translator::new(site, program, None);
    let mut translation = translator.translate().ok().filter(|_| !translator.has_met_loop())?;
    loop {
        let sides = translation.branches.iter().map(|&edge| {
            let (bci, taken) = translator.branch_of(edge)?;
            Some(is_rare(bci, taken)?.then_some(edge))
        });
        let Some(rare) = sides.collect::<Option<Vec<_>>>()?.into_iter().flatten().next() else {
            return Some(translation.body);
        };
        translation = translator.without(&translation, rare).ok()?;
    }
}
