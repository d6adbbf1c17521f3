//! Checks what a back end relies on, beside what [`verify_entry`] checks of the entry:
//!
//! - a call has at least one iteration and at most [`Graph::MAX_ITERATIONS`], on which the stamps rest;
//! - lanes compute only well-typed nodes that they have instructions for: no integer division, no cast from a float to
//!   an integer, no shift count that still needs its mask, and `MulHigh` only by an invariant;
//! - each invariant that the kernel needs is a constant, or is passed among the entry's scalars;
//! - each load has a way to be made, and each pointer is an invariant offset into one of the entry's arrays, or an address;
//! - a stream moves, and goes backwards only if it is contiguous or stored to;
//! - a store's values have the element's type and fill its stride, and only a single one has a condition;
//! - each carried value has an operator that can be reordered for its type, starts from invariants of that type, and gives
//!   the entry's results in order;
//! - each phi that lanes read comes from exactly one carried value, and none of those feeds itself through another.

use hotstub_ir::{BinaryOp, Graph, Node, Op, Stamp, Ty, UnaryOp, Violation, is_well_typed, verify_entry};

use crate::plan::lane_nodes;
use crate::{Carried, Load, Store, Stream, VectorPlan};

type Verdict = Result<(), Violation>;

pub fn verify_plan(plan: &VectorPlan) -> Verdict {
    verify_entry(&plan.entry)?;
    let is_bounded = (1..=Graph::MAX_ITERATIONS).contains(&plan.entry.max_iterations);
    require(is_bounded, "the length of a call", "is out of range")?;
    plan.lane_nodes().into_iter().try_for_each(|node| verify_node(plan, node))?;
    for pointer in &plan.pointers {
        let has_array = pointer.array.is_none_or(|array| array < plan.entry.arrays.len());
        require(has_array && is_passed(plan, pointer.offset, Ty::I64), "a pointer", "cannot be formed")?;
    }
    require(plan.exit.is_none_or(|exit| plan.graph().ty(exit) == Ty::Bool), "the exit", "is not a condition")?;
    plan.stores.iter().try_for_each(|store| verify_store(plan, store))?;
    verify_carried(plan)
}

fn require(holds: bool, subject: &str, problem: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(Violation { subject: subject.to_owned(), problem }) }
}

fn is_passed(plan: &VectorPlan, node: Node, ty: Ty) -> bool {
    let graph = plan.graph();
    let passed = plan.scalars.get(&node).and_then(|&position| plan.entry.scalars.get(position));
    let stands_for_node = |&passed: &Node| if ty == Ty::Bool { graph.ty(passed) == Ty::I32 } else { passed == node };
    graph.ty(node) == ty && (graph.as_constant(node).is_some() || passed.is_some_and(stands_for_node))
}

fn verify_node(plan: &VectorPlan, node: Node) -> Verdict {
    let (graph, ty) = (plan.graph(), plan.graph().ty(node));
    let (holds, problem) = match graph.op(node) {
        _ if !is_well_typed(graph, &plan.entry.inputs, node) => (false, "is ill-typed"),
        _ if !graph.varies(node) => (is_passed(plan, node, ty), "is not passed to the kernel"),
        Op::Binary(..) if plan.loads.contains_key(&node) => {
            let can_load = matches!(plan.loads[&node], Load::Bit { pointer, bytes, first }
                if pointer < plan.pointers.len() && is_passed(plan, bytes, Ty::I32) && is_passed(plan, first, Ty::I64));
            (can_load, "cannot be loaded")
        }
        Op::Load(address) => {
            let can_load = match plan.loads.get(&node) {
                Some(&Load::Stream(stream)) => {
                    has_pointer(plan, stream)
                        && stream.elem == address.elem
                        && (stream.stride > 0 || stream.is_contiguous())
                }
                Some(&Load::Table { pointer, entries }) => {
                    pointer < plan.pointers.len() && (1..=Load::MAX_TABLE_ENTRIES).contains(&entries)
                }
                Some(&Load::Gather { pointer, bytes }) => {
                    pointer < plan.pointers.len() && is_passed(plan, bytes, Ty::I32)
                }
                Some(&Load::Expand { stream, when }) => {
                    has_pointer(plan, stream)
                        && stream.stride == address.elem.size() as i32
                        && graph.ty(when) == Ty::Bool
                }
                Some(Load::Bit { .. }) | None => false,
            };
            (can_load, "cannot be loaded")
        }
        Op::Phi(_) => {
            let sources = plan.carried.iter().filter(|carried| running_phi(carried) == Some(node));
            (sources.count() == 1, "does not come from one carried value")
        }
        op => (has_instruction(graph, ty, op), "has no instruction"),
    };
    if holds { Ok(()) } else { require(false, &graph.name(node), problem) }
}

