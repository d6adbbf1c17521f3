//! Runs a loop as it was written, one operator at a time.

use crate::inputs::{Inputs, Window};
use crate::language::library::{FUNCTIONS, fma};
use crate::language::{Expression, Form, Holder, Loop, Role, Statement, Type, Value};

/// Of inner loops, which is more than a call of a kernel can afford.
const MAX_PASSES: u32 = 1 << 23;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Breaks,
    /// Or does something else that a stub must leave to Java.
    Throws,
    /// It shows the bits of a NaN, so any outcome is right. Or it takes too long to tell.
    Unspecified,
}

/// Changes the variables and the memories of `inputs`. A stop comes with the number of its iteration.
pub fn run(source: &Loop, inputs: &mut Inputs, iterations: u32) -> Result<(), (u32, Stop)> {
    Oracle::new(source, inputs, MAX_PASSES).run(iterations)
}

/// For each memory, how many of its bytes the loop needs to run to its end.
pub fn reach(source: &Loop, mut inputs: Inputs) -> Vec<usize> {
    let mut oracle = Oracle::new(source, &mut inputs, MAX_PASSES / 100);
    let _ = oracle.run(MAX_PASSES / 100);
    oracle.reached
}

/// Whether anything could tell what a variable held at the start of an iteration.
pub fn is_live(source: &Loop, variable: usize) -> bool {
    let declared = source.variables[variable];
    declared.is_field || is_live_before(&source.body, variable, declared.role != Role::Temporary, false)
}

fn is_live_before(block: &[Statement], variable: usize, after_loop: bool, after_block: bool) -> bool {
    fn reads(expression: &Expression, variable: usize) -> bool {
        expression.form == Form::Variable(variable) || expression.operands.iter().any(|it| reads(it, variable))
    }
    block.iter().rev().fold(after_block, |after, statement| match statement {
        Statement::Assign(assigned, value) => reads(value, variable) || after && *assigned != variable,
        Statement::Store(_, index, value) => reads(index, variable) || reads(value, variable) || after,
        Statement::If(condition, then, otherwise) => {
            reads(condition, variable)
                || [then, otherwise].iter().any(|arm| is_live_before(arm, variable, after_loop, after))
        }
        Statement::Pick(_, index) => reads(index, variable) || after,
        // What a later pass reads, the first one can too.
        Statement::Loop(body) => is_live_before(body, variable, after, false),
        Statement::Break => after_loop,
    })
}

/// Its methods give `None` where the loop throws, or stops for the reason that they have then noted.
struct Oracle<'a> {
    source: &'a Loop,
    inputs: &'a mut Inputs,
    stop: Stop,
    passes_left: u32,
    reached: Vec<usize>,
}

impl<'a> Oracle<'a> {
    fn new(source: &'a Loop, inputs: &'a mut Inputs, passes_left: u32) -> Self {
        Self { reached: vec![0; inputs.memories.len()], source, inputs, stop: Stop::Throws, passes_left }
    }

    fn run(&mut self, iterations: u32) -> Result<(), (u32, Stop)> {
        (0..iterations).try_for_each(|iteration| self.block(&self.source.body).ok_or((iteration, self.stop)))
    }

    fn inner_loop(&mut self, body: &[Statement]) -> Option<()> {
        while self.block(body).is_some() {
            self.passes_left = self.passes_left.checked_sub(1).or_else(|| self.stop(Stop::Unspecified))?;
        }
        (self.stop == Stop::Breaks).then(|| self.stop = Stop::Throws)
    }

    fn stop<T>(&mut self, why: Stop) -> Option<T> {
        self.stop = why;
        None
    }

