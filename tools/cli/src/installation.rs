//! Where the agent is.

use std::fs::{self, Permissions};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

pub const LIBRARY: &str = "libhotstub.so";

/// Empty unless the command came from `cargo install`.
const EMBEDDED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/embedded-agent"));

/// `hotstub agent-path`
pub fn print_library() -> Result<ExitCode> {
    io::stdout().write_all(&[find_library()?.as_os_str().as_bytes(), b"\n"].concat())?;
    Ok(ExitCode::SUCCESS)
}

pub fn find_library() -> Result<PathBuf> {
    if EMBEDDED.is_empty() {
        return find_beside_executable();
    }
    let data = dirs::data_dir().context("there is no home folder to keep the agent in; set XDG_DATA_HOME")?;
    unpack(EMBEDDED, &data).with_context(|| format!("cannot keep the agent in {}; set XDG_DATA_HOME", data.display()))
}

/// In a build folder, or in `../lib` of an installation.
fn find_beside_executable() -> Result<PathBuf> {
    let executable = std::env::current_exe().context("cannot find the hotstub executable")?;
    let folder = executable.parent().unwrap_or(&executable);
    let found =
        [folder.join(LIBRARY), folder.with_file_name("lib").join(LIBRARY)].into_iter().find(|path| path.is_file());
    found.with_context(|| {
        format!("{LIBRARY} is neither in {} nor in ../lib; build it with cargo build", folder.display())
    })
}

/// Each build has a folder of its own, so a path that was handed out stays valid after an upgrade.
fn unpack(library: &[u8], data: &Path) -> io::Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    hasher.write(library);
    let folder = data.join(format!("hotstub/{}-{:016x}", env!("CARGO_PKG_VERSION"), hasher.finish()));
    let path = folder.join(LIBRARY);
    if !fs::read(&path).is_ok_and(|present| present == library) {
        fs::create_dir_all(&folder)?;
        // A JVM may have the old file mapped.
        let mut file = NamedTempFile::new_in(&folder)?;
        file.write_all(library)?;
        file.as_file().set_permissions(Permissions::from_mode(0o755))?;
        file.persist(&path)?;
    }
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_build_keeps_its_path_and_a_damaged_copy_is_replaced() {
        let data = tempfile::tempdir().unwrap();
        let [old, new] = [b"old", b"new"].map(|library| unpack(library, data.path()).unwrap());
        fs::write(&new, "ne").unwrap();
        assert_eq!(unpack(b"new", data.path()).unwrap(), new);
        assert_eq!([old, new].map(|path| fs::read(path).unwrap()), [b"old", b"new"]);
    }
}
