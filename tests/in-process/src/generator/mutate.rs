//! Small changes to a loop that compiled. Wrong results live next to the patterns that rules look for.

use fastrand::Rng;

use super::draft::element_type;
use super::{numbers, one_in, pick, weighted};
use crate::language::library::FUNCTIONS;
use crate::language::parse::INFIX;
use crate::language::{Expression, Form, Holder, Loop, Operator, Role, Type, Value};

type Mutation = fn(&mut Loop, &mut Rng);

const MUTATIONS: &[(u32, Mutation)] = &[
    (3, repeat_operand),
    (1, swap_operands),
    (4, change_operator),
    (5, change_constant),
    (3, add_operation),
    (3, shift_index),
    (1, drop_operation),
    (2, copy_expression),
    (2, swap_statements),
    (1, repeat_statement),
    (2, change_element_type),
    (2, change_variable_type),
];

/// A loop that differs from `parent`.
pub fn mutate(parent: &Loop, random: &mut Rng) -> Loop {
    let mut mutant = parent.clone();
    while mutant == *parent {
        weighted(random, MUTATIONS)(&mut mutant, random);
        mutant.add_casts();
    }
    mutant
}

/// Applies `change` to one of the expressions that suit, if any does.
fn change_one(
    mutant: &mut Loop,
    random: &mut Rng,
    suits: fn(&Expression) -> bool,
    mut change: impl FnMut(&mut Expression, &mut Rng),
) {
    let mut suitable = Vec::new();
    mutant.expressions(|number, expression| suitable.extend(suits(expression).then_some(number)));
    let chosen = random.choice(suitable);
    mutant.expressions(|number, expression| {
        if Some(number) == chosen {
            change(expression, random);
        }
    });
}

fn is_binary(expression: &Expression) -> bool {
    expression.operands.len() == 2
}

/// `r + x` becomes `r + r + x`, or `r + r`.
fn repeat_operand(mutant: &mut Loop, random: &mut Rng) {
    change_one(mutant, random, is_binary, |expression, random| {
        let (from, to) = (random.usize(..2), random.usize(..2));
        let repeated = expression.operands[from].clone();
        expression.operands[to] = if from == to { expression.form.of([repeated.clone(), repeated]) } else { repeated };
    });
}

fn swap_operands(mutant: &mut Loop, random: &mut Rng) {
    change_one(
        mutant,
        random,
        |it| it.operands.len() >= 2,
        |expression, _| {
            let last = expression.operands.len() - 1;
            expression.operands.swap(last - 1, last);
        },
    );
}

fn some_infix(random: &mut Rng, like: Form) -> Form {
    let is_alike = |form: &Form| std::mem::discriminant(form) == std::mem::discriminant(&like);
    let forms: Vec<Form> = INFIX.iter().map(|&(.., form)| form).filter(is_alike).collect();
    pick(random, &forms)
}

fn change_operator(mutant: &mut Loop, random: &mut Rng) {
    change_one(
        mutant,
        random,
        |it| !it.operands.is_empty(),
        |expression, random| {
            expression.form = match expression.form {
                form @ (Form::Arithmetic(_) | Form::Compare(_)) => some_infix(random, form),
                Form::AndAlso => Form::OrElse,
                Form::OrElse => Form::AndAlso,
                Form::Cast(_) => Form::Cast(pick(random, &Type::ALL[1..])),
                Form::Call(old, overload) => {
                    let alike = (0..FUNCTIONS.len()).filter(|&new| FUNCTIONS[new].arity() == FUNCTIONS[old].arity());
                    Form::Call(pick(random, &Vec::from_iter(alike)), overload)
                }
                other => other,
            };
        },
    );
}

fn change_constant(mutant: &mut Loop, random: &mut Rng) {
    change_one(
        mutant,
        random,
        |it| matches!(it.form, Form::Constant(_)),
        |expression, random| {
            let Form::Constant(old) = expression.form else { return };
            let with = |op, operand| old.apply(op, Value::int(operand).cast(old.ty())).expect("no division");
            let choices = [with(Operator::Add, 1), with(Operator::Sub, 1), with(Operator::Mul, 2), old.negated()];
            let new = if one_in(random, 3) { numbers::any(random, old.ty()) } else { pick(random, &choices) };
            expression.form = Form::Constant(new);
        },
    );
}

fn add_operation(mutant: &mut Loop, random: &mut Rng) {
    change_one(
        mutant,
        random,
        |_| true,
        |expression, random| {
            let constant = Form::Constant(numbers::any(random, Type::Int)).of([]);
            *expression = match random.u32(..6) {
                0 => Form::Negate.of([expression.clone()]),
                1 | 2 => Form::Cast(pick(random, &Type::ALL[1..])).of([expression.clone()]),
                _ => some_infix(random, Form::Arithmetic(Operator::Add)).of([expression.clone(), constant]),
            };
        },
    );
}

/// This changes the distance of a dependence, and often its direction.
fn shift_index(mutant: &mut Loop, random: &mut Rng) {
    change_one(
        mutant,
        random,
        |it| matches!(it.form, Form::Load(_)),
        |expression, random| {
            let distance = Expression::int(pick(random, &[1, 1, -1, -1, 2, -2, 4, -4, 8, -8, 23, -24]));
            expression.operands[0] = Form::Arithmetic(Operator::Add).of([expression.operands[0].clone(), distance]);
        },
    );
}

fn drop_operation(mutant: &mut Loop, random: &mut Rng) {
    change_one(
        mutant,
        random,
        |it| !it.operands.is_empty(),
        |expression, random| {
            *expression = expression.operands.swap_remove(random.usize(..expression.operands.len()));
        },
    );
}

/// This is what makes one variable feed another, or itself a second time.
fn copy_expression(mutant: &mut Loop, random: &mut Rng) {
    let mut copied = Expression::int(0);
    change_one(mutant, random, |it| !matches!(it.form, Form::Constant(_)), |original, _| copied = original.clone());
    change_one(
        mutant,
        random,
        |_| true,
        |expression, random| {
            let sum = Form::Arithmetic(Operator::Add).of([expression.clone(), copied.clone()]);
            *expression = if random.bool() { sum } else { copied.clone() };
        },
    );
}

fn swap_statements(mutant: &mut Loop, random: &mut Rng) {
    let number = random.usize(..mutant.statement_count());
    mutant.change_statement(number, |block, position| {
        let other = random.usize(..block.len());
        block.swap(position, other);
    });
}

fn repeat_statement(mutant: &mut Loop, random: &mut Rng) {
    let number = random.usize(..mutant.statement_count());
    mutant
        .change_statement(number, |block, position| block.insert(random.usize(..block.len()), block[position].clone()));
}

fn change_element_type(mutant: &mut Loop, random: &mut Rng) {
    let arrays = mutant.sequences.iter_mut().filter(|sequence| sequence.holder == Holder::Array);
    if let Some(array) = random.choice(Vec::from_iter(arrays)) {
        array.element = element_type(random);
    }
}

fn change_variable_type(mutant: &mut Loop, random: &mut Rng) {
    // A narrow counter seldom compiles.
    let candidates = mutant.variables.iter_mut().filter(|it| it.role == Role::Number || one_in(random, 3));
    let candidates = Vec::from_iter(candidates);
    if let Some(variable) = random.choice(candidates) {
        variable.ty = pick(random, &Type::ALL[1..]);
    }
}
