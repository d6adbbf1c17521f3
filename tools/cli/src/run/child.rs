//! Runs a process in this one's stead: same streams, same signals, same exit status.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};

use anyhow::Result;
use nix::libc::SI_KERNEL;
use nix::sys::signal::Signal::{self, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1};
use nix::sys::signal::{SigSet, kill};
use nix::sys::signalfd::SignalFd;
use nix::unistd::Pid;

/// What a shell adds to the number of a fatal signal.
const SIGNAL_STATUS: i32 = 128;

/// Returns its id and its status.
pub fn run(command: &mut Command) -> Result<(u32, ExitCode)> {
    let watched = SigSet::from_iter([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1]);
    let signals = SignalFd::with_flags(&watched, nix::sys::signalfd::SfdFlags::SFD_CLOEXEC)?;
    let mut child = command.spawn()?;
    // Only now, as the child would inherit the mask.
    watched.thread_block()?;
    loop {
        if let Some(status) = child.try_wait()? {
            let code = status.code().or(status.signal().map(|signal| SIGNAL_STATUS + signal));
            return Ok((child.id(), code.map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8))));
        }
        let Some(received) = signals.read_signal()? else { continue };
        let signal = Signal::try_from(received.ssi_signo as i32)?;
        // A terminal sends its keys' signals to the whole process group, so the child has them already.
        let is_from_keyboard = matches!(signal, SIGINT | SIGQUIT) && received.ssi_code == SI_KERNEL;
        if signal != SIGCHLD && !is_from_keyboard {
            kill(Pid::from_raw(child.id() as i32), signal)?;
        }
    }
}
