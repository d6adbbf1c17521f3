//! Profiles under the agent: speculation at each call site, the report, and loops that hold profiles.

use std::path::PathBuf;
use std::sync::LazyLock;

use hotstub_report::{Profile, Report};
use hotstub_tests::jvm::{Java, Jdk};

use crate::support::{api_classes, compile_against_api, iterations, program_sources, run_both_ways};

/// The methods of `CallSites` whose call sites guess a constant, and the constants.
const CONSTANTS: [(&str, &str); 10] = [
    ("ofByte", "1"),
    ("ofInt", "3"),
    ("ofLong", "7"),
    ("ofFloat", "0"),
    ("ofDouble", "NaN"),
    ("ofChar", ""),
    ("ofIdentity", ""),
    ("ofCondition", "true"),
    ("ofCounting", "false"),
    ("ofInlined", "5"),
];

fn javas() -> impl Iterator<Item = Java> {
    static CLASSES: LazyLock<PathBuf> =
        LazyLock::new(|| compile_against_api("profiles", &[program_sources().join("profiles")]));
    // The program waits for each compilation, so compiled code surely runs.
    Jdk::supported().iter().map(|jdk| jdk.java(&[&CLASSES, api_classes()]).flags(["-Xbatch"]))
}

#[track_caller]
fn site<'a>(report: &'a Report, method: &str) -> &'a Profile {
    let found = report.profiles.iter().find(|site| site.method == method);
    found.unwrap_or_else(|| panic!("no {method} in {:#?}", report.profiles))
}

#[test]
fn a_call_site_that_sees_one_value_speculates_on_it() {
    for java in javas() {
        let report = run_both_ways(&java, &["CallSites"]).report();
        for (method, value) in CONSTANTS {
            let site = site(&report, method);
            assert_eq!((site.class.as_str(), site.state.as_str(), &site.broken_by), ("CallSites", "constant", &None));
            assert!(site.line.is_some() && site.value.as_ref().is_some_and(|text| text.contains(value)), "{site:?}");
        }
        let by_class = site(&report, "ofClass");
        assert_eq!((by_class.state.as_str(), by_class.value.as_deref()), ("exact-class", Some("java.util.ArrayList")));
        assert_eq!(site(&report, "ofUncached").state, "generic");
        assert!(site(&report, "ofCounting").details.as_ref().is_some_and(|counts| counts.contains("falseCount=30001")));
        assert!(report.profiles.iter().all(|site| site.method != "ofBranch"));
    }
}

#[test]
fn another_value_from_any_instance_is_returned_and_makes_the_site_generic() {
    for java in javas() {
        for breaker in ["same instance", "other instance"] {
            let report = run_both_ways(&java, &["CallSites", breaker]).report();
            for method in CONSTANTS.map(|(method, _)| method).into_iter().chain(["ofClass", "ofDisabled"]) {
                let site = site(&report, method);
                assert!(site.state == "generic" && site.broken_by.is_some(), "{breaker}: {site:?}");
            }
            assert!(site(&report, "ofInt").broken_by.as_ref().is_some_and(|cause| cause.contains('4')));
            assert_eq!(site(&report, "ofBranch").state, "reached");
        }
    }
}

#[test]
fn a_generic_site_never_deoptimises_again() {
    let flags = ["-XX:-TieredCompilation", "-XX:+PrintCompilation", "-XX:CompileCommand=dontinline,Churn::hot"];
    for java in javas() {
        let run = java.flags(flags).agent("").run(["Churn"]).assert_success();
        let is_deoptimisation = |line: &&str| line.contains("Churn::hot") && line.contains("made not entrant");
        let counts: Vec<_> =
            run.stdout.split("phase: ").map(|phase| phase.lines().filter(is_deoptimisation).count()).collect();
        assert!(matches!(counts[..], [0, miss, 0] if miss > 0), "{counts:?}\n{}", run.stdout);
    }
}

#[test]
fn loops_with_profiles_run_stubs_and_leave_the_same_states_and_counts() {
    const ALL_ITERATIONS: u64 = 20 * 4000;
    let methods =
        ["remainders", "elements", "rareBranch", "bothWays", "oneWay", "counting", "loopCondition", "counted"];
    for java in javas() {
        let report = run_both_ways(&java, &["ProfiledLoops"]).report();
        let is_slow = |method: &&str| iterations(&report, &format!("ProfiledLoops.{method}")) < ALL_ITERATIONS * 6 / 10;
        let slow: Vec<_> = methods.into_iter().filter(is_slow).collect();
        let summary: Vec<_> =
            report.loops.iter().map(|entry| (&entry.method, entry.iterations, &entry.reason)).collect();
        assert!(slow.is_empty(), "Java ran much of {slow:?}: {summary:?}");
    }
}

#[test]
fn the_report_that_a_program_asks_for_has_the_counts_of_that_moment() {
    for java in javas() {
        let run = java.agent("eager").run(["LiveReport"]).assert_success();
        let file = run.folder.path().join("live.json");
        std::fs::write(&file, &run.stdout).unwrap();
        let [then, at_exit] =
            [Report::read(&file).unwrap(), run.report()].map(|it| iterations(&it, "LiveReport.search"));
        assert!(then > 3900 && at_exit > then + 3900, "{then}, {at_exit}");
    }
}
