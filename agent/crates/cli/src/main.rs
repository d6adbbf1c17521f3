//! The `hotstub` command. Each subcommand is a module with its `Arguments` and an `execute` function.

mod explain;
mod offline;
mod run;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use hotstub_report::printable;

/// Compiles hot Java loops to SIMD stubs while the program runs.
#[derive(Parser)]
#[command(name = "hotstub", version)]
enum Command {
    /// Run a Java program with the agent, and then list its hot loops
    Run(run::Arguments),
    /// Say for each loop in a jar, folder or class file whether it compiles, and why not
    Explain(explain::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Run(arguments) => run::execute(&arguments),
        Command::Explain(arguments) => explain::execute(&arguments),
    };
    outcome.unwrap_or_else(|error| {
        // A reader such as `head` may stop early.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        complain(&error);
        ExitCode::FAILURE
    })
}

/// Prints an error with its causes on one line.
fn complain(error: &anyhow::Error) {
    // If stderr is closed, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "hotstub: {}", printable(&format!("{error:#}")));
}
