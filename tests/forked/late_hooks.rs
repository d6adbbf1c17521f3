//! A loop that had no hook when its class loaded gets one once it is hot, unless a running frame would suffer.

use hotstub_tests::jvm::Jdk;
use tempfile::TempDir;

use crate::support::{dump_until, entry, iterations, program_sources, programs};

#[test]
fn parameters_keep_their_names() {
    let classes = TempDir::new().unwrap();
    let sources = ["LateHook.java", "Cue.java"].map(|name| program_sources().join(name));
    Jdk::oldest().compile(&sources, classes.path(), &["-parameters"]);
    for jdk in Jdk::supported() {
        let flags = ["-Xlog:redefine+class+load:file=late.log", "-Dfile.encoding=UTF-8"];
        let mut process = jdk.java(&[classes.path()]).flags(flags).agent("verbose").start(["LateHook"]);
        process.wait_for_log(&["Counter.zeros", "accelerated"]);
        let has_run = |report: &_| iterations(report, "LateHook$Counter.zeros") > 0;
        dump_until(jdk, &process, &process.folder().join("report.json"), has_run);
        process.cue("stop");
        let run = process.finish().assert_success();
        assert_eq!(run.stdout, "[final int width, java.lang.String höhe]\n".repeat(2));
        assert!(std::fs::read_to_string(run.folder.path().join("late.log")).unwrap().contains("Counter"));
    }
}

#[test]
fn a_frame_that_lasts_is_not_left_in_the_interpreter() {
    for jdk in Jdk::supported() {
        let process = jdk.java(&[programs()]).agent("").start(["Stranded"]);
        let waits =
            |report: &hotstub_report::Report| report.loops.iter().any(|it| it.reason.contains("frame of `run`"));
        std::thread::sleep(std::time::Duration::from_millis(500));
        let report = dump_until(jdk, &process, &process.folder().join("report.json"), waits);
        assert!(entry(&report, "Stranded$Driver.zeros").reason.contains("another class"), "{report:#?}");
        assert_eq!(iterations(&report, "Stranded$Driver.zeros"), 0);
    }
}
