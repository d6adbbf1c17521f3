//! The agent's events in a flight recording.

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use hotstub_tests::jvm::{Jdk, Process};
use hotstub_tests::project;

use crate::support::{PLAIN_LOOPS, assert_stubs_ran, javas, programs};

const SEARCH: &str = "PlainLoops.indexOf";
const GAIN_OFTEN: &str = "+hotstub.Gain#period=200ms";

/// Waits until the running recording has an event of this kind with all of `words`.
fn wait_for_event(jdk: &Jdk, process: &Process, kind: &str, words: &[&str]) {
    let file = process.folder().join("dump.jfr").display().to_string();
    let has_it = |_| {
        sleep(Duration::from_millis(300));
        jdk.run_tool("jcmd", [&process.id().to_string(), "JFR.dump", "name=1", &format!("filename={file}")]);
        let events = jdk.run_tool("jfr", ["print", "--events", kind, &file]).stdout;
        events.split("\n}").any(|event| event.contains(kind) && words.iter().all(|word| event.contains(word)))
    };
    assert!((0..60).any(has_it), "no {kind} with {words:?}");
}

#[test]
fn a_recording_follows_a_stub_from_its_start_to_its_end() {
    for jdk in Jdk::supported() {
        let java = jdk.java(&[programs()]).flags([format!("-XX:StartFlightRecording:{GAIN_OFTEN}")]);
        let mut process = java.bare_agent("verbose").start(["Busy"]);
        process.wait_for_log(&[SEARCH, "accelerated"]);
        wait_for_event(jdk, &process, "hotstub.StubJudged", &[SEARCH, "gains = true"]);
        wait_for_event(jdk, &process, "hotstub.Gain", &["sinceStart", "lastMinute", "loops = 1"]);
        let mut off = Command::new(project::hotstub_command());
        Process::start(off.args(["off", &process.id().to_string()])).finish().assert_success();
        wait_for_event(jdk, &process, "hotstub.StubRetired", &[SEARCH, "turned off"]);
        wait_for_event(jdk, &process, "hotstub.StubInstalled", &[SEARCH, "search", "isa = \"avx"]);
    }
}

#[test]
fn no_class_is_loaded_for_events_until_a_recording_starts() {
    let jdk = Jdk::oldest();
    let mut process = jdk.java(&[programs()]).bare_agent("verbose").start(["Busy"]);
    process.wait_for_log(&[SEARCH, "accelerated"]);
    let id = process.id().to_string();
    let classes = jdk.run_tool("jcmd", [&id, "VM.class_hierarchy"]).stdout;
    assert!(
        classes.contains("HotstubHook") && !classes.contains("hotstub.events") && !classes.contains("jdk.jfr.Event")
    );
    jdk.run_tool("jcmd", [&id, "JFR.start", GAIN_OFTEN]);
    wait_for_event(jdk, &process, "hotstub.Gain", &["sinceStart"]);
}

#[test]
fn a_jvm_without_the_recorder_runs_stubs() {
    for java in javas() {
        let run = java.flags(["--limit-modules=java.base"]).agent("eager").run(["PlainLoops"]).assert_success();
        assert_stubs_ran(&run.report(), &PLAIN_LOOPS);
        assert_eq!((run.report().note, run.stderr.as_str()), (None, ""));
    }
}
