//! A small array that is indexed only by constants.

use hotstub_classfile::{Instruction, MAX_CELLS};
use hotstub_ir::{Elem, Rejection, Rule, Ty};
use hotstub_program::FoundMethod;

use super::{Made, Sort};
use crate::operands::{ty_of, unsupported};
use crate::pass::Pass;
use crate::state::{Slot, State, malformed, slot_count};

/// As `newarray` numbers them, from 4.
const ARRAY_TYPES: [Elem; 8] =
    [Elem::Boolean, Elem::Char, Elem::Float, Elem::Double, Elem::Byte, Elem::Short, Elem::Int, Elem::Long];

impl Pass<'_> {
    /// Says whether the instruction makes or uses such an array.
    pub fn run_on_made_array(
        &mut self,
        method: &FoundMethod,
        instruction: &Instruction,
        state: &mut State,
    ) -> Result<bool, Rejection> {
        let array = match *instruction {
            Instruction::ArrayLength => state.made_under(0),
            Instruction::ArrayLoad(_) => state.made_under(1),
            Instruction::ArrayStore(element) => state.made_under(1 + slot_count(ty_of(element.kind()))),
            _ => None,
        };
        let result = match (instruction, array) {
            (&Instruction::NewArray(code @ 4..=11), _) => {
                let elem = ARRAY_TYPES[usize::from(code) - 4];
                self.make_array(Sort::Numbers(elem), elem.ty(), state)?
            }
            (&Instruction::NewReferenceArray(index), _) => {
                self.make_array(Sort::References(self.class_at(method, index)?), Ty::Ref, state)?
            }
            (Instruction::ArrayLength, Some(array)) => {
                state.stack.pop();
                Slot::Value(self.graph.int(state.object(array)?.parts.len() as i32))
            }
            (Instruction::ArrayLoad(_), Some(array)) => state.object(array)?.parts[self.pop_position(array, state)?],
            (_, Some(array)) => return self.store_element(array, state).map(|()| true),
            _ => return Ok(false),
        };
        state.push_slot(self.graph, result);
        Ok(true)
    }

    fn store_element(&mut self, array: Made, state: &mut State) -> Result<(), Rejection> {
        let value = match state.object(array)?.sort {
            Sort::Numbers(elem) => self.pop_part(state, Some(elem))?,
            Sort::References(class) => {
                let value = self.pop_part(state, None)?;
                self.cast(state, value, class).map(|()| value)?
            }
            _ => return Err(malformed("an object is used as an array")),
        };
        let position = self.pop_position(array, state)?;
        state.store_part(array, position, value)
    }

    fn pop_small(&mut self, state: &mut State, limit: usize) -> Result<usize, Rejection> {
        let value = self.pop(state, Ty::I32)?;
        let small = self.pin(value, limit)?;
        small.map_or_else(|| unsupported("allocates an array that is long, or is indexed by a variable"), Ok)
    }

    fn make_array(&mut self, sort: Sort, ty: Ty, state: &mut State) -> Result<Slot, Rejection> {
        let (length, zero) = (self.pop_small(state, MAX_CELLS as usize + 1)?, self.graph.constant(ty, 0));
        self.graph.record(Rule::CellsAsVariables);
        state.make(sort, vec![Slot::Value(zero); length])
    }

    /// Pops the index and the array.
    fn pop_position(&mut self, array: Made, state: &mut State) -> Result<usize, Rejection> {
        let position = self.pop_small(state, state.object(array)?.parts.len())?;
        state.stack.pop();
        Ok(position)
    }
}
