//! Estimates of what a stub gains, and from how many iterations. They choose what to try; the agent's clock decides.

use std::collections::{BTreeMap, BTreeSet};

use hotstub_ir::{BinaryOp, Check, Condition, Graph, GuardKind, Loop, Node, Op, Rejection, Rule, Ty, UnaryOp};
use hotstub_kernel::Kernel;
use hotstub_vectorize::{Carried, Load, Plan, Reordered, Step, Store};

use crate::{Linkage, LoopSite, Target};

/// C2's unrolled loops on a wide core, with every branch predicted.
const SCALAR_OPERATIONS_PER_CYCLE: f64 = 5.0;

/// How often the code behind a branch is taken to run.
const SHARE_BEHIND_A_BRANCH: f64 = 0.4;

/// A filter that could be predicted would not be needed: this is one miss in some fifteen iterations.
const MISPREDICTED_OPERATIONS: f64 = 5.0;

/// Two counters, and a branch on each.
const COUNTING_OPERATIONS: f64 = 8.0;

/// The least that a call with a loop in it takes.
const CALL_OPERATIONS: f64 = 25.0;

/// The estimates are not wrong by this factor, so a kernel that would take so much longer than Java is not tried.
const HOPELESS_SHARE: f64 = 3.0;

/// What a kernel that is tried is taken to save at least, in setting the shortest trip for it.
const LEAST_SAVING: f64 = 0.5;

/// A mispredicted exit, an iteration in Java, and the next call.
const RESUMPTION_CYCLES: f64 = 120.0;

/// Iterations in a row that outweigh a resumption in nearly any loop.
pub const LONG_RUN: usize = 128;

/// Exits make a stub's speed depend on the data, so they come first only if they take less than this share of the time.
pub const CLEAR_GAIN: f64 = 0.6;

/// The same for a kernel with a tail, against Java. Nearer than that, as for a cosine's three sums, tries lose.
const SHARE_WITH_A_TAIL: f64 = 0.75;
/// The same for a nest in another order, against the same estimate for Java's order.
const SHARE_WHEN_REORDERED: f64 = 0.75;
/// The cycles that a few iterations must save: a call, its checks, and as much again.
const LEAST_SAVED_CYCLES: f64 = 70.0;
/// Under this share, it goes before the loops inside it.
pub const SHARE_OF_A_WHOLE_NEST: f64 = 0.5;
/// A call holds up safepoints, so it is kept to some tens of microseconds, also when its data comes from DRAM.
const MAX_CYCLES_PER_CALL: f64 = 100_000.0;
const MAX_BYTES_PER_CALL: u32 = 512 * 1024;

/// Calls that are cut short keep to whole blocks, so that the next one starts aligned.
const CHUNK_MULTIPLE: u32 = 256;

/// One iteration of a nest alone has no use for lanes.
const LEAST_NEST_COUNT: u32 = 2;
/// Each row costs a head and a tail, which a trip with fewer passes in all does not earn back. The judge cannot see
/// that, because C2 compiles the Java beside a stub as cold code.
const LEAST_PASSES_OVER_ROWS: i64 = 128;
/// For one element, as much as the wait for a floating-point sum.
const CYCLES_TO_GATHER: f64 = 3.0;
/// Beside so many iterations, a call costs next to nothing.
const LONG_SWEEP: u32 = 4096;
/// What an object that is not in the cache counts as: its line, which nothing has asked for in advance.
const BYTES_FOR_AN_OBJECT: u32 = 256;

pub struct Economics {
    pub break_even: u32,
    pub max_iterations: u32,
}

