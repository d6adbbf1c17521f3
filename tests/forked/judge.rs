//! With default options, hot loops get stubs while they run, and keep them only while the stubs win.

use hotstub_report::Status;
use hotstub_tests::jvm::Jdk;

use crate::support::{assert_stubs_ran, dump_until, entry, javas, programs, run_both_ways};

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
fn a_stub_takes_over_a_trip_that_has_begun() {
    for java in javas() {
        let plain = java.clone().flags(["-XX:+UseG1GC"]).run(["LongTrip"]).assert_success();
        let run = java.flags(["-XX:+UseG1GC"]).agent("").run(["LongTrip"]).assert_success();
        assert_eq!(run.stdout, plain.stdout);
        assert_stubs_ran(&run.report(), &["LongTrip.main"]);
    }
}

#[test]
fn a_loop_has_its_stub_only_while_its_trips_are_long() {
    for java in javas() {
        let mut process = java.agent("verbose").start(["Phases"]);
        process.wait_for_log(&["Phases.searchUntil"]);
        process.cue("long");
        process.wait_for_log(&["PlainLoops.indexOf", "accelerated"]);
        process.cue("short");
        process.wait_for_log(&["PlainLoops.indexOf", "retired"]);
        process.cue("stop");
        let report = process.finish().assert_success().report();
        let search = entry(&report, "PlainLoops.indexOf");
        assert!(search.status == Status::Retired && search.speed_up.is_none_or(|it| it < 1.1), "{search:?}");
        assert_stubs_ran(&report, &["PlainLoops.indexOf"]);
    }
}

#[test]
fn a_stub_that_resumes_takes_what_lies_between_the_rare_iterations() {
    for jdk in Jdk::supported() {
        let mut process = jdk.java(&[programs()]).agent("verbose").start(["Encoding"]);
        process.wait_for_log(&["Encoding.encode", "accelerated"]);
        // A trip's first call ends at the accent, after 4,096 iterations. Only one that resumes can be longer.
        dump_until(jdk, &process, &process.folder().join("report.json"), |report| {
            let encoder = entry(report, "Encoding.encode");
            encoder.status == Status::Accelerated && encoder.iterations > 6000 * encoder.stub_calls
        });
        process.cue("finish");
        process.finish().assert_success();
    }
}

#[test]
fn a_costly_arm_is_left_to_java_only_where_it_is_rare() {
    for java in javas() {
        let report = run_both_ways(&java, &["RareArm"]).report();
        assert_stubs_ran(&report, &["RareArm.rare", "RareArm.usual"]);
        let has_root = |method| entry(&report, method).assembly.as_ref().unwrap().contains("vsqrtpd");
        assert_eq!((has_root("RareArm.rare"), has_root("RareArm.usual")), (false, true));
    }
}
