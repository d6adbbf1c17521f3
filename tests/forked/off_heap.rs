//! Memory that can vanish under a stub gives Java's exception, and never a crash.

use hotstub_tests::jvm::{Java, Jdk};

use crate::support::{assert_stubs_ran, entry, iterations, program_sources, run_both_ways, scratch};

fn java_for(jdk: &Jdk, program: &str) -> Java {
    let classes = scratch(&format!("off heap {} {:?}", jdk.version, std::thread::current().id()));
    let source = program_sources().join("off-heap").join(program).with_extension("java");
    jdk.compile(&[source], &classes, &["-Xlint:all", "-Werror"]);
    jdk.java(&[&classes])
}

#[test]
fn a_file_that_is_truncated_beside_stubs_gives_an_error_each_time() {
    for jdk in Jdk::supported() {
        let run = run_both_ways(&java_for(jdk, "Mapped"), &["Mapped", "1000"]);
        assert!(
            run.stdout.ends_with("500 errors in reading\n250 errors in copying\n250 errors in writing\n"),
            "{}",
            run.stdout
        );
        let report = run.report();
        assert_stubs_ran(&report, &["Mapped.findZero", "Mapped.widen", "Mapped.scramble"]);
        assert!(iterations(&report, "Mapped.countZeros") > 500 * 12_000, "{report:#?}");
        assert!(entry(&report, "Mapped.smear").reason.contains("may be the same"), "{report:#?}");
    }
}

#[test]
fn under_jni_checks_the_signal_handlers_stay_and_mapped_files_get_no_stub() {
    let report = run_both_ways(&java_for(Jdk::oldest(), "Mapped").flags(["-Xcheck:jni"]), &["Mapped", "4"]).report();
    assert!(entry(&report, "Mapped.scramble").reason.contains("-Xcheck:jni"), "{report:#?}");
}

#[test]
fn segments_keep_their_checks_and_an_arena_that_is_closed_beside_stubs_throws_each_time() {
    for jdk in Jdk::supported().iter().filter(|jdk| jdk.version >= 22) {
        let run = run_both_ways(&java_for(jdk, "Segments"), &["Segments", "1000"]);
        let outcomes =
            ["IndexOutOfBounds", "IllegalArgument", "WrongThread", "IllegalState", "1000 closings were noticed"];
        assert!(outcomes.iter().all(|outcome| run.stdout.contains(outcome)), "{}", run.stdout);
        let report = run.report();
        assert_stubs_ran(
            &report,
            &["Segments.sumOnHeap", "Segments.countBits", "Segments.findLast", "Segments.sumBuffer"],
        );
        for method in ["Segments.fill", "Segments.sum"] {
            assert!(iterations(&report, method) > 1000 * 4000, "{report:#?}");
        }
    }
}
