//! Streams, and the loops of Scala and Kotlin, whose objects and lambdas stubs see through.

use std::path::{Path, PathBuf};
use std::process::Command;

use hotstub_tests::jvm::{Jdk, Process};
use hotstub_tests::project;

use crate::support::{assert_stubs_ran, javas, program_sources, run_both_ways, scratch};

/// The classes of a program, and then its language's jars.
fn compile(source: &str, language: &str) -> Vec<PathBuf> {
    let (classes, jars) = (scratch(language), project::jars(language));
    let mut command = Command::new(project::root().join("scripts/compile-jvm"));
    command.arg(program_sources().join("languages").join(source)).arg(std::env::join_paths(&jars).unwrap());
    Process::start(command.arg(&classes)).finish().assert_success();
    [vec![classes], jars].concat()
}

fn borrowed(paths: &[PathBuf]) -> Vec<&Path> {
    paths.iter().map(PathBuf::as_path).collect()
}

#[test]
fn a_pipeline_gets_a_stub_in_the_jdks_loop() {
    for java in javas() {
        for (pipeline, method) in [
            ("sum", "IntArraySpliterator.forEachRemaining"),
            ("count", "LongArraySpliterator.forEachRemaining"),
            ("min", "RangeIntSpliterator.forEachRemaining"),
            ("max", "DoubleArraySpliterator.forEachRemaining"),
            ("parallel", "RangeIntSpliterator.forEachRemaining"),
            ("set-all", "Arrays.setAll"),
        ] {
            let mut process = java.clone().agent("verbose").start(["Pipelines", pipeline]);
            process.wait_for_log(&[method, "accelerated"]);
            process.cue("finish");
            process.finish().assert_success();
        }
    }
}

#[test]
fn kotlins_loops_run_stubs_with_the_same_results() {
    let class_path = compile("KotlinLoops.kt", "kotlin");
    for jdk in Jdk::supported() {
        let report = run_both_ways(&jdk.java(&borrowed(&class_path)), &["KotlinLoops"]).report();
        let methods = ["KotlinLoops.clip", "KotlinLoops.weigh", "KotlinLoops.order", "KotlinLoops.distances"];
        assert_stubs_ran(&report, &methods);
    }
}

#[test]
fn scalas_loops_run_stubs_with_the_same_results() {
    let class_path = compile("ScalaLoops.scala", "scala");
    let methods = [
        "scala.collection.immutable.Range.foreach$mVc$sp",
        "scala.collection.ArrayOps$.foreach$extension",
        "ScalaLoops$.order",
    ];
    for jdk in Jdk::supported() {
        assert_stubs_ran(&run_both_ways(&jdk.java(&borrowed(&class_path)), &["ScalaLoops"]).report(), &methods);
    }
}
