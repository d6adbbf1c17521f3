//! Classes read from disk, in place of a running JVM's.

mod class_files;
mod jar;
mod jdk;
mod sources;

pub use class_files::ClassFiles;
pub use jdk::{read_jdk, usual_jdk};
pub use sources::{read_neighbours, read_path, read_some};
