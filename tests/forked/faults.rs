//! A fault in the agent costs the speed-up and one line on stderr, and never the program.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use hotstub_tests::jvm::{Finished, Java, Process};
use hotstub_tests::project::Build;

use crate::support::{PLAIN_LOOPS, assert_stubs_ran, entry, javas, program_sources, scratch};

static PROTECTIONS: LazyLock<PathBuf> = LazyLock::new(|| {
    let library = scratch("protections").join("protections.so");
    let mut gcc = Command::new("gcc");
    gcc.args(["-shared", "-fPIC", "-Wall", "-Werror", "-o"]).arg(&library).arg(program_sources().join("protections.c"));
    Process::start(&mut gcc).finish().assert_success();
    library
});

#[track_caller]
fn assert_survives(java: Java, words: &str) -> Finished {
    let run = java.clone().agent("eager").run(["PlainLoops"]).assert_success();
    assert_eq!(run.stdout, java.run(["PlainLoops"]).stdout);
    assert!(run.stderr.lines().count() == 1 && run.stderr.contains(words), "{}", run.stderr);
    run
}

#[test]
fn a_panic_in_the_compiler_or_at_class_load() {
    for java in javas() {
        let panicking_in = |stage| java.clone().build(Build::Debug).variable("HOTSTUB_PANIC_IN", stage);
        let report = assert_survives(panicking_in("compiler"), "internal fault").report();
        assert!(PLAIN_LOOPS.iter().all(|method| entry(&report, method).reason.contains("internal error")));
        assert_eq!(assert_survives(panicking_in("hooker"), "internal fault").report().hooked_loops, 0);
    }
}

#[test]
fn no_executable_memory() {
    for java in javas() {
        let java = java.variable("LD_PRELOAD", PROTECTIONS.to_str().unwrap()).variable("REFUSE_EXECUTABLE", "yes");
        let report = assert_survives(java, "no executable memory").report();
        assert!(PLAIN_LOOPS.iter().all(|method| entry(&report, method).reason.contains("no executable memory")));
    }
}

#[test]
fn no_mapping_is_writable_and_executable() {
    for java in javas() {
        let run = java.variable("LD_PRELOAD", PROTECTIONS.to_str().unwrap()).agent("eager").run(["PlainLoops"]);
        let mappings: Vec<_> = run.stderr.lines().collect();
        assert!(mappings.len() >= PLAIN_LOOPS.len() && mappings.iter().all(|&it| it == "executable"), "{mappings:?}");
        assert_stubs_ran(&run.report(), &PLAIN_LOOPS);
    }
}
