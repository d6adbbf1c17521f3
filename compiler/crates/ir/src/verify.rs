//! Checks what every pass relies on:
//!
//! - operands have the types that their operator takes;
//! - an object that varies is used only once it is checked;
//! - a variable is used only where it has a value: a counter or phi inside its loop, and a result after that loop;
//! - a phi keeps its type, those of the outermost loop start from invariants, and no two are one node;
//! - each way out of an inner loop has a value of the right type for each result;
//! - each load has an access, which is what checks its bounds, and each access an `int` index into a region;
//! - an entry needs nothing that varies before the kernel, and nothing partial or from the loop's body after it.

use crate::{
    BinaryOp, Check, Condition, ElementAccess, Entry, Graph, InnerLoop, Loop, Node, Op, Rejection, Statement, Ty,
    UnaryOp,
};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{subject} {problem}")]
pub struct Violation {
    pub subject: String,
    pub problem: &'static str,
}

impl From<Violation> for Rejection {
    fn from(violation: Violation) -> Rejection {
        Rejection::Internal { detail: violation.to_string() }
    }
}

pub(crate) fn require(holds: bool, graph: &Graph, node: Node, problem: &'static str) -> Result<(), Violation> {
    if holds { Ok(()) } else { Err(Violation { subject: graph.name(node), problem }) }
}

pub fn is_well_typed(graph: &Graph, inputs: &[Ty], node: Node) -> bool {
    let ty = graph.ty(node);
    let is_number = |ty: Ty| ty.is_integer() || ty.is_float();
    let is_invariant = |node: Node, ty: Ty| graph.ty(node) == ty && !graph.varies(node);
    let is_object = |node: Node| is_invariant(node, Ty::Ref) || matches!(graph.op(node), Op::Checked(..));
    match graph.op(node) {
        Op::Const(bits) => ty.wrap(bits) == bits,
        Op::Input(position) => inputs.get(usize::from(position)) == Some(&ty),
        Op::Phi(_) => ty != Ty::Ref,
        Op::Result(_) => is_number(ty),
        Op::Iteration => ty == Ty::I32,
        Op::Unary(op, x) => {
            let from = graph.ty(x);
            match op {
                UnaryOp::Convert => is_number(from) && is_number(ty),
                UnaryOp::Reinterpret => is_number(from) && is_number(ty) && from.bits() == ty.bits(),
                _ if from != ty => false,
                UnaryOp::Not => ty == Ty::Bool,
                UnaryOp::Abs => is_number(ty),
                UnaryOp::Negate | UnaryOp::Sqrt | UnaryOp::Floor | UnaryOp::Ceil | UnaryOp::Rint => ty.is_float(),
                UnaryOp::BitCount | UnaryOp::LeadingZeros | UnaryOp::ReverseBytes => ty.is_integer(),
                UnaryOp::SignExtend8 | UnaryOp::SignExtend16 => ty == Ty::I32,
            }
        }
        Op::Binary(op, x, y) if op.is_shift() => ty.is_integer() && graph.ty(x) == ty && graph.ty(y) == Ty::I32,
        Op::Binary(_, x, y) if graph.ty(x) != ty || graph.ty(y) != ty => false,
        Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, ..) => ty.is_integer() || ty == Ty::Bool,
        Op::Binary(BinaryOp::MulHigh, ..) => ty == Ty::I32,
        Op::Binary(..) => is_number(ty),
        Op::Compare(condition, x, y) => {
            let takes = match condition {
                Condition::Equal => is_number(graph.ty(x)) || (is_object(x) && is_object(y)),
                Condition::Less => is_number(graph.ty(x)),
                Condition::LessOrEqual => graph.ty(x).is_float(),
                Condition::Below => graph.ty(x).is_integer(),
            };
            takes && ty == Ty::Bool && graph.ty(x) == graph.ty(y)
        }
        Op::Select(condition, x, y) => {
            is_number(ty) && graph.ty(condition) == Ty::Bool && graph.ty(x) == ty && graph.ty(y) == ty
        }
        Op::Field(object, field) => {
            graph.field(field).ty() == ty && object.is_none_or(is_object) && (ty == Ty::Ref || !graph.varies(node))
        }
        Op::Length(array, _) => ty == Ty::I32 && is_object(array),
        Op::Element(array, index, None) => is_object(array) && graph.ty(index) == Ty::I32 && ty == Ty::Ref,
        Op::Element(array, index, Some(elem)) => {
            is_invariant(array, Ty::Ref) && is_invariant(index, Ty::I32) && elem.ty() == ty
        }
        Op::Checked(object, _) => {
            ty == Ty::Ref && matches!(graph.op(object), Op::Element(_, _, None) | Op::Field(Some(_), _))
        }
        Op::Tabulated(_, x) => ty == Ty::I32 && graph.ty(x) == ty && graph.varies(x),
        op @ Op::Math(function, ..) => {
            op.operands().count() == function.arity() && op.operands().chain([node]).all(|it| graph.ty(it) == Ty::F64)
        }
        Op::Fma(x, y, z) => ty.is_float() && [x, y, z].iter().all(|&operand| graph.ty(operand) == ty),
        Op::IsExactly(x, _) | Op::IsInstance(x, _) | Op::IsPlainDirect(x) | Op::IsCurrentThread(x) => {
            ty == Ty::Bool && is_invariant(x, Ty::Ref)
        }
        Op::Call(..) => is_number(ty) && !graph.varies(node),
        Op::Load(address) => address.elem.ty() == ty && graph.ty(address.index) == Ty::I32,
    }
}

