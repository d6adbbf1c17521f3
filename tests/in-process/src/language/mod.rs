//! The part of Java that loops are written in. A condition is an `int`, and any other `int` is true unless it is zero.

pub mod library;
pub mod parse;
mod text;
mod typing;
mod value;

pub use hotstub_classfile::{Condition, Operator};
pub use hotstub_ir::Elem as Type;
pub use typing::promoted;
pub use value::Value;

/// `while (true) { body }`.
#[derive(Clone, Default, PartialEq)]
pub struct Loop {
    pub variables: Vec<Variable>,
    pub sequences: Vec<Sequence>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Variable {
    pub ty: Type,
    pub role: Role,
    /// A static field, or else a local.
    pub is_field: bool,
    /// Whether each iteration keeps it in a small array that it makes.
    pub is_in_cell: bool,
}

/// What a variable usually starts as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The lowest index, plus the bias. `Last` is the highest, and `End` is one more.
    First,
    Last,
    End,
    /// What the counter exceeds the index by, which takes the counter to the ends of its type.
    Bias,
    Trips,
    /// A small distance between indices.
    Offset,
    Step,
    Flag,
    /// How many passes an inner loop makes, and the length of a row in a flat array, which is mostly no less.
    Passes,
    Pitch,
    Number,
    /// Also a number, but nothing reads it after the loop.
    Temporary,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Sequence {
    pub element: Type,
    pub holder: Holder,
    pub size: Size,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holder {
    Array,
    String,
    StringBuilder,
    /// A heap or direct `ByteBuffer`, in either order. With `overlaps`, elements start one byte apart.
    Buffer {
        overlaps: bool,
    },
    /// A `byte[]` under a `VarHandle`.
    View,
    /// An array under `Unsafe`.
    Unsafe,
    /// An array that [`Statement::Pick`] takes from an array of arrays.
    Row,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    PerIndex(usize),
    Table(usize),
    /// Enough for a nest, and often cut down to what it reads.
    Ample,
}

#[derive(Clone, PartialEq)]
pub enum Statement {
    Assign(usize, Expression),
    /// The sequence, the index and the value.
    Store(usize, Expression, Expression),
    If(Expression, Vec<Statement>, Vec<Statement>),
    /// `while (true)`.
    Loop(Vec<Statement>),
    /// Of the innermost loop.
    Break,
    /// Makes a sequence the row at this index.
    Pick(usize, Expression),
}

#[derive(Clone, PartialEq)]
pub struct Expression {
    pub form: Form,
    pub operands: Vec<Expression>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Constant(Value),
    Variable(usize),
    Length(usize),
    Load(usize),
    Cast(Type),
    Negate,
    Arithmetic(Operator),
    Compare(Condition),
    Not,
    AndAlso,
    OrElse,
    /// `a ? b : c`.
    Choose,
    /// A position in [`library::FUNCTIONS`], and the type that chooses among its overloads.
    Call(usize, Type),
}

impl Form {
    pub fn of(self, operands: impl Into<Vec<Expression>>) -> Expression {
        Expression { form: self, operands: operands.into() }
    }
}

impl Sequence {
    /// The bytes from one index to the next.
    pub fn pitch(self) -> i32 {
        if self.holder == (Holder::Buffer { overlaps: true }) { 1 } else { self.element.size() as i32 }
    }
}

impl Expression {
    pub fn int(value: i32) -> Self {
        Form::Constant(Value::int(value)).of([])
    }

    fn visit(&mut self, visitor: &mut dyn FnMut(&mut Expression)) {
        self.operands.iter_mut().for_each(|operand| operand.visit(visitor));
        visitor(self);
    }
}

fn visit_blocks(block: &mut Vec<Statement>, visitor: &mut dyn FnMut(&mut Vec<Statement>)) {
    for statement in block.iter_mut() {
        match statement {
            Statement::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|it| visit_blocks(it, visitor)),
            Statement::Loop(body) => visit_blocks(body, visitor),
            _ => {}
        }
    }
    visitor(block);
}

impl Loop {
    /// Gives `visitor` every expression with its number, operands first. Returns how many there are.
    pub fn expressions(&mut self, mut visitor: impl FnMut(usize, &mut Expression)) -> usize {
        let mut count = 0;
        let mut numbered = |expression: &mut Expression| {
            visitor(count, expression);
            count += 1;
        };
        visit_blocks(&mut self.body, &mut |block| {
            for statement in block {
                match statement {
                    Statement::Assign(_, only) | Statement::If(only, ..) | Statement::Pick(_, only) => {
                        only.visit(&mut numbered)
                    }
                    Statement::Store(_, index, value) => {
                        [index, value].into_iter().for_each(|it| it.visit(&mut numbered))
                    }
                    Statement::Break | Statement::Loop(_) => {}
                }
            }
        });
        count
    }

    /// Lets `change` have the block and the position of the statement with this number. Says whether there is one.
    pub fn change_statement(&mut self, number: usize, change: impl FnOnce(&mut Vec<Statement>, usize)) -> bool {
        let (mut passed, mut change) = (0, Some(change));
        visit_blocks(&mut self.body, &mut |block| {
            let first = passed;
            passed += block.len();
            if let Some(change) = change.take_if(|_| number < passed) {
                change(block, number - first);
            }
        });
        change.is_none()
    }

    pub fn is_nest(&self) -> bool {
        self.sequences.iter().any(|sequence| sequence.size == Size::Ample)
    }

    pub fn statement_count(&mut self) -> usize {
        let mut count = 0;
        visit_blocks(&mut self.body, &mut |block| count += block.len());
        count
    }
}
