//! The file in which `perf` looks up the names of generated code.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::ops::Range;
use std::os::unix::fs::OpenOptionsExt;

use hotstub_report::printable;
use parking_lot::Mutex;
use rustix::fs::OFlags;

use crate::log;

/// The lines that have been added.
#[derive(Default)]
pub struct PerfMap(Mutex<Vec<String>>);

impl PerfMap {
    pub fn add(&self, code: Range<usize>, name: &str) {
        let line = format!("{:x} {:x} {}\n", code.start, code.len(), printable(name));
        edit(|file| file.write_all(line.as_bytes()));
        self.0.lock().push(line);
    }

    /// The JVM empties the file when it writes its own methods there.
    pub fn restore(&self) {
        let lines = self.0.lock();
        let Some(first) = lines.first() else { return };
        edit(|file| {
            let mut present = Vec::new();
            file.read_to_end(&mut present)?;
            let is_whole = String::from_utf8_lossy(&present).contains(first);
            if is_whole { Ok(()) } else { file.write_all(lines.concat().as_bytes()) }
        });
    }
}

fn edit(change: impl FnOnce(&mut File) -> io::Result<()>) {
    // `perf` knows no other folder. Anyone can write there, so a link is not followed.
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let file = OpenOptions::new()
        .read(true)
        .append(true)
        .create(true)
        .custom_flags(OFlags::NOFOLLOW.bits() as i32)
        .open(&path);
    if let Err(error) = file.and_then(|mut file| change(&mut file)) {
        log::fault(format_args!("cannot write {path}: {error}"));
    }
}
