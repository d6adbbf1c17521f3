//! Estimates one pass, in scalar code or packed, by its operations and by its longest chain from a phi to the next.

use hotstub_ir::{BinaryOp, Graph, InnerPhi, Node, Op};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

use super::{Move, Packing};
use crate::reorder::expand::Flat;
use crate::reorder::profile::latency;

const INTEGERS_PER_CYCLE: f64 = 4.0;
const VECTORS_PER_CYCLE: f64 = 3.0;
const LOADS_PER_CYCLE: f64 = 2.0;
const STORES_PER_CYCLE: f64 = 1.25;
/// Some processors take two cycles for an operation on a vector of integers.
const SLOWER_IN_LANES: f64 = 1.25;
const ARRANGING_CYCLES: f64 = 2.0;
/// Scalar code keeps any further variables on the stack.
const GENERAL_REGISTERS: usize = 12;

/// Whether it is two shifts of one value, for which scalar code has one instruction.
fn is_rotation(graph: &Graph, node: Node) -> bool {
    let shifted =
        |node| if let Op::Binary(BinaryOp::Shl | BinaryOp::Ushr, x, _) = graph.op(node) { Some(x) } else { None };
    matches!(graph.op(node), Op::Binary(BinaryOp::Or, x, y) if shifted(x).is_some() && shifted(x) == shifted(y))
}

pub fn cycles(graph: &Graph, flat: &Flat, moves: &[Move], phis: &[InnerPhi], packing: Option<&Packing>) -> f64 {
    let (mut vectors, lanes) =
        (HashSet::from_iter(packing.iter().flat_map(|it| it.vectors.clone())), packing.map_or(1, |it| it.lanes));
    let integers = phis.iter().filter(|phi| graph.ty(phi.node).is_integer() && !vectors.contains(&phi.node)).count();
    let spills = 2.0 * integers.saturating_sub(GENERAL_REGISTERS) as f64;
    let (mut busy, mut loads, mut stores) = (0.0, spills, spills);
    let mut changing = HashSet::from_iter(phis.iter().map(|phi| phi.node).chain([flat.counter]));
    let mut sources = HashMap::default();
    for step in moves {
        let (defined, shuffles) = match step {
            Move::Read(variable, _) => (vec![*variable], 0),
            Move::Fetch(variables, places) => (variables.clone(), places.len() - 1 + variables.len() - 1),
            Move::Arrange(variable, from) => {
                sources.insert(*variable, step.operands());
                (vec![*variable], if from.iter().all(|it| it.0 == from[0].0) { 1 } else { 2 * lanes as usize })
            }
            _ => (Vec::new(), 0),
        };
        changing.extend(defined);
        busy += shuffles as f64 / 2.0;
        loads +=
            if let Move::Fetch(_, places) = step { places.len() as f64 } else { matches!(step, Move::Read(..)).into() };
        stores += f64::from(matches!(step, Move::Write { .. } | Move::Put(..)));
    }

    let mut ready = HashMap::from_iter(phis.iter().map(|phi| (phi.node, 0.0)));
    for node in graph.reachable(moves.iter().flat_map(Move::operands).chain(phis.iter().map(|phi| phi.next))) {
        let operands = sources.get(&node).cloned().unwrap_or_else(|| graph.op(node).operands().collect());
        if !operands.iter().any(|it| changing.contains(it)) {
            continue;
        }
        changing.insert(node);
        vectors.extend(graph.op(node).operands().any(|it| vectors.contains(&it)).then_some(node));
        let is_float = graph.ty(node).is_float();
        let (time, delay) = match (sources.contains_key(&node), vectors.contains(&node)) {
            (true, _) => (0.0, ARRANGING_CYCLES),
            (_, true) if !is_float => (1.0 / VECTORS_PER_CYCLE, SLOWER_IN_LANES * latency(graph, node)),
            _ if is_float => (latency(graph, node) / 3.0 / VECTORS_PER_CYCLE, latency(graph, node)),
            _ if is_rotation(graph, node) => (-1.0 / INTEGERS_PER_CYCLE, 0.0),
            _ => (1.0 / INTEGERS_PER_CYCLE, latency(graph, node)),
        };
        busy += time;
        let last = operands.iter().filter_map(|it| ready.get(it).copied()).reduce(f64::max);
        ready.extend(last.map(|last| (node, last + delay)));
    }
    let chain = phis.iter().filter_map(|phi| ready.get(&phi.next).copied()).fold(0.0, f64::max);
    let limits = [busy, loads / LOADS_PER_CYCLE, stores / STORES_PER_CYCLE, chain];
    // Limits that are near each other do not overlap perfectly.
    limits.into_iter().fold(1.0, f64::max) + 0.1 * limits.iter().sum::<f64>()
}
