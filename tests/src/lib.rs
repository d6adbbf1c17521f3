//! Support for tests that run the built agent in real JVMs. A failure to set a test up is a panic.

pub mod differential;
pub mod generator;
pub mod jvm;
pub mod project;
pub mod signatures;
pub mod tally;
