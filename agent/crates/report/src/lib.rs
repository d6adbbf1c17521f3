//! The report: what became of each hot loop in one run of a JVM.
//!
//! A stored report must open in every later release. So fields are only ever added, every field has a default,
//! and fields that a reader does not know are ignored.

mod file;
mod format;
mod text;

pub use file::Error;
pub use format::{FORMAT_VERSION, Loop, Report, Status};
pub use text::printable;
