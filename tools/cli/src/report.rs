//! `hotstub report`: a stored report or experiment, as text or as a page.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use hotstub_report::{Document, destination};

use crate::view::View;

#[derive(clap::Args)]
pub struct Arguments {
    /// The agent's report, or the JSON of an experiment
    file: PathBuf,
    /// Write one self-contained page, in place of the tables
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
}

pub fn execute(Arguments { file, html }: &Arguments) -> Result<ExitCode> {
    let view = match Document::read(file).with_context(|| file.display().to_string())? {
        Document::Report(report) => View::of_report(&report),
        Document::Experiment(experiment) => View::of_experiment(&experiment),
    };
    match html {
        Some(path) => {
            ensure!(path.canonicalize().ok() != file.canonicalize().ok(), "the page would replace {}", file.display());
            let page = view.to_html()?;
            destination::write(path, |out| out.write_all(page.as_bytes()))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        None => view.write_text(io::stdout().lock())?,
    }
    Ok(ExitCode::SUCCESS)
}
