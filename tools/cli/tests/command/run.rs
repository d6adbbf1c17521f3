//! `hotstub run` around a script that stands in for `java`. The forked-JVM tests run it around a real one.

use std::fs;
use std::path::Path;
use std::process::Command;

use hotstub_report::{Loop, Report, Status};
use hotstub_tests::jvm::Process;
use tempfile::TempDir;

use crate::support::{HOTSTUB, assert_fails_with};

/// An installation with `bin/hotstub` and `lib/libhotstub.so`.
fn install() -> TempDir {
    let folder = TempDir::with_prefix_in("l'été ", env!("CARGO_TARGET_TMPDIR")).unwrap();
    ["bin", "lib"].iter().for_each(|name| fs::create_dir(folder.path().join(name)).unwrap());
    fs::hard_link(HOTSTUB, folder.path().join("bin/hotstub")).unwrap();
    fs::write(folder.path().join("lib/libhotstub.so"), "").unwrap();
    folder
}

fn hotstub_run(installation: &TempDir, flags: &[&str]) -> Command {
    let mut command = Command::new(installation.path().join("bin/hotstub"));
    command.arg("run").args(flags).arg("--");
    command
}

fn start(installation: &TempDir, flags: &[&str], script: &str) -> Process {
    let java = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/command/mock/java");
    Process::start(hotstub_run(installation, flags).arg(java).arg(script))
}

#[test]
fn adds_the_agent_and_passes_on_the_exit_status() {
    let installation = install();
    let run = start(&installation, &["-o", "eager,isa=avx2"], r#"echo "$agent"; exit 42"#).finish();
    let library = installation.path().canonicalize().unwrap().join("lib/libhotstub.so");
    assert!(run.stdout.starts_with(&format!("-agentpath:{}=report=/", library.display())), "{}", run.stdout);
    assert!(run.stdout.ends_with(",eager,isa=avx2\n"), "{}", run.stdout);
    assert!(run.stderr.contains("no report"), "{}", run.stderr);
    assert_eq!(run.code(), Some(42));
    assert_eq!(start(&installation, &[], "kill -KILL $$").finish().code(), Some(137));
}

#[test]
fn passes_on_signals() {
    let installation = install();
    let mut process =
        start(&installation, &[], "trap 'exit 7' TERM; sleep 0.1; echo ready; while :; do sleep 0.05; done");
    process.wait_for_output("ready");
    process.signal("TERM");
    assert_eq!(process.finish().code(), Some(7));
}

#[test]
fn ends_with_a_short_table_and_keeps_the_report() {
    let installation = install();
    let named = Loop { class: "a.B".into(), method: "m\t".into(), reason: "why".into(), ..Loop::default() };
    let rejected = Loop { time_share: Some(0.01), ..named.clone() };
    let (time_share, stub_share, speed_up) = (Some(0.5), Some(0.5), Some(3.0));
    let accelerated = Loop { status: Status::Accelerated, line: Some(3), time_share, stub_share, speed_up, ..named };
    let loops = [vec![accelerated], vec![rejected; 24]].concat();
    let report = Report { java_cpu_millis: Some(2000), loop_share: Some(0.74), loops, ..Report::default() };
    let stored = installation.path().join("stored.json");
    report.write(&stored).unwrap();
    let script = format!(r#"cp "{}" "$(dirname "${{agent#*=report=}}")/1.json""#, stored.display());
    let run = start(&installation, &["--report", "report.json"], &script).finish().assert_success();
    let lines: Vec<_> = run.stderr.lines().collect();
    assert_eq!(
        lines[..2],
        ["   50.0%  accelerated  3.00x  B.m\\t:3  why", "    1.0%  rejected            B.m\\t    why"]
    );
    let summary = "hotstub: 74% of 2.0 s in Java was in loops, and 50% in loops with stubs; estimated gain 2.00x";
    assert_eq!(lines[20..], ["  and 5 more, which a report has too", summary]);
    assert_eq!(run.report(), report);
}

#[test]
fn a_report_that_was_asked_for_is_there_or_the_run_fails() {
    let installation = install();
    let refused = start(&installation, &["--report", "missing/r.json"], "echo ran").finish();
    assert_fails_with(&refused, "cannot write missing/r.json");
    assert_eq!(refused.stdout, "");
    assert_fails_with(&start(&installation, &["--report", "r.json"], "true").finish(), "no report");

    let script = r#"echo '{"format_version": 1}' >"$(dirname "${agent#*=report=}")/1.json"; printf $$"#;
    let run = start(&installation, &["--report", "r-%p.json"], script).finish().assert_success();
    assert!(run.folder.path().join(format!("r-{}.json", run.stdout)).is_file());
}

#[test]
fn mistakes_get_one_line() {
    let installation = install();
    let attempt = |flags, program| Process::start(hotstub_run(&installation, flags).arg(program)).finish();
    assert_fails_with(&attempt(&[], "missing/java"), "cannot run missing/java");
    assert_fails_with(&attempt(&["-o", "report=a"], "java"), "--report");
    fs::remove_file(installation.path().join("lib/libhotstub.so")).unwrap();
    assert_fails_with(&attempt(&[], "java"), "libhotstub.so is neither in");
}

#[test]
fn agent_path_names_the_library_even_through_a_link() {
    let (installation, elsewhere) = (install(), TempDir::new().unwrap());
    let link = elsewhere.path().join("hotstub");
    std::os::unix::fs::symlink(installation.path().join("bin/hotstub"), &link).unwrap();
    let run = Process::start(Command::new(link).arg("agent-path")).finish().assert_success();
    assert_eq!(run.stdout, format!("{}/lib/libhotstub.so\n", installation.path().canonicalize().unwrap().display()));
}

#[test]
fn bash_completes_a_subcommand() {
    let script = r#"source <("$0" completions bash); COMP_WORDS=(hotstub expl) COMP_CWORD=1; _hotstub hotstub expl hotstub
        echo "${COMPREPLY[@]}""#;
    assert_eq!(Process::start(Command::new("bash").args(["-c", script, HOTSTUB])).finish().stdout, "explain\n");
}
