//! Puts a planner's results together into a plan and its entry.

use std::collections::BTreeSet;

use hotstub_ir::{
    BinaryOp, Check, ClassId, Elem, Entry, Graph, Home, Loop, Node, ObjectLayout, Op, Rejection, Ty, WriteBack,
    position_or_push,
};
use rustc_hash::FxHashMap as HashMap;

use crate::carried::classify;
use crate::finals::Finals;
use crate::needs::Needs;
use crate::plan::{Carried, Load, Plan, Store, lane_nodes};
use crate::regions::{Obstacle, Passed, Planner};
use crate::steps::{Argument, Regions};

const MAX_LANE_NODES: usize = 500;
/// A nest that is reordered has each copy of a body written out.
const MAX_NODES_IN_ONE_BLOCK: usize = 4000;

impl Planner<'_> {
    /// `serial` has the next value of each phi that the tail carries.
    pub fn assemble(mut self, regions: Regions<Node>, serial: &HashMap<Node, Node>) -> Result<Plan, Obstacle> {
        let (body, never, mut finals) = (self.body, self.graph.boolean(false), self.task.finals.clone());
        let exit =
            Some(self.exits.iter().fold(never, |any, &exit| self.graph.or(any, exit))).filter(|&exit| exit != never);
        let stored = self.stores.iter().flat_map(Store::roots);
        let effects = Vec::from_iter(exit.into_iter().chain(stored).chain(regions.values_in_lanes()));
        let classified = classify(self.graph, &body.phis, serial, (&effects, &self.loads), &mut finals)?;
        let checks = std::mem::take(&mut self.checks).into_list();
        if checks.iter().any(|it| self.graph.stamp(it.node()).high < 1) || exit.is_some_and(|it| !self.graph.varies(it))
        {
            return Err(Rejection::NeverRepeats.into());
        }
        for &(object, displacement) in &body.closing_marks {
            let start = (self.pass(object, None), displacement);
            let mark = self.at(start, Elem::Int);
            self.frame.closing_marks.push(mark);
        }
        let rules = self.loads.values().filter_map(Load::rule).chain(self.stores.iter().map(Store::rule));
        rules.for_each(|rule| self.graph.record(rule));
        let differs = self.graph.nodes().map(|node| self.needs(node).has(Needs::LANE)).collect();

        let results = Results { types: classified.results, finals };
        let entry = Entry {
            max_iterations: classified.max_iterations,
            has_loose_bound: self.has_cursor || body.may_fault() || self.task.checks.has_loose_bound,
            ..entry_of(self.graph, body, checks, results, &self.passed, self.classes.clone())
        };
        let mut plan = Plan {
            frame: self.frame.clone(),
            sweeps: self.task.sweeps.iter().map(|swept| swept.plan.clone()).collect(),
            loads: std::mem::take(&mut self.loads),
            stores: std::mem::take(&mut self.stores),
            carried: classified.carried,
            period: 1,
            typical_count: None,
            obstacle: None,
            is_bold: false,
            order: None,
            entry,
            regions,
            exit,
            differs,
        };
        self.check_worth(&plan)?;
        finish(&mut plan, &self.passed, self.layout().ok())?;
        Ok(plan)
    }

    fn check_worth(&self, plan: &Plan) -> Result<(), Rejection> {
        let (graph, mut nodes) = (plan.graph(), plan.lane_nodes());
        nodes.retain(|&node| plan.differs(node));
        let computes =
            nodes.iter().any(|node| !plan.loads.contains_key(node) && graph.op(*node).operands().next().is_some());
        let carries = plan.carried.iter().any(|it| !matches!(it, Carried::Serial { .. }));
        let has_lanes = computes || carries || !plan.stores.is_empty() || !self.body.loops.is_empty();
        let has_stream = !plan.streams().is_empty() || plan.loads.values().any(|load| matches!(load, Load::Bit { .. }));
        match &plan.regions {
            Regions { head: Some(_), .. } | Regions { tail: Some(_), .. } if has_lanes => Ok(()),
            Regions { head: Some(_), .. } => Err(Rejection::VaryingObject),
            Regions { tail: Some(_), .. } => Err(Rejection::Unprofitable),
            _ if has_stream || !self.body.loops.is_empty() => Ok(()),
            _ => Err(plan.blame_gather().unwrap_or(Rejection::NoStream)),
        }
    }
}

/// The types of what a kernel returns, and how the loop's variables follow from that.
pub struct Results {
    pub types: Vec<Ty>,
    pub finals: Finals,
}

/// It has no scalars yet.
pub fn entry_of(
    graph: &Graph,
    body: &Loop,
    checks: Vec<Check>,
    Results { types, finals }: Results,
    passed: &[Passed],
    mut classes: Vec<ClassId>,
) -> Entry {
    let variables = || finals.variables.iter().zip(&finals.values);
    let final_value =
        |output: &Node| variables().find(|(phi, _)| phi.node == *output).map_or(*output, |(_, &value)| value);
    let writes =
        variables().filter(|(phi, _)| phi.home == Home::Heap).map(|(phi, &new)| WriteBack { old: phi.first, new });
    classes.sort_unstable();
    Entry {
        graph: graph.clone(),
        inputs: body.inputs.clone(),
        checks,
        outputs: body.outputs.iter().map(final_value).collect(),
        writes: writes.collect(),
        max_iterations: Graph::MAX_ITERATIONS,
        results: types,
        arrays: passed.iter().filter_map(|it| Some((it.object, it.elem?))).collect(),
        objects: passed.iter().filter(|it| it.elem.is_none()).map(|it| it.object).collect(),
        classes,
        pauses: !body.loops.is_empty(),
        has_loose_bound: false,
        may_fault: body.may_fault(),
        java_iterations: None,
        scalars: Vec::new(),
        before: Vec::new(),
        keep_alive: body.keep_alive.clone(),
    }
}

