//! Shows a loop much as Java would.

use std::fmt::{self, Display, Formatter};

use super::library::FUNCTIONS;
use super::parse::INFIX;
use super::{Expression, Form, Loop, Size, Statement, Type, Value};

impl Display for Value {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.ty() {
            Type::Long => write!(out, "{}L", self.bits()),
            Type::Float => write!(out, "{:?}f", self.real() as f32),
            Type::Double => write!(out, "{:?}", self.real()),
            _ => write!(out, "{}", self.bits()),
        }
    }
}

impl Display for Expression {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let operands: Vec<String> = self.operands.iter().map(Expression::to_string).collect();
        match self.form {
            Form::Constant(value) => write!(out, "{value}"),
            Form::Variable(variable) => write!(out, "v{variable}"),
            Form::Length(sequence) => write!(out, "a{sequence}.length"),
            Form::Load(sequence) => write!(out, "a{sequence}[{}]", operands[0]),
            Form::Cast(ty) => write!(out, "({}) {}", ty.name(), operands[0]),
            Form::Negate => write!(out, "-({})", operands[0]),
            Form::Not => write!(out, "!{}", operands[0]),
            Form::Choose => write!(out, "({} ? {} : {})", operands[0], operands[1], operands[2]),
            Form::Call(function, overload) => {
                let (class, method) = FUNCTIONS[function].member(overload);
                write!(out, "{class}.{method}({})", operands.join(", "))
            }
            infix => {
                let (symbol, ..) = INFIX.iter().find(|&&(.., form)| form == infix).expect("an infix operator");
                write!(out, "({} {symbol} {})", operands[0], operands[1])
            }
        }
    }
}

fn write_block(out: &mut Formatter, block: &[Statement], indent: usize) -> fmt::Result {
    for statement in block {
        write!(out, "{:indent$}", "")?;
        match statement {
            Statement::Assign(variable, value) => writeln!(out, "v{variable} = {value};")?,
            Statement::Store(sequence, index, value) => writeln!(out, "a{sequence}[{index}] = {value};")?,
            Statement::Break => writeln!(out, "break;")?,
            Statement::Pick(sequence, index) => writeln!(out, "a{sequence} = rows{sequence}[{index}];")?,
            Statement::Loop(body) => {
                writeln!(out, "while (true) {{")?;
                write_block(out, body, indent + 4)?;
                writeln!(out, "{:indent$}}}", "")?;
            }
            Statement::If(condition, then, otherwise) => {
                writeln!(out, "if ({condition}) {{")?;
                write_block(out, then, indent + 4)?;
                if !otherwise.is_empty() {
                    writeln!(out, "{:indent$}}} else {{", "")?;
                    write_block(out, otherwise, indent + 4)?;
                }
                writeln!(out, "{:indent$}}}", "")?;
            }
        }
    }
    Ok(())
}

impl Display for Loop {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for (number, variable) in self.variables.iter().enumerate() {
            let place = if variable.is_field {
                "static "
            } else if variable.is_in_cell {
                "cell "
            } else {
                ""
            };
            write!(out, "{place}{} v{number}; ", variable.ty.name())?;
        }
        for (number, sequence) in self.sequences.iter().enumerate() {
            let length = if let Size::Table(length) = sequence.size { length.to_string() } else { String::new() };
            write!(out, "\n{}[{length}] a{number}; // {:?}", sequence.element.name(), sequence.holder)?;
        }
        writeln!(out, "\nwhile (true) {{")?;
        write_block(out, &self.body, 4)?;
        writeln!(out, "}}")
    }
}
