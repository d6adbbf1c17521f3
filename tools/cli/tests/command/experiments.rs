//! What the four experiments share: command lines, failures, signals and cleaning up.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use hotstub_tests::jvm::{Jdk, Process};
use serde_json::Value;
use tempfile::TempDir;

use crate::programs::{experiment, json, start};
use crate::support::{HOTSTUB, assert_fails_with};

fn inlines_the_getter(java_arguments: &[&str]) {
    let mut command = Command::new(HOTSTUB);
    command.args(["inlining", "--json", "--method", "getSize", "--"]).arg(Jdk::oldest().tool("java"));
    let result = json(Process::start(command.args(java_arguments)).finish());
    let is_inlined = |call: &Value| call["callee"] == "app.Main.getSize" && call["inlined"] == true;
    assert!(result["calls"].as_array().unwrap().iter().any(is_inlined), "{java_arguments:?}: {result}");
}

#[test]
fn takes_command_lines_as_people_write_them() {
    let folder = TempDir::with_prefix("l'été ").unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let main = "package app; public class Main { int size; int getSize() { return size; } int twice() { return 2 * getSize(); }
        public static void main(String[] words) { for (int i = 0; i < 9000; i++) new Main().twice();
            if (!words[0].equals(\"@a b\")) throw new Error(); } }";
    fs::write(path("Main.java"), main).unwrap();
    fs::write(path("module-info.java"), "module app {}").unwrap();
    let sources = ["Main.java", "module-info.java"].map(|name| PathBuf::from(path(name)));
    Jdk::oldest().compile(&sources, path("classes").as_ref(), &[]);
    let mut jar = Command::new(Jdk::oldest().tool("jar"));
    Process::start(jar.args(["cfe", &path("a.jar"), "app.Main", "-C", &path("classes"), "."]))
        .finish()
        .assert_success();
    // The user's own flags must not switch the log off.
    let options =
        format!("# all\n-Xbatch -XX:+UnlockDiagnosticVMOptions -XX:-LogCompilation -cp \"{}\" app.Main", path("a.jar"));
    fs::write(path("all"), options).unwrap();

    inlines_the_getter(&["-Xbatch", "-jar", &path("a.jar"), "@a b"]);
    inlines_the_getter(&["-Xbatch", "-p", &path("a.jar"), "-m", "app/app.Main", "@a b"]);
    inlines_the_getter(&[
        "-XX:CompileCommand=quiet",
        "-XX:CompileOnly=app/Main.twice",
        "-Xbatch",
        &path("Main.java"),
        "@a b",
    ]);
    inlines_the_getter(&[&format!("@{}", path("all")), "@a b"]);
}

#[test]
fn a_failing_program_is_shown_with_its_stderr() {
    for arguments in
        [&["intrinsics"][..], &["compare", "--candidate", "-ea"], &["inlining"], &["loops", "--method", "m"]]
    {
        let run = experiment(Jdk::oldest(), arguments, &["Priced", "-cp", "crash"]);
        assert_eq!(run.code(), Some(1));
        assert!(run.stderr.starts_with("hotstub: the program failed (exit status: 1)\n  | "), "{}", run.stderr);
        assert!(run.stderr.contains("told to crash"), "{}", run.stderr);
    }
}

#[test]
fn what_is_no_jvm_is_refused() {
    let attempt = |words: &[&str]| Process::start(Command::new(HOTSTUB).args(["inlining", "--"]).args(words)).finish();
    assert_fails_with(&attempt(&["true"]), "true is not a HotSpot JVM");
    assert_fails_with(&attempt(&["missing/java", "Main"]), "cannot run missing/java");
    assert_fails_with(&attempt(&["java", "@missing"]), "cannot read @missing");
    assert_fails_with(&attempt(&[Jdk::oldest().tool("java").to_str().unwrap()]), "names no class");
    let run = experiment(Jdk::oldest(), &["inlining"], &["-XX:+NoSuchFlag", "Priced"]);
    assert!(run.stderr.contains("does not start") && run.stderr.contains("NoSuchFlag"), "{}", run.stderr);
    assert_fails_with(&experiment(Jdk::oldest(), &["inlining", "--save", "no/folder"], &["Priced"]), "cannot write");
}

#[test]
fn a_hanging_program_is_stopped_at_the_budget() {
    let run = experiment(Jdk::oldest(), &["compare", "--budget", "2", "--candidate", "-ea"], &["Stuck", "ids"]);
    assert_eq!(run.code(), Some(1));
    assert!(run.stderr.starts_with("hotstub: the program hangs"), "{}", run.stderr);
}

#[test]
fn a_log_is_read_also_when_the_program_fails_or_outlasts_the_budget() {
    for (command, findings) in [("inlining", "calls"), ("loops", "loops")] {
        let run = experiment(Jdk::oldest(), &[command, "--json", "--method", "three"], &["Several", "fail"]);
        assert!(run.code() == Some(1) && run.stderr.contains("exit status: 3"), "{}", run.stderr);
        assert_ne!(serde_json::from_str::<Value>(&run.stdout).unwrap()[findings][0], Value::Null, "{}", run.stdout);
    }
    let result = json(experiment(Jdk::oldest(), &["inlining", "--json", "--budget", "5"], &["Stuck", "ids"]));
    assert!(result["calls"].as_array().unwrap().iter().any(|call| call["callee"] == "Stuck.twice"), "{result}");
}

fn wait_until(is_done: impl Fn() -> bool) {
    for _ in 0..6000 {
        if is_done() {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("gave up waiting");
}

/// Interrupts `inlining` on a program that never ends, and checks that nothing is left of it.
fn interrupt(program_arguments: &[&str]) -> Value {
    let (folder, temporary) = (TempDir::new().unwrap(), TempDir::with_prefix("tmp dir").unwrap());
    let ids = folder.path().join("ids");
    let program = [&["Stuck", ids.to_str().unwrap()], program_arguments].concat();
    let process =
        Process::start(start(Jdk::oldest(), &["inlining", "--json"], &program).env("TMPDIR", temporary.path()));
    wait_until(|| ids.exists());
    process.signal("INT");
    let run = process.finish();
    assert_eq!(run.code(), Some(130), "{}", run.stderr);

    assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
    for id in fs::read_to_string(ids).unwrap().split(' ') {
        // An orphan stays a zombie, with no command line, where nothing reaps it.
        wait_until(|| fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default().is_empty());
        for entry in Path::new("/tmp").read_dir().unwrap().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let has_counters = name.starts_with("hsperfdata_") && entry.path().join(id).exists();
            assert!(!has_counters && !name.ends_with(&format!("_pid{id}.log")), "{name}");
        }
    }
    serde_json::from_str(&run.stdout).unwrap()
}

#[test]
fn ctrl_c_keeps_the_results_so_far_and_leaves_nothing() {
    let result = interrupt(&[]);
    assert_eq!(result["interrupted"], true);
    assert!(result["calls"].as_array().unwrap().iter().any(|call| call["callee"] == "Stuck.twice"), "{result}");
}

#[test]
fn a_jvm_that_will_not_shut_down_is_killed_and_leaves_nothing() {
    assert_eq!(interrupt(&["resist"])["interrupted"], true);
}

#[test]
fn a_log_with_ever_new_calls_is_read_in_bounded_memory() {
    let java = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/command/mock/verbose-java");
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -d 100000 && exec "$@""#, "sh", HOTSTUB, "inlining", "--json", "--"]);
    let result = json(Process::start(command.arg(java).arg("200")).finish());
    assert_eq!(result["calls"].as_array().unwrap().len(), 15_000);
    assert!(result["notes"][0].as_str().unwrap().contains("--method"));
}
