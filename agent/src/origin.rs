//! This process, as a report names it.

use std::sync::LazyLock;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use hotstub_report::Origin;
use procfs::process::Process;

/// Without its main class, which is not known when the options are read.
pub static ORIGIN: LazyLock<Origin> =
    LazyLock::new(|| Origin::new(std::process::id(), start_of_process().unwrap_or_else(|_| SystemTime::now())));

/// An agent that is attached may come much later.
fn start_of_process() -> procfs::ProcResult<SystemTime> {
    let since_boot = Process::myself()?.stat()?.starttime / procfs::ticks_per_second();
    Ok(UNIX_EPOCH + Duration::from_secs(procfs::boot_time_secs()? + since_boot))
}
