//! Where the agent is.

use std::path::PathBuf;

use anyhow::{Context, Result};

pub const LIBRARY: &str = "libhotstub.so";

/// Beside the executable in a build folder, or in `../lib` of an installation.
pub fn find_library() -> Result<PathBuf> {
    let executable = std::env::current_exe().context("cannot find the hotstub executable")?;
    let folder = executable.parent().unwrap_or(&executable);
    let found =
        [folder.join(LIBRARY), folder.with_file_name("lib").join(LIBRARY)].into_iter().find(|path| path.is_file());
    found.with_context(|| {
        format!("{LIBRARY} is neither in {} nor in ../lib; build it with cargo build", folder.display())
    })
}
