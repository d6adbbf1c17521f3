//! `hotstub intrinsics`

use std::process::ExitCode;

use anyhow::Result;

use super::{Common, Measuring, agent};

#[derive(clap::Args)]
pub struct Arguments {
    /// Only these: ids (_equalsL), Java names (String.equals) or the program's own symbols
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Add the agent, so that the program's own @Intrinsic methods are ranked too
    #[arg(long)]
    agent: bool,
    #[command(flatten)]
    measuring: Measuring,
    #[command(flatten)]
    common: Common,
}

pub fn execute(arguments: &Arguments) -> Result<ExitCode> {
    let mut java = arguments.common.java()?;
    let named = java.take_agent();
    let agent = if arguments.agent { Some(agent(named, &[])?) } else { named };
    let only = arguments.only.iter().map(|word| word.trim().to_owned());
    let only: Vec<_> = only.filter(|word| !word.is_empty()).collect();
    let timing = arguments.measuring.timing();
    arguments
        .common
        .conduct(java, |runner| hotstub_experiments::intrinsics::run(runner, &timing, &only, agent.as_ref()))
}
