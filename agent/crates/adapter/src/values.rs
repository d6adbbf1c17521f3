//! Evaluates nodes into local variables, each at most once along a method's one straight path.

use std::collections::HashMap;

use hotstub_classfile::write::{Assembler, Label};
use hotstub_classfile::{self as classfile, Instruction, Kind, Unordered};
use hotstub_ir::{BinaryOp, Condition, Graph, Node, Op, UnaryOp};

use crate::class::Constants;
use crate::hook_call::HookCall;
use crate::operators::{self, Local, kind_of};
use crate::{Constant, Error, Layout, Result};

/// Methods that can branch need an empty stack.
pub(crate) struct Values<'a, 'pool> {
    pub code: &'a mut Assembler<'pool>,
    pub graph: &'a Graph,
    pub layout: &'a dyn Layout,
    constants: &'a mut Constants,
    inputs: &'a [Local],
    known: HashMap<Node, Local>,
    free_slot: u16,
    /// Where to go when a partial node has no value.
    pub bail_out: Label,
    /// The kernel's progress and results, once it has run.
    pub progress: Option<Local>,
    pub results: Vec<Local>,
}

impl<'a, 'pool> Values<'a, 'pool> {
    pub fn new(
        code: &'a mut Assembler<'pool>,
        constants: &'a mut Constants,
        graph: &'a Graph,
        layout: &'a dyn Layout,
        call: &'a HookCall,
    ) -> Self {
        Self {
            bail_out: code.label(),
            code,
            graph,
            layout,
            constants,
            inputs: &call.inputs,
            known: HashMap::new(),
            free_slot: call.free_slot,
            progress: None,
            results: Vec::new(),
        }
    }

    pub fn push_constant(&mut self, constant: Constant) {
        self.constants.push(self.code, constant);
    }

    /// Pops the stack into a new local.
    pub fn keep(&mut self, kind: Kind) -> Local {
        let local = Local::take(&mut self.free_slot, kind);
        local.store(self.code);
        local
    }

    /// Can branch.
    pub fn evaluate(&mut self, root: Node) -> Result<Local> {
        if !self.known.contains_key(&root) {
            for node in self.graph.reachable([root]) {
                if !self.known.contains_key(&node) && (node == root || self.number(node).is_none()) {
                    self.compute(node)?;
                    // Inputs are copied too, since the outputs will overwrite them one by one.
                    let local = self.keep(self.kind(node));
                    self.known.insert(node, local);
                }
            }
        }
        Ok(self.known[&root])
    }

    /// Later evaluations read memory again.
    pub fn forget(&mut self) {
        self.known.clear();
    }

    /// Gives up unless a node now has the value that is in `earlier`.
    pub fn require_unchanged(&mut self, node: Node, earlier: Local) -> Result<()> {
        let kind = self.kind(node);
        for local in [self.evaluate(node)?, earlier] {
            local.load(self.code);
            if kind != Kind::Reference {
                operators::to_bits(self.code, kind);
            }
        }
        operators::compare(self.code, Condition::Equal, if kind == Kind::Reference { kind } else { Kind::Long });
        self.bail_out_if(|values, bail_out| _ = values.code.if_zero(classfile::Condition::Eq, bail_out))
    }

    /// Pushes a node that has been evaluated.
    pub fn push(&mut self, node: Node) {
        match self.number(node) {
            Some(number) => _ = self.code.constant(number),
            None => self.known[&node].load(self.code),
        }
    }

    /// A constant operand gets no local, which keeps most slots small enough for short instructions.
    fn number(&self, node: Node) -> Option<classfile::Constant> {
        operators::constant(self.kind(node), self.graph.as_constant(node)?)
    }

    pub fn kind(&self, node: Node) -> Kind {
        kind_of(self.graph.ty(node))
    }

    /// Goes to `otherwise` unless the condition is as `expected`. Branches that are written out here are profiled
    /// for this adapter alone, unlike those in the runtime's shared helpers.
    pub fn require(&mut self, condition: Node, expected: bool, otherwise: Label) -> Result<()> {
        match (self.graph.op(condition), expected) {
            (Op::Unary(UnaryOp::Not, inner), _) => self.require(inner, !expected, otherwise),
            (Op::Compare(order @ (Condition::Equal | Condition::Less), x, y), _) if self.graph.ty(x).is_integer() => {
                self.evaluate(x)?;
                self.evaluate(y)?;
                self.push(x);
                self.push(y);
                let holds = if order == Condition::Less { classfile::Condition::Lt } else { classfile::Condition::Eq };
                self.branch_if(self.kind(x), if expected { holds.negated() } else { holds }, otherwise);
                Ok(())
            }
            _ => {
                self.evaluate(condition)?.load(self.code);
                self.code
                    .if_zero(if expected { classfile::Condition::Eq } else { classfile::Condition::Ne }, otherwise);
                Ok(())
            }
        }
    }

