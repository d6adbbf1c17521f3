//! Classes read from disk, in place of a running JVM's.

mod jar;
mod sources;

pub use sources::{ClassFiles, read_neighbours, read_path};
