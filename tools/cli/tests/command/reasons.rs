//! A reason names the real obstacle, and the manual knows every cause.

use std::fs;

use hotstub_tests::jvm::Jdk;
use hotstub_tests::project;
use tempfile::TempDir;

use crate::support::explain_json;

const SOURCE: &str = "import java.lang.invoke.*;
class Worded {
    static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, java.nio.ByteOrder.LITTLE_ENDIAN);
    static int view(byte[] b) { int s = 0; for (int i = 0; i + 4 <= b.length; i += 4) s ^= (int) INT.get(b, i); return s; }
    static void twice(double[][] a, double[][] o, int n, int m) {
        for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) o[i][j] = a[i][j] * 2;
    }
    static double column(double[][] a, int j) { double s = 0; for (double[] row : a) s = Math.max(s, row[j]); return s; }
    static void totals(int[] totals, int slot, int[] xs) { for (int x : xs) totals[slot] += x; }
    static void written(int[] o, int n, int step) { for (int i = 0; i < n; i++) o[i * step] = i; }
}";

#[test]
fn reasons_name_what_is_in_the_way() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("Worded.java"), SOURCE).unwrap();
    Jdk::oldest().compile(&[folder.path().join("Worded.java")], folder.path(), &[]);
    let findings = explain_json(folder.path(), &["--eager"]);
    for (method, right, wrong) in [
        ("view", "compiles", "rejected"),
        ("twice", "compiles", "rejected"),
        ("column", "another row", "primitive array"),
        ("totals", "compiles", "rejected"),
        ("written", "store in order", "rejected"),
    ] {
        let loops = Vec::from_iter(findings["loops"].as_array().unwrap().iter().filter(|it| it["method"] == method));
        let is_right =
            |found: &&serde_json::Value| found.to_string().contains(right) && !found.to_string().contains(wrong);
        assert!(!loops.is_empty() && loops.iter().all(is_right), "{method}: {loops:#?}");
    }
}

#[test]
fn the_manual_has_every_cause_and_no_other() {
    let read = |path| fs::read_to_string(project::root().join(path)).unwrap();
    let quoted = |text: &str, quote| Vec::from_iter(text.split(quote).skip(1).step_by(2).map(str::to_owned));
    let names = |path| {
        let source = read(path);
        quoted(source.split_once("pub fn name(").unwrap().1.split_once("\n    }\n").unwrap().0, '"')
    };
    let mut causes = [names("compiler/crates/ir/src/rejection.rs"), names("compiler/crates/hook/src/skip.rs")].concat();
    causes.push("missing-class".into());
    let manual = read("docs/reasons.md");
    let first_cells = manual.lines().filter_map(|row| row.strip_prefix('|')?.split('|').next());
    let mut documented = Vec::from_iter(first_cells.flat_map(|cell| quoted(cell, '`')));
    causes.sort();
    documented.sort();
    assert_eq!(documented, causes);
    assert!(manual.contains("could not be linked"));
}
