//! From a loop's bytecode to a stub, as one pure function.

mod cost;
mod prune;
mod site;
mod stub;
mod superword;

use std::fmt::Display;

pub use hotstub_frontend::LoopSite;
use hotstub_frontend::{Translation, Translator};
use hotstub_ir::{Entry, verify};
pub use hotstub_ir::{Rejection, Rule, Rules, Samples};
pub use hotstub_program::Program;
use hotstub_vectorize::vectorize;
pub use hotstub_x64::{Isa, Linkage, warm_up};
pub use site::loop_site;
pub use stub::{Stub, Target};

use crate::superword::Superword;

/// Without `samples` the compiler guesses at classes and values, which is good enough to explain a loop.
pub fn compile(
    site: &LoopSite,
    program: &dyn Program,
    samples: Option<Samples<'_>>,
    target: Target,
) -> Result<Stub, Rejection> {
    compile_and_trace(site, program, samples, target, &mut |_, _| {})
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
    let whole = translator.translate()?;
    verify(&whole.body)?;
    if !target.eager {
        cost::reject_short_loop(&whole.body)?;
    }
    let planned = vectorize(whole.body.clone(), samples);
    let follows_one_path = planned.is_err();
    let (Translation { body, inlined, .. }, plan) = match planned {
        Ok(plan) => (whole, Ok(plan)),
        Err(rejection) => match prune::without_rare_paths(&translator, &whole, samples, site.reenters) {
            Some((pruned, plan)) => (pruned, Ok(plan)),
            None => (whole, Err(rejection)),
        },
    };
    trace("ssa", &body);
    let plan = plan?;
    trace("plan", &plan);
    let superword = superword::foresee(&body, &plan, target);
    if !target.eager && superword == Superword::Succeeds {
        return Err(Rejection::LeftToC2);
    }
    let kernel = hotstub_x64::emit(&plan, target.isa)?;
    let economics = cost::weigh(&body, &plan, &kernel, superword, target)?;
    Ok(Stub {
        summary: format!("{}, {} iterations at a time", plan.summary(), kernel.lanes),
        rules: plan.graph().rules() | kernel.rules,
        entry: Entry { max_iterations: economics.max_iterations, ..plan.entry },
        break_even: economics.break_even,
        kernel: kernel.bytes,
        code_length: kernel.code_length,
        inlined,
        follows_one_path,
    })
}
