//! A stub computes what HotSpot does, which for some functions is not what their bytecode says.

use std::fs;

use hotstub_tests::jvm::Jdk;
use tempfile::TempDir;

use crate::support::{assert_stubs_ran, iterations, javas, programs, run_both_ways};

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
        let ran_atan2 = run.report().loops.iter().any(|it| it.method.starts_with("Math_atan2") && it.iterations > 0);
        assert_eq!(ran_atan2, jdk.version > 17, "it is native only on JDK 17");
    }
}

const ON_EVERY_JDK: [&str; 7] = ["exp", "log", "log10", "pow", "sin", "cos", "tan"];

#[test]
fn routines_run_in_lanes_with_the_same_bits_on_every_jdk() {
    for (release, further) in [(17, 0), (21, 0), (25, 2), (27, 3)] {
        let (java, arguments) = (Jdk::find(release).java(&[programs()]), ["RoutineBits", "600000"]);
        let plain = java.run(arguments).assert_success();
        for isa in ["", ",isa=avx2"] {
            let run = java.clone().agent(&format!("eager,verbose,include=RoutineBits{isa}")).run(arguments);
            let run = run.assert_success();
            assert_eq!(run.stdout, plain.stdout, "{}", run.command);
            for name in ON_EVERY_JDK.iter().chain(&["tanh", "cbrt", "sinh"][..further]) {
                assert_stubs_ran(&run.report(), &[&format!("RoutineBits.{name}")]);
                let paths = run.stderr.split(&format!("Math.{name} has ")).nth(1).and_then(|it| it.split(' ').next());
                assert!(paths.is_some_and(|count| count != "0"), "{name}: {}", run.stderr);
            }
        }
    }
}

#[test]
fn a_loop_stays_in_java_where_flags_change_what_a_function_runs() {
    let cases = [
        ("-XX:-UseLibmIntrinsic", false),
        ("-XX:-InlineMathNatives", false),
        ("-XX:CompileCommand=ControlIntrinsic,Other::method,-_dexp", false),
        ("-XX:DisableIntrinsic=_dexp", true),
        ("-XX:ControlIntrinsic=-_dexp", true),
    ];
    for java in javas() {
        for (flag, keeps_others) in cases {
            let java = java.clone().flags(["-XX:+UnlockDiagnosticVMOptions", flag]);
            let run = java.agent("eager,include=RoutineBits").run(["RoutineBits", "20000"]).assert_success();
            let has_run = |method| iterations(&run.report(), method) > 0;
            assert_eq!(
                [has_run("RoutineBits.exp"), has_run("RoutineBits.log")],
                [false, keeps_others],
                "{}",
                run.command
            );
        }
    }
}
