//! The functions of `Math` for which HotSpot has code of its own. Exact, since a stub runs that code or what was derived
//! from it.

use hotstub_ir::BinaryOp::{Add, Mul};
use hotstub_ir::{Batch, Condition, Graph, GuardKind, MathFunction, Node, Op, Rule, Ty, UnaryOp, semantics};

use crate::pass::Pass;
use crate::state::State;

fn double(graph: &mut Graph, value: f64) -> Node {
    graph.constant(Ty::F64, semantics::from_f64(Ty::F64, value))
}

/// The routine and C2 both take this power as a root. Unlike a root, it is positive for -0 and for negative infinity.
fn power_of_a_half(graph: &mut Graph, x: Node) -> Node {
    graph.record(Rule::PowerAsRoot);
    let [zero, least, greatest] = [0.0, f64::NEG_INFINITY, f64::INFINITY].map(|value| double(graph, value));
    let (without_negative_zero, is_least) = (graph.binary(Add, x, zero), graph.compare(Condition::Equal, x, least));
    let root = graph.unary(UnaryOp::Sqrt, without_negative_zero);
    graph.select(is_least, greatest, root)
}

/// HotSpot's routine, both of its compilers and `StrictMath` all take this power as one multiplication.
pub(super) fn square(graph: &mut Graph, x: Node) -> Node {
    graph.record(Rule::PowerAsSquare);
    graph.binary(Mul, x, x)
}

impl Pass<'_> {
    /// 2 or 0.5, as a constant or under a guard. The routine takes those so quickly that a batch would lose.
    fn simple_exponent(&mut self, exponent: Node) -> Option<f64> {
        let sampled = || self.samples.filter(|_| !self.graph.varies(exponent))?.only_value(self.graph, exponent);
        let bits = self.graph.as_constant(exponent).or_else(sampled)?;
        let value = Some(semantics::to_f64(Ty::F64, bits)).filter(|value| [2.0, 0.5].contains(value))?;
        let is_same = self.graph.compare_with(Condition::Equal, exponent, bits);
        self.require(is_same, GuardKind::Value);
        Some(value)
    }

    pub(super) fn call_routine(&mut self, name: &str, arguments: &[Node], state: &State) -> Option<Node> {
        let function = MathFunction::named(name).filter(|function| function.arity() == arguments.len())?;
        let routine = self.program.routine(function)?;
        match arguments.get(1).and_then(|&exponent| self.simple_exponent(exponent)) {
            Some(2.0) => return Some(square(self.graph, arguments[0])),
            Some(_) => return Some(power_of_a_half(self.graph, arguments[0])),
            None => {}
        }
        let graph = &mut *self.graph;
        // A branch around the call often keeps out arguments that are slow, as in `p > 0 ? p * log(p) : 0`. One on a
        // floating-point variable is not followed, since the call would then have to wait for the tail.
        let is_reached = state.path.predicate(graph);
        let is_carried = |node| matches!(graph.op(node), Op::Phi(_)) && graph.ty(node).is_float();
        let follows_branch = graph.varies(is_reached) && !graph.reachable([is_reached]).into_iter().any(is_carried);
        let mut arguments = arguments.to_vec();
        for (argument, harmless) in arguments.iter_mut().zip(Batch::HARMLESS) {
            if follows_branch && graph.varies(*argument) {
                graph.record(Rule::HarmlessArguments);
                let harmless = double(graph, harmless);
                *argument = graph.select(is_reached, *argument, harmless);
            }
        }
        Some(graph.call_routine(routine, arguments[0], arguments.get(1).copied()))
    }
}
