//! Answers questions about HotSpot's JIT by running a `java` command.
//!
//! A [`Lab`] starts the JVMs. [`intrinsics`] and [`compare`] time them; [`inlining`] and [`loops`] read their
//! compilation logs.

pub mod compare;
pub mod inlining;
pub mod intrinsics;
mod lab;
mod log;
pub mod loops;
mod measure;
mod pattern;
mod secrets;

pub use lab::{Agent, JavaCommand, Jvm, Lab, ProgramFailure, shell_words};
pub use measure::{Metric, Timing};
pub use pattern::MethodPattern;
