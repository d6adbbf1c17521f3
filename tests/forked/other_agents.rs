//! hotstub beside an agent that redefines classes, and beside itself.

use std::fs;
use std::process::Command;

use hotstub_tests::jvm::{Jdk, Process};
use tempfile::TempDir;

use crate::support::{PLAIN_LOOPS, assert_stubs_ran, javas};

#[test]
fn redefining_an_inlined_method_retires_the_stub_at_once_and_a_new_one_follows() {
    let folder = TempDir::new().unwrap();
    let (manifest, jar) = (folder.path().join("manifest"), folder.path().join("redefining.jar"));
    fs::write(&manifest, "Premain-Class: Redefining\nCan-Redefine-Classes: true\n").unwrap();
    Process::start(Command::new(Jdk::oldest().tool("jar")).arg("cfm").args([&jar, &manifest]))
        .finish()
        .assert_success();

    for java in javas() {
        let java = java.bare_agent("verbose").flags([format!("-javaagent:{}", jar.display())]);
        let mut process = java.start(["Redefining"]);
        process.wait_for_log(&["Redefining.count", "accelerated"]);
        process.cue("redefine");
        process.wait_for_log(&["Redefining.count", "retired"]);
        process.wait_for_log(&["Redefining.count", "accelerated"]);
        process.cue("stop");
        process.finish().assert_success();
    }
}

#[test]
fn a_second_copy_says_so_and_leaves_the_work_to_the_first() {
    for java in javas() {
        let run =
            java.bare_agent("eager,report=report.json").bare_agent("verbose").run(["PlainLoops"]).assert_success();
        assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
        assert_stubs_ran(&run.report(), &PLAIN_LOOPS);
    }
}
