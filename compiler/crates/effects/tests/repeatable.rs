//! The two answers on which hoisting a call rests.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use hotstub_effects::Analysis;
use hotstub_program::{FoundMethod, OfflineProgram};
use hotstub_tests::jvm::Jdk;

#[derive(Debug, PartialEq)]
enum Answer {
    /// One call may stand for many, whatever the loop writes.
    Constant,
    /// Only while the loop writes nothing.
    Reads,
    Acts,
}

use Answer::*;

const MEMBERS: &str = "
    static final int LIMIT = Integer.parseInt(\"5\");
    static final int[] TABLE = {1, 2};
    static int counter;
    static volatile int flag;
    int field;
    int open() { return 1; }
    static int even(int n) { return n == 0 ? 1 : odd(n - 1); }
    static int odd(int n) { return n == 0 ? 0 : even(n - 1); }
    static int ping(int n) { return n == 0 ? 0 : pong(n - 1); }
    static int pong(int n) { return n == 9 ? counter++ : ping(n); }
    static int[] same(int[] array) { return array; }
    static void fails() { counter++; throw new IllegalStateException(); }
    static synchronized int locked() { return 1; }
    static native int foreign();";

/// Bodies of a method `static int f(int n, int[] array, String text, Cases other)`.
const CASES: &[(Answer, &str)] = &[
    (Constant, "int sum = 0; while (n > 0) sum += n--; return Math.abs(sum);"),
    (Constant, "return even(n);"),
    (Constant, "return LIMIT + array.length + text.charAt(n);"),
    // The reference is final, and its elements are not.
    (Reads, "return TABLE[n];"),
    (Reads, "return counter;"),
    (Reads, "return other.field;"),
    (Reads, "return same(array)[0];"),
    (Acts, "return ping(n);"),
    (Acts, "return same(array)[0]++;"),
    (Acts, "int[] chosen = null; while (n-- > 0) { if (chosen != null) chosen[0] = 1; chosen = array; } return 0;"),
    (Acts, "System.arraycopy(TABLE, 0, array, 0, 1); return 0;"),
    (Acts, "if (n < 0) fails(); return n;"),
    (Acts, "try { return 1 / n; } catch (ArithmeticException e) { return counter++; }"),
    (Acts, "return flag;"),
    (Acts, "return locked();"),
    (Acts, "return foreign();"),
    (Acts, "return other.open();"),
    (Acts, "return (int) System.nanoTime();"),
    (Acts, "return (int) Math.random();"),
];

#[test]
fn a_method_is_repeatable_only_if_no_path_acts() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("repeatable");
    fs::create_dir_all(&folder).unwrap();
    let method =
        |(number, body)| format!("static int f{number}(int n, int[] array, String text, Cases other) {{ {body} }}");
    let methods: String = CASES.iter().map(|case| case.1).enumerate().map(method).collect();
    fs::write(folder.join("Cases.java"), format!("class Cases {{ {MEMBERS} {methods} }}")).unwrap();
    Jdk::oldest().compile(&[folder.join("Cases.java")], &folder, &[]);

    let program =
        OfflineProgram::new(BTreeMap::from([("Cases".into(), fs::read(folder.join("Cases.class")).unwrap())]));
    let mut analysis = Analysis::new(&program);
    for (number, (expected, body)) in CASES.iter().enumerate() {
        let descriptor = "(I[ILjava/lang/String;LCases;)I";
        let method =
            FoundMethod::declared_in(&program, program.id("Cases"), &format!("f{number}"), descriptor).unwrap();
        let effects = analysis.of(&method);
        let found = match (effects.is_repeatable(), effects.reads_changeable_memory()) {
            (true, false) => Constant,
            (true, true) => Reads,
            (false, _) => Acts,
        };
        assert_eq!(found, *expected, "{body}");
    }
}
