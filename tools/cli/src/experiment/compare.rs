//! `hotstub compare`

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

use super::{Common, Measuring, agent};
use crate::installation::LIBRARY;

#[derive(clap::Args)]
pub struct Arguments {
    /// JVM flags for the baseline, as one word [default: none]
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    baseline: Option<String>,
    /// JVM flags for the candidate, as one word [default: the agent]
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    candidate: Option<String>,
    /// Options for the agent, such as `isa=avx2`
    #[arg(long, short, conflicts_with = "candidate")]
    options: Vec<String>,
    #[command(flatten)]
    measuring: Measuring,
    #[command(flatten)]
    common: Common,
}

pub fn execute(arguments: &Arguments) -> Result<ExitCode> {
    let split = |flags: &str| shlex::split(flags).with_context(|| format!("a quote is not closed in {flags}"));
    let mut java = arguments.common.java()?;
    let baseline = split(arguments.baseline.as_deref().unwrap_or_default())?;
    let candidate = match &arguments.candidate {
        Some(flags) => split(flags)?,
        None => {
            require_no_agent_in_environment()?;
            [baseline.clone(), vec![agent(java.take_agent(), &arguments.options)?.flag()]].concat()
        }
    };
    let timing = arguments.measuring.timing();
    arguments.common.conduct(java, |runner| hotstub_experiments::compare::run(runner, &timing, baseline, candidate))
}

fn require_no_agent_in_environment() -> Result<()> {
    for variable in ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"] {
        let has_agent = std::env::var_os(variable).is_some_and(|flags| flags.to_string_lossy().contains(LIBRARY));
        ensure!(!has_agent, "{variable} would give the baseline the agent too; run this with `env -u {variable}`");
    }
    Ok(())
}
