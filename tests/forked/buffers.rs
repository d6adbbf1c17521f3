//! Memory that can vanish is left to Java, where a fault is an exception and not a crash.

use crate::support::{iterations, javas, run_both_ways};

#[test]
fn mapped_files_and_closable_segments_never_reach_a_stub() {
    for java in javas() {
        let run = run_both_ways(&java, &["ForeignBuffers"]);
        assert!(run.stdout.contains("the file is gone"), "{}", run.stdout);
        let report = run.report();
        let done = iterations(&report, "ForeignBuffers.countZeros");
        assert!((1..=4096).contains(&done), "only the ordinary direct buffer should count: {report:#?}");
    }
}
