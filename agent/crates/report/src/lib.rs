//! The stored formats: the agent's report on one run of a JVM, and the result of an experiment.
//!
//! A stored report must open in every later release. So fields are only ever added, every field has a default,
//! and fields that a reader does not know are ignored.

pub mod destination;
pub mod experiment;
mod file;
mod format;
mod merge;
mod origin;
mod summary;
mod text;

pub use file::{Document, Error};
pub use format::{FORMAT_VERSION, Intrinsic, Loop, Profile, Report, Status};
pub use origin::Origin;
pub use text::printable;

/// Every JVM adds the flags in this environment variable to its own.
pub const TOOL_OPTIONS: &str = "JAVA_TOOL_OPTIONS";
/// `hotstub run` sets this variable to what the agent is to put in [`TOOL_OPTIONS`], once its own JVM has read that.
pub const FOR_CHILDREN: &str = "HOTSTUB_TOOL_OPTIONS_FOR_CHILDREN";
