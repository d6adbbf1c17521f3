//! The classes in a JDK's image, which its own `jimage` tool takes out.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{ClassFiles, read_path};

/// The one in `JAVA_HOME`, or else that of the `java` on the `PATH`.
pub fn usual_jdk() -> Option<PathBuf> {
    env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from).or_else(|| {
        let launcher = env::split_paths(&env::var_os("PATH")?).find_map(|it| it.join("java").canonicalize().ok())?;
        Some(launcher.ancestors().nth(2)?.into())
    })
}

/// The classes with these simple names in any package, and all those of `modules`.
pub fn read_jdk<'a>(home: &Path, names: impl IntoIterator<Item = &'a str>, modules: &[&str]) -> Result<ClassFiles> {
    let is_plain = |name: &&str| name.chars().all(|it| it.is_ascii_alphanumeric() || "_$".contains(it));
    let names = Vec::from_iter(names.into_iter().filter(is_plain)).join("|").replace('$', r"\$");
    let patterns = modules.iter().map(|module| format!("regex:/{module}/.*class"));
    let patterns = Vec::from_iter(patterns.chain([format!(r"regex:.*[/$]({names})\.class")])).join(",");
    let (tool, folder) = (home.join("bin/jimage"), tempfile::tempdir().context("cannot make a temporary folder")?);
    let mut jimage = Command::new(&tool);
    jimage.args(["extract", "--include", &patterns, "--dir"]).arg(folder.path()).arg(home.join("lib/modules"));
    let output = jimage.env_remove("JAVA_TOOL_OPTIONS").output();
    let output = output.with_context(|| format!("cannot run {}", tool.display()))?;
    ensure!(output.status.success(), "{} failed: {}", tool.display(), String::from_utf8_lossy(&output.stdout).trim());
    read_path(folder.path(), 0)
}