/// A loop that ends by a variable which it uses as a shift count, and not as an index, is filling one word with bits.
pub fn reject_short_loop(body: &Loop) -> Result<(), Rejection> {
    let graph = &body.graph;
    let indices = graph.reachable(body.all_accesses().map(|access| access.address.index));
    let ends_by = |phi: Node| {
        body.statements.exits().any(|exit| match graph.op(graph.without_not(exit.condition).0) {
            Op::Compare(_, x, y) => (x == phi && !graph.varies(y)) || (y == phi && !graph.varies(x)),
            _ => false,
        })
    };
    let counts = graph.reachable(body.roots()).into_iter().filter_map(|node| match graph.op(node) {
        Op::Binary(op, _, count) if op.is_shift() => body.phis.iter().find(|phi| phi.node == count),
        _ => None,
    });
    let counter = counts.into_iter().find(|phi| !indices.contains(&phi.node) && ends_by(phi.node));
    counter.map_or(Ok(()), |phi| Err(Rejection::FewIterations { variable: phi.name.clone() }))
}

/// `run` is the number of iterations between two that Java takes.
pub fn cycles_with_exits(kernel: &Kernel, run: usize) -> f64 {
    kernel.cycles_per_iteration + RESUMPTION_CYCLES / run as f64
}

/// Whether a kernel is slow enough to be worth the search for rare arms.
pub fn could_gain_by_exits(cycles_per_iteration: f64) -> bool {
    cycles_per_iteration > RESUMPTION_CYCLES / (2 * LONG_RUN) as f64
}

/// A kernel with a tail is no faster than the tail's own chain of operations, and neither is Java.
pub fn tail_could_pay(body: &Loop, plan: &Plan, kernel: &Kernel) -> bool {
    let graph = plan.graph();
    // What it saves there are mispredicted branches, of which the estimates know little.
    if plan.regions.tail.as_ref().is_some_and(|tail| tail.when.is_some() && tail.steps.is_empty()) {
        return true;
    }
    let chains =
        plan.carried.iter().filter(|_| plan.regions.tail.as_ref().is_none_or(|tail| tail.when.is_none())).map(|it| {
            let &Carried::Serial { phi, next, .. } = it else { return 0.0 };
            let mut cycles = BTreeMap::from([(phi, 0.0)]);
            for node in graph.reachable([next]) {
                let slowest = graph.op(node).operands().filter_map(|it| cycles.get(&it).copied()).reduce(f64::max);
                cycles.extend(slowest.map(|slowest| (node, slowest + latency(graph, node))));
            }
            cycles.get(&next).copied().unwrap_or_default()
        });
    chains.fold(kernel.cycles_per_iteration, f64::max) < SHARE_WITH_A_TAIL * scalar_cycles(body, plan)
}

/// Against stubs of the inner loops themselves, it saves only their calls.
pub fn sweeps_could_pay(plan: &Plan) -> bool {
    plan.sweeps.iter().all(|sweep| sweep.obstacle.is_none())
        && plan.sweeps.iter().any(|sweep| sweep.typical_count.is_none_or(|count| count < LONG_SWEEP))
}

/// For a nest that gathers: rows of uneven lengths with no more arithmetic than loads, as in a sparse product. Each
/// element is still loaded by itself, and the best form by hand gains a fifth.
pub fn only_moves_elements(plan: &Plan) -> bool {
    let (graph, nodes) = (plan.graph(), plan.lane_nodes());
    let loads = nodes.iter().filter_map(|node| plan.loads.get(node));
    let scattered = loads.filter(|it| matches!(it, Load::Gather { .. } | Load::Rows { .. })).count();
    let computes = |node: Node| {
        graph.ty(node).is_float() && matches!(graph.op(node), Op::Binary(..) | Op::Unary(..) | Op::Math(..))
    };
    let cycles: f64 = nodes.into_iter().filter(|&node| computes(node)).map(|node| latency(graph, node)).sum();
    graph.rules().contains(Rule::UnevenTrips) && cycles <= CYCLES_TO_GATHER * scattered as f64
}

/// A single loop has no outer iterations over which to spread its checks, so it must gain more.
pub fn pays_when_reordered(reordered: &Reordered, is_nest: bool, few_iterations: Option<u32>) -> bool {
    let saved = reordered.scalar_cycles * (1.0 - reordered.share);
    reordered.share < if is_nest { SHARE_WHEN_REORDERED } else { CLEAR_GAIN }
        && few_iterations.is_none_or(|count| f64::from(count) * saved >= LEAST_SAVED_CYCLES)
}

