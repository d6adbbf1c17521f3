//! Writes random methods that are one block, in each form that their hook must handle, and near misses.

use super::GeneratedLoop;
use super::template::Template;

const CLASS: &str = "import harness.*;
import java.util.function.*;

public class NAME {
    public static final long SEED = NUMBERL;
    static int made;

    static void line(T[] from, T[] to, int at, int step) {
        S p = from[at] + from[at + 3 * step], q = from[at + step] + from[at + 2 * step];
        S r = from[at] - from[at + 3 * step], s = from[at + step] - from[at + 2 * step];
        to[at] = (T) (p + q);
        to[at + step] = (T) (r * 83 + s * 36);
        to[at + 2 * step] = (T) (p - q);
        to[at + 3 * step] = (T) (r * 36 `- - +` s * 83);
    }

    `static~ ~` RESULT block(`long~unused double~unused int~unused`, T[] out, T[] a, T[] b, S k, int at) {
        STATEMENTS
    }

    static void put(Trial trial, Runnable call, Object out) { call.run(); }
    static void put(Trial trial, Supplier<Object> call, Object out) {
        Object result = call.get();
        trial.put(result == out).put(result instanceof Number it ? it.doubleValue() : 0);
    }

    public static void run(Trial trial) {
        Grid grid = new Grid(trial);
        T[] a = grid.flat(T[].class), b = grid.flat(T[].class), out = grid.flat(T[].class);
        int at = grid.odd() ? -1 : grid.passes;
        try {
            put(trial, () -> new NAME().block(1, out, a, b, grid.count, at), out);
        } finally {
            trial.put(made);
        }
    }
}
";

/// Each is the start of the body. `EIGHT` is a loop over `i`, and `X` is a number that depends on that.
const KINDS: &[(&str, &str)] = &[
    (
        "two passes",
        "for (int i = 0; i < `4 8`; i++) line(`a out`, out, at + 4 * i, 1); \
         for (int i = 0; i < 4; i++) line(out, `b out`, at + i, 4);",
    ),
    (
        "calls",
        "line(a, out, at, 1); line(a, out, at + 4, 1); line(a, out, at + `8 8 7`, 1); line(a, out, at + 12, 1); \
         line(out, out, at, 4); line(out, out, at + 1, 4); line(out, out, at + 2, 4); line(`out out b`, out, at + 3, 4);",
    ),
    (
        "product",
        "for (int i = 0; i < 4; i++) for (int j = 0; j < 4; j++) { S sum = `0 k`; \
         for (int m = 0; m < 4; m++) sum += a[4 * i + m] * b[`4*m+j at+4*m+j 4*j+m`]; out[4 * i + j] `= +=` (T) sum; }",
    ),
    ("short loops", "EIGHT out[at + i] = (T) (X * X + k); EIGHT `b out`[i] `= +=` (T) (X - out[at + `i 7-i`]);"),
    (
        "stores",
        "S p0 = a[at] * k + b[0], p1 = a[at + 1] * k + b[1], p2 = a[at + 2] * k + b[2], p3 = a[at + 3] * k `+ + -` b[3]; \
         S q0 = a[at + 4] * k, q1 = a[at + 5] * k, q2 = a[at + 6] * k, q3 = a[at + `7 7 4`] * k; \
         out[0] = (T) (p0 + q0); out[1] = (T) (p1 + q1); out[2] = (T) (p2 + q2); out[3] = (T) (p3 + q3); \
         out[4] = (T) (p0 - q0); out[5] = (T) (p1 - q1); out[6] = (T) (p2 - q2); out[`7 7 0`] = (T) (p3 - q3);",
    ),
];

/// Their bodies do what a hook at the start must not skip, or what changes their result.
const NEAR_MISSES: &[(&str, &str)] = &[
    (
        "changed parameter",
        "`at+=2; k*=3; out=b;` EIGHT out[at + i] = (T) (X * k); EIGHT b[i] = (T) X; `at++; out=a; ;`",
    ),
    ("field", "EIGHT out[at + i] = (T) (X * k); made`++ +=at`; EIGHT b[i] = (T) X;"),
    ("branch", "EIGHT out[at + i] = (T) (X * k); if (`at>9 k>30 a[0]>60`) EIGHT b[i] = (T) X;"),
    (
        "handler",
        "try { EIGHT out[at + i] = (T) (X * k); EIGHT b[i] = (T) X; } `catch~(RuntimeException~e) finally` { made++; }",
    ),
    ("lock", "synchronized (a) { EIGHT out[at + i] = (T) (X * k); EIGHT b[i] = (T) X; }"),
    ("division", "EIGHT out[at + i] = (T) (X / `k (k-40) X`); EIGHT b[i] = (T) X;"),
];

const PARTS: [(&str, &str); 2] =
    [("EIGHT", "for (int i = 0; i < 8; i++)"), ("X", "((S) `a[i] a[at+i] b[i] b[at+i] a[7-i] (a[i]-b[i]+60)`)")];

/// The method's type, and its last statement. One that returns a number gets no hook.
const ENDINGS: [(&str, &str); 5] =
    [("void", ""), ("void", ""), ("T[]", "return out;"), ("Object", "return b;"), ("S", "return k;")];

pub fn generate_method(seed: u64, number: u32) -> GeneratedLoop {
    let (result, ending) = ENDINGS[number as usize % ENDINGS.len()];
    let class = CLASS.replace("RESULT", result).replace("STATEMENTS", &format!("STATEMENTS {ending}"));
    let template = Template { prefix: "Method", class: &class, kinds: &[KINDS, NEAR_MISSES].concat(), parts: &PARTS };
    let (generated, position) = template.generate(seed, number);
    let should_compile = position < KINDS.len() && result != "S";
    GeneratedLoop { should_compile, reason_starts: "the whole method", ..generated }
}
