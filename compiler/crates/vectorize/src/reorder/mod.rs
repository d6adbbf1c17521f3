//! Runs an affine nest in another order. `docs/nests.md` has the orders and why each is exact.
//!
//! A call is one block of outer iterations. Its prologue checks every subscript, row and way out of that block, so that
//! nothing can stop it after its first store.

mod build;
mod bundle;
mod cost;
mod dependence;
mod emit;
mod expand;
mod hits;
mod hull;
mod memory;
mod nest;
mod pack;
mod profile;
mod prologue;
mod registers;
mod renaming;
mod reshape;
mod search;
mod solver;
mod stage;
mod tree;
mod work;

use hotstub_ir::{Entry, Graph, GuardKind, Loop, Node, Op, Rejection, Rule, Rules, Samples, Ty};
use rustc_hash::FxHashMap as HashMap;

use self::build::{Built, build};
use self::emit::Emitter;
use self::expand::{Expander, Flat};
use self::nest::Nest;
use self::search::{Choice, Search};
use self::tree::{Item, Level};
use self::work::Work;
use crate::assemble::{Results, entry_of, finish};
use crate::finals::Finals;
use crate::polynomial::Polynomial;
use crate::{Carried, Frame, Load, Plan, Regions, Step, verify_plan};

/// So many rows of a few matrices fit the tables.
const MAX_ITERATIONS_OVER_ROWS: u32 = 960;
/// To follow, check and look up one row.
const CYCLES_FOR_A_ROW: f64 = 12.0;
/// Before the search, a call is taken to be so many times as fast as scalar code, and to run a multiple of so many
/// iterations.
const HOPED_GAIN: f64 = 12.0;
const USUAL_GROUPS: f64 = 12.0;
/// Beside this, a few calls of stubs cost little.
const LONG_ITERATION_CYCLES: f64 = 10_000.0;

/// The vector registers of a target.
#[derive(Clone, Copy, Debug)]
pub struct Registers {
    pub count: u32,
    pub bytes: u32,
}

#[derive(Clone)]
pub struct Reordered {
    pub plan: Plan,
    /// Its estimated time, as a share of that of scalar code in Java's order.
    pub share: f64,
    /// The estimated cycles of one outer iteration in scalar code.
    pub scalar_cycles: f64,
    /// Whether anything is in lanes.
    pub has_lanes: bool,
    /// Whether it only puts innermost loops in lanes, as they stand.
    pub only_sweeps: bool,
    /// Whether it only runs long nests one after the other, which their own stubs would do as well.
    pub only_drives: bool,
    /// Whether no loop inside it would do better by itself, with narrow lanes, a sum of integers in lanes, or
    /// whole blocks for a routine.
    pub is_thorough: bool,
    /// Whether every access stays, or goes to its neighbour, in each pass of its own loop.
    pub has_unit_steps: bool,
}

/// Whether the nest is affine. `body` has its accesses in Java's order.
pub fn could_reorder(body: Loop) -> bool {
    build(body, None).is_some()
}

/// `None` if the nest is not affine, or too large. If it `is_eager`, each loop is taken to be long. A call runs at most
/// `few_iterations`, so none that are further apart can meet.
pub fn reorder(
    body: &Loop,
    samples: Option<Samples<'_>>,
    registers: Registers,
    is_eager: bool,
    few_iterations: Option<u32>,
) -> Result<Option<Reordered>, Rejection> {
    let reordered = plan(body, samples, registers, is_eager, few_iterations);
    reordered.iter().try_for_each(|it| verify_plan(&it.plan))?;
    Ok(reordered)
}