/// Only the other plans have narrow lanes and sums of integers in lanes, and prefetch the rows of one sum.
pub fn outranks_reordered(nest: &Loop, other: &Plan, reordered: &Reordered) -> bool {
    let is_one_sum = nest.loops.len() == 1 && !nest.loops[0].stores();
    let is_whole = other.obstacle.is_none() && other.sweeps.iter().all(|sweep| sweep.obstacle.is_none());
    is_whole && (!reordered.is_thorough || is_one_sum && reordered.has_unit_steps || reordered.only_sweeps)
}

fn latency(graph: &Graph, node: Node) -> f64 {
    match graph.op(node) {
        Op::Math(function, ..) => graph.routine(function).scalar_cycles,
        Op::Binary(BinaryOp::Div | BinaryOp::Rem, ..) | Op::Unary(UnaryOp::Sqrt, _) => 12.0,
        Op::Binary(BinaryOp::Mul, ..) => 3.0,
        _ if graph.ty(node).is_float() => 3.0,
        _ => 1.0,
    }
}

/// For a nest whose lanes each read a row.
pub fn require_enough_passes(plan: &mut Plan) {
    let limits = Vec::from_iter(
        plan.regions
            .all_steps()
            .into_iter()
            .filter_map(|it| if let Step::Loop(it) = it { Some(it.limit) } else { None }),
    );
    let count = plan.entry.checks.iter().find_map(|it| if let Check::Bound(count) = *it { Some(count) } else { None });
    let (&[Some(trips)], Some(count), graph) = (&limits[..], count, &mut plan.entry.graph) else { return };
    if !graph.varies(trips) {
        let passes = graph.binary(BinaryOp::Mul, count, trips);
        let are_few = graph.compare_with(Condition::Less, passes, LEAST_PASSES_OVER_ROWS);
        plan.entry.checks.push(Check::Guard(graph.not(are_few), GuardKind::Safety));
    }
}

pub fn weigh(
    body: &Loop,
    plan: &Plan,
    kernel: &Kernel,
    site: &LoopSite,
    target: Target,
) -> Result<Economics, Rejection> {
    if plan.entry.pauses {
        let break_even = kernel.least_count.max(if target.eager || site.is_method { 1 } else { LEAST_NEST_COUNT });
        return Ok(Economics { break_even, max_iterations: plan.entry.max_iterations });
    }
    let scalar = scalar_cycles(body, plan);
    if !target.eager && kernel.cycles_per_iteration > HOPELESS_SHARE * scalar {
        return Err(Rejection::Unprofitable);
    }
    let overhead = call_cycles(plan, target.linkage) + kernel.cycles_per_call;
    let saving = (scalar - kernel.cycles_per_iteration).max(LEAST_SAVING * scalar);
    let break_even = if target.eager { 1.0 } else { overhead / saving };
    let bytes_per_iteration: u32 = plan.streams().iter().map(|stream| stream.stride.unsigned_abs()).sum();
    let bytes_per_iteration = bytes_per_iteration + BYTES_FOR_AN_OBJECT * u32::from(plan.regions.head.is_some());
    let affordable = ((MAX_CYCLES_PER_CALL / kernel.cycles_per_iteration) as u32)
        .min(MAX_BYTES_PER_CALL / bytes_per_iteration.max(1));
    let max_iterations = affordable.next_multiple_of(CHUNK_MULTIPLE).min(plan.entry.max_iterations);
    Ok(Economics { break_even: (break_even.ceil() as u32).min(max_iterations), max_iterations })
}

fn call_cycles(plan: &Plan, linkage: Linkage) -> f64 {
    let entry = &plan.entry;
    let arrays = entry.arrays.len() + usize::from(entry.returns_through_memory());
    let (transition, for_each_array) = match linkage {
        Linkage::Foreign => (20.0, 2.0),
        Linkage::CriticalJni => (30.0, 3.0),
    };
    let checks = entry.graph.reachable(entry.roots_before()).len() as f64 / SCALAR_OPERATIONS_PER_CYCLE;
    transition + for_each_array * arrays as f64 + checks + if entry.returns_through_memory() { 20.0 } else { 0.0 }
}

