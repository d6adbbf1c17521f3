//! Classes read from disk, in place of a running JVM's.

mod jar;
mod program;
mod sources;

pub use program::OfflineProgram;
pub use sources::{ClassFiles, read_neighbours, read_path};
