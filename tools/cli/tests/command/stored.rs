//! Files as earlier releases wrote them, in a folder for each release's commit. Never edit one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use hotstub_report::Document;
use hotstub_tests::jvm::Process;
use hotstub_tests::project::files_in;
use serde_json::Value;

use crate::support::HOTSTUB;

fn files() -> impl Iterator<Item = PathBuf> {
    ["ab0bce9", "9c7275a"].into_iter().flat_map(|release| {
        let files = files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/command/stored").join(release), "json");
        assert!(files.len() >= 5, "{release} has a report and each kind of experiment");
        files
    })
}

/// Each plain value with its JSON pointer.
fn leaves(value: &Value, pointer: &str) -> Vec<(String, Value)> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(index, it)| leaves(it, &format!("{pointer}/{index}"))).collect()
        }
        Value::Object(fields) => fields.iter().flat_map(|(key, it)| leaves(it, &format!("{pointer}/{key}"))).collect(),
        plain => vec![(pointer.into(), plain.clone())],
    }
}

fn leaves_of(file: &Path) -> Vec<(String, Value)> {
    leaves(&serde_json::from_str(&fs::read_to_string(file).unwrap()).unwrap(), "")
}

#[test]
fn reading_keeps_every_value() {
    for file in files() {
        let read = match Document::read(&file).unwrap() {
            Document::Report(report) => serde_json::to_value(report).unwrap(),
            Document::Experiment(experiment) => serde_json::to_value(experiment).unwrap(),
        };
        for (pointer, value) in leaves_of(&file) {
            assert_eq!(read.pointer(&pointer), Some(&value), "{pointer} of {}", file.display());
        }
    }
}

#[test]
fn the_tables_and_the_page_have_every_row() {
    for file in files() {
        let report = |flags: &[&str]| {
            Process::start(Command::new(HOTSTUB).arg("report").arg(&file).args(flags)).finish().assert_success()
        };
        let text = report(&[]).stdout;
        let page = fs::read_to_string(report(&["--html", "page.html"]).folder.path().join("page.html")).unwrap();
        let is_name = |pointer: &str| {
            matches!(
                pointer.split('/').collect::<Vec<_>>()[..],
                [_, _, _, "method" | "callee" | "id"] | [_, _, "verdict"]
            )
        };
        let names = Vec::from_iter(leaves_of(&file).into_iter().filter(|(pointer, _)| is_name(pointer)));
        assert!(!names.is_empty(), "{}", file.display());
        for (pointer, name) in names {
            let name = name.as_str().unwrap().rsplit('.').next().unwrap();
            assert!(text.contains(name) && page.contains(name), "{pointer} of {}:\n{text}", file.display());
        }
    }
}
