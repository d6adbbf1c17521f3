//! `best = min(best + cost, x)`, as in an edit distance, is a scan with `min` as its sum and `+` as its product.
//! With `total` for the sum of the costs so far, `best - total` is a plain running minimum of `x - total`.
//!
//! Exact if nothing wraps around. Exits keep the first value and each `x` within [`LARGEST_VALUE`], and each cost within
//! [`LARGEST_COST`]. Every value of either form is then one of those plus at most a call's costs.

use hotstub_ir::BinaryOp::{Add, Max, Min, Sub};
use hotstub_ir::{BinaryOp, Condition, Graph, Home, Loop, Node, Op, Phi, Rule, Statement, Ty};

use crate::checks::Checks;
use crate::finals::Finals;

/// It leaves room for `MAX_VALUE / 2`, which often stands for infinity.
const LARGEST_VALUE: i64 = 3 << 29;
const LARGEST_COST: i64 = 1 << 12;
const MOST_COSTS: usize = 4;
const ITERATIONS: i64 = (i32::MAX as i64 - LARGEST_VALUE) / (LARGEST_COST * MOST_COSTS as i64) - 1;

/// From the next value down to the variable: each operator with its other operand.
fn steps(graph: &Graph, phi: &Phi) -> Option<Vec<(BinaryOp, Node)>> {
    let (mut node, mut steps) = (phi.next, Vec::new());
    while node != phi.node {
        let Op::Binary(op @ (Add | Sub | Min | Max), x, y) = graph.op(node) else { return None };
        let (inner, other) = match (graph.depends_on(x, phi.node), graph.depends_on(y, phi.node)) {
            (true, false) => (x, y),
            (false, true) if op != Sub => (y, x),
            _ => return None,
        };
        steps.push((op, other));
        node = inner;
    }
    Some(steps)
}

fn exit_beyond(graph: &mut Graph, node: Node, limit: i64) -> Statement {
    let (too_low, within) =
        (graph.compare_with(Condition::Less, node, -limit), graph.compare_with(Condition::LessOrEqual, node, limit));
    let too_high = graph.not(within);
    Statement::exit_if(graph.or(too_low, too_high))
}

pub fn scan_without_costs(body: &mut Loop, position: usize, checks: &mut Checks, finals: &mut Finals) -> Option<()> {
    let phi = body.phis[position].clone();
    let steps = steps(&body.graph, &phi).filter(|_| body.graph.ty(phi.node) == Ty::I32)?;
    let (costs, extremes): (Vec<_>, Vec<_>) = steps.iter().copied().partition(|(op, _)| matches!(op, Add | Sub));
    let &(extreme, _) = extremes.first().filter(|first| extremes.iter().all(|other| other.0 == first.0))?;
    (1..=MOST_COSTS).contains(&costs.len()).then_some(())?;

    let (total, graph) = (body.graph.new_variable(Ty::I32), &mut body.graph);
    let mut exits = vec![exit_beyond(graph, phi.first, LARGEST_VALUE)];
    let (mut next_total, mut next_rest) = (total, phi.node);
    for &(op, other) in steps.iter().rev() {
        exits.push(exit_beyond(graph, other, if op == extreme { LARGEST_VALUE } else { LARGEST_COST }));
        if op == extreme {
            let term = graph.binary(Sub, other, next_total);
            next_rest = graph.binary(op, next_rest, term);
        } else {
            next_total = graph.binary(op, next_total, other);
        }
    }
    graph.record(Rule::TropicalScan);
    let (limit, first) = (graph.long(ITERATIONS), graph.int(0));
    checks.bound(graph, limit);
    let (before, after) = (graph.binary(Add, phi.node, total), graph.binary(Add, next_rest, next_total));
    finals.substitute(graph, [(phi.node, before)]);
    body.substitute([(phi.node, before), (phi.next, after)]);
    body.phis[position].next = next_rest;
    body.phis.push(Phi { node: total, first, next: next_total, home: Home::Local, name: phi.name });
    body.statements.extend(exits);
    Some(())
}
