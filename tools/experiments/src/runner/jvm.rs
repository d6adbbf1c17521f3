//! What the JVM under test says about itself.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Makes a JVM print its flags on stdout and its properties on stderr.
pub(super) const PROBE: [&str; 5] = [
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+DisplayVMOutput",
    "-XX:+PrintFlagsFinal",
    "-XshowSettings:properties",
    "-version",
];

/// HotSpot keeps the names of its intrinsics as one run of C strings, which starts with these.
const FIRST_INTRINSICS: &[u8] = b"_hashCode\0_getClass\0";

#[derive(Debug, Default)]
pub struct Jvm {
    /// Its name and version.
    pub name: String,
    pub release: u32,
    library_folder: PathBuf,
    /// With the command's own options applied.
    flags: HashMap<String, String>,
}

impl Jvm {
    /// `None` if this is not what HotSpot answers to [`PROBE`].
    pub(super) fn from_probe(output: &str) -> Option<Self> {
        let property = |name: &str| output.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(" = "));
        let flags: HashMap<_, _> = output.lines().filter_map(parse_flag).collect();
        flags.contains_key("DisableIntrinsic").then_some(Self {
            name: format!("{} {}", property("java.vm.name")?, property("java.vm.version")?),
            release: property("java.specification.version").and_then(|it| it.parse().ok()).unwrap_or_default(),
            library_folder: property("sun.boot.library.path")?.into(),
            flags,
        })
    }

    pub fn home(&self) -> &Path {
        self.library_folder.parent().unwrap_or(&self.library_folder)
    }

    pub fn has_flag(&self, name: &str) -> bool {
        self.flags.contains_key(name)
    }

    pub fn number(&self, flag: &str) -> Option<u32> {
        self.flags.get(flag)?.parse().ok()
    }

    /// No flag lists them, and a wrong one stops the JVM from starting.
    pub fn intrinsic_ids(&self) -> Result<Vec<String>> {
        let path = self.library_folder.join("server/libjvm.so");
        let library = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let start = memchr::memmem::find(&library, FIRST_INTRINSICS)
            .with_context(|| format!("cannot find the names of the intrinsics in {}", path.display()))?;
        let names = library[start..].split(|&byte| byte == 0).take_while(|name| name.starts_with(b"_"));
        Ok(names.map(|name| String::from_utf8_lossy(name).into_owned()).collect())
    }
}

/// `intx MaxInlineSize = 35 {C2 product} {default}`
fn parse_flag(line: &str) -> Option<(String, String)> {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_type, name, "=", value, _, ..] => Some((name.into(), value.into())),
        _ => None,
    }
}

pub(super) fn cpu_name() -> String {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name| info.lines().find_map(|line| Some(line.strip_prefix(name)?.split_once(':')?.1.trim()));
    let has = |feature| field("flags").is_some_and(|flags| flags.split(' ').any(|flag| flag == feature));
    let vectors = [("avx512f", " (AVX-512)"), ("avx2", " (AVX2)")].into_iter().find(|(feature, _)| has(*feature));
    format!("{}{}", field("model name").unwrap_or("unknown"), vectors.map_or("", |(_, words)| words))
}
