//! Classes that are written as text. Words between backticks are alternatives, with `~` for a space. `T` is the type of
//! elements, and `S` that of sums.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::GeneratedLoop;

const TYPES: [(&str, &str); 8] = [
    ("float", "float"),
    ("double", "double"),
    ("double", "double"),
    ("float", "double"),
    ("int", "int"),
    ("byte", "int"),
    ("char", "int"),
    ("long", "long"),
];

fn settle(template: &str, random: &mut Rng) -> String {
    let parts = template.split('`').enumerate().map(|(position, part)| match position % 2 {
        0 => part,
        _ => random.choice(Vec::from_iter(part.split(' '))).expect("a choice"),
    });
    parts.collect::<String>().replace('~', " ")
}

/// Replaces whole words.
fn fill(text: &str, words: &[(&str, &str)]) -> String {
    let pieces = text.split_inclusive(|c: char| !c.is_alphanumeric()).map(|piece| {
        let (word, rest) = piece.split_at(piece.trim_end_matches(|c: char| !c.is_alphanumeric()).len());
        format!("{}{rest}", words.iter().find(|(known, _)| *known == word).map_or(word, |&(_, meaning)| meaning))
    });
    pieces.collect()
}

pub struct Template<'a> {
    pub prefix: &'a str,
    /// It has `STATEMENTS` where those of a kind go.
    pub class: &'a str,
    /// Each with its name.
    pub kinds: &'a [(&'static str, &'a str)],
    /// Words that a kind's statements may use, which are drawn anew at each use.
    pub parts: &'a [(&'a str, &'a str)],
}

impl Template<'_> {
    /// Also gives the position of the loop's kind.
    pub fn generate(&self, seed: u64, number: u32) -> (GeneratedLoop, usize) {
        let random = &mut Rng::with_seed(Rng::with_seed(seed).u64(..).wrapping_add(number.into())).fork();
        let position = random.usize(..self.kinds.len());
        let ((kind, template), (element, sum)) = (self.kinds[position], TYPES[random.usize(..TYPES.len())]);
        let statements = settle(&fill(&settle(template, random), self.parts), random);
        let (class, own_seed) = (format!("{}{number}", self.prefix), format!("{}L", random.i64(..)));
        let text = fill(&settle(self.class, random), &[("STATEMENTS", &statements)]);
        let square = statements.contains("square").to_string();
        let source =
            fill(&text, &[("NAME", &class), ("NUMBERL", &own_seed), ("SQUARE", &square), ("T", element), ("S", sum)]);
        (
            GeneratedLoop { class, source, features: BTreeSet::from([kind]), should_compile: true, reason_starts: "" },
            position,
        )
    }
}
