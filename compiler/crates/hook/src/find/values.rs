//! A rough interpretation of one iteration, to tell walking an array from walking objects.

use hotstub_classfile::{Element, Instruction, InvokeKind, Kind, MethodType, Type};

use super::ClassPool;
use super::calls::{is_arithmetic, moves_a_cursor, returns_its_buffer};
use super::filter::Unlikely;
use super::liveness::Written;
use crate::{Skip, Variable};

/// What one stack slot or local holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Value {
    /// The same in every iteration, as far as is known.
    Fixed,
    /// Computed from elements, or by a call.
    VaryingNumber,
    /// Computed from a number that the loop carries, so it may be an index.
    Cursor,
    /// An object that was looked up by data. A stub can tell whether it is null.
    TableEntry,
    VaryingObject,
}

#[derive(Debug, Clone)]
pub(super) struct State {
    stack: Vec<Value>,
    /// The variables of [`Written`].
    locals: Vec<Value>,
}

impl State {
    pub fn at_header(written: &Written) -> Self {
        let initial = |local: &Variable| match local.kind {
            Kind::Reference => Value::Fixed,
            _ => Value::Cursor,
        };
        Self { stack: Vec::new(), locals: written.locals().iter().map(initial).collect() }
    }

    pub fn merge(&mut self, other: &Self) {
        let pairs = self.stack.iter_mut().zip(&other.stack).chain(self.locals.iter_mut().zip(&other.locals));
        pairs.for_each(|(mine, theirs)| *mine = (*mine).max(*theirs));
    }

    /// Returns whether the instruction may read or write an element.
    pub fn step(
        &mut self,
        instruction: &Instruction,
        pool: &ClassPool<'_>,
        written: &Written,
    ) -> Result<bool, Unlikely> {
        let (pops, pushes) = instruction.stack_effect(pool)?;
        let base = self.stack.len().checked_sub(pops).ok_or(Unlikely)?;
        let operands = &self.stack[base..];
        let (result, access) = match *instruction {
            Instruction::Stack(op) => {
                op.shuffle().1.iter().for_each(|&from| self.stack.push(self.stack[base + from]));
                self.stack.drain(base..base + pops);
                return Ok(false);
            }
            Instruction::Load { kind, slot } => (
                written.position(Variable { slot, kind }).map_or(Value::Fixed, |position| self.locals[position]),
                false,
            ),
            Instruction::Store { kind, slot } => {
                if let Some(position) = written.position(Variable { slot, kind }) {
                    self.locals[position] = operands[0];
                }
                (Value::Fixed, false)
            }
            Instruction::IfNull { .. } if operands == [Value::TableEntry] => (Value::Fixed, false),
            _ if operands.iter().any(|&operand| operand >= Value::TableEntry) => return Err(Unlikely),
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
) -> Result<(Value, bool), Skip> {
    let number = operands.iter().copied().max().unwrap_or(Value::Fixed);
    let varies = number != Value::Fixed;
    let object = if varies { Value::VaryingObject } else { Value::Fixed };
    Ok(match *instruction {
        Instruction::ArrayLoad(Element::Reference) if number == Value::VaryingNumber => (Value::TableEntry, false),
        Instruction::ArrayLoad(Element::Reference) => (object, false),
        Instruction::CheckCast(_) => (number, false),
        Instruction::ArrayLoad(_) | Instruction::ArrayStore(_) => (Value::VaryingNumber, true),
        Instruction::GetField(index) | Instruction::GetStatic(index) if written.has_field(index) => {
            (if holds_reference(pool, index)? { object } else { Value::Cursor }, false)
        }
        Instruction::GetField(index) | Instruction::GetStatic(index) => {
            (if holds_reference(pool, index)? { object } else { Value::Fixed }, false)
        }
        Instruction::Invoke { kind, index } => {
            let callee = pool.member(index)?;
            if is_arithmetic(&callee.class) {
                return Ok((number, false));
            }
            let method = MethodType::parse(&callee.descriptor)?;
            let has_receiver = kind != InvokeKind::Static;
            let reaches_object = has_receiver || method.parameters.iter().any(|parameter| !parameter.is_primitive());
            let accesses = reaches_object && may_access_element(&callee.name, &method, number == Value::Cursor);
            let result = match &method.result {
                Some(Type::Object(_) | Type::Array(_)) if callee.name.starts_with("next") => Value::VaryingObject,
                // A function of a box mostly gives a box, which a stub keeps as its number.
                Some(Type::Object(_))
                    if callee.name == "apply" && method.parameters.iter().all(|it| !it.is_primitive()) =>
                {
                    number
                }
                // A method such as `ByteBuffer.put` returns its receiver.
                Some(Type::Object(class)) if has_receiver && *class == callee.class => operands[0],
                Some(_) if returns_its_buffer(&callee) => operands[operands.len() - 1],
                Some(Type::Object(_) | Type::Array(_)) => object,
                _ if accesses => Value::VaryingNumber,
                _ => number,
            };
            (result, accesses)
        }
        _ => (number, false),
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
