//! The report is written whole, however the program ends and wherever it goes.

use std::fs;
use std::time::{Duration, SystemTime};

use hotstub_report::{Origin, Report, Status};
use hotstub_tests::jvm::Jdk;
use tempfile::TempDir;

use crate::support::{PLAIN_LOOPS, assert_stubs_ran, dump_until, entry, javas, program_sources, programs};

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
fn says_whose_it_is_and_so_can_its_path() {
    let host = fs::read_to_string("/proc/sys/kernel/hostname").unwrap().trim().to_owned();
    let stamp = |time| Origin::new(0, time).started;
    for java in javas() {
        let earliest = stamp(SystemTime::now() - Duration::from_secs(5));
        let process = java.bare_agent("eager,report=%h-%p-%t.json").start(["PlainLoops", "--password=sesame"]);
        let (id, run) = (process.id(), process.finish().assert_success());
        let path = fs::read_dir(&run.folder).unwrap().next().unwrap().unwrap().path();
        let [origin] = &Report::read(&path).unwrap().origins[..] else { panic!("one JVM wrote it") };
        assert_eq!((&origin.host, origin.process, origin.main_class.as_deref()), (&host, id, Some("PlainLoops")));
        assert!((earliest..=stamp(SystemTime::now())).contains(&origin.started), "{origin:?}");
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(name.starts_with(&format!("{host}-{id}-{}_", &origin.started[..10])), "{name}");
        assert!(!fs::read_to_string(&path).unwrap().contains("sesame"));
    }
}

#[test]
fn a_dump_has_the_shares_of_the_last_minute() {
    let jdk = Jdk::oldest();
    let mut process = jdk.java(&[programs()]).agent("").start(["Busy"]);
    process.wait_for_output("running");
    let has_share = |report: &Report| report.loops.first().is_some_and(|it| it.recent_share > Some(0.2));
    let report = dump_until(jdk, &process, &process.folder().join("report.json"), has_share);
    assert!(report.recent_cpu_millis > Some(0) && report.recent_cpu_millis <= report.java_cpu_millis, "{report:#?}");
}

#[test]
fn classes_of_one_name_count_together_only_if_they_have_the_same_code() {
    let folder = TempDir::new().unwrap();
    let files = [0, 1, 0].map(|sought| {
        let own = folder.path().join(sought.to_string());
        let count = format!("int n = 0; for (byte b : a) if (b == {sought}) n++; return n;");
        fs::create_dir_all(&own).unwrap();
        fs::write(
            own.join("Made.java"),
            format!("public class Made {{ public static int run(byte[] a) {{ {count} }} }}"),
        )
        .unwrap();
        Jdk::oldest().compile(&[own.join("Made.java")], &own, &[]);
        own.join("Made.class").display().to_string()
    });
    let java = javas().next().unwrap().agent("eager,include=Made");
    let report = java.run([&["Churning".to_owned(), "1".to_owned()], &files[..]].concat()).assert_success().report();
    let mut made = Vec::from_iter(report.loops.iter().filter(|it| it.class == "Made"));
    made.sort_by_key(|it| it.stub_calls);
    assert_eq!(Vec::from_iter(made.iter().map(|it| it.stub_calls)), [1, 2]);
    let [one, other] = [0, 1].map(|index| report.marks()(made[index]));
    assert!(one != other && one.starts_with(" #"), "{one} {other}");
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
    let run = java.run(["Churning", "120", folder.path().join("Many.class").to_str().unwrap()]).assert_success();
    let listed = run.report().loops.iter().filter(|it| it.class == "Many" && it.iterations > 0).count();
    assert!((20..1200).contains(&listed), "{listed} of 2,400");
}
