//! A program that is short of signals, stack or heap runs as it would without the agent.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use hotstub_tests::jvm::{Finished, Jdk, Process};
use hotstub_tests::project::{self, Build};

use crate::support::{javas, programs};

fn stop_once_accelerated(mut process: Process) -> Finished {
    process.wait_for_output("running");
    process.wait_for_log(&["PlainLoops.indexOf", "accelerated"]);
    process.cue("stop");
    process.finish().assert_success()
}

#[test]
fn the_timers_leave_the_jdk_its_signals_and_still_find_the_busy_thread() {
    for jdk in Jdk::supported() {
        // The limit is for all of the user's processes, and other tests have timers too.
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let in_use: u32 = status.split_once("SigQ:").unwrap().1.split('/').next().unwrap().trim().parse().unwrap();
        let mut command = Command::new("prlimit");
        command.arg(format!("--sigpending={}", 280 + in_use.min(10))).arg(jdk.tool("java"));
        command.arg(format!("-agentpath:{}=verbose", project::agent_library(Build::Release).display()));
        let run = stop_once_accelerated(Process::start(command.arg("-cp").arg(programs()).arg("Crowded")));
        assert!(run.stdout.contains("ClosedByInterruptException"), "{}", run.stdout);
    }
}

#[test]
fn a_loop_that_turns_hot_in_a_full_heap_or_stack_breaks_no_class() {
    for java in javas() {
        for place in ["heap", "stack"] {
            let java = java.clone().flags(["-Xmx16m", "-XX:+UseSerialGC"]).bare_agent("verbose");
            let run = stop_once_accelerated(java.start(["Cramped", place]));
            assert_eq!(run.stdout, "done true\nrunning\n");
        }
    }
}

/// Those with an initialiser, from the start of `Busy` on.
fn initialised_by_main(run: &Finished) -> BTreeSet<String> {
    let log = fs::read_to_string(run.folder.path().join("init.log")).unwrap();
    let lines = Vec::from_iter(log.lines().filter(|line| line.contains("Initializing '")));
    let start = lines.iter().position(|line| line.contains("'Busy'")).unwrap();
    let thread = lines[start].split_inclusive(']').next().unwrap().replace(' ', "");
    let own =
        lines[start..].iter().filter(|it| it.replace(' ', "").starts_with(&thread) && !it.contains("(no method)"));
    // A hidden class has its address in its name, so it goes by its number.
    let mut hidden = 0..;
    let names = own.map(|line| line.split('\'').nth(1).unwrap());
    names.map(|it| it.split_once('+').map_or(it.into(), |(name, _)| format!("{name} {:?}", hidden.next()))).collect()
}

#[test]
fn no_class_of_the_jdk_is_initialised_for_the_agent_on_a_programs_thread() {
    for java in javas() {
        let java = java.flags(["-Xlog:class+init=info:file=init.log:tid"]);
        let mut plain = java.start(["Busy"]);
        plain.wait_for_output("running");
        plain.cue("stop");
        let plain = initialised_by_main(&plain.finish().assert_success());
        let with_agent = initialised_by_main(&stop_once_accelerated(java.bare_agent("verbose").start(["Busy"])));
        assert_eq!(Vec::from_iter(with_agent.difference(&plain)), [""; 0]);
    }
}

#[test]
fn a_recursion_goes_as_deep_as_without_the_agent() {
    for java in javas() {
        let java = java.flags(["-Xbatch", "-XX:TieredStopAtLevel=1"]);
        let depth = |run: Finished| run.assert_success().stdout.trim().parse::<f64>().unwrap();
        let [plain, with_agent] = [java.clone(), java.agent("")].map(|java| depth(java.run(["Descending"])));
        assert!(with_agent >= 0.95 * plain, "{with_agent} of {plain}");
    }
}
