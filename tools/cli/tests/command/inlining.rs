//! `hotstub inlining`

use hotstub_tests::jvm::Jdk;
use serde_json::{Value, json};

use crate::programs::{entry, experiment, json};

fn inlining(jdk: &Jdk, flags: &[&str]) -> Value {
    json(experiment(jdk, &["inlining", "--json", "--method", "Calls::step"], &[flags, &["Calls"]].concat()))
}

fn verdict(result: &Value, callee: &str) -> Value {
    let call = entry(result, "calls", "callee", callee);
    json!([call["inlined"], call["reason"]])
}

#[test]
fn gives_c2s_verdict_on_each_call_in_plain_words() {
    for jdk in Jdk::supported() {
        let result = inlining(jdk, &[]);
        assert_eq!(verdict(&result, "Calls.getSize"), json!([true, "accessor"]));
        assert_eq!(verdict(&result, "Calls$Triangle.corners")[0], true);
        assert_eq!(verdict(&result, "java.lang.Integer.bitCount"), json!([true, "intrinsic"]));
        assert_eq!(verdict(&result, "Calls.complain"), json!([false, "never reached"]));
        assert_eq!(verdict(&result, "Calls$Shape.corners"), json!([false, "several receivers"]));
        assert_eq!(entry(&result, "calls", "callee", "Calls$Shape.corners")["receivers"][0]["percent"], 33);
        assert!(result["calls"].as_array().unwrap().iter().all(|call| call["compiler"] == "c2"), "{result:#}");
    }
}

#[test]
fn the_suggested_flags_change_the_verdict() {
    for jdk in Jdk::supported() {
        let result = inlining(jdk, &["-XX:FreqInlineSize=50"]);
        let step = entry(&result, "calls", "callee", "Calls.step");
        assert_eq!(json!([step["reason"], step["size"], step["limit"]]), json!(["too big", 57, 50]));
        let calls = || result["calls"].as_array().unwrap().iter();
        let mut flags = vec!["-XX:FreqInlineSize=50"];
        flags.extend(calls().filter_map(|call| call["flag"].as_str()));

        let changed = inlining(jdk, &flags);
        assert_eq!(verdict(&changed, "Calls.step")[0], true);
        assert_eq!(verdict(&changed, "Calls.scramble")[0], true);
        let is_at_the_virtual_call = |call: &&Value| call["bci"] == 12 && call["inlined"] == true;
        assert!(changed["calls"].as_array().unwrap().iter().find(is_at_the_virtual_call).is_some(), "{changed:#}");
    }
}

#[test]
fn says_so_when_c1_is_the_last_tier_or_nothing_matches() {
    let result = inlining(Jdk::oldest(), &["-XX:TieredStopAtLevel=1"]);
    assert_eq!(entry(&result, "calls", "callee", "Calls.getSize")["compiler"], "c1");
    assert!(result["notes"][0].as_str().unwrap().contains("C1"));

    let run = experiment(Jdk::oldest(), &["inlining", "--method", "Missing"], &["Priced"]).assert_success();
    assert!(run.stdout.contains("No call in or of Missing was compiled"), "{}", run.stdout);
}

#[test]
fn calls_have_their_source_lines_and_the_hottest_come_first() {
    let result = json(experiment(Jdk::oldest(), &["inlining", "--json", "--method", "Calls"], &["Calls"]));
    let text = std::fs::read_to_string(hotstub_tests::project::root().join("scripts/experiments/Calls.java")).unwrap();
    let line = entry(&result, "calls", "callee", "java.lang.Integer.bitCount")["line"].as_u64().unwrap();
    assert!(text.lines().nth(line as usize - 1).unwrap().contains("bitCount"));
    let by_c2 = result["calls"].as_array().unwrap().iter().filter(|call| call["compiler"] == "c2");
    assert!(by_c2.map(|call| call["count"].as_u64()).rev().is_sorted(), "{result:#}");

    let in_the_jdk = json(experiment(Jdk::oldest(), &["inlining", "--json", "--method", "String.*"], &["Tangled"]));
    assert!(in_the_jdk["calls"].as_array().unwrap().iter().any(|call| call["line"].is_u64()), "{in_the_jdk:#}");
}
