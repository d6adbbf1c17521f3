//! Calls that are hoisted, or known by their meaning, instead of being inlined.

use crate::support::{assert_stubs_ran, entry, iterations, javas, run_both_ways};

#[test]
fn a_call_is_hoisted_only_when_nothing_could_tell() {
    for java in javas() {
        let run = run_both_ways(&java, &["Callees"]);
        let report = run.report();
        assert_stubs_ran(
            &report,
            &["Callees.recursive", "Callees.readsFields", "Callees.mayNotReturn", "Callees.ignoresResult"],
        );
        assert_stubs_ran(&report, &["Callees.classes", "Callees.cases", "Callees.undoDeltas"]);
        // These are inlined, with their effects, which the output shows.
        assert_stubs_ran(&report, &["Callees.hasSideEffect", "Callees.actsWhenItCatches"]);
        assert_eq!(iterations(&report, "Callees.readsWhatItWrites"), 0);
        let reason = &entry(&report, "Callees.readsWhatItWrites").reason;
        assert!(reason.contains("may change"), "{reason}");
    }
}
