//! Published jars, and the benchmark programs.

use std::path::{Path, PathBuf};

use hotstub_report::Report;
use hotstub_tests::jvm::{Finished, Jdk};
use hotstub_tests::project;
use tempfile::TempDir;

use crate::support::{assert_stubs_ran, programs, run_both_ways};

fn class_path<'a>(folders: &[&'a Path], jars: &'a [PathBuf]) -> Vec<&'a Path> {
    folders.iter().copied().chain(jars.iter().map(PathBuf::as_path)).collect()
}

#[test]
fn every_class_of_large_jars_verifies_once_hooked() {
    let jars = ["corpus", "libraries", "ecj"].map(project::jars).concat();
    let arguments: Vec<&str> = ["LinkJars"].into_iter().chain(jars.iter().map(|jar| jar.to_str().unwrap())).collect();
    for jdk in Jdk::supported() {
        let run = run_both_ways(&jdk.java(&class_path(&[programs()], &jars)), &arguments);
        assert!(run.stdout.matches(" linked\n").count() > 10_000);
        let hooked = run.report().hooked_loops;
        assert!(hooked > 3000, "only {hooked} loops were hooked");
    }
}

/// Checks each case's checksum against the plain run's, and returns a report from each JDK.
fn run_benchmark(folder: &str, main_class: &str, jars: &[PathBuf]) -> Vec<Report> {
    let classes = TempDir::new().unwrap();
    let sources =
        ["common", folder].map(|name| project::files_in(&project::root().join("tests/benchmarks").join(name), "java"));
    let class_path = class_path(&[classes.path(), programs()], jars);
    let joined = std::env::join_paths(&class_path).unwrap();
    Jdk::oldest().compile(&sources.concat(), classes.path(), &["-cp", joined.to_str().unwrap()]);

    let plain = Jdk::oldest().java(&class_path);
    let cases = plain.run([main_class, "--list"]).assert_success().stdout;
    let arguments: Vec<&str> = ["EveryCase", main_class].into_iter().chain(cases.lines()).collect();
    let checksums = |run: &Finished| -> Vec<String> {
        run.stdout.lines().map(|line| line.split(' ').step_by(2).collect::<Vec<_>>().join(" ")).collect()
    };
    let expected = checksums(&plain.run(&arguments).assert_success());
    assert_eq!(expected.len(), cases.lines().count());

    let run_with_agent = |jdk: &Jdk| {
        let run = jdk.java(&class_path).agent("eager").run(&arguments).assert_success();
        assert_eq!(checksums(&run), expected);
        run.report()
    };
    Jdk::supported().iter().map(run_with_agent).collect()
}

#[test]
fn the_benchmark_loops_run_stubs_with_the_same_checksums() {
    let array_loops = "indexOf contains lastIndexOf nextJsonEscape matchLength isSorted countLines polynomialHash adler32 \
        absoluteDifference dotProduct argMax hammingDistance filteredSum toLowerCase mixAudio toGray leakyRelu bucket \
        unmask toHex selectBelow undoDeltas";
    let object_loops = [".countOf", ".isAscii", ".firstZero", ".countBetween", "$Scanner.skipTo"];
    let methods: Vec<String> = (array_loops.split_whitespace().map(|method| format!("Loops.{method}")))
        .chain(object_loops.map(|method| format!("ObjectLoops{method}")))
        .collect();
    for report in run_benchmark("loops", "LoopCases", &[]) {
        assert_stubs_ran(&report, &methods.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

#[test]
fn the_everyday_cases_run_stubs_with_the_same_checksums() {
    let methods = ["Everyday.shade", "Everyday.luminance", "Everyday.brightSamples"];
    for report in run_benchmark("everyday", "EverydayCases", &[]) {
        assert_stubs_ran(&report, &methods);
    }
}

#[test]
fn library_loops_run_stubs_with_the_same_checksums() {
    let methods = [
        "com.fasterxml.jackson.core.json.UTF8JsonGenerator._writeStringSegment",
        "com.fasterxml.jackson.core.json.UTF8StreamJsonParser._finishAndReturnString",
        "com.google.common.base.Ascii.toLowerCase",
        "com.google.common.base.CharMatcher.countIn",
        "com.google.common.base.Utf8.encodedLength",
        "com.google.common.primitives.Ints.max",
        "com.jcraft.jzlib.Adler32.update",
        "io.netty.buffer.AbstractByteBuf.firstIndexOf",
        "io.netty.util.AsciiString.contentEqualsIgnoreCase",
        "org.apache.commons.codec.binary.Hex.encodeHex",
        "org.apache.commons.lang3.ArrayUtils.indexOf",
        "org.apache.commons.lang3.StringUtils.countMatches",
        "org.apache.lucene.util.BitUtil.pop_intersect",
        "org.apache.lucene.util.UnicodeUtil.UTF16toUTF8",
    ];
    for report in run_benchmark("libraries", "LibraryCases", &project::jars("libraries")) {
        assert_stubs_ran(&report, &methods);
    }
}
