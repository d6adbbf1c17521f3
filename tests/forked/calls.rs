//! The ways in which Java calls a stub.

use hotstub_tests::jvm::Jdk;

use crate::support::{PLAIN_LOOPS, assert_stubs_ran, iterations, javas, programs, run_both_ways};

#[test]
fn arguments_on_the_stack_arrive_from_interpreted_and_from_compiled_code() {
    for java in javas() {
        assert_stubs_ran(&run_both_ways(&java, &["ManyArguments"]).report(), &["ManyArguments.blend"]);
    }
}

#[test]
fn checked_jni_copies_arrays_so_only_downcalls_run_stubs_under_it() {
    for jdk in Jdk::supported() {
        let report = run_both_ways(&jdk.java(&[programs()]).flags(["-Xcheck:jni"]), &["PlainLoops"]).report();
        if jdk.version >= 22 {
            assert_stubs_ran(&report, &PLAIN_LOOPS);
        } else {
            assert_eq!(iterations(&report, "PlainLoops.indexOf"), 0);
            assert!(report.note.is_some_and(|note| note.contains("-Xcheck:jni")));
        }
    }
}
