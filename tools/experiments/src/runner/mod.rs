//! Runs one `java` command again and again with different flags, within a time budget.

mod agent;
mod argfile;
mod command;
mod jvm;
mod process;
mod run;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use hotstub_report::experiment::{Experiment, Findings};
use hotstub_report::{FORMAT_VERSION, printable};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use tempfile::TempDir;

pub use self::agent::Agent;
pub use self::command::{JavaCommand, shell_words};
pub use self::jvm::Jvm;
use self::process::Process;
pub use self::run::{Ending, ProgramFailure, Run};
use crate::log::{CLASS_LOG, COMPILATION_LOG};
use crate::secrets;

pub const UNLOCK: &str = "-XX:+UnlockDiagnosticVMOptions";

pub struct Runner {
    command: JavaCommand,
    pub(crate) jvm: Jvm,
    scratch: TempDir,
    start: Instant,
    budget: Duration,
    interrupted: Arc<AtomicBool>,
    progress: ProgressBar,
    notes: Vec<String>,
    /// Of a run that gave findings all the same.
    failure: Option<ProgramFailure>,
}

impl Runner {
    /// From here on a signal ends the experiment, and no longer this process.
    pub fn open(command: JavaCommand, budget: Duration) -> Result<Self> {
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT] {
            signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
        }
        let style = ProgressStyle::with_template("{bar:24} {pos} s of at most {len}  {wide_msg}")?;
        let mut runner = Self {
            command,
            jvm: Jvm::default(),
            scratch: TempDir::with_prefix("hotstub-").context("cannot make a temporary folder")?,
            start: Instant::now(),
            budget,
            interrupted,
            progress: ProgressBar::new(budget.as_secs()).with_style(style).with_finish(ProgressFinish::AndClear),
            notes: Vec::new(),
            failure: None,
        };
        runner.jvm = runner.probe()?;
        Ok(runner)
    }

    fn probe(&self) -> Result<Jvm> {
        let launcher = self.command.launcher.display();
        let run = self.launch(self.command.jvm(&jvm::PROBE.map(String::from), self.scratch.path())?, Duration::MAX)?;
        ensure!(run.ending != Ending::Interrupted, "interrupted before the first run");
        let output = [fs::read(&run.stdout)?, fs::read(&run.stderr)?].concat();
        match Jvm::from_probe(&String::from_utf8_lossy(&output)) {
            Some(_) if self.command.program().is_empty() => bail!("the command names no class, jar, module or file"),
            Some(jvm) => Ok(jvm),
            None if run.ending == Ending::OutOfBudget => bail!(self.overrun(&run)),
            None => {
                bail!(run.failure(format!("{launcher} is not a HotSpot JVM, or does not start with these options")))
            }
        }
    }

    /// Runs the program with `flags` after its own options, for no longer than `limit`.
    pub(crate) fn run(&self, flags: &[String], limit: Duration) -> Result<Run> {
        let mut command = self.command.jvm(flags, self.scratch.path())?;
        command.args(self.command.program());
        self.launch(command, limit)
    }

    /// Like `run`, with a compilation log. The logs of JVMs that the program forks land in the same folder.
    pub(crate) fn run_logged(&self, flags: &[String], limit: Duration) -> Result<(Run, TempDir)> {
        let folder = TempDir::new_in(&self.scratch).context("cannot make a temporary folder")?;
        let path = folder.path().to_str().context("TMPDIR is not UTF-8")?;
        let logging = [
            UNLOCK.into(),
            "-XX:+LogCompilation".into(),
            format!("-XX:LogFile={path}/%p.{COMPILATION_LOG}"),
            format!("-Xlog:class+load:file=\"{path}/%p.{CLASS_LOG}\":none:filecount=0"),
        ];
        Ok((self.run(&[&logging, flags].concat(), limit)?, folder))
    }

    fn launch(&self, mut command: Command, limit: Duration) -> Result<Run> {
        let (stdout, stderr) = (self.scratch_file("stdout"), self.scratch_file("stderr"));
        command.stdin(replayed_input()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        let start = Instant::now();
        let mut process =
            Process::start(&mut command).with_context(|| format!("cannot run {}", self.command.launcher.display()))?;
        let status = process.wait(|| {
            self.progress.set_position(self.start.elapsed().as_secs());
            self.is_over() || start.elapsed() > limit
        })?;
        let elapsed = start.elapsed();
        let ending = match status {
            Some(status) if status.success() => Ending::Success,
            _ if self.is_interrupted() => Ending::Interrupted,
            Some(status) => Ending::Failure(status),
            None if elapsed > limit => Ending::CutOff,
            None => Ending::OutOfBudget,
        };
        if status.is_none() {
            process.stop()?;
        }
        Ok(Run { ending, elapsed, stdout, stderr })
    }

    /// For the run without which there is no answer at all.
    pub(crate) fn require(&self, run: &Run) -> Result<()> {
        match run.ending {
            Ending::Success | Ending::Interrupted => Ok(()),
            Ending::Failure(status) => bail!(run.failure(format!("the program failed ({status})"))),
            Ending::CutOff | Ending::OutOfBudget => bail!(self.overrun(run)),
        }
    }

    /// For a run whose log is worth reading however it ended, if there is anything in it.
    pub(crate) fn tolerate(&mut self, run: &Run, has_findings: bool) -> Result<()> {
        match run.ending {
            _ if !has_findings => return self.require(run),
            Ending::Failure(status) => {
                self.note(format!("The program failed ({status}); this is what had been compiled by then."));
                self.failure = Some(run.failure(format!("the program failed ({status})")));
            }
            _ => {}
        }
        Ok(())
    }

    pub fn take_failure(&mut self) -> Option<ProgramFailure> {
        self.failure.take()
    }

    fn overrun(&self, run: &Run) -> ProgramFailure {
        let seconds = self.budget.as_secs_f64();
        run.failure(format!("the program hangs, or needs more than the budget of {seconds} s; --budget raises it"))
    }

    pub(crate) fn scratch_file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub(crate) fn remaining(&self) -> Duration {
        self.budget.saturating_sub(self.start.elapsed())
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    pub(crate) fn is_over(&self) -> bool {
        self.is_interrupted() || self.remaining().is_zero()
    }

    /// Says beside the progress bar what is going on.
    pub(crate) fn announce(&self, activity: &str) {
        self.progress.set_message(printable(activity));
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    pub fn conclude(mut self, mut findings: Findings, keeps_values: bool) -> Experiment {
        if !keeps_values {
            secrets::mask_shared_flags(&mut findings);
        }
        let interrupted = self.is_interrupted();
        if interrupted {
            self.note("Interrupted: these are the results so far.");
        } else if self.is_over() {
            self.note("The time budget ran out; a larger --budget may resolve more.");
        }
        Experiment {
            format_version: FORMAT_VERSION,
            hotstub_version: env!("CARGO_PKG_VERSION").into(),
            command: if keeps_values { self.command.text } else { self.command.masked_text },
            jvm: self.jvm.name,
            cpu: jvm::cpu_name(),
            interrupted,
            notes: self.notes,
            findings,
        }
    }
}

/// Every run can read a redirected file from its start. A pipe or a terminal could feed only the first.
fn replayed_input() -> Stdio {
    let input = Path::new("/proc/self/fd/0");
    input.is_file().then(|| File::open(input).ok()).flatten().map_or_else(Stdio::null, Stdio::from)
}
