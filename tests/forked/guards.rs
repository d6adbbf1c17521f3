//! A stub that was specialised on its first calls gives way to one that fits the later ones.

use std::fs;

use hotstub_tests::jvm::Jdk;

use crate::support::{assert_stubs_ran, iterations, javas, run_both_ways, scratch};

const ALL_ITERATIONS: u64 = 60 * 4000;

#[test]
fn stubs_follow_changing_divisors_coders_and_receivers() {
    for java in javas() {
        let report = run_both_ways(&java, &["ChangingInvariants"]).report();
        for method in ["ChangingInvariants.divide", "ChangingInvariants.countCommas"] {
            let done = iterations(&report, method);
            assert!((ALL_ITERATIONS * 8 / 10..=ALL_ITERATIONS).contains(&done), "{method}: {done} on {}", report.jvm);
        }
        // It has more receivers than a site has variants, so Java runs some of its calls.
        assert_stubs_ran(&report, &["ChangingInvariants.countMatches"]);
    }
}

/// A predictor of each order, written out as an audio codec has them. Together they are too large for a stub.
fn predictors() -> String {
    let terms =
        |order: usize| Vec::from_iter((1..=order).map(|k| format!("(c[{k}] * x[i - {k}] >> {order})"))).join(" + ");
    let arms = String::from_iter((1..=20).map(|order| format!("case {order} -> {};\n", terms(order))));
    format!(
        "public class Predictors {{
            static void residuals(int[] x, int[] c, int order, int[] out) {{
                for (int i = 32; i < x.length; i++) out[i] = x[i] - switch (order) {{ {arms} default -> 0; }};
            }}
            public static void main(String[] args) {{
                int[] x = new java.util.Random(1).ints(4000).toArray(), out = new int[4000];
                for (int call = 0; call < 60; call++) {{
                    residuals(x, x, call < 40 ? 6 : call, out);
                    System.out.println(java.util.Arrays.hashCode(out));
                }}
            }}
        }}"
    )
}

#[test]
fn a_switch_that_is_too_large_as_a_whole_gets_a_stub_for_its_sampled_arm() {
    let folder = scratch("predictors");
    fs::write(folder.join("Predictors.java"), predictors()).unwrap();
    Jdk::oldest().compile(&[folder.join("Predictors.java")], &folder, &[]);
    for jdk in Jdk::supported() {
        let report = run_both_ways(&jdk.java(&[&folder]), &["Predictors"]).report();
        assert_stubs_ran(&report, &["Predictors.residuals"]);
    }
}
