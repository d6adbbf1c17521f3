//! Writes random Java loops. A loop depends only on the seed and its number, and its class needs only `tests/harness`.
//!
//! A loop is a shape (`shape`) around one to three statements (`exits`, `reductions`, `stores`, `objects`), which
//! compute expressions (`expression`, `library`) over sequences (`sequence`). All record what they need in a `Draft`.

mod draft;
mod exits;
mod expression;
mod library;
mod objects;
mod reductions;
mod sequence;
mod shape;
mod stores;
pub(crate) mod types;

use std::collections::BTreeSet;

use draft::Draft;
use shape::Shape;

pub struct GeneratedLoop {
    pub class: String,
    pub source: String,
    /// The names of the constructs that it uses.
    pub features: BTreeSet<&'static str>,
    /// Whether it uses only constructs that the compiler is meant to handle.
    pub should_compile: bool,
}

pub fn generate(seed: u64, number: u32) -> GeneratedLoop {
    let own_seed = fastrand::Rng::with_seed(seed).u64(..).wrapping_add(number.into());
    let mut draft = Draft::new(format!("Loop{number}"), fastrand::Rng::with_seed(own_seed).fork());
    let shape = Shape::draw(&mut draft);

    let count = draft.weighted(&[(6, 1), (3, 2), (1, 3)]);
    let statements: Vec<String> = (0..count)
        .map(|_| {
            let family =
                draft.weighted(&[(6, exits::KINDS), (8, reductions::KINDS), (9, stores::KINDS), (1, objects::KINDS)]);
            draft.write_one_of(family)
        })
        .collect();
    let code = shape.around(&mut draft, &statements.join("\n"));
    draft.finish(&code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_depends_on_its_seed_and_number_alone() {
        assert_eq!(generate(7, 3).source, generate(7, 3).source);
        assert_ne!(generate(7, 3).source, generate(8, 3).source);
    }

    #[test]
    fn every_kind_of_statement_is_written_and_most_loops_should_compile() {
        let loops: Vec<_> = (0..2000).map(|number| generate(1, number)).collect();
        for kind in [exits::KINDS, reductions::KINDS, stores::KINDS, objects::KINDS].concat() {
            assert!(loops.iter().any(|generated| generated.features.contains(kind.name)), "no loop has {}", kind.name);
        }
        let expected = loops.iter().filter(|generated| generated.should_compile).count();
        assert!(expected > loops.len() * 2 / 3, "only {expected} of {} should compile", loops.len());
    }
}
