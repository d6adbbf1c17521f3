//! Hooks work under strict class loaders, or stay out, and keep no loader alive.

use crate::support::{PLAIN_LOOPS, assert_stubs_ran, iterations, javas, run_both_ways};

#[test]
fn a_loader_that_shares_only_the_java_packages_gets_stubs() {
    for java in javas() {
        assert_stubs_ran(&run_both_ways(&java, &["Loaders", "isolating"]).report(), &PLAIN_LOOPS);
    }
}

#[test]
fn a_loader_that_refuses_the_hook_class_runs_its_classes_unchanged() {
    for java in javas() {
        let report = run_both_ways(&java, &["Loaders", "allow-list"]).report();
        assert_eq!(iterations(&report, "PlainLoops.indexOf"), 0);
    }
}

#[test]
fn a_loader_is_collected_after_its_stubs_ran() {
    for java in javas() {
        let run = run_both_ways(&java, &["Loaders", "collected"]);
        assert!(run.stdout.ends_with("collected\n"), "{}", run.stdout);
        assert_stubs_ran(&run.report(), &PLAIN_LOOPS);
    }
}

#[test]
fn the_kernels_of_a_collected_loader_are_unmapped() {
    let processes: Vec<_> = javas().map(|java| java.agent("eager").start(["Loaders", "freed"])).collect();
    for process in processes {
        let run = process.finish().assert_success();
        assert!(run.stdout.ends_with("\n4 pages, then 0\n"), "{}", run.stdout);
    }
}
