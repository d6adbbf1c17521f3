//! `hotstub.cuda` with NVIDIA's own compiler and linker. Launches go to a mock driver, except in the last test.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use hotstub_tests::jvm::{Java, Jdk, Process};
use hotstub_tests::project;
use tempfile::TempDir;

use crate::support::{api_classes, compile_against_api, program_sources, scratch};

const NOTHING_LEFT: &str = "0 allocations and 0 modules are left";

fn examples() -> PathBuf {
    project::root().join("examples/cuda")
}

/// `first` is searched for libraries before the toolkit is.
fn java(jdk: &Jdk, first: &Path) -> Java {
    with_libraries(jdk, &format!("{}:{}", first.display(), project::cuda_toolkit(13)))
}

fn with_libraries(jdk: &Jdk, search_path: &str) -> Java {
    static CLASSES: LazyLock<PathBuf> =
        LazyLock::new(|| compile_against_api("cuda", &[examples(), program_sources().join("cuda")]));
    jdk.java(&[&CLASSES, api_classes()])
        .flags([format!("-Djava.library.path={}", project::cuda_library_folder().display())])
        .flags(["--enable-native-access=ALL-UNNAMED"])
        .variable("LD_LIBRARY_PATH", search_path)
}

fn without_gpu(jdk: &Jdk) -> Java {
    java(jdk, &examples()).variable("CUDA_VISIBLE_DEVICES", "")
}

fn with_mock_driver(jdk: &Jdk) -> Java {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = scratch("mock-driver");
        let mut gcc = Command::new("gcc");
        gcc.args(["-Wall", "-Werror", "-shared", "-fPIC", "-ffp-contract=off", "-o"]).arg(folder.join("libcuda.so"));
        Process::start(gcc.arg(program_sources().join("cuda/mock_driver.c"))).finish().assert_success();
        folder
    });
    java(jdk, &FOLDER)
}

/// Each case's line must have all the given pieces of text.
#[track_caller]
fn assert_cases(java: &Java, cases: &[(&str, &[&str])]) -> String {
    let run = java.run(["CudaCases"].into_iter().chain(cases.iter().map(|case| case.0))).assert_success();
    let mut lines = run.stdout.lines();
    for (name, pieces) in cases {
        let line = lines.next().expect(name);
        assert!(pieces.iter().all(|piece| line.contains(piece)), "{name}: {line}");
    }
    run.stdout
}

#[test]
fn the_example_compiles_and_links_without_a_gpu() {
    for jdk in Jdk::supported() {
        let run = without_gpu(jdk).run(["Blend", examples().to_str().unwrap(), "90"]).assert_success();
        assert!(run.stdout.starts_with("linked ") && run.stderr.is_empty(), "{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn compiles_as_java_computes_unless_asked_to_fuse() {
    let cases: [(_, &[_]); 7] = [
        ("standard headers", &["true"]),
        ("toolkit's headers", &["true"]),
        ("saved on Windows", &["true"]),
        ("fused by default", &["false"]),
        ("fused on request", &["true"]),
        ("header", &["true"]),
        ("every type", &["true"]),
    ];
    for release in [12, 13] {
        assert_cases(&with_libraries(Jdk::oldest(), &project::cuda_toolkit(release)), &cases);
    }
}

#[test]
fn half_of_one_release_is_never_mixed_with_another() {
    let (twelve, thirteen) = (project::cuda_toolkit(12), project::cuda_toolkit(13));
    for half in twelve.split(':') {
        assert_cases(&with_libraries(Jdk::oldest(), &format!("{half}:{thirteen}")), &[("every type", &["true"])]);
    }
}

#[test]
fn each_mistake_gets_a_message_that_says_what_to_do() {
    assert_cases(
        &without_gpu(Jdk::oldest()),
        &[
            ("syntax error", &["CudaException", "mes sources d'été/f.cu(3)", "\"y\" is undefined"]),
            ("no function", &["f.cu must define one function f"]),
            ("bad name", &["IllegalArgumentException", "not the name of a C++ function"]),
            ("bad architecture", &["CudaException", "architecture"]),
            ("wrong type", &["must declare `__device__ float f(int, float)`"]),
            ("wrong count", &["must declare `__device__ float f(float)`"]),
            ("no kernel", &["k.cu must define one __global__ function absent"]),
            ("wrong declaration", &["k.cu must declare f with the types"]),
            ("wrong result", &["k.cu must declare f with the types"]),
            ("wrong linkage", &["Both or neither", "Undefined reference"]),
            ("wrong C declaration", &["k.cu must declare f with the types"]),
            ("wrong argument", &["argument 7 must be Float, not Double"]),
            ("too few arguments", &["takes 8 arguments, not 1"]),
            ("short input", &["input 2 must be as long as the output"]),
            ("map", &["no NVIDIA GPU", "nvidia-smi"]),
            ("the machine's GPU", &["no NVIDIA GPU", "name an architecture"]),
        ],
    );
}

#[test]
fn a_missing_library_is_named_with_the_way_to_get_it() {
    for library in ["libnvrtc", "libnvJitLink"] {
        let hidden = [12, 13].map(|release| format!("{library}.so.{release}"));
        // An empty file that is found first hides a toolkit that the machine may have.
        let folder = TempDir::new().unwrap();
        hidden.iter().for_each(|name| fs::write(folder.path().join(name), "").unwrap());
        assert_cases(
            &java(Jdk::oldest(), folder.path()),
            &[("map", &["CudaException", "LD_LIBRARY_PATH", &hidden[1]])],
        );
    }
    let without_own_library = without_gpu(Jdk::oldest()).flags(["-Djava.library.path=."]);
    assert_cases(&without_own_library, &[("map", &["libhotstub_cuda.so", "beside hotstub.jar"])]);
}

#[test]
fn the_host_side_of_the_example_passes_its_arrays_and_frees_them() {
    for jdk in Jdk::supported() {
        let run = with_mock_driver(jdk).run(["Blend", examples().to_str().unwrap()]).assert_success();
        assert!(run.stdout.ends_with(&format!("\n0 results differ from Java's\n{NOTHING_LEFT}\n")), "{}", run.stdout);
    }
}

#[test]
fn every_type_reaches_the_driver_unchanged() {
    let output = assert_cases(
        &with_mock_driver(Jdk::oldest()),
        &[
            ("the machine's GPU", &["true"]),
            ("copies", &["true"]),
            ("closed array", &["IllegalStateException", "closed"]),
            ("scalars", &["1 -2 65535 -4 -5 6597069766656 7.5 -8.25"]),
        ],
    );
    assert!(output.trim_end().ends_with(NOTHING_LEFT), "{output}");
}

#[test]
#[ignore = "needs an NVIDIA GPU; scripts/test runs it where there is one"]
fn a_real_launch_gives_the_same_results_as_java() {
    let run = java(Jdk::oldest(), &examples()).run(["Blend", examples().to_str().unwrap()]).assert_success();
    assert!(run.stdout.ends_with("\n0 results differ from Java's\n"), "{}", run.stdout);
    let cases: [(_, &[_]); 3] = [("copies", &["true"]), ("arithmetic", &["true"]), ("fault", &["ILLEGAL_ADDRESS"])];
    assert_cases(&java(Jdk::oldest(), &examples()), &cases);
}
