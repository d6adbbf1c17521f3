//! A program cannot tell that the agent is there.

use std::fs;

use hotstub_tests::jvm::Jdk;

use crate::support::{assert_stubs_ran, javas, program_sources, programs, run_both_ways, scratch};

#[test]
fn by_default_the_agent_prints_nothing_and_writes_nothing() {
    for java in javas() {
        let run = java.clone().bare_agent("").run(["SharedArray"]).assert_success();
        assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("0 wrong\n", ""));
        assert_eq!(fs::read_dir(&run.folder).unwrap().count(), 0);
    }
}

#[test]
fn stack_traces_members_and_serial_versions_stay_the_same() {
    for java in javas() {
        let run = run_both_ways(&java, &["Introspection"]);
        assert_eq!(run.stdout.matches("at Introspection.count").count(), 4, "{}", run.stdout);
        assert_stubs_ran(&run.report(), &["Introspection.countZeros", "Introspection.countSpaces"]);
    }
}

#[test]
fn no_class_is_loaded_or_initialised_early() {
    for java in javas() {
        let run = run_both_ways(&java.flags(["-Xlog:class+load:file=loaded.txt"]), &["LateClasses"]);
        assert_eq!(run.stdout, "3000\n3000\nLate is initialised\n3002 3004\n");
        let loaded = fs::read_to_string(run.folder.path().join("loaded.txt")).unwrap();
        assert!(loaded.contains("LateClasses$Late") && !loaded.contains("LateClasses$Never"));
        assert_stubs_ran(&run.report(), &["LateClasses.weigh", "LateClasses.weighOnceLoaded"]);
    }
}

#[test]
fn messages_about_null_stay_the_same_in_a_class_without_debugging_information() {
    let (classes, source) = (scratch("no debugging information"), program_sources().join("NullMessages.java"));
    Jdk::oldest().run_tool("javac", ["-d".as_ref(), classes.as_path(), &source]);
    for jdk in Jdk::supported() {
        let run = run_both_ways(&jdk.java(&[&classes]), &["NullMessages"]);
        assert_eq!(run.stdout.lines().count(), 3);
        assert_stubs_ran(
            &run.report(),
            &["NullMessages.oneResult", "NullMessages.twoResults", "NullMessages.threeResults"],
        );
    }
}

#[test]
fn no_class_is_loaded_early_from_an_archive() {
    let folder = tempfile::tempdir().unwrap();
    let [jar, list, archive] = ["late.jar", "list", "archive"].map(|name| folder.path().join(name));
    Jdk::oldest().run_tool("jar", ["cf".as_ref(), jar.as_path(), "-C".as_ref(), programs(), ".".as_ref()]);
    fs::write(&list, "LateClasses\nLateClasses$Late\nLateClasses$Never\n").unwrap();
    for jdk in Jdk::supported() {
        let java = jdk.java(&[&jar]).flags([format!("-XX:SharedArchiveFile={}", archive.display())]);
        java.run(["-Xshare:dump", &format!("-XX:SharedClassListFile={}", list.display())]).assert_success();
        let run = java.flags(["-Xshare:on", "-Xlog:class+load"]).agent("eager").run(["LateClasses"]).assert_success();
        assert!(run.stdout.contains("LateClasses$Late source: shared objects file"));
        assert!(!run.stdout.contains("LateClasses$Never"));
        assert_stubs_ran(&run.report(), &["LateClasses.weigh", "LateClasses.weighOnceLoaded"]);
    }
}
