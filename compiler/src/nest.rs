//! The pipeline for a loop that has loops inside it.

use std::fmt::Display;

use hotstub_frontend::{LoopSite, NestTranslation, Translator};
use hotstub_ir::{Rejection, Samples};
use hotstub_program::Program;
use hotstub_vectorize::nest::plan_nest;
use hotstub_vectorize::vectorize_set_bits;

use crate::candidates::Lowered;
use crate::{Resumption, Stub, Target};

/// One iteration alone has no use for lanes.
const LEAST_USEFUL_COUNT: u32 = 2;

/// `None` if no inner loop is left to keep.
pub fn compile(
    site: &LoopSite,
    program: &dyn Program,
    samples: Option<Samples<'_>>,
    target: Target,
    trace: &mut dyn FnMut(&str, &dyn Display),
) -> Result<Option<Stub>, Rejection> {
    let Some(NestTranslation { nest, inlined }) = Translator::new(site, program, samples).translate_nest()? else {
        return Ok(None);
    };
    if let Some((body, plan)) = vectorize_set_bits(&nest, samples) {
        trace("ssa", &body);
        trace("plan", &plan);
        let lowered = Lowered::of(plan, target.isa)?;
        lowered.trace(trace);
        return lowered.into_stub(&body, inlined, target).map(Some);
    }
    let plan =
        plan_nest(nest, samples, hotstub_x64::nest_machine(target.isa), target.eager, &mut |nest| trace("nest", nest))?;
    trace("plan", &plan);
    let kernel = hotstub_x64::emit_nest(&plan)?;
    Ok(Some(Stub {
        break_even: plan.least_count().max(if target.eager { 1 } else { LEAST_USEFUL_COUNT }),
        rules: plan.entry.graph.rules() | kernel.rules,
        entry: plan.entry,
        summary: plan.summary,
        lanes: None,
        kernel: kernel.bytes,
        isa: kernel.isa,
        code_length: kernel.code_length,
        recovery: None,
        inlined,
        follows_one_path: false,
        // An iteration is long, so another call after each that Java runs costs little.
        resumption: Resumption::Promising,
        has_alternative: false,
    }))
}
