//! Where the agent narrows its work, or stands back.

use std::fs;

use hotstub_tests::jvm::Jdk;

use crate::support::{PLAIN_LOOPS, assert_stubs_ran, javas, programs, run_both_ways};

#[test]
fn stubs_use_no_wider_vectors_than_the_jvm_may() {
    for java in javas() {
        let report = run_both_ways(&java.clone().flags(["-XX:UseAVX=2"]), &["PlainLoops"]).report();
        assert_stubs_ran(&report, &PLAIN_LOOPS);
        assert_eq!(report.isa.as_deref(), Some("avx2"));

        let report = run_both_ways(&java.flags(["-XX:UseAVX=1"]), &["PlainLoops"]).report();
        assert_eq!(report.hooked_loops, 0);
        assert!(report.note.is_some_and(|note| note.contains("-XX:UseAVX=1")));
    }
}

#[test]
fn a_jvm_that_goes_by_another_name_is_left_alone() {
    const NAMES: [&[u8; 24]; 2] = [b"OpenJDK 64-Bit Server VM", b"Some Other 64-Bit Engine"];
    let folder = tempfile::tempdir().unwrap();
    let (home, library) = (folder.path().join("image"), folder.path().join("image/lib/server/libjvm.so"));
    let jdk = Jdk::oldest().linked(&home, "java.base");
    let mut bytes = fs::read(&library).unwrap();
    let finder = memchr::memmem::Finder::new(NAMES[0]);
    while let Some(at) = finder.find(&bytes) {
        bytes[at..][..NAMES[1].len()].copy_from_slice(NAMES[1]);
    }
    fs::write(&library, bytes).unwrap();

    let report = run_both_ways(&jdk.java(&[programs()]), &["PlainLoops"]).report();
    assert!(report.jvm.starts_with("Some Other"), "{}", report.jvm);
    assert_eq!(report.hooked_loops, 0);
    assert!(report.note.is_some_and(|note| note.contains("not HotSpot")));
}