    fn block(&mut self, block: &[Statement]) -> Option<()> {
        for statement in block {
            match statement {
                Statement::Assign(variable, value) => self.inputs.variables[*variable] = self.value(value)?,
                Statement::Store(sequence, index, value) => {
                    let ((window, start), value) = (self.locate(*sequence, index)?, self.value(value)?);
                    let memory = &mut self.inputs.memories[window.memory];
                    if window.is_read_only {
                        return self.stop(Stop::Throws);
                    }
                    if value.is_nan() && memory.element != Some(value.ty()) {
                        return self.stop(Stop::Unspecified);
                    }
                    window.write(&mut memory.bytes[start..], value);
                }
                Statement::If(condition, then, otherwise) => {
                    let arm = if self.holds(condition)? { then } else { otherwise };
                    if !arm.is_empty() {
                        self.block(arm)?;
                    }
                }
                Statement::Loop(body) => self.inner_loop(body)?,
                Statement::Pick(sequence, index) => {
                    let index = usize::try_from(self.value(index)?.bits()).ok()?;
                    self.inputs.windows[*sequence] =
                        *self.inputs.matrices[self.inputs.matrix_of[*sequence]?].get(index)?;
                }
                Statement::Break => return self.stop(Stop::Breaks),
            }
        }
        Some(())
    }

    /// The bytes from one index to the next.
    fn pitch(&self, sequence: usize, window: Window) -> i32 {
        if window.is_latin1 { 1 } else { self.source.sequences[sequence].pitch() }
    }

    /// Where in its memory an element starts.
    #[inline(always)]
    fn locate(&mut self, sequence: usize, index: &Expression) -> Option<(Window, usize)> {
        let (index, window) = (self.value(index)?.bits(), self.inputs.windows[sequence]?);
        let mut offset = index * i64::from(self.pitch(sequence, window));
        if matches!(self.source.sequences[sequence].holder, Holder::Buffer { .. } | Holder::View) {
            // Their callers scale the index in an `int`.
            offset = (offset as i32).into();
        }
        let offset = usize::try_from(offset).ok().filter(|offset| offset + window.width() <= window.length)?;
        self.reached[window.memory] = self.reached[window.memory].max(window.start + offset + window.width());
        Some((window, window.start + offset))
    }

    fn holds(&mut self, condition: &Expression) -> Option<bool> {
        Some(self.value(condition)?.bits() != 0)
    }

    #[inline(always)]
    fn value(&mut self, expression: &Expression) -> Option<Value> {
        match expression.form {
            Form::Constant(value) => Some(value),
            Form::Variable(variable) => Some(self.inputs.variables[variable]),
            _ => self.compute(expression),
        }
    }

    fn compute(&mut self, expression: &Expression) -> Option<Value> {
        let (operands, truth) = (&expression.operands, |holds: bool| Value::int(holds.into()));
        Some(match expression.form {
            Form::Constant(_) | Form::Variable(_) => self.value(expression)?,
            Form::Length(sequence) => {
                let window = self.inputs.windows[sequence]?;
                Value::int(window.length as i32 / self.pitch(sequence, window))
            }
            Form::Load(sequence) => {
                let (window, start) = self.locate(sequence, &operands[0])?;
                window.read(&self.inputs.memories[window.memory].bytes[start..])
            }
            Form::Cast(ty) => self.value(&operands[0])?.cast(ty),
            Form::Negate => self.value(&operands[0])?.negated(),
            Form::Arithmetic(op) => self.value(&operands[0])?.apply(op, self.value(&operands[1])?)?,
            Form::Compare(condition) => truth(self.value(&operands[0])?.is(condition, self.value(&operands[1])?)),
            Form::Not => truth(!self.holds(&operands[0])?),
            Form::AndAlso => truth(self.holds(&operands[0])? && self.holds(&operands[1])?),
            Form::OrElse => truth(self.holds(&operands[0])? || self.holds(&operands[1])?),
            Form::Choose => {
                let chosen = if self.holds(&operands[0])? { 1 } else { 2 };
                self.value(&operands[chosen])?
            }
            Form::Call(function, overload) => self.call(function, overload, operands)?,
        })
    }

    fn call(&mut self, function: usize, overload: Type, arguments: &[Expression]) -> Option<Value> {
        let (function, first) = (&FUNCTIONS[function], self.value(&arguments[0])?);
        let second = arguments.get(1).map_or(Some(Value::int(0)), |argument| self.value(argument))?;
        if let Some(third) = arguments.get(2) {
            return Some(fma(first, second, self.value(third)?));
        }
        if first.is_nan() && function.shows_raw_bits() {
            return self.stop(Stop::Unspecified);
        }
        Some((function.apply)(first, second)?.cast(function.result(overload)))
    }
}
