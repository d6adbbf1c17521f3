//! The `hotstub` executable, as a user calls it.

mod compare;
mod effects;
mod experiments;
mod explain;
mod header;
mod inlining;
mod intrinsics;
mod lab;
mod loops;
mod page;
mod run;
mod secrets;
mod stages;
mod support;
