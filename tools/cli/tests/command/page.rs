//! `hotstub report`, with its page opened in Chromium.

use std::fs;
use std::process::Command;

use hotstub_tests::jvm::{Finished, Jdk, Process};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::programs::experiment;
use crate::support::{HOTSTUB, assert_fails_with};

const HOSTILE: &str = "</td><img src=x><script>document.title='x'</script>\"'\u{1b}[2J";

fn report(stored: &str, arguments: &[&str]) -> Finished {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("mon résumé.json");
    fs::write(&path, stored).unwrap();
    Process::start(Command::new(HOTSTUB).arg("report").arg(path).args(arguments)).finish()
}

fn page(stored: &Value) -> String {
    let run = report(&stored.to_string(), &["--html", "page.html"]).assert_success();
    fs::read_to_string(run.folder.path().join("page.html")).unwrap()
}

/// Lays the page out in Chromium, and gives the value of a script's expression over its `page` document.
fn in_browser(page: &str, expression: &str) -> Value {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("page.html"), page).unwrap();
    let probe = format!(
        "<iframe src=page.html width=1200 height=900></iframe><script>onload = () => {{
            const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
            document.title = encodeURIComponent(JSON.stringify({expression})); }}</script>"
    );
    fs::write(folder.path().join("probe.html"), probe).unwrap();
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--allow-file-access-from-files"]);
    // Chromium refuses to start its sandbox as root.
    chromium.args(nix::unistd::geteuid().is_root().then_some("--no-sandbox"));
    chromium.args(["--user-data-dir=profile", "--dump-dom"]).arg(folder.path().join("probe.html"));
    let dom = Process::start(&mut chromium).finish().assert_success().stdout;
    let encoded = dom.split_once("<title>").unwrap().1.split_once("</title>").unwrap().0;
    let mut pieces = encoded.split('%');
    let mut bytes = pieces.next().unwrap().as_bytes().to_vec();
    pieces.for_each(|piece| {
        bytes.extend([&[u8::from_str_radix(&piece[..2], 16).unwrap()], &piece.as_bytes()[2..]].concat())
    });
    serde_json::from_slice(&bytes).unwrap()
}

fn agent_report() -> Value {
    json!({"format_version": 1, "jvm": HOSTILE, "note": HOSTILE, "cpu": HOSTILE, "isa": HOSTILE,
        "origins": [{"host": HOSTILE, "started": HOSTILE, "main_class": HOSTILE}],
        "loops": [
            {"class": "a.Cool", "method": "m", "entries": 10, "reason": HOSTILE},
            {"class": "a.Hot", "method": HOSTILE, "status": "accelerated", "iterations": 1234567, "assembly": HOSTILE}],
        "profiles": [{"class": "a.B", "method": "m", "state": HOSTILE, "broken_by": HOSTILE}],
        "intrinsics": [{"class": "a.B", "method": "m", "symbol": HOSTILE, "difference": HOSTILE}]})
}

/// Never edit this result: every release must go on reading it.
fn stored_experiment() -> Value {
    json!({"format_version": 1, "experiment": "intrinsics", "later": 1, "command": HOSTILE,
        "baseline": {"best": 1.0, "runs": 8, "control": 1.0, "control_interval": {"low": 0.98, "high": 1.02}},
        "intrinsics": [
            {"id": HOSTILE, "slowdown": 16.0, "interval": {"low": 15.0, "high": 18.0}, "verdict": "matters", "flags": [HOSTILE]},
            {"id": "_b", "slowdown": 4.0, "interval": {"low": 2.0, "high": 8.0}, "verdict": "matters"},
            {"id": "_c", "slowdown": null, "verdict": "unresolved"}]})
}

#[test]
fn names_stay_text_in_the_terminal_and_in_the_page() {
    for stored in [agent_report(), stored_experiment()] {
        let text = report(&stored.to_string(), &[]).assert_success().stdout;
        assert!(text.contains("<script>") && !text.contains('\u{1b}'), "{text}");
        let page = page(&stored);
        assert!(["<script", "<img", "\u{1b}", "http:", "https:"].iter().all(|word| !page.contains(word)), "{page}");
    }
}

