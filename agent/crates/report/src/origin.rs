//! Whose a report is.

use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// A JVM. It has none of the program's arguments, which may be secret.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub host: String,
    pub process: u32,
    /// In UTC, as RFC 3339 writes it.
    pub started: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub main_class: Option<String>,
}

impl Origin {
    /// A process on this host.
    pub fn new(process: u32, started: SystemTime) -> Self {
        let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
        Self { host, process, started: humantime::format_rfc3339_seconds(started).to_string(), main_class: None }
    }

    /// A report that is older than this field says nothing of its JVM.
    pub fn is_known(&self) -> bool {
        *self != Self::default()
    }

    /// Replaces `%p`, `%h` and `%t` in the path of a report.
    pub fn fill_in(&self, path: &str) -> PathBuf {
        let mut pieces = path.split('%');
        let start = pieces.next().unwrap_or_default().to_owned();
        let filled = pieces.map(|piece| match piece.split_at_checked(1) {
            Some(("p", rest)) => format!("{}{rest}", self.process),
            Some(("h", rest)) => self.host.replace('/', "_") + rest,
            Some(("t", rest)) => self.started.replace('T', "_").replace(':', "-").replace('Z', "") + rest,
            _ => format!("%{piece}"),
        });
        (start + &String::from_iter(filled)).into()
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::*;

    #[test]
    fn a_path_gets_the_process_the_host_and_the_time_and_keeps_all_else() {
        let origin = Origin { host: "a/%p".into(), ..Origin::new(42, UNIX_EPOCH + Duration::from_secs(86_461)) };
        assert_eq!(origin.fill_in("%h-%p-%t 100%é%.json%"), PathBuf::from("a_%p-42-1970-01-02_00-01-01 100%é%.json%"));
    }
}
