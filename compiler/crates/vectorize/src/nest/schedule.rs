//! Decides which inner loops run in lanes. The others run after them, for one outer iteration at a time.

use hotstub_ir::{
    BinaryOp, Condition, Graph, InnerLoop, InnerPhi, Nest, Node, Rejection, Rewriter, Rule, Statement, Ty,
};

use super::needs::{Analysis, Needs};
use super::prune::substitute;

#[derive(Default)]
pub struct Schedule {
    /// Loops of the nest's body.
    pub in_lanes: Vec<usize>,
    /// `long` variables, each the least that a `long` is in any lane of a block.
    pub least: Vec<(Node, Node)>,
    /// The loops that make each lane's further passes.
    rests: Vec<usize>,
}

impl Schedule {
    /// The nest for blocks in which no lane has further passes. That is usual where the lengths of rows count them.
    pub fn without_rests(&self, graph: &mut Graph, nest: &Nest, analysis: &Analysis) -> Option<Nest> {
        let are_lengths = self.least.iter().all(|&(_, trips)| analysis.of(graph, trips).has(Needs::OBJECT));
        (are_lengths && !self.rests.is_empty()).then_some(())?;
        graph.record(Rule::EvenRows);
        let mut even = Nest { graph: std::mem::take(graph), ..nest.clone() };
        even.body.retain(|it| !matches!(it, Statement::Loop(it) if self.rests.contains(it)));
        for &number in &self.rests {
            let rest = &even.loops[number];
            let mut at_first = Rewriter::replacing(rest.phis.iter().map(|phi| (phi.node, phi.first)));
            let values = rest.at_end.iter().map(|&value| at_first.substitute(&mut even.graph, value));
            let results = Vec::from_iter(rest.results.iter().copied().zip(values));
            substitute(&mut even, results);
        }
        *graph = std::mem::take(&mut even.graph);
        Some(even)
    }
}

/// A loop that stores, and so has its own passes in the lanes.
pub fn is_sweep(inner: &InnerLoop) -> bool {
    inner.stores().next().is_some()
}

pub fn schedule(nest: &mut Nest) -> Result<Schedule, Rejection> {
    for number in 0..nest.loops.len() {
        prepare_sweep(nest, number)?;
    }
    let (mut schedule, mut waiting) = (Schedule::default(), Needs::ORDER);
    let mut has_lanes = false;
    for number in Vec::from_iter(nest.children()) {
        let analysis = Analysis::new(&nest.graph, nest, &[]);
        let needs = analysis.of_loop(&nest.graph, nest, number);
        if is_sweep(&nest.loops[number]) || needs.has(waiting) {
            waiting = waiting | Needs::after(number);
            continue;
        }
        has_lanes |= needs.has(Needs::LANE);
        schedule.in_lanes.push(number);
        let inner = &nest.loops[number];
        let is_plain = inner.leaves().next().is_none() && inner.children().next().is_none();
        match inner.trips.map(|trips| (trips, analysis.of(&nest.graph, trips))) {
            Some((trips, needs)) if is_plain && needs.has(Needs::LANE) && !needs.has(Needs::LATE) => {
                schedule.least.push(split(nest, number, trips));
                schedule.rests.push(nest.loops.len() - 1);
                waiting = waiting | Needs::after(nest.loops.len() - 1);
            }
            _ => mask_uneven_trips(nest, number, &analysis),
        }
    }
    if has_lanes {
        Ok(schedule)
    } else if nest.loops.iter().any(is_sweep) {
        Ok(Schedule::default())
    } else {
        Err(why_no_lanes(nest))
    }
}

