//! Whether a loop is worth sampling, as far as HotSpot's own counts of its branches tell.

use hotstub_frontend::{LoopSite, Translator};
use hotstub_ir::Rejection;
use hotstub_program::Program;
use hotstub_vectorize::{could_use_samples, steps_over_characters, unroll_by_period, vectorize};

/// Whether the loop's variables or stores stand in the way even with every rare branch cut, and with any constants that
/// samples could supply. `is_rare` takes a branch of the loop's method, and a side; `None` is for one without counts.
pub fn fails_on_usual_paths(
    site: &LoopSite,
    program: &dyn Program,
    is_rare: &dyn Fn(u32, bool) -> Option<bool>,
) -> bool {
    let translator = Translator::new(site, program, None);
    let usual = || {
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
    };
    usual()
        .filter(|body| {
            !could_use_samples(body) && unroll_by_period(body, None).is_none() && !steps_over_characters(body)
        })
        .is_some_and(|body| {
            use Rejection::*;
            matches!(
                vectorize(body, None),
                Err(Recurrence { .. } | MutualRecurrence { .. } | RunningValue { .. } | ScatteredStore { .. })
            )
        })
}
