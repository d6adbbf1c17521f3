//! Fills templates in, and declares what they use.

use fastrand::Rng;

use super::templates::{RARE_TESTS, SMALL_CHOICES, TESTS, VALUES};
use super::{nests, numbers, one_in, pick, weighted};
use crate::language::parse::{Names, Parser};
use crate::language::{
    Expression, Form, Holder, Loop, Operator, Role, Sequence, Size, Statement, Type, Variable, promoted,
};

const COUNTER: usize = 0;

struct Draft<'a> {
    random: &'a mut Rng,
    written: Loop,
    /// The type of most elements.
    element: Type,
    /// What `at` stands for: the index that the counter gives.
    index: Expression,
    /// How many levels a `value` may have.
    depth: u32,
    /// The names of the template at hand. A sequence is there as its length.
    bound: Vec<(String, Expression)>,
    /// In a nest, the template for the index of an element.
    indices: Option<&'static str>,
    /// The names that all templates of a nest share.
    shared: Vec<(String, Expression)>,
}

pub fn write(shape: &str, statements: &[&str], indices: Option<&'static str>, random: &mut Rng) -> Loop {
    let is_real = indices.is_some() && random.bool();
    let element = if is_real { pick(random, &[Type::Float, Type::Double]) } else { element_type(random) };
    let index = Form::Variable(COUNTER).of([]);
    let mut draft = Draft {
        random,
        written: Loop::default(),
        element,
        index,
        depth: 0,
        bound: Vec::new(),
        indices,
        shared: Vec::new(),
    };
    let counter_type = if one_in(draft.random, 40) { Type::Long } else { Type::Int };
    draft.variable(counter_type, if shape.contains("i -=") { Role::Last } else { Role::First });
    if !shape.contains("length") && one_in(draft.random, 12) {
        draft.index = Form::Arithmetic(Operator::Sub).of([draft.index.clone(), draft.variable(Type::Int, Role::Bias)]);
    }
    if indices.is_some() {
        draft.filled("big[0]");
    }
    let mut body = Vec::new();
    for statement in statements {
        draft.depth = weighted(draft.random, &[(3, 0), (7, 1), (2, 2)]);
        body.extend(draft.statements(statement));
    }
    let (head, tail) = shape.split_once('@').expect("a place for the statements");
    draft.written.body = [draft.statements(head), body, draft.statements(tail)].concat();
    draft.written.add_casts();
    draft.written
}

pub fn element_type(random: &mut Rng) -> Type {
    use Type::*;
    weighted(random, &[(8, Byte), (3, Char), (3, Short), (9, Int), (4, Long), (3, Float), (2, Double), (1, Boolean)])
}

