//! The agent's lines on stderr.

use std::fmt::Display;
use std::io::Write;

use hotstub_report::printable;

/// One write, so that lines from several threads do not mix. A closed stderr is not the program's problem.
pub fn line(message: impl Display) {
    let line = format!("hotstub: {}\n", printable(&message.to_string()));
    let _ = std::io::stderr().write_all(line.as_bytes());
}

/// The library has its own copy of the standard library, so this affects no other Rust code in the process.
pub fn report_panics_in_one_line() {
    std::panic::set_hook(Box::new(|panic| {
        line(format_args!("the program goes on after an internal fault: {}", panic.to_string().replace('\n', " ")));
    }));
}