fn why_no_lanes(nest: &Nest) -> Rejection {
    let graph = &nest.graph;
    let feeds = |&phi: &Node| {
        let mut roots = Vec::new();
        for inner in &nest.loops {
            inner.clone().map_nodes(&mut |node| {
                roots.push(node);
                node
            });
        }
        graph.reachable(roots).contains(&phi)
    };
    match nest.phis.iter().find(|phi| feeds(&phi.node)) {
        Some(phi) if graph.ty(phi.node).is_float() => Rejection::OrderedFloat { variable: phi.name.clone() },
        Some(phi) => Rejection::Recurrence { variable: phi.name.clone() },
        None => Rejection::SameInnerLoops,
    }
}

/// A sweep that is not entered makes no pass.
fn prepare_sweep(nest: &mut Nest, number: usize) -> Result<(), Rejection> {
    let inner = &nest.loops[number];
    let what = match inner.trips {
        _ if !is_sweep(inner) => return Ok(()),
        _ if nest.parent_of(number).is_some() || inner.children().next().is_some() => {
            "it stores to an array two loops further in, so the loop around that store is the one to compile"
        }
        Some(trips) if inner.leaves().next().is_none() && inner.phis.is_empty() => {
            let zero = nest.graph.int(0);
            nest.loops[number].trips = Some(nest.graph.select(inner.entered, trips, zero));
            return Ok(());
        }
        _ => "an inner loop both stores to an array and carries a value or ends early; split that loop",
    };
    Err(Rejection::InnerLoop { what })
}

/// Lanes that are done wait for the others.
fn mask_uneven_trips(nest: &mut Nest, number: usize, analysis: &Analysis) {
    let (graph, inner) = (&mut nest.graph, &mut nest.loops[number]);
    if let Some(trips) = inner.trips.take_if(|trips| analysis.of(graph, *trips).has(Needs::LANE)) {
        let goes_on = graph.compare(Condition::Less, inner.counter, trips);
        inner.body.insert(0, Statement::Leave(graph.not(goes_on), std::mem::take(&mut inner.at_end)));
    }
    Vec::from_iter(inner.children()).into_iter().for_each(|child| mask_uneven_trips(nest, child, analysis));
}

/// All lanes make as many passes as the shortest has. A copy of the loop then makes the rest of each lane's, after the
/// stores of the lanes before it. That is what lets a triangle read the results of the rows above.
fn split(nest: &mut Nest, number: usize, trips: Node) -> (Node, Node) {
    nest.graph.record(Rule::UnevenTrips);
    let (least, counter) = (nest.new_variable(Ty::I64), nest.new_variable(Ty::I32));
    let mut rest = nest.loops[number].clone();
    let mut new_variables = || {
        let types = Vec::from_iter(rest.phis.iter().map(|phi| nest.graph.ty(phi.node)));
        Vec::from_iter(types.into_iter().map(|ty| nest.new_variable(ty)))
    };
    let (handed_over, phis) = (new_variables(), new_variables());
    let graph = &mut nest.graph;
    let shared = graph.convert(Ty::I32, least);
    let renamed = rest.phis.iter().map(|phi| phi.node).zip(phis.iter().copied());
    let mut rewriter =
        Rewriter::replacing(renamed.chain([(rest.counter, graph.binary(BinaryOp::Add, counter, shared))]));
    rest.map_nodes(&mut |node| rewriter.substitute(graph, node));
    for ((phi, node), &first) in rest.phis.iter_mut().zip(phis).zip(&handed_over) {
        *phi = InnerPhi { node, first, next: phi.next };
    }
    (rest.counter, rest.trips) = (counter, Some(graph.binary(BinaryOp::Sub, trips, shared)));

    let common = &mut nest.loops[number];
    (common.trips, common.results) = (Some(shared), handed_over);
    common.at_end = common.phis.iter().map(|phi| phi.node).collect();
    let place = nest.body.iter().position(|it| matches!(it, Statement::Loop(it) if *it == number));
    nest.body.insert(place.map_or(0, |place| place + 1), Statement::Loop(nest.loops.len()));
    nest.loops.push(rest);
    (least, graph.convert(Ty::I64, trips))
}