pub fn verify(body: &Loop) -> Result<(), Violation> {
    let graph = &body.graph;
    for node in graph.reachable(body.roots().into_iter().chain(body.phis.iter().map(|phi| phi.first))) {
        require(is_well_typed(graph, &body.inputs, node), graph, node, "is ill-typed")?;
        let is_accounted_for = match graph.op(node) {
            Op::Load(address) => body.all_accesses().any(|access| access.address == address),
            op => !matches!(op, Op::Result(_)),
        };
        require(is_accounted_for, graph, node, "does not belong to the loop")?;
    }
    for phi in &body.phis {
        let keeps_type = [phi.first, phi.next].iter().all(|&node| graph.ty(node) == graph.ty(phi.node));
        let is_single = body.phis.iter().filter(|other| other.node == phi.node).count() == 1;
        let is_phi = matches!(graph.op(phi.node), Op::Phi(_));
        require(is_phi && is_single && keeps_type && !graph.varies(phi.first), graph, phi.node, "is a malformed phi")?;
    }
    let mut verifier = Verifier { body, defined: body.phis.iter().map(|phi| phi.node).collect() };
    verifier.statements(&body.statements, &[])?;
    verifier.have_values(body.phis.iter().map(|phi| phi.next))
}

struct Verifier<'a> {
    body: &'a Loop,
    /// The variables that have a value at the statement.
    defined: Vec<Node>,
}

