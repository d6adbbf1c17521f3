//! From a loop's bytecode to a stub, as one pure function.

mod stub;

pub use hotstub_frontend::LoopSite;
pub use hotstub_ir::{Rejection, Samples};
pub use hotstub_program::Program;
pub use hotstub_x64::{Isa, Linkage};
pub use stub::{Stub, Target};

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
    _site: &LoopSite,
    _program: &dyn Program,
    _samples: Option<Samples<'_>>,
    _target: Target,
    _trace: &mut dyn FnMut(&str, &dyn std::fmt::Display),
) -> Result<Stub, Rejection> {
    Err(Rejection::Internal { detail: "no back end".into() })
}