    /// Compares the two integers on the stack.
    pub fn branch_if(&mut self, kind: Kind, condition: classfile::Condition, target: Label) {
        if kind == Kind::Long {
            self.code.emit(Instruction::Compare { kind, unordered: Unordered::Less }).if_zero(condition, target);
        } else {
            self.code.if_compare(condition, target);
        }
    }

    /// Pushes the value of a node whose operands have been evaluated.
    fn compute(&mut self, node: Node) -> Result<()> {
        let (op, kind) = (self.graph.op(node), self.kind(node));
        let unsupported = || Error::Unsupported(format!("{op:?}"));
        match op {
            Op::Const(bits) => _ = self.code.constant(operators::constant(kind, bits).ok_or_else(unsupported)?),
            Op::Input(position) => self.inputs.get(usize::from(position)).ok_or_else(unsupported)?.load(self.code),
            Op::Iteration => self.progress.ok_or_else(unsupported)?.load(self.code),
            Op::Result(position) => {
                self.results.get(usize::from(position)).ok_or_else(unsupported)?.load(self.code);
                operators::from_bits(self.code, kind);
            }
            Op::Phi(_) | Op::Load(_) | Op::Checked(..) | Op::Tabulated(..) => return Err(unsupported()),
            Op::Fma(..) => {
                op.operands().for_each(|operand| self.push(operand));
                self.code.invoke_static(
                    "java/lang/Math",
                    "fma",
                    &format!("({0}{0}{0}){0}", operators::descriptor(kind)),
                );
            }
            Op::Math(function, ..) => {
                op.operands().for_each(|operand| self.push(operand));
                self.code.invoke_static("java/lang/Math", function.name(), &function.descriptor());
            }
            Op::Unary(op, x) => {
                let from = self.kind(x);
                self.push(x);
                operators::unary(self.code, op, from, kind)?;
            }
            Op::Binary(op, x, y) => self.binary(op, x, y)?,
            Op::Compare(condition, x, y) => {
                let from = self.kind(x);
                for operand in [x, y] {
                    self.push(operand);
                    operators::convert(self.code, from, operators::compared_as(from));
                }
                operators::compare(self.code, condition, operators::compared_as(from));
            }
            Op::Select(..) => {
                op.operands().for_each(|operand| self.push(operand));
                operators::select(self.code, kind);
            }
            Op::Call(method, _) => self.call_hoisted(node, method)?,
            Op::Field(object, field) => self.read_field(object, field)?,
            Op::Length(array, elem) => self.read_length(array, elem)?,
            Op::Element(array, index, elem) => self.read_element(array, index, elem)?,
            Op::IsExactly(object, class) => self.test_class(object, class, true)?,
            Op::IsInstance(object, class) => self.test_class(object, class, false)?,
            Op::IsCurrentThread(object) => {
                self.push(object);
                self.code.invoke_static("java/lang/Thread", "currentThread", "()Ljava/lang/Thread;");
                operators::compare(self.code, Condition::Equal, Kind::Reference);
            }
            Op::IsPlainDirect(object) => {
                self.push(object);
                self.code.invoke_static("java/lang/HotstubBuffers", "isPlainDirect", "(Ljava/lang/Object;)Z");
            }
        }
        Ok(())
    }

    fn binary(&mut self, op: BinaryOp, x: Node, y: Node) -> Result<()> {
        let kind = self.kind(x);
        let divides = matches!(op, BinaryOp::Div | BinaryOp::Rem) && self.graph.ty(x).is_integer();
        if divides && self.graph.stamp(y).contains(0) {
            self.push(y);
            self.code.constant(crate::class::zero(kind));
            self.bail_out_if(|values, bail_out| values.branch_if(kind, classfile::Condition::Eq, bail_out))?;
        }
        self.push(x);
        self.push(y);
        operators::binary(self.code, op, kind)
    }

    /// Every way to give up on a partial node comes through here: after the kernel, giving up would lose its work.
    pub fn bail_out_if(&mut self, branch: impl FnOnce(&mut Self, Label)) -> Result<()> {
        if self.progress.is_some() {
            return Err(Error::Unsupported("a value that may be missing after the kernel has run".into()));
        }
        branch(self, self.bail_out);
        Ok(())
    }
}
