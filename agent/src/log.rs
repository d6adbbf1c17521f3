//! The agent's lines on stderr.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use hotstub_report::printable;
use parking_lot::Mutex;

/// One write, so that lines from several threads do not mix. A closed stderr is not the program's problem.
pub fn line(message: impl Display) {
    let line = format!("hotstub: {}\n", printable(&message.to_string()));
    let _ = std::io::stderr().write_all(line.as_bytes());
}

/// Prints each text only the first time.
pub fn once(message: String) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SAID.lock().insert(message.clone()) {
        line(message);
    }
}

/// A fault tends to strike every loop, so only the first is printed. The report has them all.
pub fn fault(message: impl Display) {
    static HAS_SPOKEN: AtomicBool = AtomicBool::new(false);
    if !HAS_SPOKEN.swap(true, Ordering::Relaxed) {
        line(message);
    }
}

/// The library has its own copy of the standard library, so this affects no other Rust code in the process.
pub fn report_panics_in_one_line() {
    std::panic::set_hook(Box::new(|panic| {
        fault(format_args!("the program goes on after an internal fault: {}", panic.to_string().replace('\n', " ")));
    }));
}

/// Lets tests of a debug build see what a panic costs.
pub fn panic_if_asked(stage: &str) {
    if cfg!(debug_assertions) && std::env::var_os("HOTSTUB_PANIC_IN").is_some_and(|asked| asked == stage) {
        panic!("a test asked for it in the {stage}");
    }
}
