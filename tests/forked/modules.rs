//! Named modules need no `--add-opens`.

use hotstub_tests::jvm::Jdk;
use tempfile::TempDir;

use crate::support::{assert_stubs_ran, program_sources, run_both_ways};

#[test]
fn a_stub_reads_and_writes_private_fields_of_another_module() {
    let (sources, classes) = (program_sources().join("modules"), TempDir::new().unwrap());
    let flags = ["--module-source-path", sources.to_str().unwrap(), "--module", "app,store"];
    Jdk::oldest().compile(&[], classes.path(), &flags);
    for jdk in Jdk::supported() {
        let java = jdk.java(&[]).flags(["--module-path".as_ref(), classes.path()]);
        let run = run_both_ways(&java, &["--module", "app/app.Main"]);
        assert_eq!(run.stdout, "4000 5000\nfalse\n");
        assert_stubs_ran(&run.report(), &["app.Main.countAbove"]);
    }
}
