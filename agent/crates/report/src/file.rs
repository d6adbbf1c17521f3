//! Reports and experiments on disk.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::experiment::Experiment;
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

/// What tells the versions and the kinds of file apart.
#[derive(Deserialize)]
struct Envelope {
    format_version: u32,
    experiment: Option<IgnoredAny>,
}

impl Envelope {
    fn of(json: &str) -> Result<Self, Error> {
        let envelope: Self = serde_json::from_str(json)?;
        match envelope.format_version {
            ..=FORMAT_VERSION => Ok(envelope),
            newer => Err(Error::TooNew(newer)),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Document {
    Report(Box<Report>),
    Experiment(Box<Experiment>),
}

impl Document {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let json = fs::read_to_string(path)?;
        Ok(match Envelope::of(&json)?.experiment {
            Some(_) => Self::Experiment(serde_json::from_str(&json)?),
            None => Self::Report(serde_json::from_str(&json)?),
        })
    }
}

impl Report {
    pub fn from_json(json: &str) -> Result<Self, Error> {
        Envelope::of(json)?;
        Ok(serde_json::from_str(json)?)
    }

    pub fn to_json(&self) -> Result<String, Error> {
        Ok(serde_json::to_string_pretty(self)?)
    }

    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::from_json(&fs::read_to_string(path)?)
    }

    pub fn write(&self, path: &Path) -> Result<(), Error> {
        Ok(replace(path, self)?)
    }
}

impl Experiment {
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        Ok(replace(path, self)?)
    }

    pub fn print(&self, out: impl Write) -> io::Result<()> {
        print(self, out)
    }
}

fn print(value: &impl Serialize, out: impl Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}

/// Replaces the file at `path` in one step, so that no reader sees half of it.
fn replace(path: &Path, value: &impl Serialize) -> io::Result<()> {
    // A rename would put a plain file in the place of a link, a pipe or a device such as /dev/stderr.
    if fs::metadata(path).is_ok_and(|target| !target.is_file()) {
        return print(value, File::create(path)?);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let file = tempfile::Builder::new()
        .prefix(".hotstub-report")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)
        .map_err(|error| io::Error::from(error.kind()))?;
    print(value, &file)?;
    file.persist(&path).map_err(|failure| failure.error)?;
    Ok(())
}
