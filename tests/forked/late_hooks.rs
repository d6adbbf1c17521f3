//! A loop that had no hook when its class loaded gets one once it is hot, unless a running frame would suffer.

use hotstub_tests::jvm::Jdk;
use hotstub_tests::project;
use tempfile::TempDir;

use crate::support::{assert_stubs_ran, dump_until, entry, iterations, program_sources, programs};

#[test]
fn parameters_keep_their_names_and_other_agents_their_changes() {
    let classes = TempDir::new().unwrap();
    let sources = ["LateHook.java", "Cue.java"].map(|name| program_sources().join(name));
    Jdk::oldest().compile(&sources, classes.path(), &["-parameters"]);
    let jars = project::jars("agents");
    let jacoco = jars.iter().find(|jar| jar.to_string_lossy().contains("jacoco.agent")).unwrap();
    for jdk in Jdk::supported() {
        for other in [None, Some(format!("-javaagent:{}", jacoco.display()))] {
            let java =
                jdk.java(&[classes.path()]).flags(["-Xlog:redefine+class+load:file=late.log", "-Dfile.encoding=UTF-8"]);
            // Coverage probes are stores that a stub would have to make too, so that loop is only looked at.
            let (verdict, is_alone) = (if other.is_some() { "" } else { "accelerated" }, other.is_none());
            let mut process = java.flags(other).agent("verbose").start(["LateHook"]);
            process.wait_for_log(&["Counter.zeros", verdict]);
            process.cue("stop");
            let run = process.finish().assert_success();
            assert_eq!(run.stdout, "[final int width, java.lang.String höhe]\n".repeat(2));
            if is_alone {
                assert!(std::fs::read_to_string(run.folder.path().join("late.log")).unwrap().contains("Counter"));
                assert_stubs_ran(&run.report(), &["LateHook$Counter.zeros"]);
            }
        }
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
