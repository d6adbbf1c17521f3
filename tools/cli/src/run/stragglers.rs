//! JVMs that outlive the command, as one does that a Python program has started.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use procfs::process::{Process, all_processes};

use crate::attach::RunningJvm;

/// A build tool's daemon never ends, and costs this much.
const PATIENCE: Duration = Duration::from_secs(5);

/// Waits for those that are to write a report into `folder`, and returns the ids of any that go on.
pub fn wait_for(folder: &Path) -> Vec<i32> {
    let folder = folder.as_os_str().as_bytes();
    let names_folder = |value: &OsStr| value.as_bytes().windows(folder.len()).any(|part| part == folder);
    let has_agent =
        |id: i32| RunningJvm::find(id as u32).and_then(|jvm| jvm.loaded_agent()).is_ok_and(|it| it.is_some());
    let is_ours = |process: &Process| process.environ().is_ok_and(|all| all.values().any(|it| names_folder(it)));
    let mut running = Vec::from_iter(all_processes().into_iter().flatten().flatten().filter(is_ours).map(|it| it.pid));
    let start = Instant::now();
    loop {
        running.retain(|&id| has_agent(id));
        if running.is_empty() || start.elapsed() >= PATIENCE {
            return running;
        }
        sleep(Duration::from_millis(20));
    }
}
