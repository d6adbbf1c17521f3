//! What an experiment saves can be attached to a ticket.

use std::fs;
use std::process::Command;

use hotstub_tests::jvm::{Jdk, Process};
use tempfile::TempDir;

use crate::programs::{BY_COST, start};
use crate::support::HOTSTUB;

/// The printed JSON, the saved file and its page.
fn results(arguments: &[&str], program: &[&str]) -> [String; 3] {
    let folder = TempDir::new().unwrap();
    let [options, saved, page] = ["options", "saved.json", "page.html"].map(|name| folder.path().join(name));
    fs::write(&options, "-Dfile=hunter2").unwrap();
    let (options, save) = (format!("@{}", options.display()), ["--save", saved.to_str().unwrap()]);
    let mut command = start(Jdk::oldest(), &[arguments, &save].concat(), &[&[options.as_str()], program].concat());
    let run = Process::start(command.env("JAVA_TOOL_OPTIONS", "-Dvariable=hunter2")).finish().assert_success();
    Process::start(Command::new(HOTSTUB).arg("report").arg(&saved).arg("--html").arg(&page)).finish().assert_success();
    // A reader does not see where a name may wrap.
    [run.stdout, fs::read_to_string(saved).unwrap(), fs::read_to_string(page).unwrap().replace("<wbr>", "")]
}

#[test]
fn only_the_compared_flags_keep_their_values_unless_all_are_asked_for() {
    let sides = ["--baseline", "-Dboth=hunter2", "--candidate", "-Dboth=hunter2 -Dmode=compared"];
    let arguments = [&["compare", "--rounds", "3"], &BY_COST[..], &sides].concat();
    let program = ["-Ddb.password=hunter2", "Priced", "--token=hunter2", "0"];
    for text in results(&arguments, &program) {
        assert!(!text.contains("hunter2") && text.contains("-Ddb.password=***"), "{text}");
        assert!(text.contains("-Dmode=compared") && text.contains("Priced"), "{text}");
    }
    for text in results(&[&arguments[..], &["--keep-values"]].concat(), &program) {
        assert!(text.contains("-Ddb.password=hunter2") && text.contains("--token=hunter2"), "{text}");
    }
}

#[test]
fn what_a_failing_variant_printed_is_not_saved() {
    let arguments = ["intrinsics", "--only", "_bitCount_i", "--json", "--metric", r"cost (\S+)"];
    for text in results(&arguments, &["Priced", "_bitCount_i", "echo"]) {
        assert!(!text.contains("hunter2") && text.contains("no positive number"), "{text}");
    }
}
