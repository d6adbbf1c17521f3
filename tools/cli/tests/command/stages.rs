//! Java in, and the compiler's stages out. After a deliberate change, `INSTA_UPDATE=always` rewrites `snapshots/`.

use std::fs;
use std::path::{Path, PathBuf};

use hotstub_tests::jvm::Jdk;

use crate::support::{explain, explain_json};

/// Each is named for what it shows, and is the body of a class.
const CASES: [(&str, &str); 18] = [
    (
        "a_sum_over_two_levels_has_its_inner_loop_in_the_lanes",
        "static int total(byte[] image, int stride, int width, int height) {
            int sum = 0;
            for (int y = 0; y < height; y++) for (int x = 0; x < width; x++) sum += image[y * stride + x];
            return sum;
        }",
    ),
    (
        "an_inner_loop_that_stores_is_a_sweep",
        "static void update(float[] matrix, int[] starts, float[] x, float[] y) {
            for (int i = 0; i < x.length; i++) {
                int start = starts[i];
                for (int j = 0; j < y.length; j++) matrix[start + j] += x[i] * y[j];
            }
        }",
    ),
    (
        "an_affine_nest_is_checked_whole_and_reordered",
        "static void sumDown(double[] a, int rows) {
            for (int i = 0; i < 4; i++) for (int j = 1; j < rows; j++) a[4 * j + i] += a[4 * j + i - 4];
        }",
    ),
    (
        "lanes_that_have_left_an_inner_loop_wait_for_the_others",
        "static void halvings(float[] x, int[] steps) {
            for (int i = 0; i < x.length; i++) {
                int count = 0;
                for (float rest = x[i]; rest > 1; rest *= 0.5f) count++;
                steps[i] = count;
            }
        }",
    ),
    (
        "a_scatter_goes_to_the_tail",
        "static void bin(float[] x, int[] bins) { for (float value : x) bins[(int) Math.sqrt(value)]++; }",
    ),
    (
        "the_head_reads_the_fields_of_each_object",
        "double x, root;
        static void roots(the_head_reads_the_fields_of_each_object[] all) { for (var it : all) it.root = Math.sqrt(it.x); }",
    ),
    (
        "a_nest_has_its_outer_loop_in_the_lanes",
        "static float dot(float[] x, float[] y) {
            float sum = 0;
            for (int j = 0; j < y.length; j++) sum += x[j] * y[j];
            return sum;
        }
        static void operate(float[][] rows, float[] x, float[] out) {
            for (int i = 0; i < out.length; i++) out[i] = dot(rows[i], x);
        }",
    ),
    (
        "short_circuits_become_one_exit",
        "static int find(char[] text) {
            int i = 0;
            while (i < text.length && text[i] != '\"' && text[i] >= ' ') i++;
            return i;
        }",
    ),
    (
        "a_branchy_clamp_becomes_minimum_and_maximum",
        "static void mix(short[] x, short[] y) {
            for (int i = 0; i < x.length; i++) {
                int sum = x[i] + y[i];
                if (sum > 32767) sum = 32767; else if (sum < -32768) sum = -32768;
                x[i] = (short) sum;
            }
        }",
    ),
    (
        "a_sum_of_sums_becomes_two_sums",
        "static int checksum(byte[] data) {
            int a = 1, b = 0;
            for (byte x : data) b += a += x & 0xff;
            return b << 16 | a;
        }",
    ),
    (
        "the_best_index_gets_a_key",
        "static int best(float[] scores) {
            int best = 0;
            for (int i = 1; i < scores.length; i++) if (scores[i] > scores[best]) best = i;
            return best;
        }",
    ),
    (
        "a_field_cursor_is_carried_and_written_back",
        "byte[] buffer; int position;
        int peek() { return buffer[position]; }
        void skip() { while (peek() == ' ') position++; }",
    ),
    (
        "a_string_is_read_under_a_guard_on_its_coder",
        "static int hash(CharSequence text) {
            int hash = 0;
            for (int i = 0; i < text.length(); i++) hash = (hash << 5) - hash + text.charAt(i);
            return hash;
        }",
    ),
    (
        "a_path_that_throws_becomes_an_exit",
        "static long total(int[] values) {
            long total = 0;
            for (int value : values) {
                if (value < 0) throw new IllegalArgumentException(\"negative\");
                total += value;
            }
            return total;
        }",
    ),
    (
        "division_by_a_constant_becomes_a_multiplication",
        "static void scale(int[] values) { for (int i = 0; i < values.length; i++) values[i] /= 10; }",
    ),
    (
        "a_cast_to_int_saturates",
        "static void round(float[] from, int[] to) { for (int i = 0; i < from.length; i++) to[i] = (int) from[i]; }",
    ),
    (
        "a_counter_needs_no_sign_for_its_remainder",
        "static void unmask(byte[] data, byte[] key) { for (int i = 0; i < data.length; i++) data[i] ^= key[i % 4]; }",
    ),
    (
        "a_shift_count_is_masked",
        "static void shift(long[] values, byte[] by) { for (int i = 0; i < by.length; i++) values[i] >>= by[i]; }",
    ),
];

