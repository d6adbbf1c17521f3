//! Hooks work under strict class loaders, or stay out, and keep no loader alive.

use hotstub_tests::jvm::Jdk;
use tempfile::TempDir;

use crate::support::{EAGER_WITHOUT_THE_JDK, PLAIN_LOOPS, assert_stubs_ran, iterations, javas, run_both_ways};

#[test]
fn a_loader_that_shares_only_the_java_packages_gets_stubs() {
    for java in javas() {
        assert_stubs_ran(&run_both_ways(&java, &["Loaders", "isolating"]).report(), &PLAIN_LOOPS);
    }
}

#[test]
fn a_loader_that_refuses_the_hook_class_runs_its_classes_unchanged() {
    for java in javas() {
        let report = run_both_ways(&java, &["Loaders", "allow-list"]).report();
        assert_eq!(iterations(&report, "PlainLoops.indexOf"), 0);
    }
}

#[test]
fn a_loader_is_collected_after_its_stubs_ran() {
    for java in javas() {
        let run = run_both_ways(&java, &["Loaders", "collected"]);
        assert!(run.stdout.ends_with("collected\n"), "{}", run.stdout);
        assert_stubs_ran(&run.report(), &PLAIN_LOOPS);
    }
}

#[test]
fn the_kernels_of_a_collected_loader_are_unmapped() {
    let processes: Vec<_> = javas().map(|java| java.agent(EAGER_WITHOUT_THE_JDK).start(["Loaders", "freed"])).collect();
    for process in processes {
        let run = process.finish().assert_success();
        assert!(run.stdout.ends_with("\n4 pages were freed\n"), "{}", run.stdout);
    }
}

#[test]
fn a_server_that_redeploys_never_runs_out_of_numbers() {
    let folder = TempDir::new().unwrap();
    let method = |n| {
        format!("public static int count{n}(byte[] a) {{ int n = 0; for (byte b : a) if (b == 0) n++; return n; }}")
    };
    let source = folder.path().join("Many.java");
    std::fs::write(&source, format!("public class Many {{ {} }}", String::from_iter((0..1000).map(method)))).unwrap();
    Jdk::oldest().compile(&[source], folder.path(), &[]);
    for java in javas() {
        let class = folder.path().join("Many.class");
        let run =
            java.agent(EAGER_WITHOUT_THE_JDK).run(["Redeploying", class.to_str().unwrap(), "80"]).assert_success();
        let report = run.report();
        assert_eq!((run.stdout.trim(), report.hooked_loops, &report.note), ("999", 81 * 1000 + 1, &None));
        assert_stubs_ran(&report, &["Many.count0"]);
    }
}
