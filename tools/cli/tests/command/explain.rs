use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use hotstub_classfile::AccessFlags;
use hotstub_classfile::write::ClassBuilder;
use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{CLASSES, assert_fails_with, explain, explain_json};

const NO_ARGUMENTS: &[&str] = &[];

fn sample_file() -> PathBuf {
    CLASSES.join("café/Sample.class")
}

fn jar(folder: &TempDir, entries: &[(&str, &[u8])]) -> PathBuf {
    let path = folder.path().join("ma bibliothèque.jar");
    let mut jar = ZipWriter::new(File::create(&path).unwrap());
    for (name, bytes) in entries {
        jar.start_file(*name, SimpleFileOptions::default()).unwrap();
        jar.write_all(bytes).unwrap();
    }
    jar.finish().unwrap();
    path
}

/// A class `A` with one native method.
fn class_with_method(name: &str) -> Vec<u8> {
    let mut class = ClassBuilder::new(AccessFlags::PUBLIC, "A", "java/lang/Object");
    class.method(AccessFlags::NATIVE, name, "()V", &[], None).unwrap();
    class.finish().unwrap()
}

/// "method status cause" for each loop.
fn verdicts(path: &Path, arguments: &[&str]) -> Vec<String> {
    let findings = explain_json(path, arguments);
    let words = |found: &serde_json::Value| {
        ["method", "status", "cause"].iter().filter_map(|key| found[key].as_str()).collect::<Vec<_>>().join(" ")
    };
    findings["loops"].as_array().unwrap().iter().map(words).collect()
}

#[test]
fn a_folder_and_a_class_file_give_a_verdict_for_each_loop() {
    let expected = ["indexOf compiles", "sum rejected ordered-float", "count compiles", "letters rejected call"];
    assert_eq!(verdicts(&CLASSES, &["Sample"]), expected);
    assert_eq!(verdicts(&sample_file(), &[]), expected);
}

#[test]
fn callees_outside_a_jar_come_from_the_class_path() {
    let folder = TempDir::new().unwrap();
    let jar = jar(&folder, &[("café/Sample.class", &fs::read(sample_file()).unwrap())]);
    assert_eq!(verdicts(&jar, &["café.Sample.count"]), ["count rejected missing-class"]);
    assert_eq!(verdicts(&jar, &["Sample.count", "--class-path", CLASSES.to_str().unwrap()]), ["count compiles"]);
}

#[test]
fn the_text_gives_the_line_the_reason_and_a_summary() {
    let output = explain(&CLASSES, &["Sample.letters"]).assert_success().stdout;
    let expected = "café.Sample.letters(String[]), line 23
  rejected: it calls java.lang.String.length, which has no code that hotstub can see here

1 loop
      1  rejected: call\n";
    assert_eq!(output, expected);
    assert!(explain(&CLASSES, &["Sample", "--summary"]).stdout.starts_with("4 loops\n      2  compiles\n"));
}

#[test]
fn flags_show_the_ir_and_the_assembly_of_either_instruction_set() {
    let show = |flags: &[&str]| explain(&CLASSES, &[&["Sample.indexOf"], flags].concat()).assert_success().stdout;
    assert!(!show(&[]).contains("  --- "));
    assert!(show(&["--ir"]).contains("  --- "));
    let [narrow, wide] = ["avx2", "avx512"].map(|isa| show(&["--asm", "--isa", isa]));
    assert!(narrow.contains("ymm") && !narrow.contains("zmm"), "{narrow}");
    assert!(wide.contains("zmm"), "{wide}");
}

#[test]
fn a_multi_release_jar_shows_what_the_chosen_jdk_would_load() {
    let [base, nine, later] = ["base", "nine", "later"].map(class_with_method);
    let chosen = |manifest: &[u8], jdk| {
        let folder = TempDir::new().unwrap();
        let entries = [
            ("META-INF/MANIFEST.MF", manifest),
            ("A.class", &base),
            ("META-INF/versions/21/A.class", &later),
            ("META-INF/versions/9/A.class", &nine),
        ];
        explain_json(&jar(&folder, &entries), &["--effects", "--jdk", jdk])["effects"][0]["method"].clone()
    };
    assert_eq!(chosen(b"Multi-Release: true\r\n", "25"), "later");
    assert_eq!(chosen(b"Multi-Release: true\r\n", "17"), "nine");
    assert_eq!(chosen(b"Manifest-Version: 1.0\r\n", "25"), "base");
}

