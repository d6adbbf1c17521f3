//! `hotstub header`

use std::fs;
use std::path::Path;
use std::process::Command;

use hotstub_tests::jvm::{Finished, Jdk, Process};
use hotstub_tests::project;
use tempfile::TempDir;

use crate::support::{CLASSES, HOTSTUB, annotation, assert_fails_with, source};

fn header(path: &Path, arguments: &[&str]) -> Finished {
    Process::start(Command::new(HOTSTUB).arg("header").arg(path).args(arguments)).finish()
}

#[test]
fn prints_prototypes_that_a_c_compiler_accepts() {
    let folder = TempDir::new().unwrap();
    Jdk::oldest().compile(&[source("Marked"), annotation()], folder.path(), &[]);

    let sums = header(folder.path(), &["--library", "sums"]).assert_success().stdout;
    let prototypes: Vec<_> = sums.lines().filter(|line| line.ends_with(';')).collect();
    let scale = "void scale(double factor, const float *from, int32_t from_length, float *to, int32_t to_length, \
        int64_t to_length_, bool arg4, const uint16_t *arg5, int32_t arg5_length);";
    assert_eq!(prototypes, ["int32_t crc16(const int8_t *data, int32_t data_length, int32_t seed);", scale]);

    let all = header(folder.path(), &[]);
    assert_eq!((all.code(), all.stderr.lines().count()), (Some(1), 2), "{}", all.stderr);
    assert!(all.stderr.contains("Marked.named(String)") && all.stderr.contains("is no name in C"), "{}", all.stderr);
    assert!(all.stdout.contains("int64_t now(void);"), "{}", all.stdout);
    let path = folder.path().join("marked.c");
    fs::write(&path, all.stdout).unwrap();
    let mut cc = Command::new("cc");
    cc.args(["-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-I"])
        .arg(project::root().join("agent/crates/native/include"));
    Process::start(cc.arg(path)).finish().assert_success();
}

#[test]
fn classes_without_intrinsics_get_one_line() {
    assert_fails_with(&header(&CLASSES, &[]), "no method is marked @hotstub.Intrinsic");
}
