//! The repository, what it builds, and what its scripts fetch.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{LazyLock, OnceLock};
use std::{env, fs};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests are inside the repository")
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Build {
    /// As users run it
    Release,
    /// With assertions and overflow checks
    Debug,
}

/// Builds the agent on first use, unless `HOTSTUB_AGENT` names one.
pub fn agent_library(kind: Build) -> &'static Path {
    static LIBRARIES: [OnceLock<PathBuf>; 2] = [const { OnceLock::new() }; 2];
    LIBRARIES[kind as usize].get_or_init(|| match env::var_os("HOTSTUB_AGENT") {
        Some(path) => fs::canonicalize(path).expect("HOTSTUB_AGENT names a file"),
        None => build("hotstub-agent", kind).join("libhotstub.so"),
    })
}

/// The release build of `hotstub`, with the agent beside it.
pub fn hotstub_command() -> &'static Path {
    static COMMAND: LazyLock<PathBuf> = LazyLock::new(|| {
        agent_library(Build::Release);
        build("hotstub-cli", Build::Release).join("hotstub")
    });
    &COMMAND
}

/// One of the sets in `tests/jars.xml`.
pub fn jars(set: &str) -> Vec<PathBuf> {
    files_in(Path::new(&script_output("fetch-jars", &[set])), "jar")
}

/// NVRTC and nvJitLink, as a value for `LD_LIBRARY_PATH`.
pub fn cuda_toolkit(release: u32) -> String {
    script_output("fetch-cuda", &[&release.to_string()])
}

/// Where `libhotstub_cuda.so` is.
pub fn cuda_library_folder() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| build("hotstub-cuda", Build::Debug));
    &FOLDER
}

pub fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    entries(folder).into_iter().filter(|file| file.extension().is_some_and(|found| found == extension)).collect()
}

/// Also those in folders below it.
pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let below = entries(folder).into_iter().filter(|entry| entry.is_dir());
    below.flat_map(|inner| files_under(&inner, extension)).chain(files_in(folder, extension)).collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("cannot list {}: {error}", folder.display()));
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("a readable folder").path()).collect();
    paths.sort();
    paths
}

pub(crate) fn script_output(script: &str, arguments: &[&str]) -> String {
    stdout_of(Command::new(root().join("scripts").join(script)).args(arguments)).trim_end().into()
}

/// Returns the folder that holds the result.
fn build(package: &str, kind: Build) -> PathBuf {
    let (profile, folder) = match kind {
        Build::Release => ("release", "release"),
        Build::Debug => ("dev", "debug"),
    };
    let target = env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), |folder| root().join(folder));
    let mut cargo = Command::new("cargo");
    // Cargo sets these for a test. Build scripts watch some of them, so passing them on would cause rebuilds.
    for (name, _) in env::vars_os().filter(|(name, _)| is_set_for_tests(&name.to_string_lossy())) {
        cargo.env_remove(name);
    }
    stdout_of(cargo.current_dir(root()).args(["build", "--profile", profile, "--quiet", "--package", package]));
    target.join(folder)
}

fn is_set_for_tests(variable: &str) -> bool {
    variable.starts_with("CARGO_PKG_") || variable.starts_with("CARGO_MANIFEST_")
}

fn stdout_of(command: &mut Command) -> String {
    let output = command.stderr(Stdio::inherit()).output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed");
    String::from_utf8_lossy(&output.stdout).into_owned()
}
