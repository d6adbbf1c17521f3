//! A rough interpretation of one iteration, to tell walking an array from walking objects.

use hotstub_classfile::{Element, Instruction, InvokeKind, Kind, MethodType, Type};

use super::calls::{is_arithmetic, moves_a_cursor};
use super::liveness::Written;
use super::{ClassPool, Local};
use crate::Skip;

/// What one stack slot or local holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Value {
    /// The same in every iteration, as far as is known. For an object, the local that it was reached from.
    Fixed(Option<u16>),
    /// Computed from elements, or by a call.
    VaryingNumber,
    /// Computed from a number that the loop carries, so it may be an index.
    Cursor,
    VaryingObject,
}

const UNKNOWN: Value = Value::Fixed(None);

/// Something that may read or write an element.
#[derive(Debug, Clone, Copy)]
pub(super) struct Access {
    /// The local that leads to the data.
    pub holder: Option<u16>,
}

#[derive(Debug, Clone)]
pub(super) struct State {
    stack: Vec<Value>,
    /// The variables of [`Written`].
    locals: Vec<Value>,
}

impl Value {
    fn holder(self) -> Option<u16> {
        if let Self::Fixed(holder) = self { holder } else { None }
    }
}

impl State {
    pub fn at_header(written: &Written) -> Self {
        let initial = |local: &Local| match local.kind {
            Kind::Reference => Value::Fixed(Some(local.slot)),
            _ => Value::Cursor,
        };
        Self { stack: Vec::new(), locals: written.locals().iter().map(initial).collect() }
    }

    pub fn merge(&mut self, other: &Self) {
        let pairs = self.stack.iter_mut().zip(&other.stack).chain(self.locals.iter_mut().zip(&other.locals));
        pairs.for_each(|(mine, theirs)| *mine = (*mine).max(*theirs));
    }

    pub fn step(
        &mut self,
        instruction: &Instruction,
        pool: &ClassPool<'_>,
        written: &Written,
    ) -> Result<Option<Access>, Skip> {
        let (pops, pushes) = instruction.stack_effect(pool)?;
        let base = self.stack.len().checked_sub(pops).ok_or(Skip::InsideExpression)?;
        let operands = &self.stack[base..];
        let (result, access) = match *instruction {
            Instruction::Stack(op) => {
                op.shuffle().1.iter().for_each(|&from| self.stack.push(self.stack[base + from]));
                self.stack.drain(base..base + pops);
                return Ok(None);
            }
            Instruction::Load { kind, slot } => {
                let unwritten = Value::Fixed((kind == Kind::Reference).then_some(slot));
                (written.position(Local { slot, kind }).map_or(unwritten, |position| self.locals[position]), None)
            }
            Instruction::Store { kind, slot } => {
                if let Some(position) = written.position(Local { slot, kind }) {
                    self.locals[position] = operands[0];
                }
                (UNKNOWN, None)
            }
            _ if operands.contains(&Value::VaryingObject) => return Err(Skip::ObjectPerIteration),
            _ => evaluate(instruction, operands, pool, written)?,
        };
        self.stack.truncate(base);
        self.stack.resize(base + pushes, result);
        Ok(access)
    }
}

/// The result of an instruction whose operands include no varying object.
fn evaluate(
    instruction: &Instruction,
    operands: &[Value],
    pool: &ClassPool<'_>,
    written: &Written,
) -> Result<(Value, Option<Access>), Skip> {
    let number = operands.iter().copied().filter(|it| !matches!(it, Value::Fixed(_))).max().unwrap_or(UNKNOWN);
    let varies = number != UNKNOWN;
    let holder = operands.iter().find_map(|operand| operand.holder());
    let object = if varies { Value::VaryingObject } else { Value::Fixed(holder) };
    Ok(match *instruction {
        Instruction::ArrayLoad(Element::Reference) | Instruction::CheckCast(_) => (object, None),
        Instruction::ArrayLoad(_) | Instruction::ArrayStore(_) => (Value::VaryingNumber, Some(Access { holder })),
        Instruction::GetField(index) | Instruction::GetStatic(index) if written.has_field(index) => {
            (if holds_reference(pool, index)? { object } else { Value::Cursor }, None)
        }
        Instruction::GetField(index) | Instruction::GetStatic(index) => {
            (if holds_reference(pool, index)? { object } else { UNKNOWN }, None)
        }
        Instruction::Invoke { kind, index } => {
            let callee = pool.member(index)?;
            if is_arithmetic(&callee.class) {
                return Ok((number, None));
            }
            let method = MethodType::parse(&callee.descriptor)?;
            let has_receiver = kind != InvokeKind::Static;
            let reaches_object = has_receiver || method.parameters.iter().any(|parameter| !parameter.is_primitive());
            let accesses = reaches_object && may_access_element(&callee.name, &method, number == Value::Cursor);
            let result = match &method.result {
                Some(Type::Object(_) | Type::Array(_)) if callee.name.starts_with("next") => Value::VaryingObject,
                // A method such as `ByteBuffer.put` returns its receiver.
                Some(Type::Object(class)) if has_receiver && *class == callee.class => operands[0],
                Some(Type::Object(_) | Type::Array(_)) => object,
                _ if accesses => Value::VaryingNumber,
                _ => number,
            };
            (result, accesses.then_some(Access { holder }))
        }
        _ => (number, None),
    })
}

pub(super) fn holds_reference(pool: &ClassPool<'_>, field: u16) -> Result<bool, Skip> {
    Ok(Kind::of_descriptor(pool.raw_descriptor(field)?) == Kind::Reference)
}

/// Whether a primitive goes in or out, besides an index or a cursor to say where.
fn may_access_element(name: &str, method: &MethodType, takes_cursor: bool) -> bool {
    let takes_index = takes_cursor && method.parameters.iter().any(|it| matches!(it, Type::Int | Type::Long));
    let primitives = method.parameters.iter().chain(&method.result).filter(|it| it.is_primitive()).count();
    (takes_index && primitives >= 2) || (moves_a_cursor(name) && primitives >= 1)
}