/// Unrolling hides the counting, so only these cost a scalar loop time. Operands come first.
pub fn nodes_from_loads(body: &Loop) -> Vec<Node> {
    let mut found: Vec<Node> = Vec::new();
    for node in body.graph.reachable(body.roots()) {
        let op = body.graph.op(node);
        if matches!(op, Op::Load(_))
            || body.graph.varies(node) && body.graph.ty(node).is_float()
            || op.operands().any(|operand| found.binary_search(&operand).is_ok())
        {
            found.push(node);
        }
    }
    found
}

/// The nodes that an iteration computes whichever way it branches.
fn nodes_on_every_path(body: &Loop) -> BTreeSet<Node> {
    let (graph, mut found, mut pending) = (&body.graph, BTreeSet::new(), body.roots());
    while let Some(node) = pending.pop() {
        let is_branch = matches!(graph.op(node), Op::Select(..))
            || matches!((graph.op(node), graph.ty(node)), (Op::Binary(..), Ty::Bool));
        if found.insert(node) {
            pending.extend(graph.op(node).operands().take(if is_branch { 1 } else { usize::MAX }));
        }
    }
    found
}

fn scalar_cycles(body: &Loop, plan: &Plan) -> f64 {
    let (graph, lane_nodes, on_every_path) = (&body.graph, plan.lane_nodes(), nodes_on_every_path(body));
    let share = |node: Node| match graph.op(node) {
        Op::Select(..) => SHARE_BEHIND_A_BRANCH,
        _ if on_every_path.contains(&node) => 1.0,
        _ => SHARE_BEHIND_A_BRANCH,
    };
    let computing: f64 =
        nodes_from_loads(body).into_iter().map(|node| share(node) * scalar_operations(graph, node)).sum();
    let operations = computing + (2 * body.statements.stores().count() + usize::from(plan.exit.is_some())) as f64;
    let latency = plan.carried.iter().map(|carried| match carried {
        Carried::Polynomial { .. } => 2.0,
        Carried::Scan { .. } => 1.0,
        _ => 0.0,
    });
    let has_call = graph.reachable(body.roots()).into_iter().any(|node| matches!(graph.op(node), Op::Call(..)));
    let operations = operations + if has_call { CALL_OPERATIONS } else { 0.0 };
    let filters = plan.stores.iter().any(|store| matches!(store, Store::Compress { .. }))
        || plan.loads.values().any(|load| matches!(load, Load::Expand { .. }))
        || plan.regions.tail.as_ref().is_some_and(|tail| tail.when.is_some());
    let operations = operations + if filters { MISPREDICTED_OPERATIONS } else { 0.0 };
    // C2 does not unroll by a period, so it counts, branches and keeps its fields up to date in each of those iterations.
    let repeated = f64::from(plan.period - 1) * (COUNTING_OPERATIONS + 2.0 * plan.entry.writes.len() as f64);
    let operations = operations + repeated;
    let loads = lane_nodes.iter().filter(|node| plan.loads.contains_key(node)).count() as f64;
    latency.chain([loads / 3.0]).fold(operations / SCALAR_OPERATIONS_PER_CYCLE, f64::max)
}

fn scalar_operations(graph: &Graph, node: Node) -> f64 {
    match graph.op(node) {
        Op::Unary(UnaryOp::Not, _) | Op::Phi(_) => 0.0,
        Op::Math(function, ..) => graph.routine(function).scalar_cycles * SCALAR_OPERATIONS_PER_CYCLE,
        Op::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor) if graph.as_constant(divisor).is_some() => 5.0,
        Op::Binary(BinaryOp::Div | BinaryOp::Rem, ..) | Op::Unary(UnaryOp::Sqrt, _) => 20.0,
        Op::Binary(BinaryOp::Min | BinaryOp::Max, ..) | Op::Unary(UnaryOp::Abs | UnaryOp::BitCount, _) => 2.0,
        _ if graph.ty(node).is_float() => 2.0,
        _ => 1.0,
    }
}
