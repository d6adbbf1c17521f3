//! `hotstub attach` and `hotstub off`: the agent in a JVM that is already running.

mod jvm;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result};
use hotstub_report::Report;

pub use self::jvm::RunningJvm;
use crate::installation::find_library;
use crate::run::table;

#[derive(clap::Args)]
pub struct Arguments {
    /// The id of the JVM's process
    #[arg(value_name = "PID")]
    process: u32,
    /// Options for the agent, such as `verbose,include=com.example.*`
    #[arg(long, short)]
    options: Vec<String>,
    /// How long to watch before listing the hot loops; the agent stays on afterwards
    #[arg(long, default_value_t = 3)]
    seconds: u64,
}

pub fn execute(arguments: &Arguments) -> Result<ExitCode> {
    let jvm = RunningJvm::find(arguments.process)?;
    let library = jvm.loaded_agent()?.map_or_else(find_library, Ok)?;
    jvm.load(&library, arguments.options.join(",").as_ref())?;
    sleep(Duration::from_secs(arguments.seconds));
    let (folder, as_the_jvm_sees_it) = jvm.shared_folder()?;
    let mut dump = OsString::from("dump=");
    dump.push(as_the_jvm_sees_it.join("report.json"));
    jvm.load(&library, &dump)?;
    let report = Report::read(&folder.path().join("report.json")).context("the agent wrote no report")?;
    table::write(&report, io::stdout().lock())?;
    Ok(ExitCode::SUCCESS)
}

pub fn switch_off(process: u32) -> Result<ExitCode> {
    let jvm = RunningJvm::find(process)?;
    let library = jvm.loaded_agent()?.with_context(|| format!("process {process} has no hotstub agent"))?;
    jvm.load(&library, "off".as_ref()).map(|()| ExitCode::SUCCESS)
}