#[test]
fn bad_input_gets_one_line() {
    let folder = TempDir::new().unwrap();
    let good = fs::read(sample_file()).unwrap();
    let too_new = [&good[..7], &[99], &good[8..]].concat();
    assert_fails_with(&explain(folder.path(), NO_ARGUMENTS), "no class files");
    for (name, bytes, words) in [
        ("Short.class", &good[..100], "Short.class: the class file is truncated"),
        ("New.class", &too_new, "version 99 is too new"),
        ("Text.class", b"plain text", "not a class file"),
        ("text.jar", b"plain text", "not a jar"),
    ] {
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        assert_fails_with(&explain(&path, NO_ARGUMENTS), words);
    }
    assert_fails_with(&explain(&folder.path().join("missing\n.class"), NO_ARGUMENTS), "No such file");
    assert_fails_with(&explain(&CLASSES, &["ample"]), "no class matches ample");
    assert_fails_with(&explain(&CLASSES, &["Sample.absent"]), "no method named absent");
    assert_fails_with(&explain(&CLASSES, &["--class-path", "absent.jar"]), "absent.jar");
}

#[test]
fn one_broken_entry_does_not_hide_the_others() {
    let folder = TempDir::new().unwrap();
    let jar = jar(&folder, &[("Bad.class", b""), ("café/Sample.class", &fs::read(sample_file()).unwrap())]);
    let run = explain(&jar, NO_ARGUMENTS);
    assert_fails_with(&run, "Bad.class: the class file is truncated");
    assert!(run.stdout.contains("4 loops"), "{}", run.stdout);
}

#[test]
fn control_characters_in_names_are_escaped() {
    let folder = TempDir::new().unwrap();
    let output = explain(&jar(&folder, &[("A.class", &class_with_method("a\u{1b}\nb"))]), &["--effects"]).stdout;
    assert!(output.starts_with("A.a\\u{1b}\\nb(): unknown\n"), "{output}");
}

#[test]
fn a_report_selects_the_hot_loops_and_gives_the_agents_verdicts() {
    let all = explain_json(&sample_file(), NO_ARGUMENTS);
    let compiling = all["loops"].as_array().unwrap().iter().find(|found| found["status"] == "compiles").unwrap();
    let mut hot = compiling.clone();
    (hot["status"], hot["reason"], hot["time_share"]) = ("retired".into(), "it lost".into(), 0.25.into());
    let in_the_jdk =
        serde_json::json!({"class": "java.util.BitSet", "method": "or", "status": "no-hook", "time_share": 0.1});
    let folder = TempDir::new().unwrap();
    let report = folder.path().join("report.json");
    fs::write(&report, serde_json::json!({"format_version": 1, "loops": [hot, in_the_jdk]}).to_string()).unwrap();
    let report = report.to_str().unwrap();

    let method = compiling["method"].as_str().unwrap();
    assert_eq!(verdicts(&sample_file(), &["--report", report]), [&format!("{method} retired"), "or no-hook"]);
    assert!(explain_json(&sample_file(), &["--report", report, "--ir"])["loops"][0]["ir"].is_array());
    let alone = explain(Path::new("--report"), &[report]).assert_success().stdout;
    assert!(alone.contains(", 25.0% of the time\n  retired: it lost\n"), "{alone}");
}

#[test]
fn jars_inside_a_jar_or_a_folder_are_read_up_to_a_depth() {
    let folder = TempDir::new().unwrap();
    let expected = verdicts(&sample_file(), NO_ARGUMENTS).len();
    let mut path = jar(&folder, &[("café/Sample.class", &std::fs::read(sample_file()).unwrap())]);
    assert_eq!(verdicts(folder.path(), NO_ARGUMENTS).len(), expected);
    for name in ["BOOT-INF/lib/a.jar", "WEB-INF/lib/b.jar", "c.war"] {
        path = jar(&folder, &[(name, &std::fs::read(path).unwrap())]);
        assert_eq!(verdicts(&path, NO_ARGUMENTS).len(), expected);
    }
    let too_deep = jar(&folder, &[("d.ear", &std::fs::read(path).unwrap())]);
    assert_fails_with(&explain(&too_deep, NO_ARGUMENTS), "nested more than 3 deep");
}

#[test]
fn a_method_of_the_jdk_is_taken_by_its_name() {
    let found = verdicts(Path::new("java.util.BitSet.intersects"), NO_ARGUMENTS);
    assert!(matches!(&found[..], [only] if only.starts_with("intersects ")), "{found:?}");
    assert_fails_with(&explain(Path::new("java.util.Absent"), NO_ARGUMENTS), "no class matches java.util.Absent");
}
