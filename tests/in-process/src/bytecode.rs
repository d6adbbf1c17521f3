//! Compiles a loop to a class file, much as javac would. No verifier sees it, so it has no frames, and its limit on
//! the stack is too high.

use hotstub_classfile::write::{Assembler, ClassBuilder, Label};
use hotstub_classfile::{AccessFlags, Constant, Element, Instruction, Kind, StackOp, Unordered};

use crate::jdk;
use crate::language::library::FUNCTIONS;
use crate::language::{Condition, Expression, Form, Holder, Loop, Operator, Role, Statement, Type, Value, promoted};
use crate::oracle::is_live;

pub const CLASS: &str = "Generated";

/// What a local holds. Each is a parameter of the loop's method.
#[derive(Clone, Copy, PartialEq)]
pub enum Local {
    Variable(usize),
    Sequence(usize),
    /// The `VarHandle` or the `Unsafe` through which a sequence is reached, or the array that it is a row of.
    Accessor(usize),
}

/// By slot. A `long` or a `double` is there twice.
pub fn locals(source: &Loop) -> Vec<Local> {
    let mut locals = Vec::new();
    for (number, variable) in source.variables.iter().enumerate().filter(|(_, variable)| !variable.is_field) {
        locals.extend(std::iter::repeat_n(Local::Variable(number), kind(variable.ty).slots().into()));
    }
    for (number, sequence) in source.sequences.iter().enumerate() {
        locals.push(Local::Sequence(number));
        locals.extend(
            matches!(sequence.holder, Holder::View | Holder::Unsafe | Holder::Row).then_some(Local::Accessor(number)),
        );
    }
    locals
}

pub fn field_name(variable: usize) -> String {
    format!("v{variable}")
}

pub fn variable_of_field(name: &str) -> Option<usize> {
    name.strip_prefix('v')?.parse().ok()
}

pub fn class_file(source: &Loop) -> hotstub_classfile::Result<Vec<u8>> {
    let mut class = ClassBuilder::new(AccessFlags::FINAL, CLASS, "java/lang/Object");
    for (number, variable) in source.variables.iter().enumerate().filter(|(_, variable)| variable.is_field) {
        class.field(AccessFlags::STATIC, &field_name(number), &variable.ty.descriptor().to_string(), &[])?;
    }
    let mut code = class.code();
    let (header, end) = (code.label(), code.label());
    let mut writer = Writer { source, locals: locals(source), code, end, uses_cells: false };
    writer.code.mark(header);
    writer.iteration();
    writer.code.goto(header).mark(end);
    writer.keep_variables_alive();
    writer.code.emit(Instruction::Return(None));

    let Writer { mut locals, code, .. } = writer;
    locals.dedup();
    let parameters = locals.iter().map(|local| match *local {
        Local::Variable(number) => source.variables[number].ty.descriptor().to_string(),
        _ => "Ljava/lang/Object;".into(),
    });
    let (descriptor, code) = (format!("({})V", String::from_iter(parameters)), code.finish()?);
    class.method(AccessFlags::STATIC, "loop", &descriptor, &[], Some(code))?;
    class.finish()
}

fn element(ty: Type) -> Element {
    use Element::*;
    [Byte, Byte, Char, Short, Int, Long, Float, Double][ty as usize]
}

fn kind(ty: Type) -> Kind {
    element(ty).kind()
}

struct Writer<'a> {
    source: &'a Loop,
    locals: Vec<Local>,
    code: Assembler<'a>,
    end: Label,
    uses_cells: bool,
}

