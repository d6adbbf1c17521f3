//! HotSpot's attach mechanism. `jcmd` speaks it too, but a runtime image has none.

use std::ffi::OsStr;
use std::fs;
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::chown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use procfs::process::{MMapPath, Process};
use tempfile::TempDir;

use crate::installation::LIBRARY;

const WAIT_FOR_LISTENER: Duration = Duration::from_secs(10);

/// HotSpot drops a request with a longer argument.
const LONGEST_ARGUMENT: usize = 1024;

pub struct RunningJvm {
    process: Process,
}

impl RunningJvm {
    pub fn find(id: u32) -> Result<Self> {
        let process = i32::try_from(id).ok().and_then(|id| Process::new(id).ok());
        let jvm = Self { process: process.with_context(|| format!("there is no process {id}"))? };
        ensure!(jvm.mapped("libjvm.so")?.is_some(), "process {id} is not a JVM");
        Ok(jvm)
    }

    /// The path that the JVM knows its agent by. A second copy would be ignored.
    pub fn loaded_agent(&self) -> Result<Option<PathBuf>> {
        self.mapped(LIBRARY)
    }

    fn mapped(&self, name: &str) -> Result<Option<PathBuf>> {
        let id = self.process.pid;
        let maps = self.process.maps().with_context(|| format!("cannot look into process {id}; run as its user"))?;
        Ok(maps.into_iter().find_map(|map| {
            let MMapPath::Path(path) = map.pathname else { return None };
            let bytes = path.as_os_str().as_bytes();
            let path = Path::new(OsStr::from_bytes(bytes.strip_suffix(b" (deleted)").unwrap_or(bytes)));
            path.ends_with(name).then(|| path.to_owned())
        }))
    }

    /// The JVM may be in a container.
    fn its_tmp(&self) -> PathBuf {
        format!("/proc/{}/root/tmp", self.process.pid).into()
    }

    /// A folder that the JVM can write to, and its name there.
    pub fn shared_folder(&self) -> Result<(TempDir, PathBuf)> {
        let folder = TempDir::with_prefix_in("hotstub-", self.its_tmp()).context("cannot write to the JVM's /tmp")?;
        chown(&folder, Some(self.process.status()?.euid), None)?;
        let name = Path::new("/tmp").join(folder.path().file_name().unwrap_or_default());
        Ok((folder, name))
    }

    pub fn load(&self, library: &Path, options: &OsStr) -> Result<()> {
        let words = [b"1".as_slice(), b"load", library.as_os_str().as_bytes(), b"true", options.as_bytes(), b""];
        let fits = words.iter().all(|word| word.len() <= LONGEST_ARGUMENT);
        ensure!(fits, "a JVM takes at most {LONGEST_ARGUMENT} bytes of options, or of a path");
        let (mut socket, mut answer) = (self.connect()?, Vec::new());
        socket.write_all(&words.join(&0))?;
        socket.read_to_end(&mut answer)?;
        let answer = String::from_utf8_lossy(&answer);
        match answer.split_once('\n').map(|(_, message)| message.trim()) {
            Some("return code: 0") => Ok(()),
            Some("return code: -1") => bail!("the agent refused its options, and has said why on the JVM's stderr"),
            Some(message) => bail!("the JVM did not load the agent: {}", message.replace('\n', " ")),
            None => bail!("the JVM did not answer"),
        }
    }

    /// HotSpot starts to listen when it gets `SIGQUIT` while a file asks it to.
    fn connect(&self) -> Result<UnixStream> {
        let (id, status) = (self.process.pid, self.process.status()?);
        let own_id = status.nspid.and_then(|ids| ids.last().copied()).unwrap_or(id);
        let [socket, request] = ["java", "attach"].map(|it| self.its_tmp().join(format!(".{it}_pid{own_id}")));
        if let Ok(stream) = UnixStream::connect(&socket) {
            return Ok(stream);
        }
        let catches_signal = status.sigcgt >> (Signal::SIGQUIT as u32 - 1) & 1 == 1;
        ensure!(catches_signal, "process {id} takes no requests: it is still starting, or has -Xrs");
        fs::File::create_new(&request).with_context(|| format!("cannot create {}", request.display()))?;
        let (signalled, start) = (kill(Pid::from_raw(id), Signal::SIGQUIT), Instant::now());
        let mut stream = UnixStream::connect(&socket);
        while stream.is_err() && signalled.is_ok() && start.elapsed() < WAIT_FOR_LISTENER {
            sleep(Duration::from_millis(10));
            stream = UnixStream::connect(&socket);
        }
        fs::remove_file(&request)?;
        signalled?;
        stream.with_context(|| format!("process {id} takes no requests; has it -XX:+DisableAttachMechanism?"))
    }
}
