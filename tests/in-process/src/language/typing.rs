//! Adds the casts that make a loop well typed, so that whoever writes or changes one need not mind types.

use super::library::FUNCTIONS;
use super::{Condition, Expression, Form, Loop, Operator, Statement, Type};

/// The type in which Java computes with a value of this one.
pub fn promoted(ty: Type) -> Type {
    if ty.size() < 4 { Type::Int } else { ty }
}

fn wider(x: Type, y: Type) -> Type {
    if x as u8 > y as u8 { x } else { y }
}

fn integral(ty: Type) -> Type {
    if ty.size() == 8 { Type::Long } else { Type::Int }
}

impl Loop {
    pub fn add_casts(&mut self) {
        let mut body = std::mem::take(&mut self.body);
        self.type_block(&mut body);
        self.body = body;
    }

    /// The promoted type of an expression that is well typed.
    pub fn type_of(&self, expression: &Expression) -> Type {
        promoted(match expression.form {
            Form::Constant(value) => value.ty(),
            Form::Variable(variable) => self.variables[variable].ty,
            Form::Load(sequence) => self.sequences[sequence].element,
            Form::Cast(ty) => ty,
            Form::Negate | Form::Arithmetic(_) => self.type_of(&expression.operands[0]),
            Form::Choose => self.type_of(&expression.operands[1]),
            Form::Call(function, overload) => FUNCTIONS[function].result(overload),
            Form::Length(_) | Form::Compare(_) | Form::Not | Form::AndAlso | Form::OrElse => Type::Int,
        })
    }

    fn type_block(&self, block: &mut [Statement]) {
        for statement in block {
            match statement {
                Statement::Assign(variable, value) => self.type_as(value, self.variables[*variable].ty),
                Statement::Store(sequence, index, value) => {
                    self.type_as(index, Type::Int);
                    self.type_as(value, self.sequences[*sequence].element);
                }
                Statement::If(condition, then, otherwise) => {
                    self.type_expression(condition);
                    self.make_condition(condition);
                    self.type_block(then);
                    self.type_block(otherwise);
                }
                Statement::Loop(body) => self.type_block(body),
                Statement::Pick(_, index) => self.type_as(index, Type::Int),
                Statement::Break => {}
            }
        }
    }

    fn type_as(&self, expression: &mut Expression, ty: Type) {
        self.type_expression(expression);
        self.convert(expression, ty);
    }

    fn convert(&self, expression: &mut Expression, ty: Type) {
        match expression.form {
            Form::Constant(value) => expression.form = Form::Constant(value.cast(ty)),
            Form::Cast(same) if same == ty => {}
            Form::Load(sequence) if self.sequences[sequence].element == ty => {}
            _ if self.type_of(expression) == ty => {}
            _ => *expression = Form::Cast(ty).of([std::mem::replace(expression, Expression::int(0))]),
        }
    }

    fn make_condition(&self, expression: &mut Expression) {
        let ty = self.type_of(expression);
        if ty != Type::Int {
            let mut zero = Expression::int(0);
            self.convert(&mut zero, ty);
            *expression = Form::Compare(Condition::Ne).of([expression.clone(), zero]);
        }
    }

    fn widest(&self, expressions: &[Expression]) -> Type {
        expressions.iter().map(|expression| self.type_of(expression)).fold(Type::Int, wider)
    }

    fn convert_all(&self, expressions: &mut [Expression], adjust: fn(Type) -> Type) {
        let ty = adjust(self.widest(expressions));
        expressions.iter_mut().for_each(|expression| self.convert(expression, ty));
    }

    fn type_expression(&self, Expression { form, operands }: &mut Expression) {
        operands.iter_mut().for_each(|operand| self.type_expression(operand));
        match form {
            Form::Constant(_) | Form::Variable(_) | Form::Length(_) | Form::Cast(_) | Form::Negate => {}
            Form::Load(_) => self.convert(&mut operands[0], Type::Int),
            Form::Arithmetic(Operator::Shl | Operator::Shr | Operator::Ushr) => {
                self.convert_all(&mut operands[..1], integral);
                self.convert(&mut operands[1], Type::Int);
            }
            Form::Arithmetic(Operator::And | Operator::Or | Operator::Xor) => self.convert_all(operands, integral),
            Form::Arithmetic(_) | Form::Compare(_) => self.convert_all(operands, |ty| ty),
            Form::Not | Form::AndAlso | Form::OrElse => operands.iter_mut().for_each(|it| self.make_condition(it)),
            Form::Choose => {
                self.make_condition(&mut operands[0]);
                self.convert_all(&mut operands[1..], |ty| ty);
            }
            Form::Call(function, overload) => {
                let function = &FUNCTIONS[*function];
                let generic = (0..operands.len()).take_while(|&at| function.fixed_type(at).is_none()).count();
                let (widest, fallback) = (self.widest(&operands[..generic]), function.overloads.len() - 1);
                *overload = if function.overloads.contains(&widest) { widest } else { function.overloads[fallback] };
                for (position, operand) in operands.iter_mut().enumerate() {
                    self.convert(operand, function.fixed_type(position).unwrap_or(*overload));
                }
            }
        }
    }
}
