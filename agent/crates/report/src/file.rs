//! Reports and experiments on disk.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::experiment::Experiment;
use crate::{FORMAT_VERSION, Report, destination};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("not a hotstub report: {0}")]
    Json(serde_json::Error),
    #[error("the report has format version {0}, and this hotstub reads up to {FORMAT_VERSION}")]
    TooNew(u32),
    #[error("it is an experiment, and only the agent's reports can be merged")]
    NotAReport,
    #[error("{}: {}", .0.display(), .1)]
    In(PathBuf, Box<Error>),
}

/// Its message has the cause already, so that is not its source too.
impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Json(error)
    }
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

    /// Merges these files and the `.json` files in these folders. `None` if there are none.
    pub fn read_all(paths: &[impl AsRef<Path>]) -> Result<Option<Self>, Error> {
        let mut reports = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            for file in files_of(path).map_err(|error| Error::In(path.into(), Box::new(error.into())))? {
                match Document::read(&file) {
                    Ok(Document::Report(report)) => reports.push(*report),
                    other => return Err(Error::In(file, Box::new(other.err().unwrap_or(Error::NotAReport)))),
                }
            }
        }
        Ok(Self::merge(&reports))
    }

    pub fn write(&self, path: &Path) -> Result<(), Error> {
        Ok(replace(path, self)?)
    }
}

fn files_of(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|it| it == "json"));
    files.sort();
    Ok(files)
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

fn replace(path: &Path, value: &impl Serialize) -> io::Result<()> {
    destination::write(path, |out| print(value, out))
}
