//! The ways in which Java calls a stub.

use hotstub_tests::jvm::Jdk;

use crate::support::{PLAIN_LOOPS, assert_stubs_ran, programs, run_both_ways};

#[test]
fn arguments_on_the_stack_arrive_from_interpreted_and_from_compiled_code() {
    for java in [17, 21, 25, 27].map(|version| Jdk::find(version).java(&[programs()])) {
        assert_stubs_ran(&run_both_ways(&java, &["ManyArguments"]).report(), &["ManyArguments.blend"]);
    }
}

#[test]
fn stubs_run_under_checked_jni() {
    for jdk in Jdk::supported() {
        let report = run_both_ways(&jdk.java(&[programs()]).flags(["-Xcheck:jni"]), &["PlainLoops"]).report();
        assert_stubs_ran(&report, &PLAIN_LOOPS);
    }
}

#[test]
fn a_requested_collection_happens_while_stubs_run() {
    for jdk in [17, 21, 25, 27].map(Jdk::find) {
        // The late wrapper leaves time for calls that would have to pin.
        let flags = ["-Xmx32m", "-XX:+UseSerialGC", "-Xlog:gc", "-XX:CompileThresholdScaling=50"];
        let mut process = jdk.java(&[programs()]).flags(flags).agent("eager").start(["Collecting", "stay"]);
        process.wait_for_output(" dropped");
        let mut jcmd = vec![process.id().to_string(), "-f".into()];
        let commands = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&commands, "GC.class_histogram\n".repeat(10)).unwrap();
        jcmd.push(commands.path().display().to_string());
        jdk.run_tool("jcmd", jcmd);
        process.signal("TERM");
        let run = process.finish();
        assert!(run.stdout.contains("\n0 dropped\n"), "{}", run.stdout);
        assert_eq!(run.stdout.matches("Heap Inspection Initiated GC").count(), 10, "{}", run.stdout);
        assert_stubs_ran(&run.report(), &["PlainLoops.hash"]);
    }
}

#[test]
fn jdk_17_needs_its_compilers_to_call_a_stub() {
    let report = run_both_ways(&Jdk::oldest().java(&[programs()]).flags(["-Xint"]), &["PlainLoops"]).report();
    assert!(report.loops.iter().all(|it| it.iterations == 0));
    assert!(report.note.is_some_and(|note| note.contains("called from compiled code")));
}
