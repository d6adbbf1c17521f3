//! Checks what a back end relies on, beside what [`verify_entry`] checks of the entry:
//!
//! - a call has at least one iteration and at most [`Graph::MAX_ITERATIONS`], on which the stamps rest;
//! - lanes compute only well-typed nodes that they have instructions for: no division of `int`s, no shift count that still
//!   needs its mask, and `MulHigh` only by what they share;
//! - each load has a way to be made;
//! - a stream moves, and goes backwards only if it is contiguous or stored to;
//! - a store's values have the element's type and fill its stride, and only a single one has a condition;
//! - each carried value has an operator that can be reordered for its type, starts from invariants of that type, and gives
//!   the entry's results in order;
//! - each phi that lanes read comes from exactly one carried value, and none of those feeds itself through another.

use hotstub_ir::{BinaryOp, Graph, Node, Op, Stamp, Ty, Violation, is_well_typed, verify_entry};

use crate::plan::lane_nodes;
use crate::{Carried, Load, Plan, Store};

type Verdict = Result<(), Violation>;

pub fn verify_plan(plan: &Plan) -> Verdict {
    verify_entry(&plan.entry)?;
    let is_bounded = (1..=Graph::MAX_ITERATIONS).contains(&plan.entry.max_iterations);
    require(is_bounded, "the length of a call", "is out of range")?;
    plan.lane_nodes().into_iter().try_for_each(|node| verify_node(plan, node))?;
    require(plan.exit.is_none_or(|exit| plan.graph().ty(exit) == Ty::Bool), "the exit", "is not a condition")?;
    plan.stores.iter().try_for_each(|store| verify_store(plan, store))?;
    verify_carried(plan)
}

fn require(holds: bool, subject: &str, problem: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(Violation { subject: subject.to_owned(), problem }) }
}

fn verify_node(plan: &Plan, node: Node) -> Verdict {
    let (graph, ty) = (plan.graph(), plan.graph().ty(node));
    let (holds, problem) = match (graph.op(node), plan.loads.get(&node)) {
        _ if !plan.differs(node) => return Ok(()),
        _ if !is_well_typed(graph, &plan.entry.inputs, node) => (false, "is ill-typed"),
        (Op::Load(address), Some(&Load::Stream(stream))) => {
            (stream.elem == address.elem && (stream.stride > 0 || stream.is_contiguous()), "cannot be loaded")
        }
        (Op::Load(_), Some(Load::Table { entries, .. })) => {
            ((1..=Load::MAX_TABLE_ENTRIES).contains(entries), "cannot be loaded")
        }
        (Op::Load(address), Some(&Load::Expand { stream, when })) => {
            (stream.stride == address.elem.size() as i32 && graph.ty(when) == Ty::Bool, "cannot be loaded")
        }
        (Op::Load(_), Some(Load::Gather { .. } | Load::Rows { .. })) | (Op::Binary(..), Some(Load::Bit { .. })) => {
            return Ok(());
        }
        (Op::Phi(_), Some(Load::Variable)) | (_, Some(Load::Exported(_))) => return Ok(()),
        (Op::Load(_) | Op::Checked(..) | Op::Length(..), _) | (_, Some(_)) => (false, "cannot be loaded"),
        (Op::Phi(_), _) => {
            let sources = plan.carried.iter().filter(|carried| running_phi(carried) == Some(node));
            (sources.count() == 1, "does not come from one carried value")
        }
        (op, _) => (has_instruction(plan, ty, op), "has no instruction"),
    };
    if holds { Ok(()) } else { require(false, &graph.name(node), problem) }
}

fn has_instruction(plan: &Plan, ty: Ty, op: Op) -> bool {
    match op {
        Op::Result(_) => false,
        Op::Binary(BinaryOp::Rem, ..) => ty == Ty::I64,
        Op::Binary(BinaryOp::Div, ..) => ty != Ty::I32,
        Op::Binary(BinaryOp::MulHigh, x, y) => !plan.differs(x) || !plan.differs(y),
        Op::Binary(op, _, count) if op.is_shift() => {
            plan.graph().stamp(count).is_within(Stamp::new(0, (ty.bits() - 1).into()))
        }
        _ => true,
    }
}

