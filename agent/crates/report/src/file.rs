//! Reports on disk.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::Deserialize;

use crate::{FORMAT_VERSION, Report};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("not a hotstub report: {0}")]
    Json(#[from] serde_json::Error),
    #[error("the report has format version {0}, and this hotstub reads up to {FORMAT_VERSION}")]
    TooNew(u32),
}

/// The one field that every version has.
#[derive(Deserialize)]
struct Versioned {
    format_version: u32,
}

impl Report {
    pub fn from_json(json: &str) -> Result<Self, Error> {
        match serde_json::from_str::<Versioned>(json)?.format_version {
            ..=FORMAT_VERSION => Ok(serde_json::from_str(json)?),
            newer => Err(Error::TooNew(newer)),
        }
    }

    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::from_json(&fs::read_to_string(path)?)
    }

    /// Replaces the file at `path` in one step, so that no reader sees half a report.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let json = serde_json::to_string_pretty(self)? + "\n";
        // A rename would put a plain file in the place of a link, a pipe or a device such as /dev/stderr.
        if fs::metadata(path).is_ok_and(|target| !target.is_file()) {
            return Ok(fs::write(path, json)?);
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        let mut file = tempfile::Builder::new()
            .prefix(".hotstub-report")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)
            .map_err(|error| io::Error::from(error.kind()))?;
        file.write_all(json.as_bytes())?;
        file.persist(&path).map_err(|failure| failure.error)?;
        Ok(())
    }
}
