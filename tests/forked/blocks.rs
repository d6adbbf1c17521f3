//! Code in blocks of a fixed size, whose methods get stubs of their own.

use crate::support::{assert_stubs_ran, javas, run_both_ways};

#[test]
fn blocks_give_the_same_results_and_exceptions() {
    for java in javas() {
        let report = run_both_ways(&java.flags(["-XX:-OmitStackTraceInFastThrow"]), &["Blocks"]).report();
        assert_stubs_ran(&report, &["Blocks.rounds", "Blocks.partialSums"]);
        for method in ["transform", "unrolledTransform", "product"] {
            let mut rows = report.loops.iter().filter(|it| it.method == method);
            let whole = rows.find(|it| it.reason.starts_with("the whole method")).unwrap_or_else(|| panic!("{method}"));
            assert!(whole.iterations > 50, "{method} on {}", report.jvm);
        }
    }
}
