//! Replaces the carried values that only count by the iteration number.

use hotstub_ir::{Graph, Loop, Rejection, Rule, Samples};

use crate::checks::Checks;
use crate::finals::Finals;
use crate::first_term::start_from_identity;
use crate::linear::counted;
use crate::modular::defer_remainders;
use crate::normalize::{defer_narrowing, flag_as_reduction};
use crate::promote::{carry_best_element, carry_stored_element};
use crate::shifted_in::drop_old_bits;
use crate::tropical::scan_without_costs;
use crate::verify_after;
use crate::wrapping::count_cycles;

fn finals_of(body: &Loop) -> Finals {
    let values = body.phis.iter().map(|phi| phi.node).collect();
    Finals { variables: body.phis.clone(), values, has_stored_element: false }
}

/// The other rewrites cannot see what a variable feeds through an inner loop, or through accesses that keep their order.
pub fn remove_counters(body: &mut Loop) -> Finals {
    let mut finals = finals_of(body);
    replace_counters(body, &mut finals);
    finals
}

pub fn remove_inductions(
    body: &mut Loop,
    samples: Option<Samples<'_>>,
    checks: &mut Checks,
) -> Result<Finals, Rejection> {
    if !body.loops.is_empty() {
        return Ok(remove_counters(body));
    }
    let mut finals = finals_of(body);
    defer_remainders(body, checks, &mut finals);
    verify_after("deferring remainders", body)?;
    for position in 0..body.phis.len() {
        start_from_identity(body, position, &mut finals);
        verify_after("starting from the identity", body)?;
    }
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
    count_cycles(body, samples, checks, &mut finals);
    verify_after("replacing counters", body)?;
    while carry_stored_element(body) {
        finals.has_stored_element = true;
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

/// A value that adds an invariant `step` is `first + k * step`.
fn replace_counters(body: &mut Loop, finals: &mut Finals) {
    let (iteration, mut inductions) = (body.graph.iteration(), Vec::new());
    body.phis.retain(|phi| {
        let value = counted(&mut body.graph, [phi.node, phi.first, phi.next], iteration, Graph::varies);
        inductions.extend(value.map(|value| body.graph.by(Rule::Induction, (phi.node, value))));
        value.is_none()
    });
    body.substitute(inductions.clone());
    finals.substitute(&mut body.graph, inductions);
}
