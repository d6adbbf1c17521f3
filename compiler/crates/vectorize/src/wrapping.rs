//! An index that wraps around, as in `ring[i & mask]` or `p = (p + 1) % length`, is a plain counter from one wrap to the
//! next. A call of the kernel is then one such *straight run*.

use hotstub_ir::BinaryOp::{Add, And, Max, Mul, Or, Rem, Sub};
use hotstub_ir::{BinaryOp, Condition, Graph, Loop, Node, Op, Rewriter, Rule, Samples, Statement, Ty};
use rustc_hash::FxHashMap as HashMap;

use crate::affine::Affine;
use crate::checks::Checks;
use crate::finals::Finals;
use crate::linear::flatten;
use crate::period::LONGEST_PERIOD;
use crate::plan::Load;

/// With these, no sum of a first value and a call's steps wraps around.
const LONGEST_CYCLE: i64 = 1 << 30;
const LONGEST_STEP: i64 = 256;

/// A shorter run does not pay for its call.
const SHORTEST_RUN: i64 = 32;

/// `x & limit` or `x % limit`, of `int`s, where the limit is invariant.
#[derive(Clone, Copy)]
struct Wrap {
    op: BinaryOp,
    x: Node,
    limit: Node,
}

impl Wrap {
    fn of(graph: &Graph, node: Node) -> Option<Wrap> {
        let Op::Binary(op @ (And | Rem), x, y) = graph.op(node) else { return None };
        let (x, limit) = if op == And && !graph.varies(x) { (y, x) } else { (x, y) };
        let is_mask = |mask: i64| op == Rem || mask & (mask + 1) == 0;
        let is_cycle = graph.as_constant(limit).is_none_or(|it| (1..LONGEST_CYCLE).contains(&it) && is_mask(it));
        (graph.ty(node) == Ty::I32 && graph.varies(x) && !graph.varies(limit) && is_cycle).then_some(Wrap {
            op,
            x,
            limit,
        })
    }

    /// The number of its values, from 0 on.
    fn length(self, graph: &mut Graph) -> Node {
        graph.binary_with(Add, self.limit, (self.op == And).into())
    }

    /// Requires that it is a remainder by its length, as a mask without gaps is.
    fn require_cycle(self, graph: &mut Graph, checks: &mut Checks) -> Node {
        let length = self.length(graph);
        let last = graph.binary_with(Sub, length, 1);
        let is_moderate = graph.compare_with(Condition::Below, last, LONGEST_CYCLE);
        checks.require(graph, is_moderate);
        if self.op == And {
            let common = graph.binary(And, self.limit, length);
            let has_no_gaps = graph.compare_with(Condition::Equal, common, 0);
            checks.require(graph, has_no_gaps);
        }
        length
    }

    /// Whether the sample's limit makes a cycle of at least this length. Without one, it is taken to.
    fn is_at_least(self, graph: &mut Graph, samples: Option<Samples<'_>>, least: i64) -> bool {
        let length = self.length(graph);
        let seen = graph.as_constant(length).or_else(|| samples?.first(graph, length));
        seen.is_none_or(|length| length >= least && (self.op == Rem || length.count_ones() == 1))
    }
}

/// `p = (p + step) % length` is `(first + k * step) % length`. Exact, as guards keep every term of that from being negative
/// and `first` below the length. A short cycle is better unrolled.
pub fn count_cycles(body: &mut Loop, samples: Option<Samples<'_>>, checks: &mut Checks, finals: &mut Finals) {
    let (graph, mut counted) = (&mut body.graph, Vec::new());
    body.phis.retain(|phi| {
        let Some(wrap) =
            Wrap::of(graph, phi.next).filter(|it| it.is_at_least(graph, samples, LONGEST_PERIOD as i64 + 1))
        else {
            return true;
        };
        let step = graph
            .as_binary_with(Add, wrap.x)
            .filter(|&(from, step)| from == phi.node && (1..=LONGEST_STEP).contains(&step));
        let Some((_, step)) = step else { return true };
        let (length, iteration) = (wrap.require_cycle(graph, checks), graph.iteration());
        let is_inside = graph.compare(Condition::Below, phi.first, length);
        checks.require(graph, is_inside);
        let advance = graph.binary_with(Mul, iteration, step);
        let unwrapped = graph.binary(Add, phi.first, advance);
        graph.record(Rule::CyclicCounter);
        // The last value is computed after the kernel, where nothing may seem able to throw.
        let limit = if wrap.op == Rem { graph.binary_with(Max, wrap.limit, 1) } else { wrap.limit };
        counted.push((phi.node, graph.binary(wrap.op, unwrapped, limit)));
        false
    });
    body.substitute(counted.clone());
    finals.substitute(&mut body.graph, counted);
}