impl Verifier<'_> {
    fn have_values(&self, roots: impl IntoIterator<Item = Node>) -> Result<(), Violation> {
        let graph = &self.body.graph;
        graph.reachable(roots).into_iter().try_for_each(|node| {
            let is_defined = !matches!(graph.op(node), Op::Phi(_)) || self.defined.contains(&node);
            require(is_defined, graph, node, "has no value where it is used")
        })
    }

    /// Each value is for the variable at its position.
    fn values(&self, values: &[Node], variables: &[Node]) -> Result<(), Violation> {
        let graph = &self.body.graph;
        for (position, &variable) in variables.iter().enumerate() {
            let fits = values.get(position).is_some_and(|&value| graph.ty(value) == graph.ty(variable));
            require(fits, graph, variable, "gets no value of its type")?;
        }
        self.have_values(values.iter().copied())
    }

    fn statements(&mut self, statements: &[Statement], results: &[Node]) -> Result<(), Violation> {
        let graph = &self.body.graph;
        let is_condition = |node| require(graph.ty(node) == Ty::Bool, graph, node, "is not a condition");
        // A store's value is the one at the end of the body, and nothing before an inner loop needs that loop.
        let mut waiting = Vec::new();
        for statement in statements {
            match *statement {
                Statement::Exit(exit) => is_condition(exit.condition).map(|()| waiting.push(exit.condition))?,
                Statement::Follow(object) => waiting.push(object),
                Statement::Read(variable, address) => {
                    self.have_values(Op::Load(address).operands())?;
                    self.defined.push(variable);
                }
                Statement::Access(access) | Statement::Write(access) => {
                    is_condition(access.when).and(verify_access(graph, access))?;
                    waiting.extend(Op::Load(access.address).operands());
                }
                Statement::Leave(condition, ref values) => {
                    is_condition(condition).and(self.values(values, results))?;
                    waiting.push(condition);
                }
                Statement::Loop(inner) => {
                    self.have_values(waiting.drain(..))?;
                    self.inner_loop(&self.body.loops[inner])?;
                }
            }
        }
        self.have_values(statements.iter().flat_map(Statement::nodes))
    }

    fn inner_loop(&mut self, inner: &InnerLoop) -> Result<(), Violation> {
        self.have_values([inner.entered].into_iter().chain(inner.trips))?;
        inner.phis.iter().try_for_each(|phi| self.values(&[phi.first], &[phi.node]))?;
        let outside = self.defined.len();
        self.defined.extend(inner.phis.iter().map(|phi| phi.node));
        if inner.trips.is_some() {
            self.values(&inner.at_end, &inner.results)?;
        }
        self.defined.push(inner.counter);
        self.statements(&inner.statements, &inner.results)?;
        inner.phis.iter().try_for_each(|phi| self.values(&[phi.next], &[phi.node]))?;
        self.defined.truncate(outside);
        self.defined.extend(&inner.results);
        Ok(())
    }
}

fn verify_access(graph: &Graph, ElementAccess { address, stored, .. }: ElementAccess) -> Result<(), Violation> {
    let region = address.region;
    let is_as_said = graph.varies(region.base) == region.varies() && (region.varies() || !graph.varies(region.length));
    require(is_as_said, graph, region.base, "varies")?;
    let base = if region.elem().is_some() { Ty::Ref } else { Ty::I64 };
    let types = [region.base, region.length, address.index].map(|node| graph.ty(node));
    require(types == [base, Ty::I32, Ty::I32], graph, region.base, "cannot be indexed so")?;
    stored.map_or(Ok(()), |value| {
        require(graph.ty(value) == address.elem.ty(), graph, value, "is stored as another type")
    })
}

pub fn verify_entry(entry: &Entry) -> Result<(), Violation> {
    let graph = &entry.graph;
    let before = graph.reachable(entry.roots_before());
    for &node in &before {
        require(is_well_typed(graph, &entry.inputs, node), graph, node, "is ill-typed")?;
        require(!graph.varies(node), graph, node, "varies, but is needed before the kernel")?;
    }
    for check in &entry.checks {
        let ty = if matches!(check, Check::Bound(_)) { Ty::I64 } else { Ty::Bool };
        require(graph.ty(check.node()) == ty, graph, check.node(), "has the wrong type for its check")?;
    }
    for node in graph.reachable(entry.roots_after()).into_iter().filter(|node| before.binary_search(node).is_err()) {
        require(is_well_typed(graph, &entry.inputs, node), graph, node, "is ill-typed")?;
        let is_total = match graph.op(node) {
            Op::Result(position) => entry.results.get(usize::from(position)) == Some(&graph.ty(node)),
            Op::Phi(_) | Op::Load(_) | Op::Field(..) | Op::Length(..) | Op::Element(..) | Op::Call(..) => false,
            Op::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor) => !graph.stamp(divisor).contains(0),
            _ => true,
        };
        require(is_total, graph, node, "may have no value after the kernel")?;
    }
    Ok(())
}
