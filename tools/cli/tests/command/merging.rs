//! `hotstub report` on the reports of many JVMs.

use std::fs;
use std::path::Path;
use std::process::Command;

use hotstub_report::Report;
use hotstub_tests::jvm::{Finished, Process};
use serde_json::json;
use tempfile::TempDir;

use crate::support::{HOTSTUB, assert_fails_with};

fn report(paths: &[&Path], flags: &[&str]) -> Finished {
    Process::start(Command::new(HOTSTUB).arg("report").args(paths).args(flags)).finish()
}

/// On two hosts, `a.Old.m` had the start and `a.New.m` has the last minute.
fn fleet() -> TempDir {
    let folder = TempDir::with_prefix("la flotte ").unwrap();
    for host in ["a", "b"] {
        let stored = json!({"format_version": 1, "origins": [{"host": host, "process": 1, "main_class": "Shop"}],
            "java_cpu_millis": 1000, "recent_cpu_millis": 100, "loop_share": 1.0, "loops": [
                {"class": "a.Old", "method": "m", "time_share": 0.9, "recent_share": 0.0, "entries": 2},
                {"class": "a.New", "method": "m", "time_share": 0.1, "recent_share": 1.0}]});
        fs::write(folder.path().join(format!("{host}.json")), stored.to_string()).unwrap();
    }
    fs::write(folder.path().join("notes.txt"), "not a report").unwrap();
    folder
}

#[test]
fn a_folder_is_merged_as_its_files_are() {
    let folder = fleet();
    let text = report(&[folder.path()], &[]).assert_success().stdout;
    assert!(text.contains("2 JVMs on 2 hosts, running Shop") && text.contains("Last minute"), "{text}");
    let row = Vec::from_iter(text.lines().find(|line| line.starts_with("a.New")).unwrap().split_whitespace());
    assert_eq!(row[1..3], ["10.0%", "100.0%"]);
    let [a, b] = ["a.json", "b.json"].map(|name| folder.path().join(name));
    assert_eq!(report(&[&a, &b, &a], &[]).stdout, text);

    let saved = report(&[folder.path()], &["--save", "all.json"]).assert_success();
    assert_eq!(Report::read(&saved.folder.path().join("all.json")).unwrap().loops[0].entries, 4);
    assert_fails_with(&report(&[&a, &b], &["--save", a.to_str().unwrap()]), "would replace");
    assert_fails_with(&report(&[folder.path()], &["--html", a.to_str().unwrap()]), "would replace");
}

#[test]
fn what_cannot_be_merged_is_named() {
    let folder = fleet();
    fs::write(folder.path().join("c.json"), r#"{"format_version": 1, "experiment": "loops", "loops": []}"#).unwrap();
    assert_fails_with(&report(&[folder.path()], &[]), "c.json: it is an experiment");
    fs::write(folder.path().join("c.json"), "{").unwrap();
    assert_fails_with(&report(&[folder.path()], &[]), "c.json: not a hotstub report");
    assert_fails_with(&report(&[TempDir::new().unwrap().path()], &[]), "no .json file");
}
