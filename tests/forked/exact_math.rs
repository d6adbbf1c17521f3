//! A stub computes what HotSpot does, which for some functions is not what their bytecode says.

use std::fs;

use hotstub_tests::jvm::Jdk;
use tempfile::TempDir;

use crate::support::{assert_stubs_ran, programs, run_both_ways};

#[test]
fn every_numeric_function_gives_the_same_bits_on_every_jdk() {
    for jdk in [17, 21, 25, 27].map(Jdk::find) {
        let folder = TempDir::new().unwrap();
        let source = folder.path().join("EveryFunction.java");
        fs::write(&source, jdk.java(&[programs()]).run(["MathLoops"]).assert_success().stdout).unwrap();
        jdk.compile(&[source], folder.path(), &["-cp", programs().to_str().unwrap()]);
        let run = run_both_ways(&jdk.java(&[programs(), folder.path()]), &["EveryFunction"]);
        assert!(run.stdout.contains("Math_log_double") && run.stdout.contains("StrictMath_cbrt_double"));
        assert_stubs_ran(&run.report(), &["EveryFunction.Math_sqrt_double", "EveryFunction.Integer_bitCount_int"]);
    }
}
