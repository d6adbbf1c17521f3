//! The agent starts in a running JVM, and goes off and on again.

use std::fs;
use std::process::Command;

use hotstub_report::Status;
use hotstub_tests::jvm::{Finished, Jdk, Process};
use hotstub_tests::project::{self, Build};

use crate::support::{dump_until, entry, iterations, programs};

const SEARCH: &str = "PlainLoops.indexOf";

fn hotstub(command: &str, process: &Process, more: &[&str]) -> Finished {
    let mut hotstub = Command::new(project::hotstub_command());
    Process::start(hotstub.args([command, &process.id().to_string()]).args(more)).finish()
}

fn timers(process: &Process) -> Option<usize> {
    Some(fs::read_to_string(format!("/proc/{}/timers", process.id())).ok()?.matches("ID:").count())
}

#[test]
fn the_command_attaches_and_switches_off_and_on_again() {
    for jdk in Jdk::supported() {
        let mut process = jdk.java(&[programs()]).start(["Busy"]);
        process.wait_for_output("running");
        assert!(hotstub("off", &process, &[]).stderr.contains("has no hotstub agent"));
        assert!(hotstub("attach", &process, &["-o", "fast"]).stderr.contains("refused its options"));
        hotstub("attach", &process, &["-o", "verbose,report=report.json", "--seconds", "0"]).assert_success();
        process.wait_for_log(&[SEARCH, "accelerated"]);
        let table = hotstub("attach", &process, &["--seconds", "1"]).assert_success().stdout;
        assert!(table.lines().any(|row| row.contains(SEARCH) && row.contains("accelerated")), "{table}");

        hotstub("off", &process, &[]).assert_success();
        assert_eq!(timers(&process).unwrap_or(0), 0);
        let dump = |process: &Process| dump_until(jdk, process, &process.folder().join("report.json"), |_| true);
        let (first, second) = (dump(&process), dump(&process));
        assert_eq!(entry(&second, SEARCH).status, Status::Retired);
        assert!(iterations(&first, SEARCH) > 0 && iterations(&first, SEARCH) == iterations(&second, SEARCH));

        for _ in 0..100 {
            hotstub("off", &process, &[]).assert_success();
            hotstub("attach", &process, &["--seconds", "0"]).assert_success();
        }
        let runs_again = |it: &_| iterations(it, SEARCH) > iterations(&second, SEARCH);
        dump_until(jdk, &process, &process.folder().join("report.json"), runs_again);
        process.cue("stop");
        process.finish().assert_success();
    }
}

#[test]
fn an_agent_that_starts_off_does_nothing_until_jcmd_turns_it_on() {
    for jdk in Jdk::supported() {
        let mut process = jdk.java(&[programs()]).bare_agent("off,verbose").start(["Busy"]);
        process.wait_for_output("running");
        assert_eq!(timers(&process).unwrap_or(0), 0);
        let (id, library) = (process.id().to_string(), project::agent_library(Build::Release).to_str().unwrap());
        assert!(!jdk.run_tool("jcmd", [&id, "VM.class_hierarchy"]).stdout.contains("Hotstub"));
        jdk.run_tool("jcmd", [&id, "JVMTI.agent_load", library]);
        process.wait_for_log(&[SEARCH, "accelerated"]);
        jdk.run_tool("jcmd", [&id, "JVMTI.agent_load", library, "off"]);
        process.wait_for_log(&[SEARCH, "turned off"]);
    }
}

#[test]
fn a_process_that_would_die_of_the_signal_gets_none() {
    let sleeper = Process::start(Command::new("sleep").arg("100"));
    assert!(hotstub("attach", &sleeper, &[]).stderr.contains("is not a JVM"));
    let mut deaf = Jdk::oldest().java(&[programs()]).flags(["-Xrs", "-XX:+DisableAttachMechanism"]).start(["Busy"]);
    deaf.wait_for_output("running");
    assert!(hotstub("attach", &deaf, &[]).stderr.contains("takes no requests"));
    deaf.cue("stop");
    deaf.finish().assert_success();
}
