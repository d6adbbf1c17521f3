//! A hook never pushes a method over the size at which HotSpot stops compiling it.

use std::collections::BTreeMap;
use std::fs;

use hotstub_tests::jvm::{Java, Jdk};
use tempfile::TempDir;

const LIMIT: usize = 8000;
const INCREMENT_BYTES: usize = 3;

/// Methods with one loop each, whose sizes rise in small steps from well under the limit to just over it.
fn padded_class() -> String {
    let paddings = (LIMIT - 120..LIMIT).step_by(INCREMENT_BYTES);
    let (mut methods, mut calls) = (String::new(), String::new());
    for padding in paddings {
        let increments = "n++;".repeat(padding / INCREMENT_BYTES);
        methods += &format!(
            "static int m{padding}(byte[] a, int n) {{ {increments} for (byte b : a) if (b == 0) n++; return n; }}\n"
        );
        calls += &format!("m{padding}(new byte[9], 0);");
    }
    format!("public class Padded {{ {methods} public static void main(String[] args) {{ {calls} }} }}")
}

/// As the JIT compiler sees them, from lines that end like `Padded::m205 (237 bytes)`.
fn method_sizes(java: Java) -> BTreeMap<String, usize> {
    let flags = ["-Xcomp", "-XX:TieredStopAtLevel=1", "-XX:-DontCompileHugeMethods", "-XX:+PrintCompilation"];
    let run = java.flags(flags).flags(["-XX:CompileCommand=compileonly,Padded::m*"]).run(["Padded"]).assert_success();
    let size = |line: &str| {
        let (method, rest) = line.split_once("Padded::")?.1.split_once(" (")?;
        Some((method.to_owned(), rest.split_once(" bytes")?.0.parse().ok()?))
    };
    run.stdout.lines().filter_map(size).collect()
}

#[test]
fn methods_get_a_hook_only_where_it_fits() {
    let folder = TempDir::new().unwrap();
    let source = folder.path().join("Padded.java");
    fs::write(&source, padded_class()).unwrap();
    Jdk::oldest().compile(&[source], folder.path(), &[]);

    for jdk in Jdk::supported() {
        let java = jdk.java(&[folder.path()]);
        let (plain, hooked) = (method_sizes(java.clone()), method_sizes(java.agent("")));
        let near = plain.iter().filter(|(_, size)| (LIMIT - 100..=LIMIT).contains(size));
        let sizes: Vec<_> = near.map(|(method, &before)| (before, hooked[method])).collect();
        assert!(sizes.iter().all(|&(_, after)| after <= LIMIT), "{sizes:?}");
        assert!(sizes.iter().any(|(before, after)| after > before), "none got a hook: {sizes:?}");
        assert!(sizes.iter().any(|(before, _)| LIMIT - before < INCREMENT_BYTES), "none is at the limit: {sizes:?}");
    }
}
