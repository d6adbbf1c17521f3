//! Random loops do the same with the agent as without it, and most of them run a stub.

use hotstub_tests::differential::{Batch, Compiler};
use hotstub_tests::generator::{Generator, generate, generate_everyday, generate_method, generate_nest};
use hotstub_tests::jvm::Jdk;
use hotstub_tests::project::Build;
use hotstub_tests::tally::Tally;
use tempfile::TempDir;

const LOOPS: u32 = 400;
const TRIALS: usize = 40;
const NESTS: u32 = 120;
const NEST_TRIALS: usize = 16;
const LEAST_PERCENT_WITH_A_STUB: usize = 80;
/// Some have no form that compiles.
const LEAST_PERCENT_OF_NESTS: usize = 75;
const BOTH_INSTRUCTION_SETS: [&str; 2] = ["eager", "eager,isa=avx2"];

fn compare(seed: u64, compiler: Compiler, jdk: &Jdk, build: Build) {
    let folder = TempDir::new().unwrap();
    let batch = Batch::compile(generate, seed, 0..LOOPS, TRIALS, compiler, folder.path());
    let baseline = batch.baseline(jdk, build, &[]);
    if matches!(compiler, Compiler::JavacPlain | Compiler::JavacParameters) {
        assert!(baseline.count("[<parameter") > 0 && baseline.count("<local") > 0, "no message names a slot");
    }
    for options in BOTH_INSTRUCTION_SETS {
        let comparison = baseline.compare(options);
        if let Some(shortest) = comparison.failures.first() {
            panic!("{} loops failed. The shortest is {shortest}", comparison.failures.len());
        }
        let mut tally = Tally::default();
        tally.add(&comparison.reported);
        assert!(tally.expected.percent() >= LEAST_PERCENT_WITH_A_STUB, "{options:?}: {tally}\n{}", tally.by_reason());
    }
}

#[test]
fn behave_as_without_the_agent_on_jdk_17_without_debug_information() {
    compare(1, Compiler::JavacPlain, &Jdk::find(17), Build::Release);
}

#[test]
fn behave_as_without_the_agent_on_jdk_25_with_only_the_names_of_parameters() {
    compare(2, Compiler::JavacParameters, &Jdk::find(25), Build::Release);
}

#[test]
fn behave_as_without_the_agent_when_ecj_compiled_them() {
    compare(3, Compiler::Ecj, Jdk::oldest(), Build::Release);
}

/// Each list of flags lays objects out in another way.
fn compare_layouts(generator: Generator, seed: u64, compiler: Compiler, jdk: &Jdk, build: Build, layouts: &[&[&str]]) {
    let folder = TempDir::new().unwrap();
    // A debug build compiles so slowly that a busy machine would take its JVM for hung.
    let count = if matches!(build, Build::Debug) { NESTS / 2 } else { NESTS };
    let batch = Batch::compile(generator, seed, 0..count, NEST_TRIALS, compiler, folder.path());
    for flags in layouts {
        let baseline = batch.baseline(jdk, build, &Vec::from_iter(flags.iter().map(|flag| flag.to_string())));
        for options in BOTH_INSTRUCTION_SETS {
            let comparison = baseline.compare(options);
            assert!(comparison.failures.is_empty(), "{flags:?}: {}", comparison.failures[0]);
            let mut tally = Tally::default();
            tally.add(&comparison.reported);
            let is_enough = tally.expected.percent() >= LEAST_PERCENT_OF_NESTS;
            assert!(is_enough, "{flags:?}, {options}: {tally}\n{}", tally.by_reason());
        }
    }
}

#[test]
fn nests_behave_as_without_the_agent_on_jdk_17() {
    let with_heap_base: &[&str] = &["-XX:+UseSerialGC", "-XX:HeapBaseMinAddress=40g", "-Xmx1g"];
    compare_layouts(generate_nest, 5, Compiler::Ecj, &Jdk::find(17), Build::Debug, &[&["-XX:+UseG1GC"]]);
    compare_layouts(
        generate_nest,
        6,
        Compiler::JavacPlain,
        &Jdk::find(17),
        Build::Release,
        &[with_heap_base, &["-XX:-UseCompressedOops"]],
    );
}

#[test]
fn nests_behave_as_without_the_agent_on_jdk_25() {
    let layouts: [&[&str]; 2] = [&["-XX:+UseG1GC", "-XX:+UseCompactObjectHeaders"], &["-XX:+UseParallelGC", "-Xmx8g"]];
    compare_layouts(generate_nest, 7, Compiler::Javac, &Jdk::find(25), Build::Release, &layouts);
}

#[test]
fn objects_lambdas_and_images_behave_as_without_the_agent() {
    compare_layouts(generate_everyday, 8, Compiler::Ecj, &Jdk::find(17), Build::Debug, &[&[]]);
    compare_layouts(generate_everyday, 9, Compiler::Javac, &Jdk::find(27), Build::Release, &[&[]]);
}

#[test]
fn whole_methods_behave_as_without_the_agent() {
    compare_layouts(generate_method, 10, Compiler::JavacPlain, &Jdk::find(25), Build::Release, &[&[]]);
}

#[test]
fn trip_no_assertion_in_a_debug_build() {
    compare(4, Compiler::Javac, Jdk::oldest(), Build::Debug);
}
