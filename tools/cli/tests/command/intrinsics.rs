//! `hotstub intrinsics`, on a program that reports a made-up cost.

use std::fs;
use std::process::Command;

use hotstub_tests::jvm::{Finished, Jdk, Process};
use hotstub_tests::project::{self, Build};
use serde_json::json;
use tempfile::TempDir;

use crate::programs::{BY_COST, entry, experiment, json, start};
use crate::support::{HOTSTUB, assert_fails_with};

fn intrinsics(jdk: &Jdk, arguments: &[&str], rules: &[&str]) -> Finished {
    experiment(jdk, &[&["intrinsics"], &BY_COST[..], arguments].concat(), &[&["Priced"], rules].concat())
}

#[test]
fn finds_and_ranks_the_intrinsics_that_matter() {
    for jdk in Jdk::supported() {
        let result =
            json(intrinsics(jdk, &[], &[":-UseCRC32Intrinsics", "100", "_bitCount_i", "400", "_dsin", "output"]));
        let ranked = result["intrinsics"].as_array().unwrap();
        let matters = ranked.iter().take_while(|worth| worth["verdict"] == "matters");
        let matters: Vec<_> = matters.map(|worth| json!([worth["method"], worth["slowdown"]])).collect();
        assert_eq!(matters, [json!(["Integer.bitCount", 5.0]), json!(["CRC32.update", 2.0])], "{result:#}");
        assert!(ranked[2..].iter().all(|worth| worth["verdict"] == "no-effect"), "{result:#}");
        assert_eq!(ranked[0]["flags"], json!(["-XX:+UnlockDiagnosticVMOptions", "-XX:DisableIntrinsic=_bitCount_i"]));
        assert_eq!(entry(&result, "intrinsics", "id", "_dsin")["output"], "differs");
        assert_eq!(entry(&result, "intrinsics", "id", "_equalsL")["output"], "same");
        assert!(result["jvm"].as_str().unwrap().contains(&format!(" {}", jdk.version)));
    }
}

#[test]
fn names_what_only_the_interpreter_may_have_called() {
    let result = json(intrinsics(Jdk::oldest(), &[], &[]));
    let is_listed = |worth: &serde_json::Value| worth["id"] == "_updateBytesCRC32C";
    assert!(!result["intrinsics"].as_array().unwrap().iter().any(is_listed), "{result:#}");
    assert!(result["notes"].to_string().contains("_updateBytesCRC32C. No log tells"), "{result:#}");
}

#[test]
fn takes_ids_and_java_names() {
    let only = ["--only", "java.lang.String::equals,Long.numberOfLeadingZeros,_indexOfL,_equalsL"];
    let result =
        json(intrinsics(Jdk::oldest(), &only, &[":-SpecialStringEquals", "100", "_numberOfLeadingZeros", "crash"]));
    assert_eq!(result["intrinsics"].as_array().unwrap().len(), 3);
    assert_eq!(entry(&result, "intrinsics", "id", "_equalsL")["verdict"], "matters");
    assert!(entry(&result, "intrinsics", "id", "_indexOfL")["flags"][1].as_str().unwrap().contains("_indexOfIL"));
    let crashing = entry(&result, "intrinsics", "id", "_numberOfLeadingZeros_l");
    assert_eq!(crashing["verdict"], "unresolved");
    assert!(crashing["note"].as_str().unwrap().contains("failed"));
}

#[test]
fn suggests_the_right_id_for_a_wrong_one() {
    for jdk in Jdk::supported() {
        assert_fails_with(
            &intrinsics(jdk, &["--only", "_equals,_hashCode"], &[]),
            "did you mean _equalsL (String.equals)",
        );
    }
    assert_fails_with(
        &intrinsics(Jdk::oldest(), &["--only", "Integer.bitcount"], &[]),
        "_bitCount_i (Integer.bitCount)",
    );
    assert_fails_with(
        &intrinsics(Jdk::oldest(), &["--only", "String.hashCode"], &[]),
        "has no intrinsic for String.hashCode",
    );
}

#[test]
fn notices_an_intrinsic_that_stays_on() {
    let wrapper = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command/mock/deaf-java");
    let direct = start(Jdk::oldest(), &[], &["Priced"]);
    let mut java = direct.get_args().skip(1);
    let mut command = Command::new(HOTSTUB);
    command.args(["intrinsics", "--only", "_bitCount_i"]).args(BY_COST).env("JAVA", java.next().unwrap());
    let result = json(Process::start(command.args(["--", wrapper]).args(java)).finish());
    assert_eq!(result["intrinsics"][0]["verdict"], "unresolved");
    assert_eq!(result["intrinsics"][0]["note"], "the flags did not turn it off");
}

#[test]
fn ranks_the_programs_own_intrinsics_beside_hotspots() {
    let folder = TempDir::new().unwrap();
    let (code, library) = (folder.path().join("owned.c"), folder.path().join("libowned.so"));
    fs::write(&code, "int price(void) { return 100; }").unwrap();
    Process::start(Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([library, code])).finish().assert_success();
    let agent = format!("-agentpath:{}", project::agent_library(Build::Release).display());
    let program = [&agent, &format!("-Djava.library.path={}", folder.path().display()), "Owned"];

    let result = json(experiment(Jdk::oldest(), &[&["intrinsics"], &BY_COST[..]].concat(), &program));
    let first = &result["intrinsics"][0];
    assert_eq!(
        json!([first["id"], first["method"], first["slowdown"]]),
        json!(["price", "Owned.price", 3.0]),
        "{result:#}"
    );
    assert_eq!(first["flags"], json!([format!("{agent}=disable-intrinsic=price")]));
    assert_eq!(first["verdict"], "matters");
}
