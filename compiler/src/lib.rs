//! From a loop's bytecode to a stub, as one pure function.

mod candidates;
mod cost;
mod nest;
mod outlook;
mod prune;
mod site;
mod stub;
mod superword;

use std::fmt::Display;

pub use hotstub_frontend::LoopSite;
use hotstub_frontend::Translator;
pub use hotstub_ir::{Rejection, Rule, Rules, Samples};
pub use hotstub_program::Program;
pub use hotstub_x64::{Isa, Linkage, warm_up};
pub use outlook::{Outlook, outlook};
pub use site::loop_site;
pub use stub::{Resumption, Stub, Target};

use crate::candidates::candidates;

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
        _ => candidates.swap_remove(candidates.len() - 1).finish(false, site, samples, target),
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
        let is_doubtful =
            candidates[0].translation.skips_loop && !candidates[0].keeps_running(samples, prune::CONVINCING_RUN);
        Ok((candidates.swap_remove(0).finish(!candidates.is_empty(), site, samples, target)?, is_doubtful))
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
