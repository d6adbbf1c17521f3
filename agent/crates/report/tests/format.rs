use std::fs;
use std::os::unix::fs::symlink;

use hotstub_report::{Error, Loop, Report, Status};
use tempfile::TempDir;

fn sample() -> Report {
    let hot = Loop { class: "a.B".into(), line: Some(7), status: Status::LeftToC2, ..Loop::default() };
    Report { loops: vec![hot], ..Report::default() }
}

/// Never edit this report: every release must go on reading it.
#[test]
fn a_version_1_report_opens_whatever_it_lacks_or_adds() {
    let stored = r#"{"format_version": 1, "later": [1], "loops": [
        {"class": "a.B", "method": "m", "line": 7, "status": "left-to-c2", "reason": "plain", "later": {}}]}"#;
    let expected = Loop { method: "m".into(), reason: "plain".into(), ..sample().loops.remove(0) };
    assert_eq!(Report::from_json(stored).unwrap().loops, [expected]);
}

#[test]
fn other_json_and_newer_formats_are_refused() {
    assert!(matches!(Report::from_json("{}"), Err(Error::Json(_))));
    assert!(matches!(Report::from_json(r#"{"format_version": 2, "loops": 0}"#), Err(Error::TooNew(2))));
}

#[test]
fn writing_replaces_the_file_and_leaves_nothing_else() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("mon résumé.json");
    fs::write(&path, "old").unwrap();
    let reader_of_old = fs::File::open(&path).unwrap();
    sample().write(&path).unwrap();
    assert_eq!(Report::read(&path).unwrap(), sample());
    assert_eq!(std::io::read_to_string(reader_of_old).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn writing_follows_a_link() {
    let folder = TempDir::new().unwrap();
    let (link, target) = (folder.path().join("link"), folder.path().join("target"));
    fs::write(&target, "old").unwrap();
    symlink(&target, &link).unwrap();
    sample().write(&link).unwrap();
    assert_eq!(Report::read(&target).unwrap(), sample());
}

#[test]
fn a_missing_folder_is_an_error() {
    let folder = TempDir::new().unwrap();
    let error = sample().write(&folder.path().join("missing/report.json")).unwrap_err();
    assert!(matches!(error, Error::Io(cause) if cause.kind() == std::io::ErrorKind::NotFound));
}
