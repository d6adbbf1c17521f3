//! Gets the agent into every JVM that a command starts.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use hotstub_experiments::JavaCommand;
use hotstub_report::{FOR_CHILDREN, TOOL_OPTIONS};

/// A JVM that is to write a class data archive refuses to start with any native agent.
const CREATE_ARCHIVE: &str = "-XX:+AutoCreateSharedArchive";
const ARCHIVE_FILE: &str = "-XX:SharedArchiveFile=";

pub fn with_agent(program: &OsStr, arguments: &[OsString], agent: &OsStr, scratch: &Path) -> Result<Command> {
    let mut tool_options = quoted(agent);
    if let Some(others) = env::var_os(TOOL_OPTIONS) {
        tool_options.extend([OsStr::new(" "), &others]);
    }
    if Path::new(program).file_name() != Some(OsStr::new("java")) {
        let mut command = Command::new(program);
        command.args(arguments).env(TOOL_OPTIONS, tool_options);
        return Ok(command);
    }
    // A JVM says on stderr that it has picked up the variable, which a flag spares the first one.
    let words = [&[program.to_owned(), agent.to_owned()], arguments].concat();
    let mut command = match JavaCommand::parse(&words) {
        Ok(java) if java.options.iter().any(|option| option == CREATE_ARCHIVE) => without_archiving(java, scratch)?,
        // The launcher has the better message for a file that cannot be read.
        _ => {
            let mut command = Command::new(program);
            command.args(&words[1..]);
            command
        }
    };
    command.env(FOR_CHILDREN, tool_options);
    Ok(command)
}

/// An archive that exists is still used.
fn without_archiving(mut java: JavaCommand, scratch: &Path) -> Result<Command> {
    let names_no_file = |option: &OsStr| {
        let path = option.as_bytes().strip_prefix(ARCHIVE_FILE.as_bytes());
        path.is_some_and(|path| !Path::new(OsStr::from_bytes(path)).exists())
    };
    java.options.retain(|option| option != CREATE_ARCHIVE && !names_no_file(option));
    let mut command = java.jvm(&[], scratch)?;
    command.args(java.program());
    Ok(command)
}

/// The JVM knows both kinds of quotes there, and no escapes.
fn quoted(flag: &OsStr) -> OsString {
    let pieces: Vec<_> = flag.as_bytes().split(|&byte| byte == b'"').collect();
    OsString::from_vec([&b"\""[..], &pieces.join(&br#""'"'""#[..]), b"\""].concat())
}
