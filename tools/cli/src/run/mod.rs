//! `hotstub run`: a command with the agent in every JVM that it starts, and then a table of their hot loops.

mod child;
mod launch;
mod stragglers;
pub mod table;

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, ensure};
use hotstub_report::{Origin, Report};

use crate::installation::find_library;
use crate::{complain, require_writable};

#[derive(clap::Args)]
pub struct Arguments {
    /// Keep the report in this file; %p, %h and %t stand for the process, the host and the time
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Options for the agent, such as `verbose,include=com.example.*`
    #[arg(long, short)]
    options: Vec<String>,
    /// `java`, or any command that starts JVMs, such as `mvn test`
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn execute(arguments: &Arguments) -> Result<ExitCode> {
    let (program, program_arguments) = arguments.command.split_first().context("no command to run")?;
    arguments.report.as_deref().map(require_writable).transpose()?;
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let reports = std::path::absolute(folder.path())?;
    let agent = agent_flag(&find_library()?, &reports, &arguments.options)?;
    let mut command = launch::with_agent(program, program_arguments, &agent, &reports)?;
    let started = SystemTime::now();
    let (process, status) = child::run(&mut command).with_context(|| format!("cannot run {}", program.display()))?;
    for id in stragglers::wait_for(&reports) {
        complain(&anyhow!("the JVM in process {id} is still running; `hotstub attach {id}` lists its loops"));
    }
    let origin = Origin::new(process, started);
    let keep = arguments.report.as_deref().map(|path| path.to_str().map_or(path.into(), |text| origin.fill_in(text)));
    let shown = show_report(&reports, keep.as_deref()).inspect_err(complain);
    // The program's exit status stands, unless it would hide that a report which was asked for is missing.
    Ok(if shown.is_err() && keep.is_some() && status == ExitCode::SUCCESS { ExitCode::FAILURE } else { status })
}

/// Each JVM writes a report of its own into `folder`.
fn agent_flag(library: &Path, folder: &Path, options: &[String]) -> Result<OsString> {
    let has = |path: &Path, characters: &[u8]| path.as_os_str().as_bytes().iter().any(|byte| characters.contains(byte));
    ensure!(!has(library, b"="), "the JVM cannot load an agent from {}, as the path has a '='", library.display());
    ensure!(
        !has(folder, b",%"),
        "the agent cannot write to {}; set TMPDIR to a path without ',' or '%'",
        folder.display()
    );
    let mut flag = OsString::from("-agentpath:");
    flag.extend([library.as_os_str(), OsStr::new("=report="), folder.join("%p.json").as_os_str()]);
    for option in options.iter().flat_map(|list| list.split(',')).filter(|option| !option.is_empty()) {
        ensure!(option.split('=').next() != Some("report"), "use --report FILE in place of the agent's report option");
        flag.extend([OsStr::new(","), OsStr::new(option)]);
    }
    Ok(flag)
}

fn show_report(folder: &Path, keep: Option<&Path>) -> Result<()> {
    let report = Report::read_all(&[folder])?.context("no report: no JVM started, or none has shut down in order")?;
    let kept = keep.map(|keep| report.write(keep).with_context(|| format!("cannot write {}", keep.display())));
    table::write(&report, io::stderr().lock())?;
    kept.unwrap_or(Ok(()))
}