fn has_instruction(graph: &Graph, ty: Ty, op: Op) -> bool {
    match op {
        Op::Result(_) | Op::Binary(BinaryOp::Rem, ..) => false,
        Op::Binary(BinaryOp::Div, ..) => ty.is_float(),
        Op::Binary(BinaryOp::MulHigh, x, y) => !graph.varies(x) || !graph.varies(y),
        Op::Binary(op, _, count) if op.is_shift() => {
            graph.stamp(count).is_within(Stamp::new(0, (ty.bits() - 1).into()))
        }
        Op::Unary(UnaryOp::Convert, x) => !graph.ty(x).is_float() || ty.is_float(),
        _ => true,
    }
}

fn has_pointer(plan: &VectorPlan, stream: Stream) -> bool {
    stream.pointer < plan.pointers.len()
}

fn verify_store(plan: &VectorPlan, store: &Store) -> Verdict {
    let (graph, stream) = (plan.graph(), store.stream());
    let (values, when, may_descend) = match store {
        Store::Stream { values, when, .. } => (&values[..], *when, true),
        Store::Compress { value, when, .. } => (std::slice::from_ref(value), Some(*when), false),
    };
    let fills_stride = values.len() as u32 * stream.elem.size() == stream.stride.unsigned_abs() && !values.is_empty();
    require(
        has_pointer(plan, stream) && fills_stride && (may_descend || stream.stride > 0),
        "a store",
        "leaves its stream",
    )?;
    require(values.iter().all(|&value| graph.ty(value) == stream.elem.ty()), "a store", "has another type")?;
    require(when.is_none_or(|when| graph.ty(when) == Ty::Bool && values.len() == 1), "a store", "has a bad condition")
}

/// The phi whose value in each lane it gives.
fn running_phi(carried: &Carried) -> Option<Node> {
    match carried {
        Carried::Scan { phi, .. } | Carried::Previous { phi, .. } => Some(*phi),
        Carried::Pick(pick) => pick.key.map(|key| key.phi),
        Carried::Reduce { .. } | Carried::Polynomial { .. } | Carried::InOrder { .. } => None,
    }
}

fn can_reorder(op: BinaryOp, ty: Ty) -> bool {
    use BinaryOp::{Add, And, Max, Min, Mul, Or, Xor};
    matches!(op, Min | Max) || (ty.is_integer() && matches!(op, Add | Mul | And | Or | Xor))
}

fn verify_carried(plan: &VectorPlan) -> Verdict {
    let graph = plan.graph();
    let mut results = Vec::new();
    for carried in &plan.carried {
        let (is_exact, values) = match *carried {
            Carried::Reduce { op, term } | Carried::Scan { op, term, .. } => {
                (can_reorder(op, graph.ty(term)), vec![term])
            }
            Carried::Polynomial { term, .. } => (graph.ty(term).is_integer(), vec![term]),
            Carried::InOrder { term, when, .. } => {
                (graph.ty(term).is_float() && graph.ty(when) == Ty::Bool, vec![term])
            }
            Carried::Previous { value, .. } => (true, vec![value]),
            Carried::Pick(ref pick) => {
                let is_ordered = pick.key.is_none_or(|key| matches!(key.op, BinaryOp::Min | BinaryOp::Max));
                (is_ordered && graph.ty(pick.when) == Ty::Bool, pick.payloads.iter().map(|&(_, value)| value).collect())
            }
        };
        require(is_exact, "a carried value", "cannot be reordered")?;
        let types: Vec<Ty> = values.into_iter().map(|value| graph.ty(value)).collect();
        let can_start = carried.firsts().into_iter().zip(&types).all(|(first, &ty)| is_passed(plan, first, ty));
        let keeps_type = running_phi(carried).is_none_or(|phi| types.first() == Some(&graph.ty(phi)));
        require(can_start && keeps_type, "a carried value", "has no first value of its type")?;
        results.extend(types);
    }
    require(results == plan.entry.results, "the results", "are not those of the carried values")?;

    // A key is compared with its own best so far, and nothing else may read it.
    let reads = |carried: &Carried| lane_nodes(graph, &plan.loads, carried.roots());
    let (keys, mut waiting): (Vec<&Carried>, Vec<&Carried>) = (plan.carried.iter())
        .filter(|carried| running_phi(carried).is_some())
        .partition(|carried| matches!(carried, Carried::Pick(_)));
    for key in keys {
        let mut roots: Vec<Node> = plan.stores.iter().flat_map(Store::roots).chain(plan.exit).collect();
        roots.extend(plan.carried.iter().filter(|&other| other != key).flat_map(Carried::roots));
        let is_read = lane_nodes(graph, &plan.loads, roots).into_iter().any(|node| Some(node) == running_phi(key));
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