fn plan(
    body: &Loop,
    samples: Option<Samples<'_>>,
    registers: Registers,
    is_eager: bool,
    few_iterations: Option<u32>,
) -> Option<Reordered> {
    let Built { mut nest, top, finals } = build(body.clone(), samples)?;
    let max_iterations = if nest.tables.is_empty() { Graph::MAX_ITERATIONS } else { MAX_ITERATIONS_OVER_ROWS };
    let max_iterations = few_iterations.unwrap_or(max_iterations).min(max_iterations);
    nest.facts.extend(few_iterations.map(|most| Polynomial::factor(nest.count).scaled(-1).plus(most.into())));
    let mut values = work::typical_values(&nest, &top, !is_eager);
    let work = Work::of(&mut nest, &top, &values, max_iterations)?;
    let (count, mut iterations) = (nest.count, nest.trips.evaluate(|it| values.get(&it).copied())?);
    iterations = iterations.clamp(1.0, max_iterations.into());
    values.insert(count, iterations);

    let mut search = Search::new(&mut nest, registers, values, is_eager);
    let found = search.analyze(&top)?;
    let plain = search.as_it_is(&top, &found)?.cycles / iterations;
    let affordable = HOPED_GAIN * Frame::WORK_TO_GIVE_UP as f64 / plain;
    iterations = iterations.min((affordable / USUAL_GROUPS).floor().max(1.0) * USUAL_GROUPS);
    let (choice, cycles, group) = loop {
        search.values.insert(count, iterations);
        let mut choice = search.cheapest(&top, &found)?;
        // A single loop gains only by lanes. If none go along it, its statements stay together, to be packed.
        if top.body.is_innermost() && main_levels(&choice.levels).iter().all(|it| it.order.group.lanes == 1) {
            choice = search.unchanged(&top, &found)?;
        }
        let (cycles, group) = (choice.cycles / iterations, outer_group(&choice.levels, &top));
        let affordable = (work::MOST_FOR_A_GROUP / cycles).floor();
        if group as f64 <= affordable || affordable < 1.0 || iterations <= affordable {
            break (choice, cycles, group);
        }
        iterations = affordable;
    };
    let (mut order, only_sweeps) = describe(&choice.levels);
    let is_untouched = matches!(&choice.levels[..], [only] if only.range.counter == top.range.counter && group == 1);
    let only_drives = is_untouched && cycles > LONG_ITERATION_CYCLES;
    let (mut items, lasts) = expand(&mut nest, &top, choice)?;
    let [unpacked, packed] =
        if order.is_empty() { pack::pack_all(&mut nest, &mut items, registers.bytes, is_eager) } else { [1.0; 2] };
    let cycles = cycles * packed / unpacked;
    let is_packed = [Rule::PackedStores, Rule::PackedVariables].into_iter().any(|it| nest.graph.rules().contains(it));
    order.extend(is_packed.then(|| "alike statements in lanes".to_owned()));
    let first_checks = work.checks(&mut nest, [plain, cycles], group, is_eager);
    let levels = main_levels(std::slice::from_ref(&top));
    let has_floats = |level: &&Level| level.body.phis.iter().all(|phi| nest.graph.ty(phi.node).is_float());
    let calls = body.graph.reachable(body.roots()).into_iter().any(|it| body.graph.routine_of(it).is_some());
    let is_thorough = !calls && nest.memories.iter().all(|it| it.elem.size() >= 4) && levels.iter().all(has_floats);
    let has_unit_steps = levels.iter().all(|level| {
        let mut accesses = level.body.items.iter().filter_map(Item::access);
        accesses.all(|(it, _)| it.element().slope(level.range.counter).as_constant().is_none_or(|step| step.abs() <= 1))
    });
    let (mut plan, rows) = assemble(&mut nest, body, &top, (items, lasts), finals)?;
    plan.entry.checks.splice(..0, first_checks);
    let order = if order.is_empty() { "in scalar code".to_owned() } else { order.join(", ") };
    let kind = if body.loops.is_empty() { "block" } else { "nest" };
    (plan.entry.max_iterations, plan.order) = (max_iterations, Some(format!("{kind}, {order}")));
    (is_eager || work::could_progress(&nest, &plan.entry.checks)).then_some(())?;
    let guessed_rows = if body.loops.is_empty() { nest.tables.len() as f64 * iterations } else { 0.0 };
    let rows = if is_eager { 0.0 } else { rows_in_a_call(&nest, rows, iterations).unwrap_or(guessed_rows) };
    Some(Reordered {
        has_lanes: plan
            .regions
            .all_steps()
            .into_iter()
            .any(|step| matches!(step, Step::Fetch(_) | Step::Put(..) | Step::Arrange(..))),
        plan,
        scalar_cycles: plain,
        share: (cycles + CYCLES_FOR_A_ROW * rows / iterations) / plain,
        only_sweeps: only_sweeps && !is_packed,
        only_drives,
        is_thorough,
        has_unit_steps,
    })
}

fn rows_in_a_call(nest: &Nest<'_>, rows: Node, iterations: f64) -> Option<f64> {
    let samples = nest.samples?;
    let mut evaluator = hotstub_ir::Evaluator::new(&nest.graph, samples.heap, samples.inputs.first()?);
    evaluator.iteration = Some(iterations as i64);
    Some(evaluator.value(rows)? as f64)
}

/// The main stage of each level, wherever the search has put it.
fn main_levels(levels: &[Level]) -> Vec<&Level> {
    let mut found = Vec::from_iter(levels);
    for position in 0.. {
        let Some(&level) = found.get(position) else { break };
        found.extend(level.body.loops().map(|it| &**it));
    }
    found
}

