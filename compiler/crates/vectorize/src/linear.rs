//! Takes an expression apart with respect to one variable.

use hotstub_ir::{BinaryOp, Graph, Node, Op, Ty, UnaryOp, semantics};
use rustc_hash::FxHashMap as HashMap;

/// `factor * variable + rest`, wrapping around.
#[derive(Clone, Copy)]
pub struct Linear {
    pub factor: i64,
    pub rest: Node,
}

/// Which nodes under `root` depend on `variable`, operands first.
pub fn dependents(graph: &Graph, root: Node, variable: Node) -> Vec<Node> {
    let mut found = Vec::new();
    for node in graph.reachable([root]) {
        if node == variable || graph.op(node).operands().any(|operand| found.binary_search(&operand).is_ok()) {
            found.push(node);
        }
    }
    found
}

/// Gives each node that depends on the variable a form, from the forms of those of its operands that do.
fn analyze<T: Copy>(
    graph: &mut Graph,
    root: Node,
    variable: Node,
    mut step: impl FnMut(&mut Graph, Node, &HashMap<Node, T>) -> Option<T>,
) -> Option<T> {
    let mut forms = HashMap::default();
    for node in dependents(graph, root, variable) {
        let form = step(graph, node, &forms)?;
        forms.insert(node, form);
    }
    forms.get(&root).copied()
}

/// Exact in wrapping arithmetic, where multiplying by a constant distributes over sums. A select must have one factor in
/// both arms and not test the variable. `None` also if `root` does not depend on the variable.
pub fn linear(graph: &mut Graph, root: Node, variable: Node) -> Option<Linear> {
    let ty = Some(graph.ty(variable)).filter(|&ty| ty.is_integer() && ty == graph.ty(root))?;
    analyze(graph, root, variable, |graph, node, forms: &HashMap<Node, Linear>| {
        let form = |node: Node| forms.get(&node).copied().unwrap_or(Linear { factor: 0, rest: node });
        let (factor, rest) = match graph.op(node) {
            _ if node == variable => (1, graph.constant(ty, 0)),
            Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), x, y) => (
                semantics::binary(op, ty, form(x).factor, form(y).factor)?,
                graph.binary(op, form(x).rest, form(y).rest),
            ),
            Op::Binary(op @ (BinaryOp::Mul | BinaryOp::Shl), x, y) => {
                let factor = semantics::binary(op, graph.ty(node), form(x).factor, graph.as_constant(y)?)?;
                (ty.wrap(factor), graph.binary(op, form(x).rest, y))
            }
            // Only an `int`'s 32 bits matter, and those survive a visit to `long`.
            Op::Unary(UnaryOp::Convert, x) if ty == Ty::I32 && graph.ty(node).is_integer() => {
                (form(x).factor, graph.convert(graph.ty(node), form(x).rest))
            }
            Op::Select(condition, x, y) if form(x).factor == form(y).factor && !forms.contains_key(&condition) => {
                (form(x).factor, graph.select(condition, form(x).rest, form(y).rest))
            }
            _ => return None,
        };
        Some(Linear { factor, rest })
    })
}

/// The operator and `term` if `root` is `variable op term` for an operator that can be reordered: one that is
/// associative and commutative, and has an identity to stand for the paths that leave the variable alone. The variable
/// must occur once on each path. Of floats only `min` and `max` qualify, since sums and products round.
pub fn reduction(graph: &mut Graph, root: Node, variable: Node) -> Option<(BinaryOp, Node)> {
    use BinaryOp::{Add, And, Max, Min, Mul, Or, Xor};
    if let Some(Linear { factor, rest }) = linear(graph, root, variable) {
        return (factor == 1).then_some((Add, rest));
    }
    let operators = if graph.ty(variable).is_float() { &[Min, Max][..] } else { &[Min, Max, And, Or, Xor, Mul] };
    operators.iter().find_map(|&op| Some((op, term_of(graph, op, root, variable)?)))
}

fn term_of(graph: &mut Graph, op: BinaryOp, root: Node, variable: Node) -> Option<Node> {
    let identity = graph.constant(graph.ty(variable), semantics::identity(op, graph.ty(variable)));
    analyze(graph, root, variable, |graph, node, terms: &HashMap<Node, Node>| match graph.op(node) {
        _ if node == variable => Some(identity),
        Op::Binary(found, x, y) if found == op => match (terms.get(&x), terms.get(&y), x, y) {
            (Some(&term), None, _, other) | (None, Some(&term), other, _) => {
                Some(if term == identity { other } else { graph.binary(op, term, other) })
            }
            _ => None,
        },
        Op::Select(condition, x, y) if !terms.contains_key(&condition) => {
            Some(graph.select(condition, *terms.get(&x)?, *terms.get(&y)?))
        }
        _ => None,
    })
}

/// `(when, value)` if `root` is `when ? value : variable`. Only `when` may depend on the variable.
pub fn assignment(graph: &mut Graph, root: Node, variable: Node) -> Option<(Node, Node)> {
    let dependents = dependents(graph, root, variable);
    let mut forms: HashMap<Node, (Node, Option<Node>)> = HashMap::from_iter([(variable, (graph.boolean(false), None))]);
    let always = graph.boolean(true);
    for &node in &dependents {
        let Op::Select(condition, x, y) = graph.op(node) else { continue };
        let form =
            |arm: Node| if dependents.contains(&arm) { forms.get(&arm).copied() } else { Some((always, Some(arm))) };
        if let (Some((when_x, x)), Some((when_y, y))) = (form(x), form(y)) {
            let value = x.zip(y).map(|(x, y)| graph.select(condition, x, y)).or(x).or(y);
            forms.insert(node, (graph.select(condition, when_x, when_y), value));
        }
    }
    let &(when, value) = forms.get(&root)?;
    Some((when, value.filter(|&value| !graph.depends_on(value, variable))?))
}

/// The operands of a chain of `op`, which is `And` or `Or`, of conditions.
pub fn flatten(graph: &mut Graph, op: BinaryOp, condition: Node) -> Vec<Node> {
    let (mut found, mut seen, mut pending) = (Vec::new(), Vec::new(), vec![condition]);
    while let Some(condition) = pending.pop() {
        if seen.contains(&condition) {
            continue;
        }
        seen.push(condition);
        let (inner, is_negated) = graph.without_not(condition);
        match graph.op(inner) {
            Op::Binary(inner_op @ (BinaryOp::And | BinaryOp::Or), x, y) if (inner_op == op) != is_negated => {
                pending.extend([y, x].map(|operand| if is_negated { graph.not(operand) } else { operand }));
            }
            _ => found.push(condition),
        }
    }
    found
}

/// The value after `count` passes of a variable that adds, in each, something that never `moves`. Exact without a check,
/// since the product wraps around just as the repeated additions do.
pub fn counted(
    graph: &mut Graph,
    [variable, first, next]: [Node; 3],
    count: Node,
    moves: impl Fn(&Graph, Node) -> bool,
) -> Option<Node> {
    let step = linear(graph, next, variable).filter(|it| it.factor == 1)?.rest;
    let count = (!moves(graph, step)).then(|| graph.convert(graph.ty(variable), count))?;
    let advance = graph.binary(BinaryOp::Mul, count, step);
    Some(graph.binary(BinaryOp::Add, first, advance))
}
