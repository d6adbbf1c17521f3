//! Rewrites that the loop generator does not reach.

use crate::support::{assert_stubs_ran, iterations, javas, run_both_ways};

#[test]
fn modular_sums_flags_and_views_give_the_same_results() {
    for java in javas() {
        let report = run_both_ways(&java, &["Idioms"]).report();
        assert_stubs_ran(&report, &["Idioms.adler", "Idioms.modularSum", "Idioms.words", "Idioms.views"]);
        assert_stubs_ran(&report, &["Idioms.twoWidths", "Idioms.rounded", "Idioms.foldedIndex"]);
        assert_eq!(iterations(&report, "Idioms.signedModularSum"), 0);
    }
}

#[test]
fn characters_set_bits_and_tables_of_objects_give_the_same_results() {
    for java in javas() {
        for (layout, reads_references) in [
            ("-XX:+UseG1GC", true),
            ("-XX:+UseSerialGC", true),
            ("-XX:+UseZGC", false),
            ("-XX:-UseCompressedOops", false),
        ] {
            let report = run_both_ways(&java.clone().flags([layout]), &["Texts"]).report();
            assert!(iterations(&report, "Texts.decode") > 100_000 && iterations(&report, "Texts.positions") > 5000);
            assert_eq!(iterations(&report, "Texts.firstEscape") > 0, reads_references, "{layout}");
        }
    }
}
