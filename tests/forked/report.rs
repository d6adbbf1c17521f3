//! The report is written whole, however the program ends and wherever it goes.

use std::fs;

use hotstub_report::{Report, Status};
use hotstub_tests::jvm::Jdk;
use tempfile::TempDir;

use crate::support::{PLAIN_LOOPS, assert_stubs_ran, entry, javas, program_sources};

#[test]
fn says_where_each_loop_is_and_what_became_of_it() {
    let source = fs::read_to_string(program_sources().join("PlainLoops.java")).unwrap();
    let line = source.lines().position(|line| line.contains("for (int i = 0; i < data.length")).unwrap() as u32 + 1;
    for java in javas() {
        let run = java.agent("eager").run(["PlainLoops"]).assert_success();
        let report = run.report();
        let search = entry(&report, "PlainLoops.indexOf");
        assert_eq!((search.line, search.status), (Some(line), Status::Accelerated));
        assert!((4000..=4321).contains(&search.iterations), "{search:?}");
        assert!(report.loops.iter().all(|entry| !entry.reason.is_empty()), "{report:#?}");

        // `Report` fills in what is missing, so look at the text too.
        let json = fs::read_to_string(run.folder.path().join("report.json")).unwrap();
        for key in ["format_version", "loops", "class", "method", "line", "status", "reason", "accelerated"] {
            assert!(json.contains(&format!("\"{key}\"")), "no {key} in {json}");
        }
    }
}

#[test]
fn is_written_after_system_exit_and_after_an_uncaught_exception() {
    for java in javas() {
        for (ending, code) in [("exit", 7), ("throw", 1)] {
            let run = java.clone().agent("eager").run(["Ending", ending]);
            assert_eq!(run.code(), Some(code), "{}", run.stderr);
            assert_stubs_ran(&run.report(), &PLAIN_LOOPS);
        }
    }
}

#[test]
fn is_written_after_sigterm() {
    for java in javas() {
        let mut process = java.agent("eager").start(["Ending", "wait"]);
        process.wait_for_output("waiting");
        process.signal("TERM");
        let run = process.finish();
        assert_eq!(run.code(), Some(143));
        assert_stubs_ran(&run.report(), &PLAIN_LOOPS);
    }
}

#[test]
fn replaces_an_old_report_in_one_step_under_a_path_with_spaces_and_accents() {
    for java in javas() {
        let folder = TempDir::with_prefix("répertoire à part ").unwrap();
        let (path, link) = (folder.path().join("résumé 1.json"), folder.path().join("link"));
        fs::write(&path, "old").unwrap();
        fs::hard_link(&path, &link).unwrap();
        java.bare_agent(&format!("eager,report={}", path.display())).run(["PlainLoops"]).assert_success();

        assert_stubs_ran(&Report::read(&path).unwrap(), &PLAIN_LOOPS);
        assert_eq!(
            fs::read_to_string(&link).unwrap(),
            "old",
            "the old file was written over, where a reader could see it"
        );
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2, "a temporary file is left");
    }
}

#[test]
fn a_path_can_hold_the_process_id() {
    for java in javas() {
        let process = java.bare_agent("eager,report=run-%p.json").start(["PlainLoops"]);
        let name = format!("run-{}.json", process.id());
        let run = process.finish().assert_success();
        assert_stubs_ran(&Report::read(&run.folder.path().join(name)).unwrap(), &PLAIN_LOOPS);
    }
}

#[test]
fn an_unwritable_path_costs_one_line_and_not_the_program() {
    for java in javas() {
        let run = java.clone().bare_agent("eager,report=/dev/null/report.json").run(["PlainLoops"]).assert_success();
        assert_eq!(run.stdout, java.run(["PlainLoops"]).stdout);
        assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
        assert!(run.stderr.contains("/dev/null/report.json"), "{}", run.stderr);
    }
}

#[test]
fn holds_none_of_the_programs_values() {
    const SECRET: u32 = 0x5ec2_e7a1;
    for java in javas() {
        let run = java.flags([format!("-Dsecret={SECRET}")]).agent("eager").run(["Secrets"]).assert_success();
        assert_stubs_ran(&run.report(), &["Secrets.countKeys", "Secrets.mask", "Secrets.quotients", "Secrets.hash"]);
        assert_eq!(entry(&run.report(), "Secrets.quotients").assembly, None);
        let json = fs::read_to_string(run.folder.path().join("report.json")).unwrap().to_lowercase();
        assert!(!json.contains(&SECRET.to_string()) && !json.contains(&format!("{SECRET:x}")), "{json}");
    }
}

#[test]
fn a_report_to_stderr_is_added_to_the_log() {
    for java in javas() {
        let run = java.bare_agent("eager,report=/proc/self/fd/2").run(["Ending", "throw"]);
        assert!(run.stderr.contains("Exception") && run.stderr.contains("format_version"), "{}", run.stderr);
    }
}

#[test]
fn loops_of_loaders_that_come_and_go_do_not_pile_up() {
    let folder = TempDir::new().unwrap();
    let method = |n| format!("static int m{n}(byte[] a) {{ int n = 0; for (byte b : a) if (b == 0) n++; return n; }}");
    let (methods, calls) =
        (String::from_iter((0..20).map(method)), String::from_iter((0..20).map(|n| format!("m{n}(a);"))));
    let source = format!("public class Many {{ {methods} public static void run(byte[] a) {{ {calls} }} }}");
    fs::write(folder.path().join("Many.java"), source).unwrap();
    Jdk::oldest().compile(&[folder.path().join("Many.java")], folder.path(), &[]);
    let java = javas().next().unwrap().agent("eager,include=Many");
    let run = java.run(["Churning", folder.path().join("Many.class").to_str().unwrap(), "120"]).assert_success();
    let listed = run.report().loops.iter().filter(|it| it.class == "Many" && it.iterations > 0).count();
    assert!((20..1200).contains(&listed), "{listed} of 2,400");
}
