//! hotstub beside other agents, and beside itself.

use std::fs;

use hotstub_report::Report;
use hotstub_tests::jvm::{Finished, Java, Jdk};
use hotstub_tests::project::{self, Build};
use tempfile::TempDir;

use crate::support::{PLAIN_LOOPS, TOUR_LOOPS, assert_stubs_ran, iterations, javas, library_class_path, programs};

#[test]
fn redefining_an_inlined_method_retires_the_stub_at_once_and_a_new_one_follows() {
    let folder = TempDir::new().unwrap();
    let (manifest, jar) = (folder.path().join("manifest"), folder.path().join("redefining.jar"));
    fs::write(&manifest, "Premain-Class: Redefining\nCan-Redefine-Classes: true\n").unwrap();
    Jdk::oldest().run_tool("jar", ["cfm".as_ref(), jar.as_path(), &manifest]);

    for java in javas() {
        let java = java.bare_agent("verbose").flags([format!("-javaagent:{}", jar.display())]);
        let mut process = java.start(["Redefining"]);
        process.wait_for_log(&["Redefining.count", "accelerated"]);
        process.cue("redefine");
        process.wait_for_log(&["Redefining.count", "retired"]);
        process.wait_for_log(&["Redefining.count", "accelerated"]);
        process.cue("stop");
        process.finish().assert_success();
    }
}

#[test]
fn given_twice_it_works_once_with_the_options_of_both() {
    for java in javas() {
        let java = java.bare_agent("eager,include=PlainLoops,report=first.json").bare_agent("report=report.json");
        let run = java.run(["PlainLoops"]).assert_success();
        assert_eq!((run.stderr.as_str(), run.report().hooked_loops), ("", 4));
        assert_stubs_ran(&run.report(), &PLAIN_LOOPS);
        assert_eq!(Report::read(&run.folder.path().join("first.json")).unwrap(), run.report());
    }
}

#[test]
fn a_copy_from_another_path_says_so_and_leaves_the_work_to_the_first() {
    let folder = TempDir::new().unwrap();
    let copy = folder.path().join("libhotstub.so");
    fs::copy(project::agent_library(Build::Release), &copy).unwrap();
    for java in javas() {
        let java = java.bare_agent("eager,report=report.json");
        let run = java.flags([format!("-agentpath:{}=report=report.json", copy.display())]).run(["PlainLoops"]);
        assert_eq!((run.code(), run.stderr.lines().count()), (Some(0), 1), "{}", run.stderr);
        assert_stubs_ran(&run.report(), &PLAIN_LOOPS);
    }
}

fn in_both_orders(java: &Java, other: &str) -> [Java; 2] {
    let options = "eager,report=report.json";
    [java.clone().flags([other]).bare_agent(options), java.clone().bare_agent(options).flags([other])]
}

fn java_agent(name: &str) -> String {
    let jar = library_class_path().into_iter().find(|jar| jar.ends_with(name)).unwrap();
    format!("-javaagent:{}", jar.display())
}

/// After the file's header come the session's name and its two times.
fn probes(run: &Finished) -> Vec<u8> {
    fs::read(run.folder.path().join("jacoco.exec")).unwrap()[25..].to_vec()
}

#[test]
fn jacoco_records_the_same_coverage_of_a_class_that_gets_its_hook_late() {
    let jacoco = java_agent("org.jacoco.agent-runtime.jar") + "=sessionid=s,includes=Covered$Scale";
    for java in javas() {
        let java = java.flags(["-Xlog:redefine+class+load:file=late.log"]);
        let plain = java.clone().flags([&jacoco]).start(["Covered"]);
        plain.cue("stop");
        let plain = plain.finish().assert_success();
        for java in [java.clone().flags([&jacoco]).bare_agent("verbose"), java.bare_agent("verbose").flags([&jacoco])] {
            let mut process = java.start(["Covered"]);
            process.wait_for_log(&["Scale.total"]);
            process.cue("stop");
            let run = process.finish().assert_success();
            assert_eq!((&run.stdout, probes(&run)), (&plain.stdout, probes(&plain)));
            assert!(fs::read_to_string(run.folder.path().join("late.log")).unwrap().contains("Scale"));
        }
    }
}

#[test]
fn jacoco_records_the_same_coverage() {
    let jacoco = java_agent("org.jacoco.agent-runtime.jar") + "=sessionid=s,includes=PlainLoops:Tour";
    for java in javas() {
        let plain = java.clone().flags([&jacoco]).run(["Tour", "50"]).assert_success();
        assert!(String::from_utf8_lossy(&probes(&plain)).contains("PlainLoops"));
        for java in in_both_orders(&java, &jacoco) {
            let run = java.run(["Tour", "50"]).assert_success();
            assert_eq!((&run.stdout, probes(&run)), (&plain.stdout, probes(&plain)));
            assert!(run.report().hooked_loops >= TOUR_LOOPS.len() as u64);
        }
    }
}

#[test]
fn mockitos_inline_mocks_take_effect_in_loops_that_had_stubs() {
    for jdk in Jdk::supported() {
        let java = jdk.java(&library_class_path()).flags(["-XX:TieredStopAtLevel=1", "-Xshare:off"]);
        for (java, hooks_come_last) in in_both_orders(&java, &java_agent("mockito-core.jar")).iter().zip([true, false])
        {
            let run = java.run(["Mocking"]).assert_success();
            assert_eq!(run.stdout, "169 300\n1 200\n1400\n169 300 20\n");
            assert_stubs_ran(&run.report(), &["Mocking.count", "Mocking.weigh"]);
            assert_eq!(iterations(&run.report(), "Mocking$Rule.countNegatives") > 0, hooks_come_last);
        }
    }
}

#[test]
fn the_flight_recorder_samples_a_program_with_stubs() {
    for jdk in Jdk::supported() {
        let java = jdk.java(&[programs()]).flags(["-Xlog:jfr+startup=off"]);
        let expected = java.run(["Tour", "40000"]).stdout;
        let java = java.flags(["-XX:StartFlightRecording=settings=profile,filename=tour.jfr"]);
        let run = java.agent("eager").run(["Tour", "40000"]).assert_success();
        assert_eq!(run.stdout, expected);
        assert_stubs_ran(&run.report(), &TOUR_LOOPS);
        let recording = run.folder.path().join("tour.jfr");
        let events = jdk.run_tool("jfr", ["print", "--events", "jdk.SystemGC", recording.to_str().unwrap()]);
        assert!(events.stdout.contains("Tour.main"), "{}", events.stdout);
    }
}

#[test]
fn a_breakpoint_in_a_loop_is_hit_in_every_iteration() {
    let agent = format!("-agentpath:{}=eager,report=report.json", project::agent_library(Build::Release).display());
    let debugger = "-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:PORT";
    for jdk in Jdk::supported() {
        for [first, second] in [[&agent, debugger], [debugger, &agent]] {
            let (launcher, classes) = (jdk.tool("java"), programs().to_str().unwrap());
            let command = ["Debugging", launcher.to_str().unwrap(), first, second, "-cp", classes, "PlainLoops"];
            let run = jdk.java(&[programs()]).run(command).assert_success();
            assert!(run.stdout.ends_with("status 0, 4322 hits\n"), "{}", run.stdout);
            assert!(run.report().note.is_some_and(|note| note.contains("debugger")));
        }
    }
}
