//! With default options, hot loops get stubs while they run, and keep them only while the stubs win.

use hotstub_report::Status;

use crate::support::{assert_stubs_ran, entry, javas};

#[test]
fn a_loop_in_a_main_that_is_entered_once_gets_its_stub() {
    for java in javas() {
        let mut process = java.agent("verbose").start(["LoopInMain"]);
        process.wait_for_log(&["LoopInMain.main", "accelerated"]);
        process.cue("stop");
        let report = process.finish().assert_success().report();
        assert_stubs_ran(&report, &["LoopInMain.main"]);
    }
}

#[test]
fn a_stub_that_loses_is_retired_and_comes_back_when_trips_turn_long() {
    for java in javas() {
        let mut process = java.agent("verbose").start(["Phases"]);
        process.wait_for_log(&["PlainLoops.indexOf", "retired"]);
        process.cue("long");
        process.wait_for_log(&["PlainLoops.indexOf", "accelerated"]);
        process.cue("stop");
        let report = process.finish().assert_success().report();
        assert_eq!(entry(&report, "PlainLoops.indexOf").status, Status::Accelerated);
        assert_stubs_ran(&report, &["PlainLoops.indexOf"]);
    }
}

#[test]
fn a_new_stub_does_not_inherit_the_debt_of_its_sampler() {
    for java in javas() {
        let mut process = java.agent("verbose").start(["Encoding"]);
        process.wait_for_log(&["Encoding.encode", "accelerated"]);
        process.cue("finish");
        let run = process.finish().assert_success();
        assert!(!run.stderr.contains("retired"), "{}", run.stderr);
        assert_stubs_ran(&run.report(), &["Encoding.encode"]);
    }
}
