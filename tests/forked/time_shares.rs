//! The report as a loop profiler. The shares are of samples, so a busy machine makes these tests longer and no less sure.

use hotstub_report::{Report, Status};
use hotstub_tests::jvm::Jdk;

use crate::support::{assert_stubs_ran, dump_until, entry, iterations, javas, programs};

#[test]
fn known_shares_are_found_under_each_collector_and_on_each_kind_of_thread() {
    let [oldest, newest] = Jdk::supported() else { panic!("two JDKs are supported") };
    for (jdk, collector, threads) in [
        (oldest, "G1", "new-threads"),
        (oldest, "Parallel", "main"),
        (newest, "Parallel", "virtual-threads"),
        (newest, "Z", "main"),
    ] {
        let java = jdk.java(&[programs()]).flags([format!("-XX:+Use{collector}GC")]);
        let mut process = java.agent("").start(["Shares", threads]);
        process.wait_for_output("running");
        let report =
            dump_until(jdk, &process, &process.folder().join("report.json"), |it| it.java_cpu_millis > Some(2000));
        process.cue("stop");
        process.finish().assert_success();

        let (larger, smaller) = (entry(&report, "Shares.larger"), entry(&report, "Shares.smaller"));
        assert_eq!([&report.loops[0], &report.loops[1]], [larger, smaller], "{report:#?}");
        let part = larger.time_share.unwrap() / (larger.time_share.unwrap() + smaller.time_share.unwrap());
        assert!((part - 0.7).abs() < 0.1 && report.loop_share > Some(0.6), "{report:#?}");
        assert_eq!((larger.status, smaller.status), (Status::Rejected, Status::Rejected), "{report:#?}");
        assert!(smaller.reason.contains("needs the one before"), "{smaller:?}");
        assert!(smaller.typical_trip.is_some_and(|trip| (1500..=9000).contains(&trip)), "{smaller:?}");
    }
}

#[test]
fn a_dump_needs_no_option_and_has_live_counts_and_the_measured_gain() {
    for jdk in Jdk::supported() {
        let mut process = jdk.java(&[programs()]).bare_agent("verbose").start(["LoopInMain"]);
        process.wait_for_log(&["LoopInMain.main", "accelerated"]);
        let file = process.folder().join(format!("hotstub-{}.json", process.id()));
        let report = dump_until(jdk, &process, &file, |it| entry(it, "LoopInMain.main").speed_up.is_some());
        assert!(entry(&report, "LoopInMain.main").iterations > 0 && report.stub_share() > 0.0, "{report:#?}");
        process.cue("stop");
        process.finish().assert_success();
    }
}

#[test]
fn a_request_for_the_threads_stacks_writes_no_file() {
    let mut process = Jdk::oldest().java(&[programs()]).bare_agent("").start(["Shares", "main"]);
    process.wait_for_output("running");
    // The second dump begins only when all of the first is done.
    for _ in 0..2 {
        process.signal("QUIT");
        process.wait_for_output("JNI global refs");
    }
    process.cue("stop");
    let files = process.finish().assert_success().folder.path().read_dir().unwrap().flatten().collect::<Vec<_>>();
    assert!(files.iter().all(|file| !file.file_name().to_string_lossy().ends_with(".json")), "{files:?}");
}

#[test]
fn a_loop_that_is_inside_itself_does_not_wait_for_itself() {
    for java in javas() {
        let mut process = java.agent("verbose").start(["Recursing"]);
        process.wait_for_log(&["Recursing.count", "accelerated"]);
        process.cue("stop");
        process.finish().assert_success();
    }
}

#[test]
fn time_in_hotspots_math_routines_counts_for_the_loop_that_calls_them() {
    for (jdk, has_stub) in Jdk::supported().iter().flat_map(|jdk| [(jdk, false), (jdk, true)]) {
        let java = jdk.java(&[programs()]).agent(if has_stub { "" } else { "exclude=Misleading" });
        let mut process = java.start(["Misleading", "sines"]);
        process.wait_for_output("running");
        let file = process.folder().join("report.json");
        let is_ready =
            |it: &Report| it.java_cpu_millis > Some(1500) && has_stub == (iterations(it, "Misleading.sines") > 0);
        let report = dump_until(jdk, &process, &file, is_ready);
        assert!(entry(&report, "Misleading.sines").time_share > Some(0.7), "{report:#?}");
    }
}

#[test]
fn a_nest_that_clears_a_sum_before_its_inner_loop_is_not_left_to_c2() {
    for java in javas() {
        let mut process = java.agent("verbose").start(["Misleading", "products"]);
        process.wait_for_log(&["Misleading.zeroThenSum", "accelerated"]);
        std::thread::sleep(std::time::Duration::from_millis(500));
        process.cue("stop");
        assert_stubs_ran(&process.finish().assert_success().report(), &["Misleading.zeroThenSum"]);
    }
}