fn verify_store(plan: &Plan, store: &Store) -> Verdict {
    let (graph, stream) = (plan.graph(), store.stream());
    let (values, when, may_descend) = match store {
        Store::Stream { values, when, .. } => (&values[..], *when, true),
        Store::Compress { value, when, .. } => (std::slice::from_ref(value), Some(*when), false),
    };
    let fills_stride = values.len() as u32 * stream.elem.size() == stream.stride.unsigned_abs() && !values.is_empty();
    require(fills_stride && (may_descend || stream.stride > 0), "a store", "leaves its stream")?;
    require(values.iter().all(|&value| graph.ty(value) == stream.elem.ty()), "a store", "has another type")?;
    require(when.is_none_or(|when| graph.ty(when) == Ty::Bool && values.len() == 1), "a store", "has a bad condition")
}

/// The phi whose value in each lane it gives.
fn running_phi(carried: &Carried) -> Option<Node> {
    match carried {
        Carried::Scan { phi, .. } | Carried::Previous { phi, .. } => Some(*phi),
        Carried::Pick(pick) => pick.key.map(|key| key.phi),
        Carried::Reduce { .. } | Carried::Polynomial { .. } | Carried::Serial { .. } => None,
    }
}

fn can_reorder(op: BinaryOp, ty: Ty) -> bool {
    use BinaryOp::{Add, And, Max, Min, Mul, Or, Xor};
    matches!(op, Min | Max) || (ty.is_integer() && matches!(op, Add | Mul | And | Or | Xor))
}

fn verify_carried(plan: &Plan) -> Verdict {
    let graph = plan.graph();
    let mut results = Vec::new();
    for carried in &plan.carried {
        let (is_exact, values) = match *carried {
            Carried::Reduce { op, term } | Carried::Scan { op, term, .. } => {
                (can_reorder(op, graph.ty(term)), vec![term])
            }
            Carried::Polynomial { term, .. } => (graph.ty(term).is_integer(), vec![term]),
            Carried::Previous { value, .. } | Carried::Serial { next: value, .. } => (true, vec![value]),
            Carried::Pick(ref pick) => {
                let is_ordered = pick.key.is_none_or(|key| matches!(key.op, BinaryOp::Min | BinaryOp::Max));
                (is_ordered && graph.ty(pick.when) == Ty::Bool, pick.payloads.iter().map(|&(_, value)| value).collect())
            }
        };
        require(is_exact, "a carried value", "cannot be reordered")?;
        let types: Vec<Ty> = values.into_iter().map(|value| graph.ty(value)).collect();
        let can_start =
            carried.firsts().into_iter().zip(&types).all(|(first, &ty)| graph.ty(first) == ty && !graph.varies(first));
        let keeps_type = running_phi(carried).is_none_or(|phi| types.first() == Some(&graph.ty(phi)));
        require(can_start && keeps_type, "a carried value", "has no first value of its type")?;
        results.extend(types);
    }
    require(results == plan.entry.results, "the results", "are not those of the carried values")?;

    // A key is compared with its own best so far, and nothing else may read it.
    let reads = |carried: &Carried| lane_nodes(graph, &plan.loads, carried.roots(), &|it| plan.differs(it));
    let (keys, mut waiting): (Vec<&Carried>, Vec<&Carried>) = (plan.carried.iter())
        .filter(|carried| running_phi(carried).is_some())
        .partition(|carried| matches!(carried, Carried::Pick(_)));
    for key in keys {
        let mut roots: Vec<Node> =
            plan.stores.iter().flat_map(Store::roots).chain(plan.exit).chain(plan.regions.values_in_lanes()).collect();
        roots.extend(plan.carried.iter().filter(|&other| other != key).flat_map(Carried::roots));
        let is_read = lane_nodes(graph, &plan.loads, roots, &|it| plan.differs(it))
            .into_iter()
            .any(|node| Some(node) == running_phi(key));
        require(!is_read, "a key", "is read outside its pick")?;
    }
    while !waiting.is_empty() {
        let (count, phis): (usize, Vec<Node>) =
            (waiting.len(), waiting.iter().copied().filter_map(running_phi).collect());
        waiting.retain(|carried| reads(carried).iter().any(|node| phis.contains(node)));
        require(waiting.len() < count, "a carried value", "feeds itself")?;
    }
    Ok(())
}