/// Makes the entry give the kernel all that it needs.
pub fn finish(plan: &mut Plan, passed: &[Passed], layout: Option<ObjectLayout>) -> Result<(), Rejection> {
    pass_arguments(plan, passed, layout)?;
    list_invariants_needed_after(&mut plan.entry);
    // Reading its length is what shows that an object is an array of references.
    let graph = &plan.entry.graph;
    let is_length =
        |&node: &Node| matches!(graph.op(node), Op::Length(array, None) if plan.entry.objects.contains(&array));
    plan.entry.before.extend(graph.nodes().filter(is_length));
    check_sizes(plan)
}

fn pass_arguments(plan: &mut Plan, passed: &[Passed], layout: Option<ObjectLayout>) -> Result<(), Rejection> {
    let mut invariants = invariants(plan.graph(), plan.scalars(), |_| false);
    if invariants.len() > Entry::MAX_SCALARS {
        let graph = plan.graph();
        let is_plain = |node| graph.ty(node).is_integer() || graph.ty(node) == Ty::Bool;
        invariants = self::invariants(graph, Vec::from_iter(invariants), |node| match graph.op(node) {
            Op::Binary(BinaryOp::Div | BinaryOp::Rem, ..) => false,
            op @ (Op::Unary(..) | Op::Binary(..) | Op::Compare(..) | Op::Select(..)) => {
                op.operands().chain([node]).all(is_plain)
            }
            _ => false,
        });
    }
    let Plan { entry, frame, .. } = plan;
    let position = |entry: &mut Entry, object: Node, elem: Option<Elem>| match elem {
        Some(elem) => position_or_push(&mut entry.arrays, (object, elem)),
        None => entry.arrays.len() + position_or_push(&mut entry.objects, object),
    };
    frame
        .arguments
        .extend(passed.iter().map(|it| (it.elements, Argument::Address(position(entry, it.object, it.elem), 0))));
    for node in invariants {
        let argument = match entry.graph.ty(node) {
            Ty::Ref => {
                let elem = entry.arrays.iter().find(|it| it.0 == node).map(|it| it.1);
                Argument::Address(
                    position(entry, node, elem),
                    -layout.ok_or(Rejection::OpaqueHeap)?.element_offset(elem.or(Some(Elem::Int))),
                )
            }
            ty => {
                let (one, zero) = (entry.graph.int(1), entry.graph.int(0));
                let passed = if ty == Ty::Bool { entry.graph.select(node, one, zero) } else { node };
                Argument::Scalar(position_or_push(&mut entry.scalars, passed))
            }
        };
        frame.arguments.insert(node, argument);
    }
    Ok(())
}

/// The invariants that the kernel must be given to compute these scalars, if it does not compute those that `is_cheap`.
fn invariants(graph: &Graph, mut pending: Vec<Node>, is_cheap: impl Fn(Node) -> bool) -> BTreeSet<Node> {
    let (mut seen, mut found) = (BTreeSet::new(), BTreeSet::new());
    while let Some(node) = pending.pop() {
        match graph.op(node) {
            Op::Const(_) => {}
            _ if !graph.varies(node) && !is_cheap(node) => _ = found.insert(node),
            Op::Load(_) | Op::Checked(..) | Op::Length(..) => {}
            op if seen.insert(node) => pending.extend(op.operands()),
            _ => {}
        }
    }
    found
}

fn list_invariants_needed_after(entry: &mut Entry) {
    let mut needed =
        lane_nodes(&entry.graph, &HashMap::default(), entry.roots_after(), &|node| entry.graph.varies(node));
    needed.extend(entry.writes.iter().map(|write| write.old));
    needed.retain(|&node| !entry.graph.varies(node) && !matches!(entry.graph.op(node), Op::Const(_) | Op::Input(_)));
    entry.before = needed;
}

fn check_sizes(plan: &Plan) -> Result<(), Rejection> {
    let entry = &plan.entry;
    let most_nodes = if plan.frame.scratch.is_some() { MAX_NODES_IN_ONE_BLOCK } else { MAX_LANE_NODES };
    let sizes = [
        (entry.arrays.len() + entry.objects.len(), Entry::MAX_ARRAYS, "arrays"),
        (entry.scalars.len(), Entry::MAX_SCALARS, "invariant values"),
        (entry.results.len(), Entry::MAX_RESULTS, "carried values"),
        (plan.lane_nodes().len(), most_nodes, "operations"),
    ];
    sizes
        .into_iter()
        .find(|&(size, limit, _)| size > limit)
        .map_or(Ok(()), |(_, limit, what)| Err(Rejection::TooLarge { what, limit }))
}
