//! Users' own intrinsics, in C and in Rust.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use hotstub_report::{Intrinsic, Report};
use hotstub_tests::jvm::{Java, Jdk, Process};
use hotstub_tests::{project, signatures};

use crate::support::{api_classes, compile_against_api, program_sources, run_both_ways, scratch};

fn build_c(source: &Path, folder: &Path) {
    let library = format!("lib{}.so", source.file_stem().unwrap().display());
    let mut gcc = Command::new("gcc");
    gcc.args(["-O1", "-Wall", "-Werror", "-shared", "-fPIC", "-I"])
        .arg(project::root().join("agent/crates/native/include"));
    Process::start(gcc.arg(source).arg("-o").arg(folder.join(library))).finish().assert_success();
}

/// The folder holds both classes and libraries.
fn javas_in(folder: &Path) -> impl Iterator<Item = Java> {
    let flag = format!("-Djava.library.path={}", folder.display());
    Jdk::supported()
        .iter()
        .map(move |jdk| jdk.java(&[folder, api_classes()]).flags([&flag, "--enable-native-access=ALL-UNNAMED"]))
}

fn javas() -> impl Iterator<Item = Java> {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let (examples, programs) = (project::root().join("examples/intrinsics"), program_sources().join("intrinsics"));
        let folder = compile_against_api("mes intrinsèques", &[examples.clone(), programs.clone()]);
        build_c(&examples.join("checksums.c"), &folder);
        build_c(&programs.join("rules.c"), &folder);
        let mut rustc = Command::new("rustc");
        rustc.args(["-O", "-Dwarnings", "--edition", "2024", "--crate-type", "cdylib", "--out-dir"]).arg(&folder);
        Process::start(rustc.arg(examples.join("scramble.rs"))).finish().assert_success();
        folder
    });
    javas_in(&FOLDER)
}

#[track_caller]
fn entry<'a>(report: &'a Report, method: &str) -> &'a Intrinsic {
    let found = report.intrinsics.iter().find(|entry| entry.method == method);
    found.unwrap_or_else(|| panic!("no {method} in {:#?}", report.intrinsics))
}

#[test]
fn the_examples_in_c_and_rust_agree_with_their_java_bodies() {
    for java in javas() {
        let run = run_both_ways(&java, &["Checksums"]);
        assert!(run.stdout.starts_with("crc16 29b1\n"), "{}", run.stdout);
        let checked = java.agent("check-intrinsics").run(["Checksums"]).assert_success();
        assert_eq!((&checked.stdout, checked.stderr.as_str()), (&run.stdout, ""));
        for report in [run.report(), checked.report()] {
            for entry in ["crc16", "scramble"].map(|method| entry(&report, method)) {
                assert_eq!((entry.status.as_str(), &entry.difference), ("native", &None), "{entry:?}");
            }
        }
    }
}

#[test]
fn the_java_body_runs_where_the_function_cannot_and_only_its_writes_are_copied_back() {
    let expected =
        "plain 2\nnull 1\ndeclined 1 then 2\nmissing 1 1\ncopied back 5 2\naliased 6 6\ndeclined after writing [6]\n";
    for java in javas() {
        let run = java.agent("").run(["Rules"]).assert_success();
        assert_eq!(run.stdout, expected);
        let said =
            Vec::from_iter(run.stderr.lines().map(|line| line.contains("runs in Java") && line.contains("absent")));
        assert_eq!(said, [true, true], "{}", run.stderr);
        let report = run.report();
        for entry in ["noSymbol", "noLibrary"].map(|method| entry(&report, method)) {
            assert!(entry.status == "java" && entry.reason.contains("absent"), "{entry:?}");
        }
    }
}

#[test]
fn checking_reports_the_first_difference_and_keeps_javas_results() {
    for java in javas() {
        let run = java.clone().agent("check-intrinsics").run(["Rules"]).assert_success();
        assert_eq!(run.stdout, java.run(["Rules"]).stdout);
        assert_eq!(run.stderr.lines().filter(|line| line.contains("who")).count(), 1, "{}", run.stderr);
        let report = run.report();
        assert_eq!(entry(&report, "who").difference.as_deref(), Some("the result differs"));
        assert!(entry(&report, "scribble").difference.is_some());
        assert_eq!(entry(&report, "incrementThenRead").difference, None);
    }
}

#[test]
fn one_intrinsic_can_be_turned_off() {
    for java in javas() {
        let run = java.agent("disable-intrinsic=who").run(["Rules"]).assert_success();
        assert!(run.stdout.starts_with("plain 1\n") && run.stdout.contains("copied back 5 2"), "{}", run.stdout);
        assert_eq!(entry(&run.report(), "who").status, "java");
    }
}

#[test]
fn random_signatures_give_the_results_of_their_java_bodies() {
    const METHODS: usize = 120;
    let (sources, folder) = (signatures::generate(1, METHODS), scratch("signature-sources"));
    fs::write(folder.join("Signatures.java"), sources.java).unwrap();
    fs::write(folder.join("signatures.c"), sources.c).unwrap();
    let built = compile_against_api("signatures", &[folder.clone(), program_sources().join("intrinsics")]);
    build_c(&folder.join("signatures.c"), &built);

    for java in javas_in(&built) {
        let plain = java.run(["Signatures"]).assert_success().stdout;
        let native = java.flags(["-Xverify:all", "-Xbatch"]).agent("").run(["Signatures"]).assert_success().stdout;
        for (plain, native) in plain.lines().zip(native.lines()).take(METHODS) {
            assert_eq!(plain, native);
        }
        assert_eq!(native.lines().nth(METHODS), Some((METHODS * signatures::CALLS).to_string().as_str()));
    }
}
