//! Reads the generator's templates, which are the project's own: a mistake in one is a panic.

use super::library::FUNCTIONS;
use super::{Condition, Expression, Form, Operator, Statement, Type, Value};

/// Each operator with its precedence.
pub const INFIX: &[(&str, u8, Form)] = &[
    ("||", 1, Form::OrElse),
    ("&&", 2, Form::AndAlso),
    ("|", 3, Form::Arithmetic(Operator::Or)),
    ("^", 4, Form::Arithmetic(Operator::Xor)),
    ("&", 5, Form::Arithmetic(Operator::And)),
    ("==", 6, Form::Compare(Condition::Eq)),
    ("!=", 6, Form::Compare(Condition::Ne)),
    ("<", 7, Form::Compare(Condition::Lt)),
    ("<=", 7, Form::Compare(Condition::Le)),
    (">", 7, Form::Compare(Condition::Gt)),
    (">=", 7, Form::Compare(Condition::Ge)),
    ("<<", 8, Form::Arithmetic(Operator::Shl)),
    (">>", 8, Form::Arithmetic(Operator::Shr)),
    (">>>", 8, Form::Arithmetic(Operator::Ushr)),
    ("+", 9, Form::Arithmetic(Operator::Add)),
    ("-", 9, Form::Arithmetic(Operator::Sub)),
    ("*", 10, Form::Arithmetic(Operator::Mul)),
    ("/", 10, Form::Arithmetic(Operator::Div)),
    ("%", 10, Form::Arithmetic(Operator::Rem)),
];

/// Gives the names in a template their meaning.
pub trait Names {
    /// Without an `index`, a name is a value. With one, it is a sequence.
    fn expression(&mut self, name: &str, index: Option<Expression>) -> Expression;
}

pub struct Parser<'a> {
    rest: &'a str,
    names: &'a mut dyn Names,
}

fn infix(symbol: &str) -> Option<(u8, Form)> {
    INFIX.iter().find(|&&(known, ..)| known == symbol).map(|&(_, precedence, form)| (precedence, form))
}

fn number(token: &str) -> Option<Value> {
    if token.contains('.') {
        return token.parse().ok().map(Value::double);
    }
    let digits = token.trim_end_matches('L');
    let value = digits.strip_prefix("0x").map_or(digits.parse(), |hex| u64::from_str_radix(hex, 16)).ok()?;
    Some(if digits == token { Value::int(value as i32) } else { Value::long(value as i64) })
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, names: &'a mut dyn Names) -> Self {
        Self { rest: text.trim_start(), names }
    }

    /// A word, a run of operators' characters, or one character.
    fn peek(&self) -> &'a str {
        let run = |belongs: fn(char) -> bool| self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len());
        let (word, symbol) = (run(|c| c.is_alphanumeric() || c == '.'), run(|c| "|&^=!<>+-*/%".contains(c)));
        &self.rest[..word.max(symbol).max(1).min(self.rest.len())]
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = self.rest[token.len()..].trim_start();
        token
    }

    fn accept(&mut self, token: &str) -> bool {
        (self.peek() == token).then(|| self.next()).is_some()
    }

    fn expect(&mut self, token: &str) {
        assert!(self.accept(token), "expected `{token}` before `{}`", self.rest);
    }

    fn expression_before(&mut self, end: &str) -> Expression {
        let expression = self.expression();
        self.expect(end);
        expression
    }

    /// Up to a closing brace or the end.
    pub fn statements(&mut self) -> Vec<Statement> {
        std::iter::from_fn(|| (!self.rest.is_empty() && !self.accept("}")).then(|| self.with_loops()))
            .flatten()
            .collect()
    }

    fn block(&mut self) -> Vec<Statement> {
        if self.accept("{") { self.statements() } else { self.with_loops() }
    }

    /// `for (first; test; step;) body` is two statements.
    fn with_loops(&mut self) -> Vec<Statement> {
        if self.accept("loop") {
            return vec![Statement::Loop(self.block())];
        }
        if !self.accept("for") {
            return vec![self.statement()];
        }
        self.expect("(");
        let (first, test, step) = (self.statement(), self.expression_before(";"), self.statement());
        self.expect(")");
        let leave = Statement::If(Form::Not.of([test]), vec![Statement::Break], Vec::new());
        vec![first, Statement::Loop([vec![leave], self.block(), vec![step]].concat())]
    }

    fn statement(&mut self) -> Statement {
        if self.accept("break") {
            self.expect(";");
            return Statement::Break;
        }
        if self.accept("pick") {
            let mut row = self.operand();
            self.expect(";");
            let Form::Load(sequence) = row.form else { panic!("{row} is no row") };
            return Statement::Pick(sequence, row.operands.remove(0));
        }
        if self.accept("if") {
            let (condition, then) = (self.operand(), self.block());
            return Statement::If(condition, then, if self.accept("else") { self.block() } else { Vec::new() });
        }
        let (mut target, operator) = (self.operand(), self.next().strip_suffix('=').expect("an assignment"));
        let mut value = self.expression_before(";");
        if let Some((_, form)) = infix(operator) {
            value = form.of([target.clone(), value]);
        }
        match target.form {
            Form::Variable(variable) => Statement::Assign(variable, value),
            Form::Load(sequence) => Statement::Store(sequence, target.operands.remove(0), value),
            _ => panic!("{target} cannot be assigned"),
        }
    }

    pub fn whole_expression(&mut self) -> Expression {
        self.expression_before("")
    }

    fn expression(&mut self) -> Expression {
        let first = self.binary(0);
        if self.accept("?") { Form::Choose.of([first, self.expression_before(":"), self.expression()]) } else { first }
    }

    fn binary(&mut self, above: u8) -> Expression {
        let mut left = self.operand();
        while let Some((precedence, form)) = infix(self.peek()).filter(|&(precedence, _)| precedence > above) {
            self.next();
            left = form.of([left, self.binary(precedence)]);
        }
        left
    }

    fn operand(&mut self) -> Expression {
        match self.next() {
            "!" => Form::Not.of([self.operand()]),
            "-" => match self.operand() {
                Expression { form: Form::Constant(value), .. } => Form::Constant(value.negated()).of([]),
                operand => Form::Negate.of([operand]),
            },
            "(" => {
                let Some(ty) = Type::ALL.into_iter().find(|ty| self.accept(ty.name())) else {
                    return self.expression_before(")");
                };
                self.expect(")");
                Form::Cast(ty).of([self.operand()])
            }
            digits if digits.starts_with(|c: char| c.is_ascii_digit()) => {
                Form::Constant(number(digits).expect("a number")).of([])
            }
            name if self.accept("(") => {
                let function = FUNCTIONS.iter().position(|function| function.name == name);
                let function = function.unwrap_or_else(|| panic!("there is no function {name}"));
                let ends = &[",", ",", ")"][3 - FUNCTIONS[function].arity()..];
                Form::Call(function, Type::Int).of(Vec::from_iter(ends.iter().map(|end| self.expression_before(end))))
            }
            name => {
                if let Some(sequence) = name.strip_suffix(".length") {
                    let Form::Load(sequence) = self.names.expression(sequence, Some(Expression::int(0))).form else {
                        panic!("{sequence} has no length")
                    };
                    return Form::Length(sequence).of([]);
                }
                let index = self.accept("[").then(|| self.expression_before("]"));
                self.names.expression(name, index)
            }
        }
    }
}
