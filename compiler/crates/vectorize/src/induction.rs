//! Replaces the carried values that only count by the iteration number.

use std::collections::HashMap;

use hotstub_ir::{BinaryOp, Loop, Rejection, Rewriter, Rule, Samples};

use crate::checks::Checks;
use crate::finals::Finals;
use crate::linear::linear;
use crate::modular::defer_remainders;
use crate::normalize::{defer_narrowing, flag_as_reduction};
use crate::promote::{carry_best_element, carry_stored_element};
use crate::shifted_in::drop_old_bits;
use crate::tropical::scan_without_costs;
use crate::verify_after;

pub fn remove_inductions(
    body: &mut Loop,
    samples: Option<Samples<'_>>,
    checks: &mut Checks,
) -> Result<Finals, Rejection> {
    let mut finals = Finals { variables: body.phis.clone(), values: body.phis.iter().map(|phi| phi.node).collect() };
    defer_remainders(body, checks, &mut finals);
    verify_after("deferring remainders", body)?;
    for position in 0..body.phis.len() {
        flag_as_reduction(body, position, samples, checks);
        verify_after("rewriting a flag", body)?;
        defer_narrowing(body, position, checks, &mut finals);
        verify_after("deferring a narrowing", body)?;
        drop_old_bits(body, position);
        verify_after("dropping old bits", body)?;
        carry_best_element(body, position);
        verify_after("carrying the best element", body)?;
    }
    replace_counters(body, &mut finals);
    verify_after("replacing counters", body)?;
    while carry_stored_element(body) {
        verify_after("carrying a stored element", body)?;
        defer_narrowing(body, body.phis.len() - 1, checks, &mut finals);
        verify_after("deferring a narrowing", body)?;
    }
    for position in 0..body.phis.len() {
        scan_without_costs(body, position, checks, &mut finals);
        verify_after("taking the costs out of a scan", body)?;
    }
    replace_counters(body, &mut finals);
    Ok(finals)
}

/// A value that adds an invariant `step` is `first + k * step`. Exact without a check, since both wrap around alike.
fn replace_counters(body: &mut Loop, finals: &mut Finals) {
    let mut inductions = HashMap::new();
    let graph = &mut body.graph;
    body.phis.retain(|phi| {
        let step = linear(graph, phi.next, phi.node).filter(|step| step.factor == 1 && !graph.varies(step.rest));
        let Some(step) = step else { return true };
        graph.record(Rule::Induction);
        let iteration = graph.iteration();
        let iteration = graph.convert(graph.ty(phi.node), iteration);
        let advance = graph.binary(BinaryOp::Mul, iteration, step.rest);
        inductions.insert(phi.node, graph.binary(BinaryOp::Add, phi.first, advance));
        false
    });
    let mut rewriter = Rewriter::replacing(inductions.clone());
    body.map_roots(|graph, root| rewriter.substitute(graph, root));
    finals.substitute(&mut body.graph, inductions);
}
