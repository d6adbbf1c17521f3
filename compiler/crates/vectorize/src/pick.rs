//! Recognises arg-min and arg-max: variables that are assigned whenever a key beats the best so far.
//!
//! Exact if the condition is one ordered comparison of a candidate with the key, and otherwise independent of the key,
//! and if the key is then assigned that candidate. The last assignment of a block is then that of its best candidate: the
//! first of equals under `<`, and the last under `<=`. The caller checks that nothing else reads the key.

use hotstub_ir::{BinaryOp, Condition, Graph, Node, Op, Phi};

use crate::form::Form;
use crate::linear::flatten;
use crate::plan::Key;

/// The forms in which the phi at `position` is a key, if it can be one.
pub fn with_key(graph: &mut Graph, phis: &[Phi], forms: &[Form], position: usize) -> Option<Vec<Form>> {
    let phi = &phis[position];
    let (when, key, value) = forms.iter().find_map(|&form| {
        let Form::Assignment { when, .. } = form else { return None };
        let mut comparisons = flatten(graph, BinaryOp::And, when);
        comparisons.retain(|&part| graph.depends_on(part, phi.node));
        let (key, value) = beats(graph, *comparisons.first().filter(|_| comparisons.len() == 1)?, phi.node)?;
        let is_assigned_then =
            graph.select(when, value, phi.node) == phi.next || forms[position] == Form::Assignment { when, value };
        is_assigned_then.then_some((when, key, value))
    })?;
    let rewritten = forms.iter().enumerate().map(|(other, &form)| match form {
        _ if other == position => Form::Keyed { key, when, value },
        Form::Assignment { when: same, value } if same == when => Form::Keyed { key, when, value },
        _ => form,
    });
    Some(rewritten.collect())
}

/// How `condition` compares a candidate with `best`, and the candidate.
fn beats(graph: &Graph, condition: Node, best: Node) -> Option<(Key, Node)> {
    let (test, is_negated) = graph.without_not(condition);
    let (low, high, is_strict) = match graph.op(test) {
        Op::Compare(Condition::Less, x, y) if !is_negated => (x, y, true),
        Op::Compare(Condition::LessOrEqual, x, y) if !is_negated => (x, y, false),
        // A negated float comparison holds for NaN, which has no place in an order.
        Op::Compare(Condition::Less, x, y) if graph.ty(x).is_integer() => (y, x, false),
        _ => return None,
    };
    let (op, candidate) = if low == best { (BinaryOp::Max, high) } else { (BinaryOp::Min, low) };
    let is_plain = (low == best || high == best) && !graph.depends_on(candidate, best);
    is_plain.then_some((Key { phi: best, op, first_wins_ties: is_strict }, candidate))
}

/// The phis of a key's group, and their payloads, with the key first.
pub fn members(phis: &[Phi], forms: &[Form], of: Key) -> (Vec<Node>, Vec<(Node, Node)>) {
    let mut members: Vec<_> = (phis.iter().zip(forms))
        .filter_map(|(phi, &form)| match form {
            Form::Keyed { key, value, .. } if key == of => Some((phi.node, (phi.first, value))),
            _ => None,
        })
        .collect();
    members.sort_by_key(|&(phi, _)| phi != of.phi);
    members.into_iter().unzip()
}
