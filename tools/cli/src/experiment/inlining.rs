//! `hotstub inlining`

use std::process::ExitCode;

use anyhow::Result;
use hotstub_experiments::MethodPattern;

use super::Common;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only calls in or of these methods, such as `Parser.next*` [default: all calls outside the JDK]
    #[arg(long, value_name = "PATTERN")]
    method: Option<MethodPattern>,
    #[command(flatten)]
    common: Common,
}

pub fn execute(Arguments { method, common }: &Arguments) -> Result<ExitCode> {
    common.conduct(common.java()?, |runner| hotstub_experiments::inlining::run(runner, method.as_ref()))
}
