//! A stub that was specialised on its first calls gives way to one that fits the later ones.

use crate::support::{assert_stubs_ran, iterations, javas, run_both_ways};

const ALL_ITERATIONS: u64 = 60 * 4000;

#[test]
fn stubs_follow_changing_divisors_coders_and_receivers() {
    for java in javas() {
        let report = run_both_ways(&java, &["ChangingInvariants"]).report();
        for method in ["ChangingInvariants.divide", "ChangingInvariants.countCommas"] {
            let done = iterations(&report, method);
            assert!((ALL_ITERATIONS * 8 / 10..=ALL_ITERATIONS).contains(&done), "{method}: {done} on {}", report.jvm);
        }
        // It has more receivers than a site has variants, so Java runs some of its calls.
        assert_stubs_ran(&report, &["ChangingInvariants.countMatches"]);
    }
}
