//! A small array that an iteration makes and indexes only by constants is a few variables.
//!
//! Exact, since its slot has no value that any other instruction could use. So nothing else gets to see the array, or
//! whether it was made.

use hotstub_classfile::{Instruction, MAX_CELLS};
use hotstub_ir::{Elem, Rejection, Rule};

use crate::operands::{ty_of, unsupported};
use crate::pass::Pass;
use crate::state::{Slot, State, slot_count};

/// As `newarray` numbers them, from 4.
const ARRAY_TYPES: [Elem; 8] =
    [Elem::Boolean, Elem::Char, Elem::Float, Elem::Double, Elem::Byte, Elem::Short, Elem::Int, Elem::Long];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cells {
    first: u32,
    length: u32,
    elem: Elem,
}

/// The array that is so many slots under the top of the stack.
fn cells_under(state: &State, depth: usize) -> Option<Cells> {
    if let Some(&Slot::Cells(cells)) = state.stack.iter().rev().nth(depth) { Some(cells) } else { None }
}

impl Pass<'_> {
    /// Says whether the instruction makes or uses such an array.
    pub fn run_on_cells(&mut self, instruction: &Instruction, state: &mut State) -> Result<bool, Rejection> {
        let cells = match *instruction {
            Instruction::ArrayLength => cells_under(state, 0),
            Instruction::ArrayLoad(_) => cells_under(state, 1),
            Instruction::ArrayStore(element) => cells_under(state, 1 + slot_count(ty_of(element.kind()))),
            _ => None,
        };
        match (instruction, cells) {
            (&Instruction::NewArray(code @ 4..=11), _) => self.make_cells(ARRAY_TYPES[usize::from(code) - 4], state)?,
            (Instruction::ArrayLength, Some(cells)) => {
                state.stack.pop();
                let length = self.graph.int(cells.length as i32);
                state.push(self.graph, length);
            }
            (Instruction::ArrayLoad(_), Some(cells)) => {
                let number = self.pop_cell(cells, state)?;
                state.push(self.graph, state.cells[&number]);
            }
            (_, Some(cells)) => {
                let (value, number) = (self.pop(state, cells.elem.ty())?, self.pop_cell(cells, state)?);
                state.cells.insert(number, self.graph.narrow(cells.elem, value));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn pop_constant(&mut self, state: &mut State, range: std::ops::Range<i64>) -> Result<u32, Rejection> {
        let value = self.pop(state, hotstub_ir::Ty::I32)?;
        let constant = self.graph.as_constant(value).filter(|it| range.contains(it));
        constant.map_or_else(|| unsupported("allocates an object"), |it| Ok(it as u32))
    }

    fn make_cells(&mut self, elem: Elem, state: &mut State) -> Result<(), Rejection> {
        let (first, length) = (self.findings.tree.cell_count, self.pop_constant(state, 1..i64::from(MAX_CELLS) + 1)?);
        self.findings.tree.cell_count += length;
        let zero = self.graph.constant(elem.ty(), 0);
        state.cells.extend((first..first + length).map(|number| (number, zero)));
        state.stack.push(self.graph.by(Rule::CellsAsVariables, Slot::Cells(Cells { first, length, elem })));
        Ok(())
    }

    /// Pops the index and the array.
    fn pop_cell(&mut self, cells: Cells, state: &mut State) -> Result<u32, Rejection> {
        let index = self.pop_constant(state, 0..cells.length.into())?;
        state.stack.pop();
        Ok(cells.first + index)
    }
}