impl Writer<'_> {
    fn slot(&self, local: Local) -> u16 {
        self.locals.iter().position(|&known| known == local).expect("every local is declared") as u16
    }

    /// The slot of a variable's array, after all parameters.
    fn cell_slot(&self, number: usize) -> u16 {
        (self.locals.len() + number) as u16
    }

    fn is_in_cell(&self, number: usize) -> bool {
        self.uses_cells && self.source.variables[number].is_in_cell
    }

    /// A variable is the second element of its array, and is copied there and back if it lives through the header.
    fn iteration(&mut self) {
        let source = self.source;
        let in_cells = Vec::from_iter(source.variables.iter().enumerate().filter(|(_, it)| it.is_in_cell));
        for &(number, variable) in &in_cells {
            const ARRAY_TYPES: [u8; 8] = [4, 8, 5, 9, 10, 11, 6, 7];
            let slot = self.cell_slot(number);
            self.code
                .int(2)
                .emit(Instruction::NewArray(ARRAY_TYPES[variable.ty as usize]))
                .store(Kind::Reference, slot);
            if is_live(source, number) {
                self.assign_cell(number, &Form::Variable(number).of([]));
            }
        }
        self.uses_cells = true;
        self.block(&source.body);
        for (number, variable) in in_cells.into_iter().filter(|&(number, _)| is_live(source, number)) {
            self.push(&Form::Variable(number).of([]));
            self.code.store(kind(variable.ty), self.slot(Local::Variable(number)));
        }
    }

    fn assign_cell(&mut self, number: usize, value: &Expression) {
        self.code.load(Kind::Reference, self.cell_slot(number)).int(1);
        self.push(value);
        self.code.emit(Instruction::ArrayStore(element(self.source.variables[number].ty)));
    }

    fn keep_variables_alive(&mut self) {
        for (number, variable) in self.source.variables.iter().enumerate() {
            if !variable.is_field && variable.role != Role::Temporary {
                self.push(&Form::Variable(number).of([]));
                self.code.emit(Instruction::Stack(if variable.ty.size() == 8 { StackOp::Pop2 } else { StackOp::Pop }));
            }
        }
    }

    fn block(&mut self, block: &[Statement]) {
        for statement in block {
            match statement {
                Statement::Assign(variable, value) => self.assign(*variable, value),
                Statement::Store(sequence, index, value) => self.access(*sequence, index, Some(value)),
                Statement::If(condition, then, otherwise) if then == &[Statement::Break] && otherwise.is_empty() => {
                    self.branch(condition, true, self.end);
                }
                Statement::If(condition, then, otherwise) if otherwise.is_empty() => {
                    let after = self.code.label();
                    self.branch(condition, false, after);
                    self.block(then);
                    self.code.mark(after);
                }
                Statement::If(condition, then, otherwise) => {
                    self.either(condition, |writer, holds| writer.block(if holds { then } else { otherwise }));
                }
                Statement::Loop(body) => {
                    let (header, end) = (self.code.label(), self.code.label());
                    let outer = std::mem::replace(&mut self.end, end);
                    // Two loops with one header would be one loop.
                    self.code.emit(Instruction::Nop).mark(header);
                    self.block(body);
                    self.code.goto(header).mark(end);
                    self.end = outer;
                }
                Statement::Pick(sequence, index) => {
                    self.code.load(Kind::Reference, self.slot(Local::Accessor(*sequence)));
                    self.push(index);
                    let row = self.slot(Local::Sequence(*sequence));
                    self.code.emit(Instruction::ArrayLoad(Element::Reference)).store(Kind::Reference, row);
                }
                Statement::Break => _ = self.code.goto(self.end),
            }
        }
    }

    fn assign(&mut self, number: usize, value: &Expression) {
        let variable = self.source.variables[number];
        if self.is_in_cell(number) {
            return self.assign_cell(number, value);
        }
        if variable.is_field {
            self.push(value);
            self.code.put_static(CLASS, &field_name(number), &variable.ty.descriptor().to_string());
            return;
        }
        let slot = self.slot(Local::Variable(number));
        if let (Form::Arithmetic(Operator::Add), [x, y]) = (value.form, &value.operands[..])
            && let (Form::Constant(by), Type::Int) = (y.form, variable.ty)
            && let (Ok(by), true) = (i16::try_from(by.bits()), x.form == Form::Variable(number))
        {
            self.code.emit(Instruction::Increment { slot, by });
        } else {
            self.push(value);
            self.code.store(kind(variable.ty), slot);
        }
    }

    fn either(&mut self, condition: &Expression, mut arm: impl FnMut(&mut Self, bool)) {
        let (otherwise, after) = (self.code.label(), self.code.label());
        self.branch(condition, false, otherwise);
        arm(self, true);
        self.code.goto(after).mark(otherwise);
        arm(self, false);
        self.code.mark(after);
    }

    /// Goes to `target` if the condition is as `when` says.
    fn branch(&mut self, condition: &Expression, when: bool, target: Label) {
        match (condition.form, &condition.operands[..]) {
            (Form::Not, [inner]) => self.branch(inner, !when, target),
            (Form::AndAlso | Form::OrElse, [first, second]) => {
                let (decisive, after) = (condition.form == Form::OrElse, self.code.label());
                self.branch(first, decisive, if decisive == when { target } else { after });
                self.branch(second, when, target);
                self.code.mark(after);
            }
            (Form::Compare(written), [x, y]) => {
                let (kind, tested) = (kind(self.source.type_of(x)), if when { written } else { written.negated() });
                self.push(x);
                if y.form != Form::Constant(Value::int(0)) {
                    self.push(y);
                    if kind == Kind::Int {
                        self.code.if_compare(tested, target);
                        return;
                    }
                    let nan_is_greater = kind != Kind::Long && matches!(written, Condition::Lt | Condition::Le);
                    let unordered = if nan_is_greater { Unordered::Greater } else { Unordered::Less };
                    self.code.emit(Instruction::Compare { kind, unordered });
                }
                self.code.if_zero(tested, target);
            }
            _ => {
                self.push(condition);
                self.code.if_zero(if when { Condition::Ne } else { Condition::Eq }, target);
            }
        }
    }

    fn push(&mut self, expression: &Expression) {
        let Expression { form, operands } = expression;
        if matches!(form, Form::Cast(_) | Form::Negate | Form::Arithmetic(_) | Form::Call(..)) {
            operands.iter().for_each(|operand| self.push(operand));
        }
        let kind = kind(self.source.type_of(expression));
        match *form {
            Form::Constant(value) => self.constant(value),
            Form::Variable(number) if self.source.variables[number].is_field => {
                let descriptor = self.source.variables[number].ty.descriptor().to_string();
                self.code.get_static(CLASS, &field_name(number), &descriptor);
            }
            Form::Variable(number) if self.is_in_cell(number) => {
                let load = Instruction::ArrayLoad(element(self.source.variables[number].ty));
                self.code.load(Kind::Reference, self.cell_slot(number)).int(1).emit(load);
            }
            Form::Variable(number) => _ = self.code.load(kind, self.slot(Local::Variable(number))),
            Form::Length(sequence) => self.length(sequence),
            Form::Load(sequence) => self.access(sequence, &operands[0], None),
            Form::Cast(to) => self.cast(self.source.type_of(&operands[0]), to),
            Form::Negate => _ = self.code.emit(Instruction::Negate(kind)),
            Form::Arithmetic(op) => _ = self.code.emit(Instruction::Arithmetic { kind, op }),
            Form::Compare(_) | Form::Not | Form::AndAlso | Form::OrElse => {
                self.either(expression, |writer, holds| _ = writer.code.int(holds.into()));
            }
            Form::Choose => self.either(&operands[0], |writer, holds| writer.push(&operands[2 - usize::from(holds)])),
            Form::Call(function, overload) => {
                let (class, method) = FUNCTIONS[function].member(overload);
                let class = format!("java/{}/{class}", if class == "Objects" { "util" } else { "lang" });
                self.code.invoke_static(&class, method, &FUNCTIONS[function].descriptor(overload));
            }
        }
    }

    fn constant(&mut self, value: Value) {
        self.code.constant(match value.ty() {
            Type::Long => Constant::Long(value.bits()),
            Type::Float => Constant::Float(value.real() as f32),
            Type::Double => Constant::Double(value.real()),
            _ => Constant::Int(value.bits() as i32),
        });
    }

    fn with_constant(&mut self, op: Operator, value: Value) {
        self.constant(value);
        self.code.emit(Instruction::Arithmetic { kind: kind(value.ty()), op });
    }

    fn cast(&mut self, from: Type, to: Type) {
        if from != promoted(to) {
            self.code.emit(Instruction::Convert { from: kind(from), to: element(promoted(to)) });
        }
        if to == Type::Boolean {
            self.with_constant(Operator::And, Value::int(1));
        } else if to != promoted(to) {
            self.code.emit(Instruction::Convert { from: Kind::Int, to: element(to) });
        }
    }

    fn length(&mut self, number: usize) {
        let sequence = self.source.sequences[number];
        self.code.load(Kind::Reference, self.slot(Local::Sequence(number)));
        match sequence.holder {
            Holder::Array | Holder::Row | Holder::Unsafe | Holder::View => self.code.emit(Instruction::ArrayLength),
            Holder::String => self.code.invoke_virtual(jdk::STRING, "length", "()I"),
            Holder::StringBuilder => self.code.invoke_virtual(jdk::STRING_BUILDER, "length", "()I"),
            Holder::Buffer { .. } => self.code.invoke_virtual(jdk::BYTE_BUFFER, "limit", "()I"),
        };
        if matches!(sequence.holder, Holder::View | Holder::Buffer { .. }) && sequence.pitch() > 1 {
            self.with_constant(Operator::Div, Value::int(sequence.pitch()));
        }
    }

    fn access(&mut self, number: usize, index: &Expression, stored: Option<&Expression>) {
        let sequence = self.source.sequences[number];
        if matches!(sequence.holder, Holder::View | Holder::Unsafe) {
            self.code.load(Kind::Reference, self.slot(Local::Accessor(number)));
        }
        self.code.load(Kind::Reference, self.slot(Local::Sequence(number)));
        self.push(index);
        match sequence.holder {
            Holder::Unsafe => {
                self.cast(Type::Int, Type::Long);
                self.with_constant(Operator::Mul, Value::long(sequence.pitch().into()));
                self.with_constant(Operator::Add, Value::long(jdk::ARRAY_BASE_OFFSET));
            }
            Holder::View | Holder::Buffer { .. } if sequence.pitch() > 1 => {
                self.with_constant(Operator::Mul, Value::int(sequence.pitch()));
            }
            _ => {}
        }
        stored.into_iter().for_each(|value| self.push(value));

        let (ty, is_store) = (sequence.element, stored.is_some());
        let mut call = |class: &str, [get, put]: [&str; 2], suffix: &str, place: &str, put_result: &str| {
            let (name, descriptor) = match ty.descriptor() {
                letter if is_store => (put, format!("({place}{letter}){put_result}")),
                letter => (get, format!("({place}){letter}")),
            };
            self.code.invoke_virtual(class, &format!("{name}{suffix}"), &descriptor);
        };
        match sequence.holder {
            Holder::Array | Holder::Row if is_store => _ = self.code.emit(Instruction::ArrayStore(element(ty))),
            Holder::Array | Holder::Row => _ = self.code.emit(Instruction::ArrayLoad(element(ty))),
            Holder::String => _ = self.code.invoke_virtual(jdk::STRING, "charAt", "(I)C"),
            Holder::StringBuilder => _ = self.code.invoke_virtual(jdk::STRING_BUILDER, "charAt", "(I)C"),
            Holder::View => call(jdk::VAR_HANDLE, ["get", "set"], "", "[BI", "V"),
            Holder::Unsafe => call(jdk::UNSAFE, ["get", "put"], &jdk::capitalized(ty), "Ljava/lang/Object;J", "V"),
            Holder::Buffer { .. } => {
                let suffix = if ty == Type::Byte { String::new() } else { jdk::capitalized(ty) };
                call(jdk::BYTE_BUFFER, ["get", "put"], &suffix, "I", "Ljava/nio/ByteBuffer;");
                if is_store {
                    self.code.emit(Instruction::Stack(StackOp::Pop));
                }
            }
        }
    }
}
