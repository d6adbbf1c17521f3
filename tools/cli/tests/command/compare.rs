//! `hotstub compare`, on a program that reports a made-up cost.

use std::process::Command;

use hotstub_tests::jvm::{Finished, Jdk, Process};
use hotstub_tests::project::{self, Build};
use serde_json::{Value, json};

use crate::programs::{BY_COST, experiment, json};
use crate::support::{HOTSTUB, assert_fails_with};

fn compare(arguments: &[&str], program: &[&str]) -> Finished {
    experiment(Jdk::oldest(), &[&["compare", "--rounds", "4"], &BY_COST[..], arguments].concat(), program)
}

fn outcome(result: &Value) -> Value {
    json!([result["comparison"]["verdict"], result["comparison"]["speedup"], result["comparison"]["output"]])
}

#[test]
fn compares_two_sets_of_flags() {
    let flags = ["--baseline", "-ea -Dslow='a b'", "--candidate", "-Dquick"];
    let result = json(compare(&flags, &["Priced", "slow=a b", "100"]));
    assert_eq!(outcome(&result), json!(["faster", 2.0, "same"]));
    assert_eq!((&result["baseline"]["best"], &result["baseline"]["control"]), (&json!(200.0), &json!(1.0)));

    let as_a_rate = json(compare(&[&flags[..], &["--higher-is-better"]].concat(), &["Priced", "slow", "100"]));
    assert_eq!(outcome(&as_a_rate), json!(["slower", 0.5, "same"]));
}

#[test]
fn a_tiny_difference_is_unresolved_and_other_output_is_a_failure() {
    let run = compare(&["--candidate", "-Dother"], &["Priced", "other", "1", "other", "output"]);
    assert_eq!(run.code(), Some(1), "{}", run.stderr);
    let result: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!([&result["comparison"]["verdict"], &result["comparison"]["output"]], ["unresolved", "differs"]);
}

#[test]
fn an_agent_in_the_command_is_left_out_of_the_baseline() {
    let agent = format!("-agentpath:{}", project::agent_library(Build::Release).display());
    let result = json(compare(&["-o", "isa=avx2"], &[&agent, "Priced", "libhotstub.so=isa=avx2", "-50"]));
    assert_eq!(outcome(&result), json!(["faster", 2.0, "same"]));
}

#[test]
fn wall_time_is_the_default_measure() {
    let result =
        json(experiment(Jdk::oldest(), &["compare", "--json", "--rounds", "3", "--candidate", "-ea"], &["Priced"]));
    assert_eq!(json!([result["baseline"]["metric"], result["baseline"]["runs"]]), json!([null, 6]));
    assert_eq!(result["comparison"]["output"], "same");
}

#[test]
fn a_bad_metric_or_a_failing_candidate_is_named() {
    let fails_with = |arguments: &[&str], words: &str| {
        let run = experiment(
            Jdk::oldest(),
            &[&["compare", "--candidate", "-Dbad"], arguments].concat(),
            &["Priced", "bad", "crash"],
        );
        assert!(run.code() == Some(1) && run.stderr.contains(words), "{}", run.stderr);
    };
    fails_with(&["--metric", "nothing"], "no line of the output matches");
    fails_with(&["--metric", "cost"], "`cost`, which is not a positive number");
    fails_with(&[], "with -Dbad: the program failed");
}

#[test]
fn an_agent_in_the_environment_is_refused() {
    let mut command = Command::new(HOTSTUB);
    command.args(["compare", "--", "java", "Main"]).env("JAVA_TOOL_OPTIONS", "-agentpath:/opt/libhotstub.so");
    assert_fails_with(&Process::start(&mut command).finish(), "env -u JAVA_TOOL_OPTIONS");
}

#[test]
fn a_jmh_benchmark_is_measured_by_its_score() {
    let arguments = ["compare", "--json", "--rounds", "4", "--candidate", "-Dscore=40,000"];
    let result = json(experiment(Jdk::oldest(), &arguments, &["-Dscore=10,000", "Scored"]));
    assert_eq!(json!([outcome(&result)[1], result["baseline"]["jmh_unit"]]), json!([4.0, "ops/s"]));
}
