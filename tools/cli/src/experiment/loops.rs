//! `hotstub loops`

use std::process::ExitCode;

use anyhow::Result;
use hotstub_experiments::MethodPattern;

use super::Common;

#[derive(clap::Args)]
pub struct Arguments {
    /// The methods that hold the loops, such as `Parser.skip*`
    #[arg(long, value_name = "PATTERN")]
    method: MethodPattern,
    #[command(flatten)]
    common: Common,
}

pub fn execute(Arguments { method, common }: &Arguments) -> Result<ExitCode> {
    common.conduct(common.java()?, |runner| hotstub_experiments::loops::run(runner, method))
}
