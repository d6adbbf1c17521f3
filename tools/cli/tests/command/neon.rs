//! `explain` writes NEON on any host. `scripts/soak neon` runs such kernels.

use std::fs;
use std::path::Path;

use hotstub_tests::jvm::Jdk;

use crate::support::explain;

/// A loop, and instructions that its kernel needs on `neon` and on `neon-dot`.
const CASES: [(&str, [&str; 2]); 8] = [
    (
        "int s = 0; for (int i = 0; i < n; i++) s += Math.abs((a[i] & 255) - (b[i] & 255)); return s;",
        ["uadalp", "udot"],
    ),
    ("int s = 0; for (int i = 0; i < n; i++) s += a[i] * b[i]; return s;", ["smull2", "sdot"]),
    ("int s = 0; for (int i = 0; i < n; i++) s = 31 * s + a[i]; return s;", ["mla"; 2]),
    ("for (int i = 0; i < n; i++) if (a[i] == 10) return i; return -1;", ["umaxp"; 2]),
    ("for (int i = 0; i < n; i++) b[i] = (byte) (a[3 * i] ^ a[3 * i + 1] ^ a[3 * i + 2]); return 0;", ["ld3"; 2]),
    ("for (int i = 0; i < n; i++) b[3 * i] = b[3 * i + 1] = b[3 * i + 2] = a[i]; return 0;", ["st3"; 2]),
    ("for (int i = 0; i < n; i++) b[i] = table[a[i] & 63]; return 0;", ["tbl"; 2]),
    ("for (int i = 0; i < n; i++) b[i] = (byte) Math.min(255, (a[i] & 255) + (b[i] & 255)); return 0;", ["uqadd"; 2]),
];

#[test]
fn kernels_use_the_special_instructions_that_the_processor_has() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("neon");
    let methods = CASES.iter().enumerate();
    let methods =
        methods.map(|(n, (body, _))| format!("static int f{n}(byte[] a, byte[] b, byte[] table, int n) {{ {body} }}"));
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("Loops.java"), format!("class Loops {{ {} }}", String::from_iter(methods))).unwrap();
    Jdk::oldest().compile(&[folder.join("Loops.java")], &folder, &[]);
    for (number, (_, wanted)) in CASES.into_iter().enumerate() {
        for (isa, wanted) in ["neon", "neon-dot"].into_iter().zip(wanted) {
            let arguments = [&format!("Loops.f{number}"), "--asm", "--eager", "--isa", isa];
            let listing = explain(&folder, &arguments).assert_success().stdout;
            let has = |name: &str| listing.contains(&format!(" {name} "));
            assert!(has(wanted) && !listing.contains("(bad)"), "no {wanted} for {isa}:\n{listing}");
            assert!(isa == "neon-dot" || !has("udot") && !has("sdot"), "{listing}");
        }
    }
}
