//! Plans a nest with its *outer* loop in the lanes. Each lane runs the inner loops in Java's order, so no sum is
//! reordered. [`plan`] describes the result.

mod counting;
mod entry;
mod exits;
mod interior;
mod jam;
mod lower;
mod needs;
mod overlap;
mod plan;
mod polynomial;
mod prune;
mod schedule;
mod stages;
mod text;

use std::fmt::Display;

use hotstub_ir::{
    BinaryOp, Bits, Condition, Evaluator, Graph, Nest, Rejection, Rewriter, Samples, Ty, verify_entry, verify_nest,
};

use self::lower::{Context, Demands};
use self::needs::Analysis;
pub use self::plan::*;
use crate::checks::Checks;
use crate::idioms;

#[derive(Clone, Copy)]
pub struct Vectors {
    pub bytes: u32,
    pub registers: u32,
}

#[derive(Clone, Copy)]
pub struct Machine {
    pub widest: Vectors,
    /// Those in which rows are transposed.
    pub for_rows: Vectors,
}

/// Each row costs a head and a tail, which a trip with fewer passes in all does not earn back. The judge cannot see
/// that, because C2 compiles the Java beside a stub as cold code.
const LEAST_PASSES_OVER_ROWS: i64 = 128;

/// With `is_eager`, trips of any length run. `trace` sees the nest with its counters in closed form.
pub fn plan_nest(
    mut nest: Nest,
    samples: Option<Samples<'_>>,
    machine: Machine,
    is_eager: bool,
    trace: &mut dyn FnMut(&dyn Display),
) -> Result<NestPlan, Rejection> {
    let mut demands = Demands::default();
    verify_nest(&nest)?;
    prune::prune(&mut nest);
    counting::close_inner_loops(&mut nest);
    let counters = counting::remove_outer_inductions(&mut nest);
    prune::prune(&mut nest);
    exits::place_exits(&mut nest, &mut demands.checks);
    let counts = samples.map_or(Vec::new(), |samples| sampled_counts(&nest, &demands.checks, samples));
    if let Some(samples) = samples.filter(|samples| samples.speculate) {
        interior::assume_interior(&mut nest, samples, &counts);
        exits::place_exits(&mut nest, &mut demands.checks);
    }
    let mut rewriter = Rewriter::default();
    nest.map_nodes(|graph, root| idioms::rewrite_root(graph, root, &mut rewriter, &mut demands.checks));
    trace(&nest);
    verify_nest(&nest)?;

    let schedule = schedule::schedule(&mut nest)?;
    let (start, progress) = (nest.new_variable(Ty::I32), nest.new_variable(Ty::I32));
    let (iteration, mut graph) = (nest.graph.iteration(), std::mem::take(&mut nest.graph));
    let analysis = Analysis::new(&graph, &nest, &[start, progress]);
    let context = Context { nest: &nest, analysis: &analysis, schedule: &schedule, samples, start, progress };
    let longest = counts.into_iter().flatten().max().map(|count| count as u32);
    let stages::Stages { stages, vector_bytes, part_lanes, summary } =
        stages::choose(&mut graph, context, machine, longest, &mut demands)?;
    if demands.has_rows && !is_eager {
        require_enough_passes(&mut graph, &nest, &mut demands.checks);
    }
    let entry::Passed { entry, scalars, objects } = entry::assemble(graph, &nest, counters, demands, samples)?;
    verify_entry(&entry)?;
    Ok(NestPlan {
        entry,
        scalars,
        objects,
        ordered: nest.phis,
        stages,
        iteration,
        start,
        progress,
        vector_bytes,
        part_lanes,
        summary,
    })
}

fn require_enough_passes(graph: &mut Graph, nest: &Nest, checks: &mut Checks) {
    let ([inner], Some(count)) = (&nest.loops[..], checks.bounds().next()) else { return };
    let Some(trips) = inner.trips.filter(|&trips| !graph.varies(trips)) else { return };
    let trips = graph.convert(Ty::I64, trips);
    let passes = graph.binary(BinaryOp::Mul, count, trips);
    let are_few = graph.compare_with(Condition::Less, passes, LEAST_PASSES_OVER_ROWS);
    let are_enough = graph.not(are_few);
    checks.require(graph, are_enough);
}

/// For each sample, how many iterations it has ahead of it, if that is known and not none.
fn sampled_counts(nest: &Nest, checks: &Checks, samples: Samples<'_>) -> Vec<Option<Bits>> {
    let count = |inputs: &Vec<Bits>| {
        let mut evaluator = Evaluator::new(&nest.graph, samples.heap, inputs);
        let least = checks.bounds().map(|bound| evaluator.value(bound)).min()??;
        (least > 0).then(|| least.min(Graph::MAX_ITERATIONS.into()))
    };
    samples.inputs.iter().map(count).collect()
}
