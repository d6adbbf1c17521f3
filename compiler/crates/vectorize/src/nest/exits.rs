//! Moves a nest's exits to where they cost least.

use hotstub_ir::{BinaryOp, Condition, Exit, Graph, GuardKind, Nest, Node, Op, Rule, Statement, Ty};

use super::counting::between;
use super::needs::{Analysis, Needs};
use crate::checks::Checks;
use crate::exits::fold_into_checks;
use crate::linear::flatten;

/// Two values that are each at most this large have a sum that does not wrap around.
const LARGEST: i64 = (1 << 30) - 1;

/// An exit that no inner loop changes goes to the nest's body, and from there to the entry if it can. One that
/// compares counters becomes a range check, which is made for a whole loop and all lanes at once.
pub fn place_exits(nest: &mut Nest, checks: &mut Checks) {
    let analysis = Analysis::new(&nest.graph, nest, &[]);
    let Nest { graph, body, loops, .. } = nest;
    let mut outer = Vec::new();
    for block in [&mut *body].into_iter().chain(loops.iter_mut().map(|inner| &mut inner.body)) {
        for statement in std::mem::take(block) {
            let Statement::Exit(exit) = statement else {
                block.push(statement);
                continue;
            };
            for condition in flatten(graph, BinaryOp::Or, exit.condition) {
                let needs = analysis.of(graph, condition);
                if !needs.has(Needs::ANY_LOOP) {
                    outer.push(Exit { condition, ..exit });
                } else if let Some(ranges) = as_ranges(graph, condition, needs) {
                    graph.record(Rule::ExitAsRange);
                    block.extend(ranges);
                } else {
                    block.push(Statement::Exit(Exit { condition, ..exit }));
                }
            }
        }
    }
    let left = fold_into_checks(graph, &outer, checks);
    body.extend(left.into_iter().map(|condition| Statement::Exit(Exit { condition, kind: GuardKind::Safety })));
}

/// Checks that imply that the exit is not taken. `high` is `low + gap` plus the checked difference, without wrapping.
fn as_ranges(graph: &mut Graph, exit: Node, needs: Needs) -> Option<Vec<Statement>> {
    let (test, stays_while_true) = graph.without_not(exit);
    let Op::Compare(order, x, y) = graph.op(test) else { return None };
    let (low, high, gap) = match (order, stays_while_true) {
        _ if graph.ty(x) != Ty::I32 || needs.has(Needs::ELEMENT) => return None,
        (Condition::Below, true) => return Some(vec![Statement::Within(x, y)]),
        (Condition::Less, true) => (x, y, 1),
        (Condition::Less, false) => (y, x, 0),
        _ => return None,
    };
    let difference = graph.binary(BinaryOp::Sub, high, low);
    let ranges = [between(graph, low, -LARGEST, LARGEST), between(graph, difference, gap, LARGEST)];
    Some(ranges.into_iter().flatten().collect())
}
