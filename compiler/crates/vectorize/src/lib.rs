//! Plans how a loop runs in lanes, one iteration in each. Nothing here knows an instruction set.

mod affine;
mod assemble;
mod bitmap;
mod carried;
mod checks;
mod code_units;
mod cursor;
mod dependence;
mod exits;
mod finals;
mod form;
mod idioms;
mod induction;
mod linear;
mod memory;
mod modular;
pub mod nest;
mod normalize;
mod period;
mod pick;
mod plan;
mod promote;
mod set_bits;
mod shifted_in;
mod specialize;
mod tabulate;
mod text;
mod tropical;
mod verify;

pub use code_units::{steps_over_characters, vectorize_by_code_unit};
use hotstub_ir::{Loop, Rejection, Samples};
pub use period::unroll_by_period;
pub use plan::{Carried, Key, Load, Pick, Pointer, Store, Stream, VectorPlan};
pub use set_bits::vectorize_set_bits;
pub use specialize::could_use_samples;
pub use verify::verify_plan;

use crate::checks::Checks;

pub fn vectorize(mut body: Loop, samples: Option<Samples<'_>>) -> Result<VectorPlan, Rejection> {
    verify_after("translation", &body)?;
    let mut checks = Checks::default();
    specialize::specialize(&mut body, samples);
    verify_after("specialisation", &body)?;
    let mut finals = induction::remove_inductions(&mut body, samples, &mut checks)?;
    tabulate::tabulate(&mut body);
    verify_after("tabulation", &body)?;
    idioms::rewrite(&mut body, &mut checks);
    hotstub_ir::verify(&body)?;

    // From here on the loop stays as it is, and the passes add to the plan.
    let mut exits = exits::fold_into_checks(&mut body.graph, &body.exits, &mut checks);
    let memory = memory::plan(&mut body, samples, &mut checks, &mut exits)?;
    let carried = carried::classify(&mut body, &exits, &memory, &mut finals)?;
    let plan = assemble::assemble(body, checks, &exits, memory, carried, finals)?;
    verify_plan(&plan)?;
    Ok(plan)
}

/// Names the pass that broke the loop. A release build verifies it only once, after the last.
fn verify_after(pass: &str, body: &Loop) -> Result<(), Rejection> {
    if !cfg!(debug_assertions) {
        return Ok(());
    }
    hotstub_ir::verify(body).map_err(|violation| Rejection::Internal { detail: format!("after {pass}, {violation}") })
}
