//! One run of the command, and how to tell that it went wrong.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::Duration;

const SHOWN_BYTES: u64 = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Success,
    Failure(ExitStatus),
    /// It ran past its own limit.
    CutOff,
    OutOfBudget,
    Interrupted,
}

/// Its files last until the next run.
pub struct Run {
    pub ending: Ending,
    pub elapsed: Duration,
    pub stdout: PathBuf,
    pub stderr: PathBuf,
}

/// An error that the program's last words may explain.
#[derive(Debug)]
pub struct ProgramFailure {
    /// Holds nothing that the program printed, so it may be saved.
    pub(crate) summary: String,
    /// May quote the program.
    pub(crate) message: String,
    /// The end of its stderr, or else of its stdout, where the JVM prints some errors.
    pub output: String,
}

impl Run {
    pub fn failure(&self, message: impl Into<String>) -> ProgramFailure {
        let mut tails = [&self.stderr, &self.stdout].into_iter().filter_map(|path| tail(path).ok());
        let message = message.into();
        ProgramFailure {
            summary: message.clone(),
            message,
            output: tails.find(|text| !text.is_empty()).unwrap_or_default(),
        }
    }
}

fn tail(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    let skipped = file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(SHOWN_BYTES)))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(format!("{}{}", if skipped > 0 { "..." } else { "" }, String::from_utf8_lossy(&bytes)))
}

impl fmt::Display for ProgramFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ProgramFailure {}
