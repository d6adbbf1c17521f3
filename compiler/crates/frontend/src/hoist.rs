//! A call that cannot be inlined may run once before the loop instead, if the effect analysis shows that every
//! iteration would get the same answer and that nothing could tell.

use hotstub_classfile::{MethodType, Type};

use hotstub_ir::{BinaryOp, Condition, Elem, GuardKind, MethodRef, Node, Op, Rewriter, Statement, Ty, semantics};
use hotstub_program::FoundMethod;

use crate::pass::Pass;
use crate::state::{Slot, State};

/// A call with a primitive result, and at most three arguments that are all invariant.
pub struct InvariantCall {
    result: Elem,
    arguments: [Option<Node>; 3],
}

/// Linking the call must not load a class that the program has not.
fn needs_no_loading(parameter: &Type) -> bool {
    match parameter {
        Type::Object(name) => name == "java/lang/String" || name == "java/lang/Object",
        Type::Array(element) => needs_no_loading(element),
        _ => true,
    }
}

impl Pass<'_> {
    pub fn invariant_call(&self, callee: &FoundMethod, slots: &[Slot]) -> Option<InvariantCall> {
        let signature = MethodType::parse(&callee.method().descriptor).ok()?;
        let result = Elem::from_descriptor(&signature.result?.descriptor())?;
        let values: Vec<Node> =
            slots.iter().filter_map(|slot| if let Slot::Value(node) = slot { Some(*node) } else { None }).collect();
        let is_complete = values.len() == signature.parameters.len() + usize::from(!callee.method().access.is_static());
        let is_invariant = values.iter().all(|&value| !self.graph.varies(value));
        (is_complete && is_invariant && values.len() <= 3 && signature.parameters.iter().all(needs_no_loading))
            .then(|| InvariantCall { result, arguments: std::array::from_fn(|position| values.get(position).copied()) })
    }

    pub fn hoist(&mut self, callee: &FoundMethod, call: &InvariantCall, state: &State) -> Option<Node> {
        let analyzed = self.context.analyze(callee);
        let effects = &analyzed.effects;
        // The callee might never return, so it runs only where Java's first iteration would run it.
        let is_reached = self.reached_at_first(state).filter(|_| effects.is_repeatable())?;
        self.require(is_reached, GuardKind::Safety);
        if effects.reads_changeable_memory() {
            self.findings.hoisted_reader = Some(callee.to_string());
        }
        self.findings.inlined.extend(&analyzed.classes);
        let method = callee.method();
        let (name, descriptor) = (method.name.clone(), method.descriptor.clone());
        let method = self.graph.method_id(MethodRef {
            holder: callee.holder,
            name,
            descriptor,
            is_static: method.access.is_static(),
        });
        let result = self.graph.make(call.result.ty(), Op::Call(method, call.arguments));
        // A guard makes the call happen even if its result is not used, since it may throw.
        let ty = call.result.ty();
        let has_value = if ty.is_float() {
            self.graph.compare(Condition::Equal, result, result)
        } else {
            let is_minimum = self.graph.compare_with(Condition::Equal, result, semantics::sign_bit(ty));
            self.graph.not(is_minimum)
        };
        self.require(has_value, GuardKind::Safety);
        Some(self.graph.narrow(call.result, result))
    }

    /// The invariant condition under which the first iteration gets here. `None` if it depends on a load.
    fn reached_at_first(&mut self, state: &State) -> Option<Node> {
        let graph = &mut *self.graph;
        let follows = |it: &Statement| matches!(it, Statement::Follow(_));
        (!self.findings.tree.statements.iter().any(follows)).then_some(())?;
        let mut reached = state.path.predicate(graph);
        for exit in self.findings.tree.statements.exits() {
            let stays = graph.not(exit.condition);
            reached = graph.and(reached, stays);
        }
        for access in self.findings.tree.statements.accesses() {
            let (address, region) = (access.address, access.address.region);
            let (index, length) = (graph.convert(Ty::I64, address.index), graph.convert(Ty::I64, region.length));
            let (start, bytes) = (
                graph.binary_with(BinaryOp::Mul, index, address.scale.into()),
                graph.binary_with(BinaryOp::Mul, length, region.unit().into()),
            );
            let starts = graph.binary_with(BinaryOp::Sub, bytes, (address.elem.size() - 1).into());
            let starts = graph.binary_with(BinaryOp::Max, starts, 0);
            let is_inside = graph.compare(Condition::Below, start, starts);
            reached = graph.and(reached, is_inside);
        }
        let at_first =
            Rewriter::replacing(self.phis.iter().map(|phi| (phi.node, phi.first))).substitute(graph, reached);
        (!graph.varies(at_first)).then_some(at_first)
    }
}