#[test]
#[ignore = "needs Chromium; scripts/test runs it where there is one"]
fn chromium_shows_loops_by_heat_with_their_assembly() {
    let expression = "({
        foreign: all('img, script, link').length,
        headings: all('h2').map(heading => heading.textContent),
        first: all('td')[0].textContent,
        heat: all('.heat').map(bar => bar.getBoundingClientRect().width),
        folded: !all('pre')[0].checkVisibility(),
        unfolded: (all('summary')[0].click(), all('pre')[0].checkVisibility()),
        overflows: page.documentElement.scrollWidth > 1200})";
    let seen = in_browser(&page(&agent_report()), expression);
    assert_eq!(
        json!([seen["foreign"], seen["folded"], seen["unfolded"], seen["overflows"]]),
        json!([0, true, true, false])
    );
    assert_eq!(seen["headings"], json!(["Loops by heat", "Profiles", "The program's own intrinsics"]));
    assert_eq!(seen["first"], format!("a.Hot.{}", hotstub_report::printable(HOSTILE)));
    assert!(seen["heat"][0].as_f64() > seen["heat"][1].as_f64(), "{seen}");
}

#[test]
fn an_error_shows_a_files_colour_codes_as_text() {
    let run = report(&json!({"format_version": 1, "loops": [{"status": "\u{1b}[31m\u{9b}"}]}).to_string(), &[]);
    assert_fails_with(&run, "unknown variant `\\u{1b}[31m\\u{9b}`");
    assert_eq!(run.stderr.matches("unknown variant").count(), 1, "{}", run.stderr);
}

#[test]
#[ignore = "needs Chromium; scripts/test runs it where there is one"]
fn chromium_keeps_words_whole_sets_code_as_code_and_draws_long_bars() {
    let class = "org.apache.spark.sql.catalyst.expressions.GeneratedClass$GeneratedIteratorForCodegenStage1";
    let reason = "`sum` is a floating-point sum or product, and another order would round differently";
    let row = json!({"class": class, "method": "processNext", "time_share": 0.04, "reason": reason});
    let expression = "({
        heights: all('td.code span').map(part => part.getBoundingClientRect().height),
        lines: new Set(all('td.code span').map(part => part.offsetTop)).size,
        code: all('code').map(code => code.textContent),
        backticks: page.body.textContent.includes('`'),
        bar: all('.heat')[0].getBoundingClientRect().width})";
    let seen = in_browser(&page(&json!({"format_version": 1, "loops": [row]})), expression);
    assert!(seen["heights"].as_array().unwrap().iter().all(|height| *height == seen["heights"][0]), "{seen}");
    assert!(seen["lines"].as_u64() <= Some(3) && seen["bar"].as_f64() > Some(200.0), "{seen}");
    assert_eq!(json!([seen["code"], seen["backticks"]]), json!([["sum"], false]));
}

#[test]
#[ignore = "needs Chromium; scripts/test runs it where there is one"]
fn chromium_draws_ratios_on_a_logarithmic_axis() {
    let expression = "all('circle').map(dot => [dot.cx, dot.previousElementSibling.x1, dot.previousElementSibling.x2]
        .map(length => length.baseVal.value))";
    let marks: Vec<[f64; 3]> = serde_json::from_value(in_browser(&page(&stored_experiment()), expression)).unwrap();
    assert!(marks.iter().all(|[dot, from, to]| from < dot && dot < to), "{marks:?}");
    let [[sixteen, ..], [four, ..], [one, ..]] = marks[..] else { panic!("{marks:?}") };
    assert!(four - one > 100.0 && ((sixteen - four) - (four - one)).abs() < 1.0, "{marks:?}");
}

#[test]
fn a_saved_experiment_shows_as_it_did_when_it_ran() {
    for arguments in
        [&["inlining"][..], &["loops", "--method", "scan"], &["compare", "--rounds", "3", "--candidate", "-ea"]]
    {
        let run =
            experiment(Jdk::oldest(), &[arguments, &["--save", "saved.json"]].concat(), &["Tangled"]).assert_success();
        let saved = fs::read_to_string(run.folder.path().join("saved.json")).unwrap();
        assert_eq!(report(&saved, &[]).assert_success().stdout, run.stdout);
        assert!(page(&serde_json::from_str(&saved).unwrap()).contains("<tbody"));
    }
}

#[test]
fn other_files_get_one_line() {
    assert_fails_with(&report("[1, 2", &[]), "not a hotstub report");
    assert_fails_with(&report(r#"{"format_version": 2}"#, &[]), "format version 2");
    assert_fails_with(&report(r#"{"format_version": 1}"#, &["--html", "no/folder"]), "cannot write no/folder");
}
