//! The subcommands that answer a question by running a `java` command, and the arguments that they share.

pub mod compare;
pub mod inlining;
pub mod intrinsics;
pub mod loops;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use hotstub_experiments::{Agent, JavaCommand, Metric, Runner, Timing};
use hotstub_report::experiment::{Findings, Output};

use crate::installation::find_library;
use crate::require_writable;
use crate::view::View;

/// What a shell gives for a command that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
struct Common {
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    /// Keep the result in this file, for `hotstub report`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Do not mask the values of properties, of agents' options and of the program's arguments in the result
    #[arg(long)]
    keep_values: bool,
    /// The most time that the whole experiment may take
    #[arg(long, value_name = "SECONDS", default_value = "150", value_parser = parse_budget)]
    budget: Duration,
    /// The Java command
    #[arg(required = true, trailing_var_arg = true, value_name = "JAVA")]
    command: Vec<OsString>,
}

#[derive(clap::Args)]
struct Measuring {
    /// Measure the last number that this matches in the output, and not the wall time or JMH's score: '([0-9.]+) ms'
    #[arg(long, value_name = "REGEX")]
    metric: Option<Metric>,
    /// The metric is a rate or a score, and not a time
    #[arg(long, requires = "metric")]
    higher_is_better: bool,
    /// The most runs of each variant. A clear result takes fewer
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = clap::value_parser!(u32).range(3..=10_000))]
    rounds: u32,
}

fn parse_budget(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|budget| !budget.is_zero()).ok_or("expected a positive number of seconds")
}

impl Measuring {
    fn timing(&self) -> Timing {
        Timing { metric: self.metric.clone(), higher_is_better: self.higher_is_better, max_rounds: self.rounds }
    }
}

impl Common {
    fn java(&self) -> Result<JavaCommand> {
        JavaCommand::parse(&self.command)
    }

    fn conduct(&self, java: JavaCommand, experiment: impl FnOnce(&mut Runner) -> Result<Findings>) -> Result<ExitCode> {
        self.save.as_deref().map(require_writable).transpose()?;
        let mut runner = Runner::open(java, self.budget)?;
        let findings = experiment(&mut runner)?;
        let failure = runner.take_failure();
        let result = runner.conclude(findings, self.keep_values);

        // Neither failure may cost the other copy of a result that took minutes.
        let save = |path: &PathBuf| result.write(path).with_context(|| format!("cannot write {}", path.display()));
        let saved = self.save.as_ref().map(save);
        let out = io::stdout().lock();
        let printed = if self.json { result.print(out) } else { View::of_experiment(&result).write_text(out) };
        saved.transpose()?;
        printed?;
        failure.map_or(Ok(()), Err)?;
        Ok(match result.findings {
            _ if result.interrupted => ExitCode::from(INTERRUPTED),
            Findings::Compare { comparison, .. } if comparison.output == Output::Differs => ExitCode::FAILURE,
            _ => ExitCode::SUCCESS,
        })
    }
}

/// The agent of this installation, unless the command names one.
fn agent(named: Option<Agent>, options: &[String]) -> Result<Agent> {
    Ok(named.map_or_else(|| Agent::at(&find_library()?), Ok)?.with_options(options))
}
