//! The JDK's own loops, and a JDK that is newer than those tested.

use hotstub_tests::jvm::Jdk;
use hotstub_tests::project::Build;

use crate::support::{PLAIN_LOOPS, assert_stubs_ran, iterations, javas, programs, run_both_ways};

#[test]
fn the_jdks_loops_get_stubs_and_give_the_same_results() {
    for java in javas() {
        let report = run_both_ways(&java, &["JdkLoops"]).report();
        assert_stubs_ran(&report, &["java.io.BufferedReader.readLine", "java.util.BitSet.intersects"]);
    }
}

#[test]
fn class_data_sharing_stays_on_and_exclude_covers_the_jdk() {
    for java in javas() {
        let run = java.flags(["-Xshare:on", "-Xlog:class+load"]).agent("eager,exclude=java.io.*").run(["JdkLoops"]);
        assert!(run.stdout.contains("java.util.regex.Pattern$Node source: shared objects file"));
        assert_eq!(iterations(&run.report(), "java.io.BufferedReader.readLine"), 0);
    }
}

#[test]
fn an_untested_jdk_is_probed_and_left_alone_if_it_lacks_something() {
    let probing_for = |class| {
        let java = Jdk::find(27).java(&[programs()]).build(Build::Debug).variable("HOTSTUB_PROBE_FOR", class);
        java.agent("eager").run(["PlainLoops"]).assert_success()
    };
    let (passed, failed) = (probing_for("java/lang/Object"), probing_for("java/lang/Gone"));
    assert_eq!(passed.stderr, "");
    assert_stubs_ran(&passed.report(), &PLAIN_LOOPS);
    assert!(failed.stderr.lines().count() == 1 && failed.stderr.contains("no java.lang.Gone"), "{}", failed.stderr);
    assert_eq!((failed.report().hooked_loops, &failed.stdout), (0, &passed.stdout));
}
