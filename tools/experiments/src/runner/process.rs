//! A child that leaves nothing behind.

use std::io::Result;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{fs, thread};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

/// Also the resolution of a wall time.
const POLL: Duration = Duration::from_millis(1);
/// How long a JVM gets to finish its log.
const GRACE: Duration = Duration::from_secs(3);
/// HotSpot ignores `TMPDIR`.
const HOTSPOT_TEMPORARY_FOLDER: &str = "/tmp";

/// It leads a process group, so that what it starts can be ended with it.
pub struct Process(Child);

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        command.process_group(0).spawn().map(Self)
    }

    /// `None` if `gives_up` said so first.
    pub fn wait(&mut self, mut gives_up: impl FnMut() -> bool) -> Result<Option<ExitStatus>> {
        loop {
            match self.0.try_wait()? {
                None if !gives_up() => thread::sleep(POLL),
                status => return Ok(status),
            }
        }
    }

    /// Asks for an orderly shutdown, in which the JVM joins its compiler threads' logs.
    pub fn stop(&mut self) -> Result<()> {
        self.signal(Signal::SIGTERM);
        let start = Instant::now();
        self.wait(|| start.elapsed() > GRACE).map(drop)
    }

    fn signal(&self, signal: Signal) {
        // This fails only if the whole group is gone.
        let _ = killpg(Pid::from_raw(self.0.id() as i32), signal);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.signal(Signal::SIGKILL);
        if self.0.wait().is_ok_and(|status| !status.success()) {
            remove_hotspot_files(self.0.id());
        }
    }
}

/// A JVM that is killed leaves a log for each compiler thread, and its performance counters.
fn remove_hotspot_files(process: u32) {
    let log_suffix = format!("_pid{process}.log");
    for entry in Path::new(HOTSPOT_TEMPORARY_FOLDER).read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        // Usually there is no such file.
        if name.starts_with("hs_c") && name.ends_with(&log_suffix) {
            let _ = fs::remove_file(entry.path());
        } else if name.starts_with("hsperfdata_") && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            let _ = fs::remove_file(entry.path().join(process.to_string()));
        }
    }
}