impl Draft<'_> {
    /// Settles the alternatives, and parses with names of the template's own.
    fn fill<T>(&mut self, template: &str, parse: fn(&mut Parser) -> T) -> T {
        let mut text = String::with_capacity(template.len());
        for (position, part) in template.split('`').enumerate() {
            let choice = if position % 2 == 0 { part } else { pick(self.random, &Vec::from_iter(part.split(' '))) };
            text.push_str(choice);
        }
        let outer = std::mem::take(&mut self.bound);
        let parsed = parse(&mut Parser::new(&text, self));
        self.bound = outer;
        parsed
    }

    fn statements(&mut self, template: &str) -> Vec<Statement> {
        self.fill(template, |parser| parser.statements())
    }

    fn filled(&mut self, template: &str) -> Expression {
        self.fill(template, |parser| parser.whole_expression())
    }

    /// Fills in one of the templates a level further down, or `leaf` at the bottom.
    fn deeper(&mut self, templates: &[(u32, &str)], leaf: &str) -> Expression {
        let Some(below) = self.depth.checked_sub(1) else { return self.filled(leaf) };
        self.depth = below;
        let template = weighted(self.random, templates);
        let expression = self.filled(template);
        self.depth = below + 1;
        expression
    }

    fn variable(&mut self, ty: Type, role: Role) -> Expression {
        let is_field = role != Role::Temporary && one_in(self.random, 12);
        let is_in_cell = role == Role::Temporary && one_in(self.random, 24);
        self.written.variables.push(Variable { ty, role, is_field, is_in_cell });
        Form::Variable(self.written.variables.len() - 1).of([])
    }

    fn sequence(&mut self, element: Type, size: Size, is_written: bool) -> Expression {
        let holder = match self.random.u32(..40) {
            _ if element == Type::Boolean || self.indices.is_some() && !one_in(self.random, 3) => Holder::Array,
            0..12 if element == Type::Char && !is_written => {
                pick(self.random, &[Holder::String, Holder::StringBuilder])
            }
            12..15 => Holder::Buffer { overlaps: one_in(self.random, 8) },
            15 if element != Type::Byte => Holder::View,
            16 => Holder::Unsafe,
            _ => Holder::Array,
        };
        self.written.sequences.push(Sequence { element, holder, size });
        Form::Length(self.written.sequences.len() - 1).of([])
    }

    fn related_type(&mut self) -> Type {
        if one_in(self.random, 4) { element_type(self.random) } else { self.element }
    }

    fn integer_type(&mut self) -> Type {
        match self.random.u32(..12) {
            0 => pick(self.random, &[Type::Byte, Type::Short, Type::Char]),
            1 | 2 => Type::Long,
            _ if self.element == Type::Long => Type::Long,
            _ => Type::Int,
        }
    }

    /// An element at the index, of a sequence that is there already or of a new one.
    fn element(&mut self, element: Type, is_new: bool) -> Expression {
        if let Some(indices) = self.indices {
            let index = self.filled(indices);
            let array = if element == self.element && !is_new {
                self.filled("big.length")
            } else {
                self.sequence(element, Size::Ample, false)
            };
            return load(array.form, index);
        }
        let suits = |known: &Sequence| known.element == element && known.size == Size::PerIndex(1);
        let known = self.written.sequences.iter().position(suits).filter(|_| !is_new && !one_in(self.random, 4));
        let sequence = known.map_or_else(|| self.sequence(element, Size::PerIndex(1), false).form, Form::Length);
        let index = if one_in(self.random, 10) { self.filled("near") } else { self.index.clone() };
        load(sequence, index)
    }

    fn draw(&mut self, name: &str, index: Option<&Expression>) -> Expression {
        let kind = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let (is_second, related, integer) = (kind != name, self.related_type(), self.integer_type());
        let working = if self.element == Type::Boolean { Type::Int } else { promoted(self.element) };
        match kind {
            "j" | "k" | "m" => {
                let ty = if one_in(self.random, 20) { Type::Long } else { Type::Int };
                self.variable(ty, Role::Temporary)
            }
            "acc" => {
                let ty = if one_in(self.random, 5) { promoted(related) } else { working };
                self.variable(ty, Role::Temporary)
            }
            "word" => self.variable(if self.element == Type::Int { Type::Int } else { Type::Long }, Role::Temporary),
            "words" => {
                self.sequence(if self.element == Type::Int { Type::Int } else { Type::Long }, Size::Ample, false)
            }
            "passes" => self.variable(Type::Int, Role::Passes),
            "pitch" => self.variable(Type::Int, Role::Pitch),
            "big" => self.sequence(self.element, Size::Ample, true),
            "row" => {
                self.written.sequences.push(Sequence {
                    element: self.element,
                    holder: Holder::Row,
                    size: Size::Table(1),
                });
                Form::Length(self.written.sequences.len() - 1).of([])
            }
            "u" if is_second => self.filled("b2 & 255"),
            "i" => Form::Variable(COUNTER).of([]),
            "at" => self.index.clone(),
            "first" => self.variable(Type::Int, Role::First),
            "last" => self.variable(Type::Int, Role::Last),
            "end" => self.variable(Type::Int, Role::End),
            "trips" => self.variable(Type::Int, Role::Trips),
            "step" => self.variable(Type::Int, Role::Step),
            "offset" | "cursor" => self.variable(Type::Int, Role::Offset),
            "flag" | "phase" => self.variable(Type::Int, Role::Flag),
            "residue" => self.variable(promoted(integer), Role::Offset),
            "temporary" => self.variable(working, Role::Temporary),
            "sum" => self.variable(integer, Role::Number),
            "place" | "work" => self.variable(Type::Int, Role::Number),
            "real" => {
                self.variable(if self.element == Type::Double { Type::Double } else { Type::Float }, Role::Number)
            }
            "narrow" => {
                let ty = pick(self.random, &[Type::Byte, Type::Short, Type::Char]);
                self.variable(ty, Role::Number)
            }
            "best" | "previous" | "number" => self.variable(working, Role::Number),
            "constant" => Form::Constant(numbers::any(self.random, working)).of([]),
            "length" if self.written.sequences.is_empty() => self.sequence(self.element, Size::PerIndex(1), false),
            "length" => Form::Length(0).of([]),
            "in" => self.sequence(self.element, Size::PerIndex(1), true),
            "wide" => self.sequence(self.element, Size::PerIndex(4), false),
            "out" => {
                let is_spread = index.is_some_and(|index| index.form == Form::Arithmetic(Operator::Mul));
                self.sequence(related, Size::PerIndex(if is_spread { 4 } else { 1 }), true)
            }
            "bytes" => self.sequence(Type::Byte, Size::PerIndex(1), true),
            "shorts" => self.sequence(Type::Short, Size::PerIndex(1), true),
            "longs" => self.sequence(Type::Long, Size::PerIndex(1), false),
            "table" | "bins" => {
                let mask = index.and_then(|index| index.operands.last()).and_then(|mask| match mask.form {
                    Form::Constant(mask) => Some(mask.bits() as usize + 1).filter(|_| !one_in(self.random, 8)),
                    _ => None,
                });
                let length = mask.unwrap_or_else(|| pick(self.random, &[10, 100, 127, 128, 256, 256, 300]));
                self.sequence(related, Size::Table(length), kind == "bins")
            }
            "x" => self.element(self.element, false),
            "same" => self.element(self.element, true),
            "b" => self.element(Type::Byte, is_second),
            "c" => self.element(Type::Char, is_second),
            "h" => self.element(Type::Short, is_second),
            "w" => self.element(Type::Int, is_second),
            "l" => self.element(Type::Long, is_second),
            "f" => self.element(Type::Float, is_second),
            "leaf" if related == Type::Byte && self.random.bool() => self.filled("u"),
            "leaf" => self.element(related, false),
            "value" => self.deeper(VALUES, "leaf"),
            "test" => self.deeper(TESTS, "leaf `< <= > >= == !=` `fixed fixed fixed leaf2`"),
            "rare" => {
                let template = weighted(self.random, RARE_TESTS);
                self.filled(template)
            }
            _ => {
                let choices = SMALL_CHOICES
                    .iter()
                    .chain(nests::CHOICES)
                    .chain(super::dependences::CHOICES)
                    .find(|&&(known, _)| known == kind);
                self.filled(choices.unwrap_or_else(|| panic!("no template may use the name `{name}`")).1)
            }
        }
    }
}

fn load(length: Form, index: Expression) -> Expression {
    let Form::Length(sequence) = length else { panic!("only a sequence has elements") };
    Form::Load(sequence).of([index])
}

impl Names for Draft<'_> {
    fn expression(&mut self, name: &str, index: Option<Expression>) -> Expression {
        let known = self
            .bound
            .iter()
            .chain(&self.shared)
            .find(|(known, _)| known == name)
            .map(|(_, expression)| expression.clone());
        let expression = known.unwrap_or_else(|| {
            let drawn = self.draw(name, index.as_ref());
            let is_shared = nests::SHARED.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit()));
            if is_shared { &mut self.shared } else { &mut self.bound }.push((name.into(), drawn.clone()));
            drawn
        });
        match index {
            Some(index) => load(expression.form, index),
            None => expression,
        }
    }
}
