//! Instructions that neither branch nor call.

use hotstub_classfile::{Constant, Element, Instruction, Kind, Literal, Operator};
use hotstub_ir::{BinaryOp, Condition, Graph, Node, Rejection, Ty, UnaryOp};
use hotstub_program::FoundMethod;

use crate::operands::{elem_of, ty_of, unsupported, value_of};
use crate::pass::Pass;
use crate::state::{Slot, State, malformed, slot_count};

fn constant(graph: &mut Graph, constant: Constant) -> Node {
    match constant {
        Constant::Null => graph.constant(Ty::Ref, 0),
        Constant::Int(value) => graph.int(value),
        Constant::Long(value) => graph.long(value),
        Constant::Float(value) => graph.constant(Ty::F32, value.to_bits().into()),
        Constant::Double(value) => graph.constant(Ty::F64, value.to_bits() as i64),
    }
}

fn binary_op(operator: Operator) -> BinaryOp {
    match operator {
        Operator::Add => BinaryOp::Add,
        Operator::Sub => BinaryOp::Sub,
        Operator::Mul => BinaryOp::Mul,
        Operator::Div => BinaryOp::Div,
        Operator::Rem => BinaryOp::Rem,
        Operator::Shl => BinaryOp::Shl,
        Operator::Shr => BinaryOp::Shr,
        Operator::Ushr => BinaryOp::Ushr,
        Operator::And => BinaryOp::And,
        Operator::Or => BinaryOp::Or,
        Operator::Xor => BinaryOp::Xor,
    }
}

impl Pass<'_> {
    pub fn pop(&mut self, state: &mut State, ty: Ty) -> Result<Node, Rejection> {
        value_of(self.graph, state.pop_slots(slot_count(ty))?[0], ty)
    }

    pub fn execute(
        &mut self,
        method: &FoundMethod,
        instruction: &Instruction,
        state: &mut State,
    ) -> Result<(), Rejection> {
        match *instruction {
            Instruction::Nop => {}
            _ if self.run_on_made_array(method, instruction, state)? => {}
            Instruction::Load { kind, slot } => {
                state.stack.extend(&[state.local(slot), Slot::Unusable][..kind.slots().into()]);
            }
            Instruction::Store { kind: Kind::Reference, slot } => {
                let value = state.pop_slots(1)?;
                state.set_local(slot, &value)?;
            }
            Instruction::Store { kind, slot } => {
                let value = Slot::Value(self.pop(state, ty_of(kind))?);
                state.set_local(slot, &[value, Slot::Unusable][..kind.slots().into()])?;
            }
            Instruction::Increment { slot, by } => {
                let old = value_of(self.graph, state.local(slot), Ty::I32)?;
                state.set_local(slot, &[Slot::Value(self.graph.binary_with(BinaryOp::Add, old, by.into()))])?;
            }
            Instruction::Stack(op) => {
                let (popped, order) = op.shuffle();
                let popped = state.pop_slots(popped)?;
                state.stack.extend(order.iter().map(|&index| popped[index]));
            }
            Instruction::Compare { kind, unordered } => {
                let (y, x) = (self.pop(state, ty_of(kind))?, self.pop(state, ty_of(kind))?);
                state.stack.push(Slot::Order(x, y, unordered));
            }
            Instruction::CheckCast(index) => {
                let object = state.stack.last().copied().unwrap_or(Slot::Unusable);
                self.cast(state, object, self.class_at(method, index)?)?;
            }
            Instruction::New(index) => {
                let made = self.make_instance(self.class_at(method, index)?, state)?;
                state.stack.push(made);
            }
            Instruction::InvokeDynamic(index) => {
                let made = self.make_lambda(method, index, state)?;
                state.stack.push(made);
            }
            Instruction::GetField(index) => self.get_field(method, index, false, state)?,
            Instruction::GetStatic(index) => self.get_field(method, index, true, state)?,
            Instruction::Ldc(index) => self.load_constant(method, index, state)?,
            Instruction::ArrayLoad(Element::Reference) if self.looks_up_an_object(state) => {
                let entry = self.table_entry(state)?;
                state.stack.push(entry);
            }
            Instruction::ArrayStore(element) => self.array_store(element, state)?,
            Instruction::PutField(index) => self.put_field(method, index, false, state)?,
            Instruction::PutStatic(index) => self.put_field(method, index, true, state)?,
            _ => {
                let value = self.evaluate(method, instruction, state)?;
                state.push(self.graph, value);
            }
        }
        Ok(())
    }

    fn evaluate(
        &mut self,
        method: &FoundMethod,
        instruction: &Instruction,
        state: &mut State,
    ) -> Result<Node, Rejection> {
        Ok(match *instruction {
            Instruction::Const(value) => constant(self.graph, value),
            Instruction::Arithmetic { kind, op } => {
                let op = binary_op(op);
                let y = self.pop(state, if op.is_shift() { Ty::I32 } else { ty_of(kind) })?;
                let x = self.pop(state, ty_of(kind))?;
                self.arithmetic(state, op, x, y)
            }
            Instruction::Negate(kind) => match self.pop(state, ty_of(kind))? {
                x if ty_of(kind).is_float() => self.graph.unary(UnaryOp::Negate, x),
                x => self.graph.negate(x),
            },
            Instruction::Convert { from, to } => {
                let x = self.pop(state, ty_of(from))?;
                let converted = self.graph.convert(ty_of(to.kind()), x);
                elem_of(to).map_or(converted, |elem| self.graph.narrow(elem, converted))
            }
            Instruction::ArrayLength => self.array_length(state)?,
            Instruction::ArrayLoad(element) => self.array_load(element, state)?,
            Instruction::InstanceOf(index) => {
                let object = state.pop_slots(1)?[0];
                let is_instance = self.is_instance(state, object, self.class_at(method, index)?)?;
                self.as_int(is_instance)
            }
            Instruction::MonitorEnter | Instruction::MonitorExit => return unsupported("takes a lock"),
            Instruction::Ret(_) => return unsupported("calls a `jsr` subroutine"),
            _ => return unsupported("allocates an array of several dimensions"),
        })
    }

    pub fn arithmetic(&mut self, state: &State, op: BinaryOp, x: Node, y: Node) -> Node {
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) && self.graph.ty(x).is_integer() {
            let is_zero = self.graph.compare_with(Condition::Equal, y, 0);
            self.exit_if(state, is_zero);
        }
        self.graph.binary(op, x, y)
    }

    pub fn as_int(&mut self, condition: Node) -> Node {
        let (one, zero) = (self.graph.int(1), self.graph.int(0));
        self.graph.select(condition, one, zero)
    }

    fn load_constant(&mut self, method: &FoundMethod, index: u16, state: &mut State) -> Result<(), Rejection> {
        let value = match method.class.pool.literal(index).map_err(malformed)? {
            Literal::Int(value) => Constant::Int(value),
            Literal::Long(value) => Constant::Long(value),
            Literal::Float(value) => Constant::Float(value),
            Literal::Double(value) => Constant::Double(value),
            Literal::String(_) => {
                state.stack.push(Slot::Text);
                return Ok(());
            }
            Literal::Class(_) => {
                state.stack.push(Slot::Class(self.class_at(method, index)?));
                return Ok(());
            }
            Literal::Linked => return unsupported("loads a dynamic constant"),
        };
        let value = constant(self.graph, value);
        state.push(self.graph, value);
        Ok(())
    }
}
