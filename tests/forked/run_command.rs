//! `hotstub run` stands in for the `java` command that it is given.

use std::fs::{self, File};
use std::process::Command;

use hotstub_tests::jvm::{Jdk, Process};
use hotstub_tests::project;
use tempfile::NamedTempFile;

use crate::support::{PLAIN_LOOPS, assert_stubs_ran, iterations, programs, scratch};

fn hotstub_run(jdk: &Jdk, arguments: &[&str]) -> Command {
    let mut command = Command::new(project::hotstub_command());
    command.args(["run", "--"]).arg(jdk.tool("java")).arg("-cp").arg(programs()).args(arguments);
    command
}

#[test]
fn ends_with_a_table_of_the_hot_loops_on_stderr() {
    for jdk in Jdk::supported() {
        let run = Process::start(&mut hotstub_run(jdk, &["TightHeap"])).finish().assert_success();
        assert_eq!(run.stdout.lines().count(), 1, "{}", run.stdout);
        let is_row = |line: &str| line.contains("PlainLoops.indexOf") && line.contains("accelerated");
        assert!(run.stderr.lines().any(is_row), "{}", run.stderr);
        assert_eq!(fs::read_dir(&run.folder).unwrap().count(), 0);
    }
}

#[test]
fn passes_on_the_streams() {
    let input = NamedTempFile::new().unwrap();
    fs::write(&input, "from stdin\n").unwrap();
    for jdk in Jdk::supported() {
        let stdin = File::open(&input).unwrap().into();
        let run =
            Process::start_with_input(&mut hotstub_run(jdk, &["Ending", "echo"]), stdin).finish().assert_success();
        assert!(run.stdout.ends_with("from stdin\n"), "{}", run.stdout);
        assert!(run.stderr.starts_with("to stderr\n"), "{}", run.stderr);
    }
}

#[test]
fn passes_on_the_exit_status() {
    for jdk in Jdk::supported() {
        assert_eq!(Process::start(&mut hotstub_run(jdk, &["Ending", "exit"])).finish().code(), Some(7));
    }
}

#[test]
fn passes_on_a_signal() {
    for jdk in Jdk::supported() {
        let mut process = Process::start(&mut hotstub_run(jdk, &["Ending", "wait"]));
        process.wait_for_output("waiting");
        process.signal("TERM");
        assert_eq!(process.finish().code(), Some(143));
    }
}

fn eager_run() -> Command {
    let mut command = Command::new(project::hotstub_command());
    command.args(["run", "--report", "report.json", "-o", "eager", "--"]).env("CLASSPATH", programs());
    command
}

#[test]
fn merges_the_reports_of_all_jvms_whatever_starts_them() {
    for jdk in Jdk::supported() {
        let java = jdk.tool("java");
        let alone = Process::start(eager_run().arg(&java).arg("PlainLoops")).finish().assert_success().report();
        let (mut direct, mut script) = (eager_run(), eager_run());
        direct.arg(&java).arg("Forking");
        script.args(["sh", "-c", r#""$0" Forking"#]).arg(&java);
        for command in [&mut direct, &mut script] {
            command.env("TMPDIR", scratch(r#"l'été "chaud""#)).env("JAVA_TOOL_OPTIONS", "-XX:+PrintCommandLineFlags");
            let run = Process::start(command).finish().assert_success();
            assert_eq!(run.stdout.matches("-XX:+PrintCommandLineFlags").count(), 3, "{}", run.stdout);
            assert!(run.stderr.contains("merges those of 3 JVMs"), "{}", run.stderr);
            assert_stubs_ran(&run.report(), &PLAIN_LOOPS);
            assert_eq!(iterations(&run.report(), "PlainLoops.hash"), 2 * iterations(&alone, "PlainLoops.hash"));
        }
    }
}

#[test]
fn a_jvm_that_would_create_a_class_data_archive_runs_without_that() {
    let flags = ["-XX:+AutoCreateSharedArchive", "-XX:SharedArchiveFile=new.jsa", "PlainLoops"];
    let run = Process::start(eager_run().arg(Jdk::find(25).tool("java")).args(flags)).finish().assert_success();
    assert_eq!(run.stdout.lines().count(), 1, "{}", run.stdout);
    assert_stubs_ran(&run.report(), &PLAIN_LOOPS);
}

#[test]
fn waits_for_a_jvm_that_ends_after_the_command_and_names_one_that_goes_on() {
    let after = |script: &str| {
        let script = format!(r#""$0" Busy >out 2>&1 & until grep -qs running out; do sleep 0.05; done; {script}"#);
        Process::start(eager_run().args(["sh", "-c", &script]).arg(Jdk::oldest().tool("java")))
    };
    let late = after("(sleep 0.5; touch stop) >/dev/null 2>&1 &").finish().assert_success();
    assert_stubs_ran(&late.report(), &["PlainLoops.indexOf"]);

    let mut lasting = after("");
    lasting.wait_for_log(&["is still running"]);
    lasting.cue("stop");
    let run = lasting.finish();
    std::thread::sleep(std::time::Duration::from_millis(500));
    assert_eq!(run.code(), Some(1), "the report that was asked for is missing");
}