/// The node in a test for equality with 0.
fn tested_for_zero(graph: &Graph, condition: Node) -> Option<Node> {
    match graph.op(condition) {
        Op::Compare(Condition::Equal, x, zero) if graph.as_constant(zero) == Some(0) => Some(x),
        _ => None,
    }
}

/// Where a wrapped counter would need a gather or a scatter, or ends the call at each wrap anyway, it becomes its first
/// value plus its steps. Exact, since a bound ends the call before that sum reaches the length.
pub fn straighten(body: &mut Loop, samples: Option<Samples<'_>>, checks: &mut Checks) {
    let exits = Vec::from_iter(body.statements.exits().flat_map(|it| flatten(&mut body.graph, Or, it.condition)));
    let indices = body.graph.reachable(body.statements.accesses().map(|it| it.address.index));
    let stored = body.graph.reachable(body.statements.stores().map(|it| it.address.index));
    let (graph, mut rewriter, mut guards) = (&mut body.graph, Rewriter::default(), HashMap::default());
    for node in indices {
        let Some((wrap, counter)) = Wrap::of(graph, node).and_then(|it| Some((it, Affine::of(graph, it.x)?))) else {
            continue;
        };
        let at_wrap = exits.iter().copied().find(|&exit| tested_for_zero(graph, exit) == Some(node));
        let may_be_table = at_wrap.is_none() && !stored.contains(&node);
        let least =
            (SHORTEST_RUN * counter.stride).max(i64::from(Load::MAX_TABLE_ENTRIES + 1) * i64::from(may_be_table));
        if !(1..=LONGEST_STEP).contains(&counter.stride) || !wrap.is_at_least(graph, samples, least) {
            continue;
        }
        graph.record(Rule::StraightRun);
        let (length, start) = (wrap.require_cycle(graph, checks), counter.start(graph, checks));
        // A mask keeps the same bits whatever the counter's sign is, and wherever it overflows.
        if wrap.op == Rem {
            checks.keep_room(graph, start, 0);
            counter.keep_below_maximum(graph, checks);
        }
        let (start, iteration) = (graph.convert(Ty::I32, start), graph.iteration());
        let (first, advance) =
            (graph.binary(wrap.op, start, wrap.limit), graph.binary_with(Mul, iteration, counter.stride));
        let left = graph.binary(Sub, length, first);
        let left = graph.convert(Ty::I64, left);
        let room = graph.binary_with(Sub, left, 1);
        checks.keep_room(graph, room, counter.stride);
        rewriter.replace(node, graph.binary(Add, first, advance));
        // Only a run's first iteration can have the value 0.
        if let Some(exit) = at_wrap {
            guards.insert(exit, graph.compare_with(Condition::Equal, first, 0));
        }
        checks.has_loose_bound |= at_wrap.is_none();
    }
    for statement in body.statements.iter_mut() {
        if let Statement::Exit(exit) = statement {
            let parts = flatten(&mut body.graph, Or, exit.condition);
            if parts.iter().any(|part| guards.contains_key(part)) {
                let parts = parts.iter().map(|part| *guards.get(part).unwrap_or(part));
                exit.condition = parts.reduce(|any, part| body.graph.or(any, part)).unwrap_or(exit.condition);
            }
        }
    }
    body.map_roots(|graph, root| rewriter.substitute(graph, root));
}
