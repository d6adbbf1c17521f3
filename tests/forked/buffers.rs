//! Memory that can vanish is left to Java, where a fault is an exception and not a crash.

use crate::support::{iterations, javas, run_both_ways};

#[test]
fn mapped_files_and_closable_segments_never_reach_a_stub() {
    for java in javas() {
        let report = run_both_ways(&java, &["ForeignBuffers"]).report();
        let done = iterations(&report, "ForeignBuffers.countZeros");
        assert!((1..=4096).contains(&done), "only the ordinary direct buffer should count: {report:#?}");
    }
}
