//! `hotstub report`: stored reports or an experiment, as text or as a page.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use hotstub_report::{Document, Report, destination};

use crate::view::View;

#[derive(clap::Args)]
pub struct Arguments {
    /// The agent's reports, or folders of them, which are merged; or the JSON of one experiment
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Keep the merged report in this file, in place of the tables
    #[arg(long, value_name = "OUT")]
    save: Option<PathBuf>,
    /// Write one self-contained page, in place of the tables
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
}

pub fn execute(Arguments { files, save, html }: &Arguments) -> Result<ExitCode> {
    for output in save.iter().chain(html).filter_map(|path| path.canonicalize().ok()) {
        let folder = output.parent().filter(|_| output.extension().is_some_and(|it| it == "json"));
        let is_input = |path: &Path| path.canonicalize().is_ok_and(|path| path == output || Some(&*path) == folder);
        ensure!(!files.iter().any(|file| is_input(file)), "that would replace {}", output.display());
    }
    let document = match &files[..] {
        [file] if !file.is_dir() => Document::read(file).with_context(|| file.display().to_string())?,
        _ => Document::Report(Report::read_all(files)?.context("there is no .json file in that folder")?.into()),
    };
    let view = match &document {
        Document::Report(report) => View::of_report(report),
        Document::Experiment(experiment) => View::of_experiment(experiment),
    };
    if let Some(path) = save {
        let Document::Report(report) = &document else { bail!("--save is for reports, and this is an experiment") };
        report.write(path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    if let Some(path) = html {
        let page = view.to_html()?;
        destination::write(path, |out| out.write_all(page.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))?;
    } else if save.is_none() {
        view.write_text(io::stdout().lock())?;
    }
    Ok(ExitCode::SUCCESS)
}
