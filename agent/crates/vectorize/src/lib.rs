//! Plans how a loop runs in lanes, one iteration in each. Nothing here knows an instruction set.

mod affine;
mod assemble;
mod carried;
mod checks;
mod dependence;
mod exits;
mod idioms;
mod induction;
mod linear;
mod memory;
mod modular;
mod normalize;
mod pick;
mod plan;
mod promote;
mod specialize;
mod text;

use hotstub_ir::{Loop, Rejection, Samples, verify, verify_entry};
pub use plan::{Carried, Key, Load, Pick, Plan, Pointer, Store, Stream};

use crate::checks::Checks;

pub fn vectorize(mut body: Loop, samples: Option<Samples<'_>>) -> Result<Plan, Rejection> {
    let mut checks = Checks::default();
    specialize::specialize(&mut body, samples);
    let mut finals = induction::remove_inductions(&mut body, samples, &mut checks);
    idioms::rewrite(&mut body, &mut checks);
    verify(&body)?;

    let mut exits = exits::fold_into_checks(&mut body, &mut checks);
    let memory = memory::plan(&mut body, samples, &mut checks, &mut exits)?;
    let carried = carried::classify(&mut body, &exits, &memory, &mut finals)?;
    let plan = assemble::assemble(body, checks, &exits, memory, carried, finals)?;
    verify_entry(&plan.entry)?;
    Ok(plan)
}
