//! `hotstub loops`

use hotstub_tests::jvm::Jdk;
use serde_json::{Value, json};

use crate::programs::{entry, experiment, json};
use crate::support::source;

fn loops(jdk: &Jdk, pattern: &str, program: &[&str]) -> Value {
    json(experiment(jdk, &["loops", "--json", "--method", pattern], program))
}

#[track_caller]
fn assert_fates(result: &Value, class: &str, fates: &[(&str, &str)]) {
    for (method, fate) in fates {
        let found = entry(result, "loops", "method", &format!("{class}.{method}"));
        assert_eq!(json!([found["fate"], found["removed"]]), json!([fate, *fate == "removed"]), "{found:#}");
    }
}

#[test]
fn tells_removed_kept_and_vectorised_loops_apart() {
    for jdk in Jdk::supported() {
        let result = loops(jdk, "Counting", &["Counting"]);
        let kept = ["longBound", "variableStride", "sum", "indexOf"].map(|method| (method, "kept"));
        assert_fates(&result, "Counting", &[("emptyLong", if jdk.version < 27 { "kept" } else { "removed" })]);
        assert_fates(&result, "Counting", &kept);
        assert_fates(&result, "Counting", &[("emptyInt", "removed"), ("add", "vectorised")]);

        let in_round =
            |method| entry(entry(&result, "loops", "method", method), "compilations", "inlined_in", "Counting.round");
        assert_eq!(in_round("Counting.emptyInt")["fate"], "removed");
        assert_eq!(in_round("Counting.longBound")["fate"], "kept");
        assert_eq!(in_round("Counting.add")["fate"], "vectorised");
    }
}

#[test]
fn the_loops_and_vectors_of_callees_and_intrinsics_do_not_count() {
    for jdk in Jdk::supported() {
        for collector in ["-XX:+UseG1GC", "-XX:+UseSerialGC"] {
            let result = loops(jdk, "Tangled.*", &[collector, "Tangled"]);
            assert_fates(&result, "Tangled", &[("emptyBesideCallee", "removed"), ("emptyBesideIntrinsic", "removed")]);
            let kept = ["aroundIntrinsic", "allocating", "scalarSum", "décodé"].map(|method| (method, "kept"));
            assert_fates(&result, "Tangled", &kept);
        }
    }
}

#[test]
fn a_method_that_c2_never_compiled_is_not_called_removed() {
    let result = loops(Jdk::oldest(), "scan", &["-XX:TieredStopAtLevel=3", "Tangled"]);
    assert_fates(&result, "Tangled", &[("scan", "not-compiled")]);
    assert!(loops(Jdk::oldest(), "missing", &["Priced"])["notes"][0].as_str().unwrap().starts_with("No method"));
}

#[test]
fn each_loop_of_a_method_gets_its_own_answer() {
    let text = std::fs::read_to_string(source("Several")).unwrap();
    for jdk in Jdk::supported() {
        let result = loops(jdk, "Several", &["-XX:+OptimizeFill", "Several"]);
        for (method, comment, fate) in [
            ("three", "empty", "removed"),
            ("three", "add", "vectorised"),
            ("three", "hash", "kept"),
            ("nested", "outer", "kept"),
            ("nested", "inner", "kept"),
            ("unreached", "reached", "kept"),
            ("unreached", "unreached", "not-compiled"),
            ("fill", "fill", "replaced"),
            ("allocate", "allocate", "kept"),
            ("allocateArrays", "arrays", "kept"),
            ("allocateObjects", "objects", "kept"),
        ] {
            let line = 1 + text.lines().position(|line| line.ends_with(&format!("// {comment}"))).unwrap();
            let own = &entry(&result, "loops", "method", &format!("Several.{method}"))["compilations"][0];
            let found = own["source_loops"].as_array().unwrap().iter().find(|it| it["line"] == line);
            assert_eq!(found.unwrap()["fate"], fate, "{comment} on {}: {own:#}", jdk.version);
        }
    }
}
