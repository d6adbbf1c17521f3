//! A program cannot tell that the agent is there.

use std::fs;

use crate::support::{assert_stubs_ran, javas, run_both_ways};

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
