//! Writes to a path that a user named, without harming what else is there.

use std::fs::{self, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

enum Destination {
    Stdout,
    Stderr,
    /// A pipe, a device, or a descriptor that some process has open.
    Stream(PathBuf),
    /// With no link in its path. It need not exist.
    File(PathBuf),
}

/// A file is replaced in one step, so that no reader sees half of it. Anything else is appended to, and a link stays.
pub fn write(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    match Destination::of(path)? {
        // A second descriptor would have a position of its own, and the process's next line would overwrite this.
        Destination::Stdout => content(&mut io::stdout().lock()),
        Destination::Stderr => content(&mut io::stderr().lock()),
        Destination::Stream(path) => content(&mut OpenOptions::new().append(true).open(path)?),
        Destination::File(path) => {
            let mut file = tempfile::Builder::new()
                .prefix(".hotstub-report")
                .permissions(Permissions::from_mode(0o666))
                .tempfile_in(path.parent().unwrap_or(&path))
                .map_err(|error| io::Error::from(error.kind()))?;
            content(&mut file)?;
            file.persist(&path).map(drop).map_err(|failure| failure.error)
        }
    }
}

impl Destination {
    /// Follows one link at a time, since a descriptor's link names the file behind it.
    fn of(path: &Path) -> io::Result<Self> {
        let mut path = std::path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
                return Err(io::ErrorKind::IsADirectory.into());
            };
            let folder = fs::canonicalize(folder)?;
            if folder.starts_with("/proc") && folder.ends_with("fd") {
                let is_own = folder.starts_with(fs::canonicalize("/proc/self")?);
                return Ok(match name.to_str() {
                    Some("1") if is_own => Self::Stdout,
                    Some("2") if is_own => Self::Stderr,
                    _ => Self::Stream(path),
                });
            }
            let place = folder.join(name);
            match fs::symlink_metadata(&place) {
                Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(place)?),
                Ok(found) if !found.is_file() => return Ok(Self::Stream(place)),
                _ => return Ok(Self::File(place)),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::symlink;

    use super::*;

    fn write_new(path: &Path) -> io::Result<()> {
        write(path, |out| out.write_all(b"new"))
    }

    #[test]
    fn a_link_to_an_open_descriptor_is_appended_to() {
        let folder = tempfile::tempdir().unwrap();
        let [log, link] = ["log", "link"].map(|name| folder.path().join(name));
        fs::write(&log, "old ").unwrap();
        let open = File::options().append(true).open(&log).unwrap();
        symlink(format!("/dev/fd/{}", open.as_raw_fd()), &link).unwrap();
        write_new(&link).unwrap();
        write!(&open, " more").unwrap();
        assert_eq!(fs::read_to_string(log).unwrap(), "old new more");
    }

    #[test]
    fn a_link_stays_whether_or_not_its_file_exists() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link, circle] = ["file", "link", "circle"].map(|name| folder.path().join(name));
        symlink("file", &link).unwrap();
        symlink("circle", &circle).unwrap();
        for _ in 0..2 {
            write_new(&link).unwrap();
            assert!(link.is_symlink() && fs::read_to_string(&file).unwrap() == "new");
        }
        assert!(write_new(&circle).is_err() && circle.is_symlink());
    }
}
