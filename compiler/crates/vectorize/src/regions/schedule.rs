//! Decides which inner loops run in lanes. The others run in the tail, for one outer iteration at a time.

use hotstub_ir::{Condition, Loop, Node, Op, Rejection, Rule, Statement, Ty};

use super::{Planned, Setting, Task};
use crate::inner::uneven;
use crate::needs::{Analysis, Needs};

pub struct Schedule {
    pub analysis: Analysis,
    /// `long` variables, each the least that a `long` is in any lane of a block.
    pub least: Vec<(Node, Node)>,
}

pub fn schedule(body: &mut Loop, task: &Task<'_>, setting: &mut Setting) -> Planned<Schedule> {
    let (mut serial, mut least, mut has_lanes) = (setting.serial.clone(), Vec::new(), false);
    let analyze = |body: &Loop, serial: &[Node], least: &[(Node, Node)]| {
        Analysis::with(body, serial, &Vec::from_iter(least.iter().map(|it| it.0)))
    };
    let is_nest = !body.loops.is_empty();
    let follows = |it: &Statement| if let Statement::Follow(object) = *it { Some(object) } else { None };
    let objects = Vec::from_iter(body.all_statements().filter_map(follows));
    if !objects.is_empty() {
        let analysis = analyze(body, &serial, &least);
        let needs = objects.iter().map(|&object| analysis.of(&body.graph, object));
        setting.has_head |= task.has_outer_lanes && needs.into_iter().any(|it| it.has(Needs::LANE) && it.is_early());
    }
    setting.commits_in_tail |= setting.has_head || is_nest && body.statements.stores().next().is_none();
    if is_nest || setting.commits_in_tail {
        serial.extend(body.phis.iter().map(|phi| phi.node));
    }
    for number in Vec::from_iter(body.statements.loops()) {
        let analysis = analyze(body, &serial, &least);
        let (needs, inner) = (analysis.of_loop(&body.graph, body, number), &body.loops[number]);
        if !task.has_outer_lanes || inner.stores() || needs.has(Needs::ORDER) {
            serial.extend(variables_of(body, number));
            setting.commits_in_tail = true;
            continue;
        }
        has_lanes |= needs.has(Needs::LANE);
        let is_plain = !inner.may_leave() && inner.is_innermost();
        let trips = inner.trips.map(|trips| (trips, analysis.of(&body.graph, trips)));
        let Some((trips, needs)) = trips.filter(|(_, it)| is_plain && it.has(Needs::LANE) && it.is_early()) else {
            uneven::mask(body, number, &analysis);
            continue;
        };
        (setting.has_head, setting.commits_in_tail) = (true, true);
        let (fewest, count) = (body.graph.new_variable(Ty::I64), body.graph.convert(Ty::I64, trips));
        least.push((fewest, count));
        if task.assumes_even_rows && needs.has(Needs::OBJECT) && uneven::looks_even(body, trips, task.samples) {
            let graph = &mut body.graph;
            setting.has_even_rows = graph.by(Rule::EvenRows, true);
            let negated_most = graph.new_variable(Ty::I64);
            least.push((negated_most, graph.negate(count)));
            let most = graph.negate(negated_most);
            let differ = Statement::exit_if(graph.compare(Condition::Less, fewest, most));
            body.loops[number].trips = Some(graph.convert(Ty::I32, fewest));
            body.insert_before(number, vec![differ]);
        } else {
            uneven::split(body, number, trips, fewest);
            serial.extend(variables_of(body, body.loops.len() - 1));
        }
    }
    if is_nest && !has_lanes {
        if task.sweeps.is_empty() {
            return Err(why_no_lanes(body).into());
        }
        (setting.has_head, setting.commits_in_tail) = (false, true);
        least.clear();
        let graph = &body.graph;
        serial
            .extend(graph.nodes().filter(|&it| matches!(graph.op(it), Op::Iteration | Op::Load(_) | Op::Checked(..))));
        serial.extend((0..body.loops.len()).flat_map(|number| variables_of(body, number)));
    }
    loop {
        let analysis = analyze(body, &serial, &least);
        let is_in_tail = |node| analysis.of(&body.graph, node).has(Needs::ORDER);
        match body.phis.iter().find(|phi| is_in_tail(phi.next) && !is_in_tail(phi.node)) {
            Some(phi) => serial.push(phi.node),
            None => return Ok(Schedule { analysis, least }),
        }
    }
}

/// With those of the loops inside it.
fn variables_of(body: &Loop, number: usize) -> Vec<Node> {
    let inner = &body.loops[number];
    let own = inner.phis.iter().map(|phi| phi.node).chain(inner.results.iter().copied()).chain([inner.counter]);
    own.chain(inner.statements.loops().flat_map(|child| variables_of(body, child))).collect()
}

fn why_no_lanes(nest: &Loop) -> Rejection {
    let needed = nest.graph.reachable(nest.loops.iter().flat_map(|inner| inner.nodes()));
    match nest.phis.iter().find(|phi| needed.contains(&phi.node)) {
        Some(phi) if nest.graph.ty(phi.node).is_float() => Rejection::OrderedFloat { variable: phi.name.clone() },
        Some(phi) => Rejection::Recurrence { variable: phi.name.clone() },
        None => Rejection::SameInnerLoops,
    }
}
