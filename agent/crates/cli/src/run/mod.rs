//! `hotstub run`: a Java command with the agent added, and then a table of its hot loops.

mod child;
mod table;

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use hotstub_report::Report;

use crate::complain;
use crate::installation::{LIBRARY, find_library};

#[derive(clap::Args)]
pub struct Arguments {
    /// Keep the report in this file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Options for the agent, such as `verbose,include=com.example.*`
    #[arg(long, short)]
    options: Vec<String>,
    /// The Java command
    #[arg(required = true, trailing_var_arg = true, value_name = "JAVA")]
    command: Vec<OsString>,
}

pub fn execute(arguments: &Arguments) -> Result<ExitCode> {
    let (java, java_arguments) = arguments.command.split_first().context("no command to run")?;
    ensure!(
        Path::new(java).file_name() == Some(OsStr::new("java")),
        "{} is not the java launcher; for other programs, put -agentpath:{LIBRARY} in JAVA_TOOL_OPTIONS, with its full path",
        java.display()
    );
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let report = std::path::absolute(folder.path().join("report.json"))?;
    let mut command = Command::new(java);
    command.arg(agent_flag(&find_library()?, &report, &arguments.options)?).args(java_arguments);
    let status = child::run(&mut command).with_context(|| format!("cannot run {}", java.display()))?;
    // The program's exit status stands, whatever happens to its report.
    if let Err(error) = show_report(&report, arguments.report.as_deref()) {
        complain(&error);
    }
    Ok(status)
}

fn agent_flag(library: &Path, report: &Path, options: &[String]) -> Result<OsString> {
    let has = |path: &Path, characters: &[u8]| path.as_os_str().as_bytes().iter().any(|byte| characters.contains(byte));
    ensure!(!has(library, b"="), "the JVM cannot load an agent from {}, as the path has a '='", library.display());
    ensure!(
        !has(report, b",%"),
        "the agent cannot write to {}; set TMPDIR to a path without ',' or '%'",
        report.display()
    );
    let mut flag = OsString::from("-agentpath:");
    flag.extend([library.as_os_str(), OsStr::new("=report="), report.as_os_str()]);
    for option in options.iter().flat_map(|list| list.split(',')).filter(|option| !option.is_empty()) {
        ensure!(option.split('=').next() != Some("report"), "use --report FILE in place of the agent's report option");
        flag.extend([OsStr::new(","), OsStr::new(option)]);
    }
    Ok(flag)
}

fn show_report(path: &Path, keep: Option<&Path>) -> Result<()> {
    ensure!(path.exists(), "no report: the JVM did not start, or did not shut down in order");
    let report = Report::read(path)?;
    let kept = keep.map(|keep| report.write(keep).with_context(|| format!("cannot write {}", keep.display())));
    table::write(&report, io::stderr().lock())?;
    kept.unwrap_or(Ok(()))
}
