//! The same results, from stubs, however the JVM is set up.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hotstub_tests::jvm::{Java, Jdk};

use crate::support::{TOUR_LOOPS, assert_stubs_ran, library_class_path, programs, run_both_ways, scratch};

/// Enough for C2 to compile the hooks and the adapters.
const ROUNDS: &str = "12000";
const FEW_ROUNDS: &str = "50";

static JDKS: LazyLock<[Jdk; 4]> = LazyLock::new(|| [17, 21, 25, 27].map(Jdk::find));

/// Archives take their classes only from jars.
static JAR: LazyLock<PathBuf> = LazyLock::new(|| {
    let jar = scratch("tour").join("tour.jar");
    Jdk::oldest().run_tool("jar", ["cf", text(&jar), "-C", text(programs()), "."]);
    jar
});

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[track_caller]
fn assert_tour(java: Java, rounds: &str) {
    static EXPECTED: LazyLock<[String; 2]> = LazyLock::new(|| {
        [ROUNDS, FEW_ROUNDS]
            .map(|rounds| Jdk::oldest().java(&[programs()]).run(["Tour", rounds]).assert_success().stdout)
    });
    let run = java.agent("eager").run(["Tour", rounds]).assert_success();
    assert_eq!(run.stdout, EXPECTED[usize::from(rounds == FEW_ROUNDS)], "{}", run.command);
    assert!(!run.stderr.contains("hotstub"), "{}", run.stderr);
    assert_stubs_ran(&run.report(), &TOUR_LOOPS);
}

fn assert_tour_under(flags: &[&str], rounds: &str) {
    JDKS.iter().for_each(|jdk| assert_tour(jdk.java(&[programs()]).flags(flags), rounds));
}

#[test]
fn every_collector() {
    for collector in ["G1", "Parallel", "Serial", "Z", "Shenandoah"] {
        assert_tour_under(&["-Xmx64m", &format!("-XX:+Use{collector}GC")], ROUNDS);
    }
}

#[test]
fn every_mode_of_execution() {
    JDKS[1..].iter().for_each(|jdk| assert_tour(jdk.java(&[programs()]).flags(["-Xint"]), FEW_ROUNDS));
    assert_tour_under(&["-XX:TieredStopAtLevel=1"], ROUNDS);
    assert_tour_under(&["-XX:-TieredCompilation"], ROUNDS);
    // Compiling the whole JDK as well would take most of a minute.
    let only = ["Tour", "PlainLoops", "java.lang.Hotstub*", "hotstub.*"]
        .map(|it| format!("-XX:CompileCommand=compileonly,{it}::*"));
    assert_tour_under(&["-Xcomp", "-XX:CompileCommand=quiet", &only[0], &only[1], &only[2], &only[3]], FEW_ROUNDS);
}

#[test]
fn every_layout_of_objects() {
    assert_tour_under(&["-XX:-CompactStrings"], ROUNDS);
    assert_tour_under(&["-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers", "-Xshare:off"], ROUNDS);
    assert_tour(JDKS[2].java(&[programs()]).flags(["-XX:+UseCompactObjectHeaders"]), ROUNDS);
}

#[test]
fn a_security_manager() {
    for jdk in JDKS.iter().filter(|jdk| jdk.version < 24) {
        assert_tour(jdk.java(&[programs()]).flags(["-Djava.security.manager"]), FEW_ROUNDS);
    }
}

#[test]
fn a_runtime_image_of_java_base_alone() {
    // An image of the later ones would lack the C library that they are unpacked with.
    for jdk in [17, 25].map(Jdk::find) {
        let folder = tempfile::tempdir().unwrap();
        assert_tour(jdk.linked(&folder.path().join("image"), "java.base").java(&[programs()]), FEW_ROUNDS);
    }
}

#[test]
fn a_signed_jar() {
    let folder = tempfile::tempdir().unwrap();
    let (keys, signed) = (folder.path().join("keys"), folder.path().join("signed.jar"));
    let store = ["-keystore", text(&keys), "-storepass", "throwaway"];
    Jdk::oldest().run_tool("keytool", [&["-genkeypair", "-keyalg", "EC", "-dname", "CN=test"], &store[..]].concat());
    Jdk::oldest().run_tool("jarsigner", [&store[..], &["-signedjar", text(&signed), text(&JAR), "mykey"]].concat());
    JDKS.iter().for_each(|jdk| assert_tour(jdk.java(&[&signed]), FEW_ROUNDS));
}

#[test]
fn class_data_sharing_stays_on_and_an_application_archive_gets_hooks() {
    for jdk in &*JDKS {
        let (folder, java) = (tempfile::tempdir().unwrap(), jdk.java(&[&JAR]));
        let [list, archive, log] = ["list", "archive", "log"].map(|name| folder.path().join(name));
        java.clone().flags([format!("-XX:DumpLoadedClassList={}", list.display())]).run(["Tour", "2"]).assert_success();
        let java = java.flags([format!("-XX:SharedArchiveFile={}", archive.display())]);
        java.run(["-Xshare:dump", &format!("-XX:SharedClassListFile={}", list.display())]).assert_success();
        assert_tour(java.flags(["-Xshare:on", &format!("-Xlog:class+load:file={}", log.display())]), FEW_ROUNDS);
        let log = std::fs::read_to_string(log).unwrap();
        assert!(log.contains("java.nio.DirectByteBuffer source: shared objects file"), "{log}");
    }
}

#[test]
fn classes_from_an_aot_cache_are_hooked_before_main_or_reported_as_missed() {
    let folder = tempfile::tempdir().unwrap();
    let cached = |jars: &[&Path], name: &str, training: &[&str]| {
        let (java, cache) = (JDKS[2].java(jars), folder.path().join(name));
        java.clone().flags([format!("-XX:AOTCacheOutput={}", cache.display())]).run(training).assert_success();
        java.flags(["-XX:AOTMode=on", &format!("-XX:AOTCache={}", cache.display())])
    };
    assert_tour(cached(&[&JAR], "few", &["Tour", "2"]), ROUNDS);

    let kotlin = library_class_path().into_iter().find(|jar| jar.ends_with("kotlin-stdlib.jar")).unwrap();
    let many = cached(&[&JAR, kotlin], "many", &["LinkJars", text(kotlin)]);
    let note = many.clone().agent("").run(["Tour", "2"]).assert_success().report().note;
    assert!(note.as_ref().is_some_and(|note| note.contains("AOT cache were missed")), "{note:?}");
    assert_eq!(many.agent("include=Link*").run(["Tour", "2"]).report().note, None);
}

#[test]
fn classes_from_a_linked_archive_get_hooks() {
    let folder = tempfile::tempdir().unwrap();
    let [list, archive] = ["list", "archive"].map(|name| folder.path().join(name));
    std::fs::write(&list, "Tour\nPlainLoops\n").unwrap();
    let java = JDKS[2].java(&[&JAR]).flags([format!("-XX:SharedArchiveFile={}", archive.display())]);
    let list = format!("-XX:SharedClassListFile={}", list.display());
    java.run(["-Xshare:dump", "-XX:+AOTClassLinking", &list]).assert_success();
    assert_tour(java.flags(["-Xshare:on"]), FEW_ROUNDS);
}

#[test]
fn kotlin_and_scala_classes() {
    for jdk in Jdk::supported() {
        let report = run_both_ways(&jdk.java(&library_class_path()), &["OtherLanguages"]).report();
        for package in ["kotlin.", "scala."] {
            assert!(report.loops.iter().any(|hot| hot.class.starts_with(package) && hot.iterations > 0), "{report:#?}");
        }
    }
}
