//! Nests follow references only where the collector allows it, and get their stubs at the level that wins.

use crate::support::{assert_stubs_ran, iterations, javas, run_both_ways};

const WITH_ROWS: [&str; 2] = ["Matrices.multiply", "Matrices.nearest"];

#[test]
fn rows_may_move_be_missing_or_be_the_output() {
    let heaps: [&[&str]; 4] = [
        &["-XX:+UseG1GC"],
        &["-XX:+UseParallelGC", "-XX:-UseCompressedOops"],
        &["-XX:+UseSerialGC", "-XX:ObjectAlignmentInBytes=32"],
        &["-XX:+UseG1GC", "-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UseCompactObjectHeaders"],
    ];
    for java in javas() {
        for flags in heaps {
            let report = run_both_ways(&java.clone().flags(["-Xmx24m"]).flags(flags), &["Matrices", "400"]).report();
            assert_stubs_ran(&report, &["Matrices.operate"]);
            assert_stubs_ran(&report, &WITH_ROWS);
        }
    }
}

#[test]
fn a_collector_with_read_barriers_leaves_rows_to_java() {
    for java in javas() {
        for collector in ["-XX:+UseZGC", "-XX:+UseShenandoahGC"] {
            let report = run_both_ways(&java.clone().flags(["-Xmx64m", collector]), &["Matrices", "100"]).report();
            assert_stubs_ran(&report, &["Matrices.operate"]);
            assert_eq!(WITH_ROWS.map(|method| iterations(&report, method)), [0, 0]);
            assert!(report.loops.iter().any(|entry| entry.reason.contains("only under G1")), "{report:#?}");
        }
    }
}

#[test]
fn the_loop_around_a_hot_ordered_sum_gets_the_stub() {
    for java in javas() {
        let mut process = java.agent("verbose").start(["Matrices", "until-cue"]);
        process.wait_for_log(&["Matrices.multiply", "accelerated", "nest"]);
        process.cue("stop");
        assert_stubs_ran(&process.finish().assert_success().report(), &["Matrices.multiply"]);
    }
}

#[test]
fn a_search_for_the_nearest_rows_leaves_its_heap_to_java() {
    for java in javas() {
        assert!(iterations(&run_both_ways(&java, &["Nearest", "20"]).report(), "Nearest.search") > 20 * 2000);
    }
}
