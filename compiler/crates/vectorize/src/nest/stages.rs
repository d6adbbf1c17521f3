//! Chooses the phases of a nest's blocks, and their sizes.

use hotstub_ir::{Graph, Rejection};

use super::Machine;
use super::jam::jam;
use super::lower::{Context, Demands, Shape, lower};
use super::plan::{Ending, Stage};

/// An ordered sum waits for the adder, so it takes about this many independent ones to fill the vector units.
const MAX_PARTS: u32 = 8;

/// For shared values and intermediate results.
const SPARE_REGISTERS: u32 = 4;

/// The rows whose addresses fit the general registers, and the most for a trip that those would leave a rest of.
const ROWS: u32 = 8;
const MAX_ROWS: u32 = 16;

const MANY_ROWS: u32 = 64;

/// Each lane of a triangle makes, by itself, up to as many passes as there are lanes.
const MAX_UNEVEN_LANES: u32 = 32;

const JAMMED_SWEEPS: u32 = 4;

pub struct Stages {
    pub stages: Vec<Stage>,
    pub vector_bytes: u32,
    pub part_lanes: u32,
    pub summary: String,
}

/// `count` is a typical number of outer iterations.
pub fn choose(
    graph: &mut Graph,
    context: Context<'_>,
    machine: Machine,
    count: Option<u32>,
    demands: &mut Demands,
) -> Result<Stages, Rejection> {
    let (trial, found) = simplest_shape(graph, context)?;
    let vectors = if found.has_rows { machine.for_rows } else { machine.widest };
    let part_lanes = 8 * vectors.bytes / found.widest_bits.max(32);
    let has_many_rows = count.is_some_and(|count| count >= MANY_ROWS);
    let shape = |iterations, ending| Shape { iterations, ending, part_lanes, has_many_rows, ..trial };
    let mut stages = Vec::new();
    let summary =
        if context.schedule.in_lanes.is_empty() {
            if let Some(nest) = jam(graph, context.nest, context.analysis, JAMMED_SWEEPS) {
                let jammed = Context { nest: &nest, ..context };
                // Its guards are stricter, and would hold for the stage after it too.
                if lower(graph, jammed, shape(JAMMED_SWEEPS, Ending::Whole), &mut Demands::default()).is_ok() {
                    stages.push(lower(graph, jammed, shape(JAMMED_SWEEPS, Ending::Whole), demands)?);
                }
            }
            stages.push(lower(graph, context, shape(1, Ending::Whole), demands)?);
            format!("nest, with its inner loop {part_lanes} iterations at a time")
        } else {
            let most_parts = ((vectors.registers - SPARE_REGISTERS) / found.registers.max(1)).clamp(1, MAX_PARTS);
            let most = if context.schedule.least.is_empty() { u32::MAX } else { MAX_UNEVEN_LANES };
            let filled = count.map_or(u32::MAX, |count| {
                if found.has_neighbours { count / part_lanes } else { count.div_ceil(part_lanes) }
            });
            let parts = most_parts.min(most / part_lanes).min(filled).max(1);
            let first = if found.has_rows { rows(count, part_lanes) } else { parts * part_lanes };
            let mut shapes = vec![shape(first, Ending::Padded)];
            if found.has_neighbours || !trial.has_head {
                let mut sizes = vec![first, part_lanes * (first / part_lanes / 2).min(3), part_lanes];
                sizes.retain(|&size| size > part_lanes);
                shapes = sizes.into_iter().map(|size| shape(size, Ending::Whole)).collect();
                shapes.push(shape(part_lanes, Ending::Overlapping));
            }
            if let Some(nest) = context.schedule.without_rests(graph, context.nest, context.analysis) {
                let even = Shape { has_even_trips: true, ..shapes[0] };
                stages.push(lower(graph, Context { nest: &nest, ..context }, even, demands)?);
            }
            for shape in shapes {
                stages.push(lower(graph, context, shape, demands)?);
            }
            format!("nest, {}{first} iterations at a time", if found.has_rows { "a row for each lane, " } else { "" })
        };
    Ok(Stages { stages, vector_bytes: vectors.bytes, part_lanes, summary })
}

/// A head and a tail run for each lane, so a nest gets them only if it needs them.
fn simplest_shape(graph: &mut Graph, context: Context<'_>) -> Result<(Shape, Demands), Rejection> {
    let Context { nest, schedule, .. } = context;
    let has_lanes = !schedule.in_lanes.is_empty();
    let needs_tail = !nest.phis.is_empty() || nest.children().count() > schedule.in_lanes.len();
    let shapes = [(false, false), (false, true), (true, true)].into_iter().filter(|&(has_head, has_tail)| {
        (has_tail || !needs_tail) && if has_head { has_lanes } else { schedule.least.is_empty() }
    });
    let mut outcome = Err(Rejection::NeverRepeats);
    for (has_head, has_tail) in shapes {
        let shape = Shape {
            iterations: 4,
            part_lanes: 4,
            ending: Ending::Whole,
            has_head,
            has_tail,
            has_even_trips: false,
            has_many_rows: false,
        };
        // A shape that fails must leave no trace among the rules.
        let (mut scratch, mut demands) = (graph.clone(), Demands::default());
        let analysis = super::needs::Analysis::new(&scratch, nest, &[context.start, context.progress]);
        outcome = lower(&mut scratch, Context { analysis: &analysis, ..context }, shape, &mut demands)
            .map(|_| (shape, demands));
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

/// A block takes as long with fewer rows than [`ROWS`], so a trip that is only a little longer gets one block.
fn rows(count: Option<u32>, part_lanes: u32) -> u32 {
    count
        .filter(|count| (1..=MAX_ROWS).contains(count))
        .map_or(ROWS, |count| count.next_multiple_of(part_lanes).max(ROWS))
}
