//! Runs an experiment on one of the test programs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use hotstub_tests::jvm::{Finished, Jdk, Process};
use hotstub_tests::project;
use serde_json::Value;

use crate::support::{HOTSTUB, annotation, source};

/// Measures what `Priced` prints.
pub const BY_COST: [&str; 3] = ["--json", "--metric", r"cost (\d+)"];

static PROGRAMS: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("experiment classes");
    let examples = project::files_in(&project::root().join("scripts/experiments"), "java");
    let own = ["Owned", "Priced", "Scored", "Several", "Stuck", "Tangled"].map(source).into();
    Jdk::oldest().compile(&[examples, own, vec![annotation()]].concat(), &folder, &[]);
    folder
});

/// `program` may start with JVM flags. `-Xbatch` makes what gets compiled independent of the machine's load.
pub fn start(jdk: &Jdk, arguments: &[&str], program: &[&str]) -> Command {
    let mut command = Command::new(HOTSTUB);
    command.args(arguments).arg("--").arg(jdk.tool("java")).args(["-Xbatch", "-Xmx32m", "-cp"]).arg(&*PROGRAMS);
    command.args(program);
    command
}

pub fn experiment(jdk: &Jdk, arguments: &[&str], program: &[&str]) -> Finished {
    Process::start(&mut start(jdk, arguments, program)).finish()
}

#[track_caller]
pub fn json(run: Finished) -> Value {
    let result: Value = serde_json::from_str(&run.assert_success().stdout).unwrap();
    assert_eq!(result["format_version"], 1);
    result
}

/// The first element of `result[array]` whose `key` is `value`.
#[track_caller]
pub fn entry<'a>(result: &'a Value, array: &str, key: &str, value: &str) -> &'a Value {
    let found = result[array].as_array().unwrap().iter().find(|entry| entry[key] == value);
    found.unwrap_or_else(|| panic!("no {value} in {result:#}"))
}
