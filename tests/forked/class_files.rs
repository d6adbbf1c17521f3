//! Old and new class files, and ones without debug information.

use std::fs;
use std::path::{Path, PathBuf};

use hotstub_tests::jvm::{Jdk, compile_with_ecj};
use tempfile::TempDir;

use crate::support::{PLAIN_LOOPS, assert_stubs_ran, program_sources, programs, run_both_ways};

fn assert_accelerated(jdks: &[Jdk], major_version: u8, compile: impl Fn(&[PathBuf], &Path)) {
    let classes = TempDir::new().unwrap();
    compile(&[program_sources().join("PlainLoops.java")], classes.path());
    assert_eq!(fs::read(classes.path().join("PlainLoops.class")).unwrap()[6..8], [0, major_version]);
    for jdk in jdks {
        assert_stubs_ran(&run_both_ways(&jdk.java(&[classes.path()]), &["PlainLoops"]).report(), &PLAIN_LOOPS);
    }
}

#[test]
fn version_49_has_no_stack_maps() {
    assert_accelerated(Jdk::supported(), 49, |sources, classes| compile_with_ecj(sources, classes, "1.5"));
}

#[test]
fn versions_from_java_1_1_on() {
    for version in [45, 48] {
        assert_accelerated(Jdk::supported(), version, |sources, classes| {
            compile_with_ecj(sources, classes, "1.5");
            let file = classes.join("PlainLoops.class");
            let mut bytes = fs::read(&file).unwrap();
            (bytes[5], bytes[7]) = (if version == 45 { 3 } else { 0 }, version);
            fs::write(file, bytes).unwrap();
        });
    }
}

#[test]
fn version_50_has_optional_stack_maps() {
    assert_accelerated(Jdk::supported(), 50, |sources, classes| compile_with_ecj(sources, classes, "1.6"));
}

#[test]
fn the_newest_version_without_debug_information() {
    for jdk in [25, 27].map(|version| [Jdk::find(version)]) {
        let version = 44 + jdk[0].version as u8;
        assert_accelerated(&jdk, version, |sources, classes| jdk[0].compile(sources, classes, &["-g:none"]));
    }
}

#[test]
fn a_class_for_a_newer_java_is_left_to_the_jvm_and_noted() {
    let classes = TempDir::new().unwrap();
    let mut bytes = fs::read(programs().join("PlainLoops.class")).unwrap();
    bytes[7] = 99;
    fs::write(classes.path().join("PlainLoops.class"), bytes).unwrap();
    for jdk in Jdk::supported() {
        let java = jdk.java(&[classes.path()]);
        let run = java.clone().agent("eager").run(["PlainLoops"]);
        assert_eq!(run.stderr, java.run(["PlainLoops"]).stderr);
        assert!(run.report().note.is_some_and(|note| note.contains("newer Java")));
    }
}
