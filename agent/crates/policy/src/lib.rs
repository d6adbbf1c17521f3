//! What the agent decides, apart from how it does it. Nothing here reads a clock or calls the JVM.
//!
//! The [`Policy`] takes [`Event`]s and says which loops to screen, to try and to retire. While a loop has a stub, its
//! [`Judge`] takes timed [`Trip`]s, and says how to run the next ones and what the stub gains.

mod candidate;
mod judge;
mod policy;
mod rounds;

pub use candidate::{Facts, State};
pub use judge::{Judge, Trip};
pub use policy::{Action, Event, Policy};
pub use rounds::{Baseline, Verdict, Way};

/// Processor time.
pub type Millis = f64;
