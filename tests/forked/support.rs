//! What the topics share: the programs of `tests/programs`, and questions to ask of a report.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::thread::sleep;
use std::time::Duration;

use hotstub_report::{Loop, Report};
use hotstub_tests::jvm::{Finished, Java, Jdk, Process};
use hotstub_tests::project;

pub const PLAIN_LOOPS: [&str; 4] =
    ["PlainLoops.hash", "PlainLoops.indexOf", "PlainLoops.skipLine", "PlainLoops.toLowerCase"];

pub const TOUR_LOOPS: [&str; 6] = [
    "PlainLoops.hash",
    "PlainLoops.toLowerCase",
    "Tour.skipLine",
    "Tour.countSpaces",
    "Tour.findLineEnd",
    "Tour.spread",
];

/// For tests that count hooks or stubs.
pub const EAGER_WITHOUT_THE_JDK: &str = "eager,exclude=java.*,exclude=sun.*";

pub fn program_sources() -> PathBuf {
    project::root().join("tests/programs")
}

/// A folder for what several tests share.
pub fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// What `hotstub.jar` holds.
pub fn api_classes() -> &'static Path {
    static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
        let classes = scratch("api");
        Jdk::oldest().compile(&project::files_under(&project::root().join("java/api/src"), "java"), &classes, &[]);
        classes
    });
    &CLASSES
}

pub fn compile_against_api(name: &str, folders: &[PathBuf]) -> PathBuf {
    let (classes, sources) = (scratch(name), folders.iter().flat_map(|folder| project::files_in(folder, "java")));
    Jdk::oldest().compile(&sources.collect::<Vec<_>>(), &classes, &["-cp", api_classes().to_str().unwrap()]);
    classes
}

pub fn programs() -> &'static Path {
    static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
        let classes = scratch("programs");
        Jdk::oldest().compile(&project::files_in(&program_sources(), "java"), &classes, &[]);
        classes
    });
    &CLASSES
}

/// The programs that need outside jars, and then those jars.
pub fn library_class_path() -> Vec<&'static Path> {
    static ENTRIES: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let (classes, jars) = (scratch("library programs"), ["agents", "corpus"].map(project::jars).concat());
        let sources = project::files_in(&program_sources().join("libraries"), "java");
        Jdk::oldest().compile(&sources, &classes, &["-cp", std::env::join_paths(&jars).unwrap().to_str().unwrap()]);
        [vec![classes], jars].concat()
    });
    ENTRIES.iter().map(PathBuf::as_path).collect()
}

/// A command for each supported JDK, with the programs on its class path.
pub fn javas() -> impl Iterator<Item = Java> {
    Jdk::supported().iter().map(|jdk| jdk.java(&[programs()]))
}

/// Checks that a program prints the same under `eager` as without the agent, and returns the run with the agent.
#[track_caller]
pub fn run_both_ways(java: &Java, arguments: &[&str]) -> Finished {
    let java = java.clone().flags(["-Xverify:all", "-XX:-OmitStackTraceInFastThrow"]);
    let plain = java.run(arguments).assert_success();
    let eager = java.agent("eager").run(arguments).assert_success();
    assert!(!plain.stdout.is_empty());
    let first_difference = plain.stdout.lines().zip(eager.stdout.lines()).find(|(plain, eager)| plain != eager);
    assert_eq!(first_difference, None, "{}", eager.command);
    assert_eq!((&plain.stdout, &plain.stderr), (&eager.stdout, &eager.stderr), "{}", eager.command);
    eager
}

fn name_of(entry: &Loop) -> String {
    format!("{}.{}", entry.class, entry.method)
}

/// The iterations that stubs ran in the loops of `Class.method`.
pub fn iterations(report: &Report, method: &str) -> u64 {
    report.loops.iter().filter(|entry| name_of(entry) == method).map(|entry| entry.iterations).sum()
}

#[track_caller]
pub fn entry<'a>(report: &'a Report, method: &str) -> &'a Loop {
    report.loops.iter().find(|entry| name_of(entry) == method).unwrap_or_else(|| panic!("no {method} in {report:#?}"))
}

#[track_caller]
pub fn assert_stubs_ran(report: &Report, methods: &[&str]) {
    let idle: Vec<String> = methods
        .iter()
        .filter(|method| iterations(report, method) == 0)
        .map(|method| match report.loops.iter().find(|entry| name_of(entry) == *method) {
            Some(entry) => format!("{method}: {}: {}", entry.status, entry.reason),
            None => format!("{method}: not in the report"),
        })
        .collect();
    assert!(idle.is_empty(), "no stub ran on {}:\n{}", report.jvm, idle.join("\n"));
}

/// Asks a running JVM for its report, until that has what is wanted.
pub fn dump_until(jdk: &Jdk, process: &Process, file: &Path, is_ready: impl Fn(&Report) -> bool) -> Report {
    let dump = |_| {
        sleep(Duration::from_millis(700));
        let output = Command::new(jdk.tool("jcmd")).args([&process.id().to_string(), "JVMTI.data_dump"]).output();
        assert!(output.unwrap().status.success());
        Report::read(file).unwrap()
    };
    (0..60).map(dump).find(is_ready).expect("the report never had what was wanted")
}
