//! Stubs beside other threads and the collector.

use crate::support::{EAGER_WITHOUT_THE_JDK, TOUR_LOOPS, assert_stubs_ran, javas};

#[test]
fn stubs_in_a_tight_heap_cause_no_false_out_of_memory_error() {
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
            let loops = run.report().loops;
            assert!(loops.iter().any(|it| it.class == "SharedArray" && it.iterations > 0), "{loops:#?}");
        }
    }
}

/// C2 may read the field once and spin for ever, so the interpreter shows what a stub does.
#[test]
fn a_stub_that_spins_on_a_plain_field_sees_it_change() {
    for java in javas() {
        let mut process =
            java.flags(["-XX:CompileCommand=exclude,Spinning::*"]).agent("eager,verbose").start(["Spinning"]);
        process.wait_for_log(&["Spinning.spin", "accelerated"]);
        process.cue("stop");
        assert_stubs_ran(&process.finish().assert_success().report(), &["Spinning.spin"]);
    }
}

#[test]
fn an_exit_during_compilation_is_clean() {
    for java in javas() {
        let mut stubs = Vec::new();
        for micros in ["0", "3000", "10000", "30000"] {
            let run = java.clone().agent(EAGER_WITHOUT_THE_JDK).run(["Exiting", micros]);
            assert_eq!((run.code(), run.stdout.as_str(), run.stderr.as_str()), (Some(3), "", ""));
            stubs.push(run.report().loops.len());
        }
        assert!(stubs.iter().any(|&count| count < TOUR_LOOPS.len()), "no exit came early enough: {stubs:?}");
    }
}

/// HotSpot would otherwise wait 0.3 s for it.
#[test]
fn the_worker_has_left_before_the_jvm_looks_for_threads_in_native_code() {
    for java in javas() {
        let java = java.flags(["-Xlog:os+thread"]).agent("eager");
        // The exit waits only briefly, so on a loaded machine the worker can be late.
        assert!((0..10).any(|_| java.run(["Ending", "exit"]).stdout.contains("JavaThread detaching")));
    }
}
