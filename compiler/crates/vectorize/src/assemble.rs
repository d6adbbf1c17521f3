//! Puts the analyses' results together into a plan and its entry.

use std::collections::HashMap;

use hotstub_ir::{BinaryOp, Check, Entry, FieldWrite, Graph, Home, Loop, Node, Op, Rejection, Ty};

use crate::carried::Classified;
use crate::checks::Checks;
use crate::finals::Finals;
use crate::memory::{Memory, position_or_push};
use crate::plan::{Carried, Load, VectorPlan};

const MAX_LANE_NODES: usize = 300;

pub fn assemble(
    body: Loop,
    checks: Checks,
    exits: &[Node],
    memory: Memory,
    classified: Classified,
    finals: Finals,
) -> Result<VectorPlan, Rejection> {
    let may_fault = body.may_fault();
    let Loop { mut graph, inputs, outputs, keep_alive, closing_marks, .. } = body;
    let never = graph.boolean(false);
    let exit = Some(exits.iter().fold(never, |any, &exit| graph.or(any, exit))).filter(|&exit| exit != never);
    let checks = checks.into_list();
    can_pass(&graph, &checks)?;
    if exit.is_some_and(|exit| graph.as_constant(exit).is_some()) {
        return Err(Rejection::NeverRepeats);
    }
    let variables = || finals.variables.iter().zip(&finals.values);
    let final_value =
        |output: &Node| variables().find(|(phi, _)| phi.node == *output).map_or(*output, |(_, &value)| value);
    let writes = variables().filter_map(|(phi, &new)| match phi.home {
        Home::Field(object, field) => Some(FieldWrite { object, field, old: phi.first, new }),
        Home::Local => None,
    });
    let entry = Entry {
        outputs: outputs.iter().map(final_value).collect(),
        writes: writes.collect(),
        max_iterations: classified.max_iterations,
        results: classified.results,
        arrays: memory.arrays,
        pauses: false,
        has_loose_bound: memory.has_cursor || may_fault,
        may_fault,
        java_iterations: None,
        objects: closing_marks.iter().map(|&(object, _)| object).collect(),
        classes: Vec::new(),
        scalars: Vec::new(),
        before: Vec::new(),
        graph,
        inputs,
        checks,
        keep_alive,
    };
    let Memory { pointers, loads, stores, .. } = memory;
    let closing_marks = closing_marks.into_iter().map(|(_, place)| place).collect();
    let mut plan = VectorPlan {
        period: 1,
        entry,
        closing_marks,
        scalars: HashMap::new(),
        pointers,
        loads,
        exit,
        stores,
        carried: classified.carried,
    };
    pass_invariants(&mut plan);
    list_invariants_needed_after(&mut plan.entry);
    check_limits(&plan)?;
    Ok(plan)
}

pub fn can_pass(graph: &Graph, checks: &[Check]) -> Result<(), Rejection> {
    if checks.iter().any(|check| graph.stamp(check.node()).high < 1) { Err(Rejection::NeverRepeats) } else { Ok(()) }
}

/// Its position among the scalars.
pub fn pass_scalar(entry: &mut Entry, node: Node) -> usize {
    let graph = &mut entry.graph;
    let (one, zero) = (graph.int(1), graph.int(0));
    let passed = if graph.ty(node) == Ty::Bool { graph.select(node, one, zero) } else { node };
    position_or_push(&mut entry.scalars, passed)
}

fn pass_invariants(plan: &mut VectorPlan) {
    let mut needed = plan.lane_nodes();
    needed.extend(plan.lane_nodes().iter().filter_map(|node| plan.loads.get(node)).flat_map(Load::invariants));
    needed.extend(plan.pointers.iter().map(|pointer| pointer.offset));
    needed.extend(plan.carried.iter().flat_map(Carried::firsts));
    let graph = &plan.entry.graph;
    needed.retain(|&node| !graph.varies(node) && graph.as_constant(node).is_none());
    for node in needed {
        plan.scalars.insert(node, pass_scalar(&mut plan.entry, node));
    }
}

pub fn list_invariants_needed_after(entry: &mut Entry) {
    let mut needed = crate::plan::lane_nodes(&entry.graph, &HashMap::new(), entry.roots_after());
    needed.extend(entry.writes.iter().map(|write| write.old));
    needed.retain(|&node| !entry.graph.varies(node) && !matches!(entry.graph.op(node), Op::Const(_) | Op::Input(_)));
    entry.before = needed;
}

pub fn missing_operator(graph: &Graph, node: Node) -> Option<&'static str> {
    match (graph.op(node), graph.ty(node).is_float()) {
        (Op::Binary(BinaryOp::Rem, ..), true) => Some("`%` on floating-point numbers"),
        (Op::Binary(BinaryOp::Div | BinaryOp::Rem, ..), false) => Some("`long` division, except by a power of two"),
        _ => None,
    }
}

fn check_limits(plan: &VectorPlan) -> Result<(), Rejection> {
    let (entry, nodes) = (&plan.entry, plan.lane_nodes());
    if plan.streams().is_empty() && !plan.loads.values().any(|load| matches!(load, Load::Bit { .. })) {
        let gathered = nodes.iter().find_map(|&node| match (entry.graph.op(node), plan.loads.get(&node)) {
            (Op::Load(address), Some(Load::Gather { .. })) => {
                let mut sources = entry.graph.reachable([address.index]).into_iter();
                let is_indirect = sources.any(|node| matches!(entry.graph.op(node), Op::Load(_)));
                Some(Rejection::OnlyGathers { array: entry.graph.memory_name(address), is_indirect })
            }
            _ => None,
        });
        return Err(gathered.unwrap_or(Rejection::NoStream));
    }
    if let Some(what) =
        nodes.iter().filter(|&&node| entry.graph.varies(node)).find_map(|&node| missing_operator(&entry.graph, node))
    {
        return Err(Rejection::NoVectorForm { what: what.to_owned() });
    }
    check_sizes(entry)?;
    if nodes.len() > MAX_LANE_NODES {
        return Err(Rejection::TooLarge { what: "operations", limit: MAX_LANE_NODES });
    }
    Ok(())
}

pub fn check_sizes(entry: &Entry) -> Result<(), Rejection> {
    let sizes = [
        (entry.arrays.len() + entry.objects.len(), Entry::MAX_ARRAYS, "arrays"),
        (entry.scalars.len(), Entry::MAX_SCALARS, "invariant values"),
        (entry.results.len(), Entry::MAX_RESULTS, "carried values"),
    ];
    sizes
        .into_iter()
        .find(|&(size, limit, _)| size > limit)
        .map_or(Ok(()), |(_, limit, what)| Err(Rejection::TooLarge { what, limit }))
}
