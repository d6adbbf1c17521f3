//! Exits that can be decided before the loop become guards and bounds. The rest are tested in the kernel.
//!
//! A check may stop a call before the exit would, but never after it. So each one only has to imply that the exit's
//! condition is false, with both sides at their exact values.

use hotstub_ir::{BinaryOp, Condition, Exit, Graph, Loop, Node, Op, Rule, Statement, Statements, Ty};

use crate::affine::Affine;
use crate::bitmap::Slowed;
use crate::checks::Checks;
use crate::inner::counting::between;
use crate::linear::flatten;

/// Two values that are each at most this large have a sum that does not wrap around.
const LARGEST_COMPARED: i64 = (1 << 30) - 1;

/// The other exits stay where they are.
pub fn fold_into_checks(graph: &mut Graph, statements: &mut Statements, checks: &mut Checks) {
    checks.adding_own = true;
    for statement in std::mem::take(&mut statements.0) {
        let Statement::Exit(exit) = statement else {
            statements.push(statement);
            continue;
        };
        for condition in flatten(graph, BinaryOp::Or, exit.condition) {
            if !graph.varies(condition) {
                graph.record(Rule::ExitAsGuard);
                let stays = graph.not(condition);
                checks.guard(graph, stays, exit.kind);
            } else if fold_comparison(graph, condition, checks).is_none() && !fold_range_check(graph, condition, checks)
            {
                statements.push(Statement::Exit(Exit { condition, ..exit }));
            }
        }
    }
    checks.adding_own = false;
}

pub fn fold_all(body: &mut Loop, checks: &mut Checks) {
    for statements in [&mut body.statements].into_iter().chain(body.loops.iter_mut().map(|it| &mut it.statements)) {
        fold_into_checks(&mut body.graph, statements, checks);
    }
}

/// For an order of `int`s, range checks that imply that the exit is not taken. Those can be made for a whole inner loop at
/// once. `high` is `low + gap` plus the checked difference, without wrapping.
pub fn as_ranges(graph: &mut Graph, exit: Node) -> Option<Vec<Statement>> {
    let (test, stays_while_true) = graph.without_not(exit);
    let Op::Compare(Condition::Less, x, y) = graph.op(test) else { return None };
    let (low, high, gap) = if stays_while_true { (x, y, 1) } else { (y, x, 0) };
    let difference = (graph.ty(x) == Ty::I32).then(|| graph.binary(BinaryOp::Sub, high, low))?;
    graph.record(Rule::ExitAsRange);
    let ranges =
        [between(graph, low, -LARGEST_COMPARED, LARGEST_COMPARED), between(graph, difference, gap, LARGEST_COMPARED)];
    Some(ranges.into_iter().flatten().collect())
}

/// An index check on one path may be made on all of them, which can only stop the stub earlier.
fn fold_range_check(graph: &mut Graph, exit: Node, checks: &mut Checks) -> bool {
    flatten(graph, BinaryOp::And, exit).into_iter().any(|part| {
        let (test, is_negated) = graph.without_not(part);
        is_negated
            && matches!(graph.op(test), Op::Compare(Condition::Below, ..))
            && fold_comparison(graph, part, checks).is_some()
            && graph.by(Rule::RangeCheckOnAllPaths, true)
    })
}

fn fold_comparison(graph: &mut Graph, exit: Node, checks: &mut Checks) -> Option<()> {
    let (test, stays_while_true) = graph.without_not(exit);
    let Op::Compare(condition, x, y) = graph.op(test) else { return None };
    let [x, y] = unshifted(graph, condition, [x, y], checks).unwrap_or([x, y]);
    let (x, y) = (Affine::of(graph, x)?, Affine::of(graph, y)?);
    match (condition, stays_while_true) {
        (Condition::Less, true) => keep_ordered(graph, &x, &y, 1, checks),
        (Condition::Less, false) => keep_ordered(graph, &y, &x, 0, checks),
        // `0 <= x < y` implies the unsigned order.
        (Condition::Below, true) => {
            keep_ordered(graph, &x, &y, 1, checks);
            let start = x.start(graph, checks);
            checks.keep_room(graph, start, -x.stride);
        }
        // Cursors that move apart could meet only by wrapping around, and that is left to Java.
        (Condition::Equal, false) if x.stride > y.stride => keep_ordered(graph, &x, &y, 1, checks),
        (Condition::Equal, false) if x.stride < y.stride => keep_ordered(graph, &y, &x, 1, checks),
        _ => return None,
    }
    graph.record(match condition {
        Condition::Below => Rule::RangeAsBound,
        Condition::Equal => Rule::InequalityAsBound,
        _ => Rule::OrderAsBound,
    });
    Some(())
}

/// `i >> s < n` is `i < n << s`, and `n < i >> s` is `(n + 1 << s) - 1 < i`. In `long`s neither wraps around, once `n` is
/// clamped to just beyond what `i >> s` can be. A range check that passes the first form passes its own.
fn unshifted(graph: &mut Graph, condition: Condition, sides: [Node; 2], checks: &mut Checks) -> Option<[Node; 2]> {
    let limit_side = sides.iter().position(|&side| !graph.varies(side))?;
    matches!((condition, limit_side), (Condition::Less, _) | (Condition::Below, 1)).then_some(())?;
    let slowed = Slowed::of(graph, sides[1 - limit_side]).filter(|_| graph.ty(sides[0]).is_integer())?;
    slowed.start(graph, checks);
    graph.record(Rule::SlowedIndexAsBound);
    let (position, limit) = (graph.convert(Ty::I64, slowed.position), graph.convert(Ty::I64, sides[limit_side]));
    let limit = graph.binary_with(BinaryOp::Min, limit, 1 << (31 - slowed.shift));
    let limit = graph.binary_with(BinaryOp::Max, limit, -1);
    let scaled = graph.binary_with(BinaryOp::Shl, limit, slowed.shift);
    let last = graph.binary_with(BinaryOp::Add, scaled, (1 << slowed.shift) - 1);
    Some(if limit_side == 1 { [position, scaled] } else { [last, position] })
}

/// Limits the iterations to those with `low + gap <= high`. Each side then keeps the other from wrapping around
/// at one end.
fn keep_ordered(graph: &mut Graph, low: &Affine, high: &Affine, gap: i64, checks: &mut Checks) {
    let (from, to) = (low.start(graph, checks), high.start(graph, checks));
    let distance = graph.binary(BinaryOp::Sub, to, from);
    let room = graph.binary_with(BinaryOp::Sub, distance, gap);
    checks.keep_room(graph, room, low.stride - high.stride);
    low.keep_above_minimum(graph, checks);
    high.keep_below_maximum(graph, checks);
}
