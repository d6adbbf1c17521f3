use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use hotstub_tests::jvm::{Finished, Jdk, Process};
use serde_json::Value;

pub const HOTSTUB: &str = env!("CARGO_BIN_EXE_hotstub");

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/command/java").join(name).with_extension("java")
}

pub fn annotation() -> PathBuf {
    hotstub_tests::project::root().join("java/api/src/hotstub/Intrinsic.java")
}

/// The programs in `java/`, compiled.
pub static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("command classes");
    Jdk::oldest().compile(&[source("Memory"), source("Sample")], &folder, &[]);
    folder
});

pub fn explain<S: AsRef<OsStr>>(path: &Path, arguments: &[S]) -> Finished {
    Process::start(Command::new(HOTSTUB).arg("explain").arg(path).args(arguments)).finish()
}

pub fn explain_json(path: &Path, arguments: &[&str]) -> Value {
    serde_json::from_str(&explain(path, &[arguments, &["--json"]].concat()).assert_success().stdout).unwrap()
}

#[track_caller]
pub fn assert_fails_with(run: &Finished, words: &str) {
    assert_eq!((run.code(), run.stderr.lines().count()), (Some(1), 1), "{}", run.stderr);
    assert!(run.stderr.starts_with("hotstub: ") && run.stderr.contains(words), "{}", run.stderr);
}
