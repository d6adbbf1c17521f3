//! Writes random Java loops. A loop depends only on the seed and its number, and its class needs only `tests/harness`.
//!
//! A loop is a shape (`shape`) around one to three statements (`exits`, `reductions`, `stores`, `objects`), which
//! compute expressions (`expression`, `library`) over sequences (`sequence`). All record what they need in a `Draft`.
//! Every fourth loop is the one before it with a small change (`mutate`), if that one should compile.

mod draft;
mod everyday;
mod exits;
mod expression;
mod library;
mod methods;
mod mutate;
mod nests;
mod objects;
mod reductions;
mod sequence;
mod shape;
mod stores;
mod template;
pub(crate) mod types;

use std::collections::BTreeSet;

use draft::Draft;
pub use everyday::generate_everyday;
pub use methods::generate_method;
pub use nests::generate_nest;
use shape::Outline;

pub struct GeneratedLoop {
    pub class: String,
    pub source: String,
    /// The names of the constructs that it uses.
    pub features: BTreeSet<&'static str>,
    /// Whether it uses only constructs that the compiler is meant to handle.
    pub should_compile: bool,
    /// Only a stub whose reason starts so counts, such as that of an outer loop.
    pub reason_starts: &'static str,
}

/// Takes a seed and a number.
pub type Generator = fn(u64, u32) -> GeneratedLoop;

const MUTANT_EVERY: u32 = 4;

pub fn generate(seed: u64, number: u32) -> GeneratedLoop {
    let mutant = (number % MUTANT_EVERY == MUTANT_EVERY - 1).then(|| write(seed, number, number - 1)).flatten();
    mutant.or_else(|| write(seed, number, number)).expect("only a mutant may be impossible")
}

/// A loop that is drawn as another `original` is a mutant of it.
fn write(seed: u64, number: u32, original: u32) -> Option<GeneratedLoop> {
    let own_seed = fastrand::Rng::with_seed(seed).u64(..).wrapping_add(original.into());
    let mut draft = Draft::new(format!("Loop{number}"), fastrand::Rng::with_seed(own_seed).fork());
    let shape = Outline::draw(&mut draft);

    let count = draft.weighted(&[(6, 1), (3, 2), (1, 3)]);
    let statements: Vec<String> = (0..count)
        .map(|_| {
            let family =
                draft.weighted(&[(6, exits::KINDS), (8, reductions::KINDS), (9, stores::KINDS), (1, objects::KINDS)]);
            draft.write_one_of(family)
        })
        .collect();
    let mut statements = statements.join("\n");
    if number != original {
        // A changed index under `Unsafe` could reach any memory.
        let random = &mut draft.random.clone();
        let (mutated, feature) =
            mutate::mutate(&statements, random).filter(|_| draft.should_compile && draft.checked)?;
        draft.hard(feature);
        statements = mutated;
    }
    let code = shape.around(&mut draft, &statements);
    Some(draft.finish(&code))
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
        let kinds = [exits::KINDS, reductions::KINDS, stores::KINDS, objects::KINDS].concat();
        for feature in kinds.iter().map(|kind| kind.name).chain(mutate::features()) {
            assert!(loops.iter().any(|generated| generated.features.contains(feature)), "no loop has {feature}");
        }
        let expected = loops.iter().filter(|generated| generated.should_compile).count();
        assert!(expected > loops.len() * 3 / 5, "only {expected} of {} should compile", loops.len());
    }
}
