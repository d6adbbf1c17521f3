//! The agent's options, and the errors for bad ones.

use crate::support::{PLAIN_LOOPS, assert_stubs_ran, entry, iterations, javas};

#[test]
fn a_bad_option_stops_start_up_and_is_named_beside_the_valid_ones() {
    let cases = [
        ("egaer", "egaer"),
        ("eager,colour=red", "colour"),
        ("report", "report"),
        ("report=", "report"),
        ("include=", "include"),
        ("verbose=loud", "verbose"),
        ("isa=sse2", "sse2"),
    ];
    for java in javas() {
        for (options, named) in cases {
            let run = java.clone().bare_agent(options).run(["PlainLoops"]);
            assert_eq!(run.code(), Some(1), "{options}: {}", run.stderr);
            assert!(!run.stdout.contains("4321"), "{options}: the program ran");
            let message = run.stderr.lines().find(|line| line.starts_with("hotstub:")).expect(options);
            assert!(message.contains(named), "{message}");
            for valid in ["report", "verbose", "include", "exclude", "eager", "isa"] {
                assert!(run.stderr.contains(valid), "{valid} is not listed in: {}", run.stderr);
            }
        }
    }
}

#[test]
fn patterns_choose_the_classes() {
    let cases = [
        ("include=PlainLoops", true),
        ("include=Plain*", true),
        ("include=Other,include=*Loops", true),
        ("include=Other*", false),
        ("exclude=Other*", true),
        ("exclude=Plain*", false),
        ("include=*,exclude=PlainLoops", false),
    ];
    for java in javas() {
        for (patterns, chosen) in cases {
            let run = java.clone().agent(&format!("eager,{patterns}")).run(["PlainLoops"]).assert_success();
            assert_eq!(iterations(&run.report(), "PlainLoops.indexOf") > 0, chosen, "{patterns}");
        }
    }
}

#[test]
fn verbose_names_each_loop_on_stderr() {
    for java in javas() {
        let run = java.clone().agent("eager,verbose").run(["PlainLoops"]).assert_success();
        assert_eq!(run.stdout, java.run(["PlainLoops"]).stdout);
        for method in PLAIN_LOOPS {
            assert!(
                run.stderr.lines().any(|line| line.contains(method) && line.contains("accelerated")),
                "{}",
                run.stderr
            );
        }
    }
}

#[test]
fn isa_limits_the_stubs_to_avx2() {
    for java in javas() {
        let report = java.agent("eager,isa=avx2").run(["PlainLoops"]).assert_success().report();
        assert_stubs_ran(&report, &PLAIN_LOOPS);
        for method in PLAIN_LOOPS {
            let stub = entry(&report, method);
            assert_eq!(stub.isa.as_deref(), Some("avx2"));
            assert!(!stub.assembly.as_ref().is_some_and(|assembly| assembly.contains("zmm")));
        }
    }
}

#[test]
fn the_perf_map_names_each_stub_beside_the_jvms_own_methods() {
    for java in javas() {
        let java = java.flags(["-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit"]);
        let process = java.agent("eager,perf-map").start(["PlainLoops"]);
        let path = format!("/tmp/perf-{}.map", process.id());
        process.finish().assert_success();
        let map = std::fs::read_to_string(&path).unwrap();
        std::fs::remove_file(path).unwrap();
        assert!(map.contains("Interpreter"), "{map}");
        for method in PLAIN_LOOPS {
            assert_eq!(map.matches(&format!(" hotstub {method}:")).count(), 1, "{map}");
        }
    }
}
