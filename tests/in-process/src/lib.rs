//! A differential test of the compiler that needs no JVM.
//!
//! `generator` writes and mutates loops in a small part of Java (`language`). Each becomes a class file (`bytecode`),
//! which the hook's scan and the compiler turn into a stub. `machine` runs the stub on drawn `inputs`, and `oracle`
//! runs as many iterations of the loop as it was written. Of the compiler, the oracle uses only the names of types.

mod bytecode;
mod campaign;
pub mod cases;
mod check;
mod draw;
#[cfg(test)]
mod found;
mod generator;
mod inputs;
mod jdk;
mod language;
mod machine;
mod oracle;
mod shrink;

pub use campaign::{Campaign, Failure, Tally};
