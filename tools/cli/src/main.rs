//! The `hotstub` command. Each subcommand is a module with its `Arguments` and an `execute` function.

mod attach;
mod experiment;
mod explain;
mod header;
mod installation;
mod report;
mod run;
mod view;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use hotstub_experiments::ProgramFailure;
use hotstub_report::printable;

use self::experiment::{compare, inlining, intrinsics, loops};

/// Compiles hot Java loops to SIMD stubs while the program runs.
#[derive(Parser)]
#[command(name = "hotstub", version)]
enum Command {
    /// Run a command with the agent in each of its JVMs, and then list their hot loops
    Run(run::Arguments),
    /// Start the agent in a JVM that is running, or turn it on again, and then list the hot loops
    Attach(attach::Arguments),
    /// Take every stub and timer out of a JVM that is running
    Off {
        /// The id of the JVM's process
        #[arg(value_name = "PID")]
        process: u32,
    },
    /// Say for each loop in a jar, folder or class file whether it compiles, and why not
    Explain(explain::Arguments),
    /// Measure a program with and without the agent, or under two sets of JVM flags
    Compare(compare::Arguments),
    /// Rank the intrinsics that a program uses by how much slower it is without each
    Intrinsics(intrinsics::Arguments),
    /// Say for each call whether the JIT inlined it, and why not
    Inlining(inlining::Arguments),
    /// Say whether C2 removed, kept or vectorised a method's loops
    Loops(loops::Arguments),
    /// Show an agent's report, several as one, or a saved experiment, as text or as one HTML page
    Report(report::Arguments),
    /// Print the C prototypes for the @Intrinsic methods in a jar, folder or class file
    Header(header::Arguments),
    /// Print the path of the agent, for -agentpath
    AgentPath,
    /// Print the completions of this command for a shell
    Completions { shell: Shell },
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Run(arguments) => run::execute(&arguments),
        Command::Attach(arguments) => attach::execute(&arguments),
        Command::Off { process } => attach::switch_off(process),
        Command::Explain(arguments) => explain::execute(&arguments),
        Command::Compare(arguments) => compare::execute(&arguments),
        Command::Intrinsics(arguments) => intrinsics::execute(&arguments),
        Command::Inlining(arguments) => inlining::execute(&arguments),
        Command::Loops(arguments) => loops::execute(&arguments),
        Command::Report(arguments) => report::execute(&arguments),
        Command::Header(arguments) => header::execute(&arguments),
        Command::AgentPath => installation::print_library(),
        Command::Completions { shell } => print_completions(shell),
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

fn print_completions(shell: Shell) -> anyhow::Result<ExitCode> {
    // The generator would panic at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "hotstub", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

/// Prints an error with its causes on one line, and below it what the program said if it is to blame.
fn complain(error: &anyhow::Error) {
    // If stderr is closed, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "hotstub: {}", printable(&format!("{error:#}")));
    for line in error.downcast_ref::<ProgramFailure>().into_iter().flat_map(|failure| failure.output.lines()) {
        let _ = writeln!(io::stderr(), "  | {}", printable(&line.replace('\t', "    ")));
    }
}

/// Checked first, so that a long run does not end with nowhere to keep its result.
fn require_writable(path: &std::path::Path) -> anyhow::Result<()> {
    let has_folder = std::path::absolute(path)?.parent().is_some_and(|folder| folder.is_dir());
    anyhow::ensure!(has_folder && !path.is_dir(), "cannot write {}: not a file in an existing folder", path.display());
    Ok(())
}
