//! The `hotstub` executable, as a user calls it.

mod effects;
mod explain;
mod run;
mod support;
