//! Writes random loops, and changes them a little.

mod blocks;
mod dependences;
mod draft;
mod mutate;
mod nests;
pub mod numbers;
mod templates;

use fastrand::Rng;
pub use mutate::mutate;

use crate::language::Loop;

pub fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

pub fn weighted<T: Copy>(random: &mut Rng, choices: &[(u32, T)]) -> T {
    let mut ticket = random.u32(..choices.iter().map(|&(weight, _)| weight).sum::<u32>());
    let chosen = choices.iter().find(|&&(weight, _)| ticket.checked_sub(weight).map(|rest| ticket = rest).is_none());
    chosen.expect("the ticket is below the sum").1
}

pub fn one_in(random: &mut Rng, count: u32) -> bool {
    random.u32(..count) == 0
}

pub fn generate(random: &mut Rng) -> Loop {
    if one_in(random, 30) {
        return nest_around(&[&blocks::template(random)], random);
    }
    let count = weighted(random, &[(16, 1), (3, 2), (1, 3)]);
    let statements: Vec<_> = (0..count).map(|_| weighted(random, templates::STATEMENTS)).collect();
    around(&statements, random)
}

pub fn generate_nest(random: &mut Rng) -> Loop {
    let count = weighted(random, &[(8, 1), (1, 2)]);
    let templates = if random.bool() { nests::STATEMENTS } else { dependences::STATEMENTS };
    let statements: Vec<_> = (0..count).map(|_| weighted(random, templates)).collect();
    nest_around(&statements, random)
}

/// The outer loop of a nest around these templates of statements.
pub fn nest_around(statements: &[&str], random: &mut Rng) -> Loop {
    let indices = weighted(random, nests::INDICES);
    draft::write(weighted(random, nests::SHAPES), statements, Some(indices), random)
}

/// A loop of any shape around these templates of statements.
pub fn around(statements: &[&str], random: &mut Rng) -> Loop {
    draft::write(weighted(random, templates::SHAPES), statements, None, random)
}
