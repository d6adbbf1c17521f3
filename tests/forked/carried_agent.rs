//! `Hotstub.load` starts the agent that the jar carries.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use hotstub_tests::jvm::{Java, Jdk, Process};
use hotstub_tests::project::{self, Build};
use tempfile::TempDir;

use crate::support::{
    api_classes, assert_stubs_ran, compile_against_api, dump_until, iterations, program_sources, programs, scratch,
};

const SEARCH: &str = "PlainLoops.indexOf";

fn java(jdk: &Jdk, carries_agent: bool) -> Java {
    static FOLDERS: LazyLock<[PathBuf; 2]> = LazyLock::new(|| {
        let place = scratch("carried/META-INF/native/Linux-amd64").join("libhotstub.so");
        fs::copy(project::agent_library(Build::Release), place).unwrap();
        [compile_against_api("loading", &[program_sources().join("loading")]), scratch("carried")]
    });
    let carried = carries_agent.then_some(FOLDERS[1].as_path());
    jdk.java(&Vec::<&Path>::from_iter([&FOLDERS[0], programs(), api_classes()].into_iter().chain(carried)))
}

fn output_of(java: &Java, options: &[&str]) -> String {
    let mut process = java.start([&["Loading"], options].concat());
    process.wait_for_output("running");
    process.cue("stop");
    process.finish().assert_success().stdout
}

#[track_caller]
fn assert_is_refused(java: &Java, cause: &str) {
    let output = output_of(java, &[""]);
    assert!(output.starts_with("java.lang.IllegalStateException") && output.contains(cause), "{output}");
}

#[test]
fn it_runs_stubs_leaves_no_file_and_can_be_switched_off_from_outside() {
    for jdk in Jdk::supported() {
        let folder = TempDir::with_prefix("l'été à part ").unwrap();
        let java = java(jdk, true).variable("LC_ALL", "C.UTF-8");
        let java = java.flags([format!("-Djava.io.tmpdir={}", folder.path().display())]);
        let mut process = java.start(["Loading", "fast", "off", "verbose", "report=report.json"]);
        process.wait_for_log(&[SEARCH, "accelerated"]);
        process.wait_for_output("running");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
        let report = process.folder().join("report.json");
        dump_until(jdk, &process, &report, |it| iterations(it, SEARCH) > 0);

        let mut off = Command::new(project::hotstub_command());
        Process::start(off.args(["off", &process.id().to_string()])).finish().assert_success();
        process.wait_for_log(&[SEARCH, "turned off"]);
        process.cue("stop");
        let run = process.finish().assert_success();
        let lines = Vec::from_iter(run.stdout.lines());
        assert!(lines[0].starts_with("java.lang.IllegalArgumentException: option `fast` is unknown"), "{lines:?}");
        assert_eq!(lines[1..4], ["active: false", "active: true", "active: true"]);
        assert_stubs_ran(&run.report(), &[SEARCH]);
    }
}

#[test]
fn an_agent_that_the_jvm_has_is_used_in_its_place() {
    let java = java(Jdk::oldest(), false).bare_agent("off");
    assert!(output_of(&java, &[""]).starts_with("active: true"));
}

#[test]
fn the_program_goes_on_and_learns_why_it_has_no_agent() {
    for jdk in Jdk::supported() {
        for (java, cause) in [
            (java(jdk, false), "this jar has none for Linux-amd64"),
            (java(jdk, true).flags(["--limit-modules=java.base"]), "lacks the module jdk.management"),
            (java(jdk, true).flags(["-Djava.io.tmpdir=/dev/null"]), "cannot be unpacked in java.io.tmpdir"),
        ] {
            assert_is_refused(&java, cause);
        }
    }
    // On JDK 17 that flag governs only other processes.
    let forbidding = java(&Jdk::find(25), true).flags(["-XX:-EnableDynamicAgentLoading"]);
    assert_is_refused(&forbidding, "EnableDynamicAgentLoading");
}
