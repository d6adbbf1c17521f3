//! Stubs beside other threads and the collector.

use crate::support::{assert_stubs_ran, javas};

#[test]
fn pinned_arrays_cause_no_false_out_of_memory_error() {
    for java in javas() {
        let run = java.flags(["-Xmx128m", "-XX:+UseG1GC"]).agent("eager").run(["TightHeap"]).assert_success();
        assert_eq!((run.stdout.trim().parse(), run.stderr.as_str()), (Ok(16 * 2500 * 399_999_u64), ""));
        assert_stubs_ran(&run.report(), &["PlainLoops.indexOf"]);
    }
}

#[test]
fn a_conditional_store_leaves_another_threads_elements_alone() {
    for java in javas() {
        for isa in ["eager", "eager,isa=avx2"] {
            let run = java.clone().agent(isa).run(["SharedArray"]).assert_success();
            assert_eq!(run.stdout, "0 wrong\n");
            assert_stubs_ran(&run.report(), &["SharedArray.incrementOwn"]);
        }
    }
}
