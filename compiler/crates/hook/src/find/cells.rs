//! Small arrays that a method makes for a few values.

use hotstub_classfile::{Constant, ControlFlow, Instruction, Kind, MAX_CELLS};

use crate::Variable;

fn is_small_length(instruction: &Instruction) -> bool {
    matches!(instruction, Instruction::Const(Constant::Int(1..=MAX_CELLS)))
}

/// Whether the variable only ever gets such an array, and is always followed by a constant index.
pub(super) fn is_private(graph: &ControlFlow, variable: Variable) -> bool {
    let (code, mut is_made) = (graph.decoded(), false);
    let at = |position: usize| code.get(position).map(|(_, instruction)| instruction);
    let keeps_it_private = |(position, (_, instruction)): (usize, &(u32, Instruction))| {
        if Variable::written_by(instruction) == Some(variable) {
            is_made = true;
            matches!(at(position.wrapping_sub(1)), Some(Instruction::NewArray(_)))
                && at(position.wrapping_sub(2)).is_some_and(is_small_length)
        } else {
            Variable::read_by(instruction) != Some(variable)
                || matches!(at(position + 1), Some(Instruction::Const(Constant::Int(_))))
        }
    };
    variable.kind == Kind::Reference && code.iter().enumerate().all(keeps_it_private) && is_made
}
