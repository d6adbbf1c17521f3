//! Reports and experiments on disk.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::experiment::Experiment;
use crate::{FORMAT_VERSION, Report, destination};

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

fn replace(path: &Path, value: &impl Serialize) -> io::Result<()> {
    destination::write(path, |out| print(value, out))
}
