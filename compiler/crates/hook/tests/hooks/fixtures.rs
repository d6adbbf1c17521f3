//! The programs in `java/`, each compiled once.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hotstub_tests::jvm::{Jdk, compile_with_ecj};
use tempfile::TempDir;

pub struct Fixture {
    pub name: &'static str,
    pub compiler: &'static str,
    pub bytes: Vec<u8>,
}

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/hooks/java").join(name).with_extension("java")
}

pub fn newest_jdk() -> &'static Jdk {
    Jdk::supported().last().unwrap()
}

fn compiled(name: &'static str, compiler: &'static str, compile: impl Fn(&[PathBuf], &Path)) -> Fixture {
    let folder = TempDir::new().unwrap();
    compile(&[source(name)], folder.path());
    Fixture { name, compiler, bytes: fs::read(folder.path().join(name).with_extension("class")).unwrap() }
}

/// `Shapes` by javac, by ecj with and without stack maps, and then `Modern`.
pub static FIXTURES: LazyLock<[Fixture; 4]> = LazyLock::new(|| {
    [
        // `-Xjcov` adds an attribute that the splicer does not know.
        compiled("Shapes", "javac", |sources, classes| Jdk::oldest().compile(sources, classes, &["-Xjcov"])),
        compiled("Shapes", "ecj 1.5", |sources, classes| compile_with_ecj(sources, classes, "1.5")),
        compiled("Shapes", "ecj 1.8", |sources, classes| compile_with_ecj(sources, classes, "1.8")),
        compiled("Modern", "javac", |sources, classes| newest_jdk().compile(sources, classes, &[])),
    ]
});