/// The most outer iterations that go together.
fn outer_group(levels: &[Level], top: &Level) -> i64 {
    let outer = main_levels(levels).into_iter().filter(|it| it.range.counter == top.range.counter);
    outer.map(|it| it.range.span * i64::from(it.order.group.size())).max().unwrap_or(1)
}

/// Also says whether that is no more than lanes along the innermost loops.
fn describe(levels: &[Level]) -> (Vec<String>, bool) {
    let levels = main_levels(levels);
    let rules = levels.iter().fold(Rules::default(), |all, it| all | it.order.rules);
    let shapes = [
        (Rule::Fission, "taken apart"),
        (Rule::Interchange, "interchanged"),
        (Rule::Tiled, "in tiles"),
        (Rule::SplitRange, "split where it meets a fixed element"),
        (Rule::Staged, "in stages"),
        (Rule::Skewed, "skewed"),
        (Rule::RareHit, "searching for hits"),
    ];
    let mut parts = Vec::from_iter(shapes.into_iter().filter(|it| rules.contains(it.0)).map(|it| it.1.to_owned()));
    let mut only_sweeps = parts.is_empty();
    for level in levels {
        let (group, depth, is_innermost) = (level.order.group, level.bit.ilog2() + 1, level.body.is_innermost());
        let how = if group.lanes > 1 { "in lanes" } else { "jammed" };
        if group.lanes > 1 || group.copies > 1 && !is_innermost {
            hotstub_ir::position_or_push(&mut parts, format!("level {depth} {how} by {}", group.size()));
            only_sweeps &= is_innermost;
        }
    }
    (parts, only_sweeps)
}

/// The loops as they run, and the last values of the outer one's phis.
type Expanded = (Vec<Item<Box<Flat>>>, Vec<Node>);

fn expand(nest: &mut Nest<'_>, top: &Level, choice: Choice) -> Option<Expanded> {
    let mut expander = Expander::new(nest);
    let (mut items, lasts) = expander.expand(choice.levels, &top.body.results);
    for guard in expander.guards {
        nest.graph.record(Rule::AssumedIndependent);
        nest.require_natural(&guard.scaled(-1).plus(-1), GuardKind::Shape)?;
    }
    hits::list_hits(nest, &mut items);
    registers::keep_in_registers(nest, &mut items);
    Some((items, lasts))
}

/// Also gives the number of entries in its tables.
fn assemble(
    nest: &mut Nest<'_>,
    body: &Loop,
    top: &Level,
    (items, lasts): Expanded,
    mut finals: Finals,
) -> Option<(Plan, Node)> {
    let mut emitter = Emitter::new(nest);
    let rows = emitter.lay_out()?;
    let (lanes, prologue) = (emitter.steps(&items)?, emitter.prologue()?);

    let (graph, phis) = (&mut emitter.nest.graph, &top.body.phis);
    graph.record(Rule::Reordered);
    let results = Vec::from_iter(
        (0..).zip(phis).map(|(position, phi)| (phi.node, graph.make(graph.ty(phi.node), Op::Result(position)))),
    );
    finals.substitute(graph, results);
    let frame = Frame {
        arguments: HashMap::default(),
        iteration: graph.iteration(),
        start: graph.new_variable(Ty::I64),
        lanes: graph.new_variable(Ty::I64),
        closing_marks: Vec::new(),
        scratch: Some((emitter.scratch, emitter.scratch_bytes.max(8) as u32)),
    };
    let results = Results { types: phis.iter().map(|phi| graph.ty(phi.node)).collect(), finals };
    let checks = std::mem::take(&mut emitter.nest.checks).into_list();
    let entry = entry_of(&emitter.nest.graph, body, checks, results, &emitter.passed, emitter.classes.clone());
    let mut plan = Plan {
        entry: Entry { pauses: true, has_loose_bound: true, ..entry },
        loads: emitter.vectors.iter().map(|&it| (it, Load::Variable)).collect(),
        carried: phis
            .iter()
            .zip(lasts)
            .map(|(phi, next)| Carried::Serial { phi: phi.node, first: phi.first, next })
            .collect(),
        regions: Regions { prologue, head: None, lanes, tail: None },
        differs: emitter.differs(),
        frame,
        sweeps: Vec::new(),
        exit: None,
        stores: Vec::new(),
        period: 1,
        typical_count: None,
        obstacle: None,
        is_bold: false,
        order: None,
    };
    body.closing_marks.is_empty().then_some(())?;
    finish(&mut plan, &emitter.passed, emitter.layout).ok()?;
    Some((plan, rows))
}