/// The words that the reason must have, and a loop over `i` with these statements.
const REFUSED: [(&str, &str); 13] = [
    ("each value of `r` needs the one before", "r = (r + r + (bits[i] & 1)) % 1_000_003;"),
    ("`total` is a floating-point sum", "if (i > r) total += x[i];"),
    ("each value of `total` needs the one before", "total = total * 0.5f + x[i];"),
    ("each value of the field `state` needs", "state = state * state + bits[i];"),
    ("`s` and `t` each need the other's last value", "r += s; int old = s; s = t + bits[i]; t = old;"),
    ("iterations read `r`, which is a polynomial", "out[i] = r = 31 * r + bits[i];"),
    ("iterations read `r`, which is assigned on some paths only", "if (bits[i] > 0) r = bits[i]; out[i] = r;"),
    ("it stores to `out` at an index that does not advance", "out[bits[i] & 0xff]++;"),
    ("its stores to the field `cells` leave gaps", "cells[2 * i] = bits[i];"),
    ("its stores to `buffer` leave gaps", "buffer.put(2 * i, bits[i]);"),
    ("what was just stored in `out`", "out[i + 2] = out[i] * bits[i];"),
    ("it uses `out` only at indices that are far apart", "r += out[100 * i];"),
    // The allocation on the way to an exception would not have mattered.
    ("writes the volatile field", "r += checked(bits[i]);"),
];

fn compile<const N: usize>(folder: &str, classes: [(String, String); N]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder);
    fs::create_dir_all(&folder).unwrap();
    let sources = classes.map(|(name, members)| {
        let source = folder.join(&name).with_extension("java");
        fs::write(&source, format!("class {name} {{ {members} }}")).unwrap();
        source
    });
    Jdk::oldest().compile(&sources, &folder, &[]);
    folder
}

#[test]
fn each_stage_is_as_recorded() {
    let folder = compile("stages", CASES.map(|(name, members)| (name.to_owned(), members.to_owned())));
    for (name, members) in CASES {
        let stages = explain(&folder, &[name, "--ir", "--eager", "--isa", "avx2"]).assert_success().stdout;
        assert!(stages.contains("--- plan"), "{stages}");
        insta::assert_snapshot!(name, stages, members);
    }
}

#[test]
fn a_reason_names_the_variable_and_the_obstacle_that_decides() {
    let class = |number: usize| {
        let members = format!(
            "int state; int[] cells; volatile int bias;
            int checked(int value) {{ if (value >= 0) return value + bias++; throw new IllegalStateException(); }}
            float run(int n, byte[] bits, float[] x, int[] out, java.nio.ByteBuffer buffer, int r, int s, int t, float total) {{
                for (int i = 0; i < n; i++) {{ {} }}
                return r + s + t + total;
            }}",
            REFUSED[number].1
        );
        (format!("Refused{number}"), members)
    };
    let folder = compile::<{ REFUSED.len() }>("reasons", std::array::from_fn(class));
    for (number, (words, statements)) in REFUSED.into_iter().enumerate() {
        let reason = &explain_json(&folder, &[&format!("Refused{number}"), "--isa", "avx2"])["loops"][0]["reason"];
        assert!(reason.as_str().unwrap().contains(words), "{statements} gives {reason}");
    }
}
