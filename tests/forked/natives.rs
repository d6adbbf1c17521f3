//! Native libraries and the agent leave each other, and the JVM, as they were.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use hotstub_tests::jvm::{Java, Jdk, Process};
use hotstub_tests::project;

use crate::support::{api_classes, assert_stubs_ran, compile_against_api, iterations, program_sources, scratch};

const ALLOW: &str = "--enable-native-access=ALL-UNNAMED";

/// Builds `lib{name}.so` from one of the C files of `tests/programs/natives`.
fn build_library(source: &str, name: &str, folder: &Path, flags: &[&str]) {
    let include = Jdk::oldest().tool("../include");
    let mut gcc = Command::new("gcc");
    gcc.args(["-Wall", "-Werror", "-shared", "-fPIC", "-I"]).arg(&include).arg("-I").arg(include.join("linux"));
    gcc.arg(program_sources().join("natives").join(source)).arg("-o").arg(folder.join(format!("lib{name}.so")));
    Process::start(gcc.arg("-L").arg(folder).args(flags)).finish().assert_success();
}

/// A command that finds the library `name`, built with these flags, in a folder for this test alone.
fn java_with(jdk: &Jdk, test: &str, name: &str, flags: &[&str]) -> Java {
    static CLASSES: LazyLock<PathBuf> =
        LazyLock::new(|| compile_against_api("natives", &[program_sources().join("natives")]));
    let folder = scratch(test);
    build_library(&format!("{name}.c"), name, &folder, flags);
    jdk.java(&[&CLASSES, api_classes()]).flags([format!("-Djava.library.path={}", folder.display())])
}

#[test]
fn other_libraries_critical_twins_are_called_only_if_the_user_asks() {
    let java = java_with(Jdk::oldest(), "twins", "twins", &[]);
    assert_eq!(java.run(["Twins", "flag on"]).assert_success().stdout, "false\n7\n");
    let java = java.agent("eager");
    for (arguments, expected) in [
        (&["Twins"][..], "false\n0\n"),
        (&["Twins", "flag on"], "false\n0\n"),
        (&["-XX:+CriticalJNINatives", "Twins"], "true\n7\n"),
    ] {
        let run = java.run(arguments).assert_success();
        assert!(run.stdout.ends_with(expected), "{arguments:?}: {}", run.stdout);
        assert_stubs_ran(&run.report(), &["Twins.hash"]);
    }
    let run = java.run(["-XX:-CriticalJNINatives", "Twins"]).assert_success();
    assert!(run.stdout.ends_with("false\n0\n"), "{}", run.stdout);
    assert!(run.report().note.is_some_and(|note| note.contains("-XX:-CriticalJNINatives")));
}

#[test]
fn a_threads_float_mode_reaches_neither_the_compiler_nor_a_kernel() {
    for jdk in Jdk::supported() {
        let java = java_with(jdk, "float modes", "float_modes", &[]).flags([ALLOW]);
        let run = java.clone().agent("eager").run(["FloatModes", "end flushing"]).assert_success();
        assert_eq!(run.stdout, java.run(["FloatModes"]).assert_success().stdout);
        assert_stubs_ran(&run.report(), &["FloatModes.countBelowTiny"]);
        assert!(run.report().loops.iter().any(|it| it.method == "countPositive" && it.isa.is_some()));
        assert_eq!(iterations(&run.report(), "FloatModes.countPositive"), 0);
    }
}

/// The JVM prints its warning about the stack among the program's lines.
#[track_caller]
fn assert_unharmed(java: Java, may_be_refused: bool) {
    let run = java.flags([ALLOW]).agent("eager").run(["Unruly"]).assert_success();
    assert!(run.stdout.ends_with("counted 3000\noverflowed\n"), "{}", run.stdout);
    let report = run.report();
    assert_stubs_ran(&report, &["FloatModes.countBelowTiny"]);
    // From 2.41 on, glibc refuses such a library.
    let is_refused = may_be_refused && report.intrinsics[0].reason.contains("executable stack");
    assert!(run.stdout.contains("called 2") || is_refused, "{:?}", report.intrinsics);
}

#[test]
fn an_intrinsics_library_that_flushes_to_zero_changes_no_constant() {
    for jdk in Jdk::supported() {
        assert_unharmed(java_with(jdk, "flushing", "unruly", &[]), false);
    }
}

#[test]
fn an_intrinsics_library_that_wants_an_executable_stack_leaves_the_guard_pages() {
    let folder = scratch("dependency's stack");
    build_library("float_modes.c", "dependency", &folder, &["-zexecstack"]);
    for jdk in Jdk::supported() {
        assert_unharmed(java_with(jdk, "own stack", "unruly", &["-zexecstack"]), true);
        let flags = ["-Wl,--no-as-needed,-rpath,$ORIGIN", "-ldependency"];
        assert_unharmed(java_with(jdk, "dependency's stack", "unruly", &flags), true);
    }
}

#[test]
fn a_gpu_driver_leaves_the_guard_pages_and_the_float_mode() {
    let (folder, driver) = (scratch("driver"), program_sources().join("cuda/mock_driver.c"));
    for stack in ["-znoexecstack", "-zexecstack"] {
        build_library("unruly.c", "cuda", &folder, &[driver.to_str().unwrap(), stack]);
        let run = java_with(Jdk::oldest(), "driver", "unruly", &[])
            .flags([format!("-Djava.library.path={}", project::cuda_library_folder().display())])
            .variable("LD_LIBRARY_PATH", folder.to_str().unwrap())
            .run(["UnrulyDriver"]);
        let is_refused = stack == "-zexecstack" && run.stderr.contains("libcuda.so.1 is not installed");
        assert!(run.stdout.contains("counted 3000\noverflowed\n") || is_refused, "{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn an_intrinsic_obeys_the_rules_for_native_access() {
    let [oldest, newest] = [0, 1].map(|index| java_with(&Jdk::supported()[index], "access", "unruly", &[]).agent(""));
    let outcome = |java: &Java, flags: &[&str]| {
        let run = java.clone().flags(flags).run(["Unruly"]).assert_success();
        let is_denied = run.report().intrinsics[0].reason.contains("native access");
        assert!(run.stdout.starts_with(if is_denied { "called 1" } else { "called 2" }), "{}", run.stdout);
        (is_denied, run.stderr.contains("--enable-native-access"))
    };
    assert_eq!(outcome(&newest, &["--illegal-native-access=deny"]), (true, false));
    assert_eq!(outcome(&newest, &["--illegal-native-access=deny", ALLOW]), (false, false));
    assert_eq!(outcome(&newest, &["--illegal-native-access=allow"]), (false, false));
    assert_eq!(outcome(&newest, &[]), (false, true));

    let policy = scratch("access").join("policy");
    std::fs::write(&policy, r#"grant { permission java.lang.RuntimePermission "loadLibrary.unruly"; };"#).unwrap();
    let policy = format!("-Djava.security.policy={}", policy.display());
    assert_eq!(outcome(&oldest, &["-Djava.security.manager"]), (true, false));
    assert_eq!(outcome(&oldest, &["-Djava.security.manager", &policy]), (false, false));
}
