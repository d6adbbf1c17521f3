//! Answers questions about HotSpot's JIT by running a `java` command.
//!
//! A [`Runner`] starts the JVMs. [`intrinsics`] and [`compare`] time them; [`inlining`] and [`loops`] read their
//! compilation logs.

mod bytecode;
pub mod compare;
pub mod inlining;
pub mod intrinsics;
mod log;
pub mod loops;
mod measure;
mod pattern;
mod runner;
mod secrets;

pub use measure::{Metric, Timing};
pub use pattern::MethodPattern;
pub use runner::{Agent, JavaCommand, Jvm, ProgramFailure, Runner, shell_words};
