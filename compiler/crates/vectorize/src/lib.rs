//! Plans how a loop runs in lanes, one iteration in each, with what has no vector form in scalar code beside them. Nothing
//! here knows an instruction set.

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
mod first_term;
mod form;
mod idioms;
mod induction;
mod inner;
mod linear;
mod modular;
mod needs;
mod normalize;
mod period;
mod pick;
mod plan;
mod polynomial;
mod promote;
mod regions;
mod reorder;
mod set_bits;
mod shifted_in;
mod specialize;
mod steps;
mod tabulate;
mod text;
mod tropical;
mod verify;
mod wrapping;

pub use code_units::{steps_over_characters, vectorize_by_code_unit};
use hotstub_ir::{Bits, Evaluator, Graph, Loop, Rejection, Samples};
pub use period::unroll_by_period;
pub use plan::{Carried, Key, Load, Pick, Plan, Store, Stream};
pub use reorder::{Registers, Reordered, could_reorder, reorder};
pub use set_bits::vectorize_set_bits;
pub use specialize::could_use_samples;
pub use steps::{Argument, Frame, Head, Regions, Repeat, Step, Sweep, Tail, Transfer};
pub use text::Names;
pub use verify::verify_plan;

use crate::checks::Checks;
use crate::inner::{counting, interior, jam, prune, sums, sweep};
use crate::regions::Task;

/// What a nest leaves open. Each choice gives an exact plan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    /// Whether the lanes are passes of the innermost loops, and not iterations of the outermost. An inner loop that
    /// stores has its own lanes either way.
    pub has_inner_lanes: bool,
    /// Whether to do without jamming and even rows, which give up on more of the input.
    pub is_cautious: bool,
}

/// Who evaluates a plan's entry.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Caller {
    Java,
    /// It is a sweep. If its caller `checks_bounds`, an index that is a line needs no further check.
    Kernel {
        checks_bounds: bool,
    },
}

pub fn vectorize(body: Loop, samples: Option<Samples<'_>>, choices: Choices) -> Result<Plan, Rejection> {
    plan_loop(body, samples, choices, Caller::Java)
}

fn plan_loop(
    mut body: Loop,
    samples: Option<Samples<'_>>,
    choices: Choices,
    caller: Caller,
) -> Result<Plan, Rejection> {
    verify_after("translation", &body)?;
    let (mut checks, is_nest) = (Checks::default(), !body.loops.is_empty());
    specialize::specialize(&mut body, samples);
    verify_after("specialisation", &body)?;
    if is_nest {
        prune::prune(&mut body);
        counting::close_inner_loops(&mut body);
        prune::prune(&mut body);
        sums::start_sums_anew(&mut body);
        verify_after("closing inner loops", &body)?;
    }
    if !is_nest && caller == Caller::Java {
        promote::carry_cells(&mut body);
    }
    let mut finals = induction::remove_inductions(&mut body, samples, &mut checks)?;
    let jammed = (!choices.is_cautious).then(|| jam::jam(&mut body)).flatten();
    let iteration = body.graph.iteration();
    jammed.into_iter().for_each(|complete| finals.substitute(&mut body.graph, [(iteration, complete)]));
    let mut typical_count = None;
    if let Some(samples) = samples.filter(|_| is_nest) {
        exits::fold_all(&mut body, &mut checks);
        let counts = sampled_counts(&body.graph, &checks, samples);
        typical_count = counts.iter().flatten().max().map(|&count| count as u32);
        interior::assume_interior(&mut body, samples, &counts);
    }
    if !is_nest && caller == Caller::Java {
        wrapping::straighten(&mut body, samples, &mut checks);
        verify_after("straightening runs", &body)?;
    }
    tabulate::tabulate(&mut body);
    verify_after("tabulation", &body)?;
    idioms::rewrite(&mut body, &mut checks);
    hotstub_ir::verify(&body)?;

    let mut sweeps = Vec::new();
    for number in 0..body.loops.len() {
        if body.loops[number].stores() {
            sweeps.push(sweep::plan(&mut body, number, samples)?);
        } else if choices.has_inner_lanes && body.loops[number].is_innermost() {
            sweeps.extend(sweep::plan(&mut body, number, samples).ok());
        }
    }
    exits::fold_all(&mut body, &mut checks);
    let task = Task {
        samples,
        caller,
        checks,
        finals,
        sweeps,
        has_outer_lanes: !choices.has_inner_lanes,
        assumes_even_rows: !choices.is_cautious,
        is_jammed: jammed.is_some(),
    };
    let mut plan = Plan { typical_count, ..regions::plan(body, &task)? };
    plan.entry.java_iterations = jammed;
    verify_plan(&plan)?;
    Ok(plan)
}

/// For each sample, how many iterations it has ahead of it, if that is known and not none.
fn sampled_counts(graph: &Graph, checks: &Checks, samples: Samples<'_>) -> Vec<Option<Bits>> {
    let count = |inputs: &Vec<Bits>| {
        let mut evaluator = Evaluator::new(graph, samples.heap, inputs);
        let least = checks.bounds().map(|bound| evaluator.value(bound)).min()??;
        (least > 0).then(|| least.min(Graph::MAX_ITERATIONS.into()))
    };
    samples.inputs.iter().map(count).collect()
}

/// Names the pass that broke the loop. A release build verifies it only once, after the last.
fn verify_after(pass: &str, body: &Loop) -> Result<(), Rejection> {
    if !cfg!(debug_assertions) {
        return Ok(());
    }
    hotstub_ir::verify(body).map_err(|violation| Rejection::Internal { detail: format!("after {pass}, {violation}") })
}
