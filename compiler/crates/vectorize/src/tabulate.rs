//! A long function of one small number, such as a `switch` over constants, becomes a table.
//!
//! Exact because the table holds the function's value for each number in the source's stamp, which has at most 256 and so
//! one for each low byte. A wider source must only be compared with constants: the function then gives beyond them what it
//! gives next to them, and the source is clamped.

use std::collections::BTreeSet;

use hotstub_ir::{
    BinaryOp, Condition, Evaluator, Graph, Loop, Node, Op, Rewriter, Rule, Stamp, Tabulation, Ty, UnaryOp,
};
use rustc_hash::FxHashMap as HashMap;

/// A table takes about so many operations for each 16 entries that are not all its commonest value.
const OPERATIONS_PER_ROW: usize = 4;
const FEWEST_OPERATIONS: usize = 10;

/// A division or a floating-point operation takes several registers for each of bytes.
const WIDE_OPERATIONS: usize = 8;

/// For each node that is computed from one varying `int` and constants, that `int`.
type Sources = HashMap<Node, Node>;

pub fn tabulate(body: &mut Loop) {
    let (roots, graph) = (body.roots(), &mut body.graph);
    let (nodes, mut sources) = (graph.reachable(roots.clone()), Sources::default());
    let mut outermost = BTreeSet::from_iter(roots);
    for &node in &nodes {
        match source_of(graph, node, &sources) {
            Some(source) => _ = sources.insert(node, source),
            None => outermost.extend(graph.op(node).operands()),
        }
    }
    // A count of matches stays one, since a filter's cursor is recognised by it.
    let functions = BTreeSet::from_iter(outermost.into_iter().map(|node| match graph.op(node) {
        Op::Select(condition, x, y) if graph.as_constant(x).and(graph.as_constant(y)).is_some() => condition,
        _ => node,
    }));
    let mut rewriter = Rewriter::default();
    for function in functions {
        if let Some(entry) = as_table(graph, function, &sources, &mut rewriter) {
            rewriter.replace(function, entry);
        }
    }
    body.map_roots(|graph, root| rewriter.substitute(graph, root));
}

fn is_small(range: Stamp) -> bool {
    range.high.abs_diff(range.low) < Tabulation::ENTRIES as u64
}

fn source_of(graph: &Graph, node: Node, sources: &Sources) -> Option<Node> {
    let op = graph.op(node);
    let is_order = matches!(op, Op::Compare(Condition::Equal | Condition::Less, ..));
    let mut found = None;
    for operand in op.operands().filter(|&operand| graph.as_constant(operand).is_none()) {
        let is_source =
            graph.varies(operand) && graph.ty(operand) == Ty::I32 && (is_order || is_small(graph.stamp(operand)));
        let source = sources.get(&operand).copied().or(is_source.then_some(operand))?;
        (*found.get_or_insert(source) == source).then_some(())?;
    }
    found.filter(|_| matches!(op, Op::Unary(..) | Op::Binary(..) | Op::Compare(..) | Op::Select(..) | Op::Math(..)))
}

fn operations(graph: &Graph, node: Node) -> usize {
    match graph.op(node) {
        Op::Unary(UnaryOp::Not, _) => 0,
        Op::Math(..) => WIDE_OPERATIONS * WIDE_OPERATIONS,
        Op::Binary(BinaryOp::Div | BinaryOp::Rem, ..) => WIDE_OPERATIONS,
        _ if graph.ty(node).is_float() => WIDE_OPERATIONS,
        _ => 1,
    }
}

/// The values of the source that the function tells apart.
fn domain(graph: &Graph, source: Node, members: &[Node]) -> Option<Stamp> {
    let range = graph.stamp(source);
    if is_small(range) {
        return Some(range);
    }
    let tests = members.iter().map(|&member| graph.op(member)).filter(|op| op.operands().any(|it| it == source));
    let limits = tests.flat_map(Op::operands).filter_map(|operand| graph.as_constant(operand));
    let near = limits.map(|limit| Stamp::new(limit - 1, limit + 1)).reduce(Stamp::union)?;
    Some(Stamp::new(near.low.max(range.low), near.high.min(range.high))).filter(|&domain| is_small(domain))
}

fn as_table(graph: &mut Graph, root: Node, sources: &Sources, rewriter: &mut Rewriter) -> Option<Node> {
    let source = *sources.get(&root).filter(|_| matches!(graph.ty(root), Ty::Bool | Ty::I32))?;
    let members = Vec::from_iter(graph.reachable([root]).into_iter().filter(|it| sources.get(it) == Some(&source)));
    let cost = Some(members.iter().map(|&it| operations(graph, it)).sum()).filter(|&cost| cost >= FEWEST_OPERATIONS)?;
    let domain = domain(graph, source, &members)?;
    let values = (domain.low..=domain.high).map(|argument| {
        let mut evaluator = Evaluator::without_heap(graph);
        evaluator.set(source, Some(argument));
        Some((argument, evaluator.value(root)?))
    });
    let table = Tabulation::new(&values.collect::<Option<Vec<_>>>()?)?;
    (OPERATIONS_PER_ROW * table.uncommon_rows().count() < cost).then_some(())?;
    graph.record(Rule::Tabulated);
    let source = rewriter.substitute(graph, source);
    let at_most = graph.binary_with(BinaryOp::Min, source, domain.high);
    let index = graph.binary_with(BinaryOp::Max, at_most, domain.low);
    let entry = graph.tabulated(table, index);
    let is_clear = graph.compare_with(Condition::Equal, entry, 0);
    Some(if graph.ty(root) == Ty::Bool { graph.not(is_clear) } else { entry })
}
