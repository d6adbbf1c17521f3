//! The `hotstub` executable, as a user calls it.

mod compare;
mod effects;
mod experiments;
mod explain;
mod header;
mod inlining;
mod intrinsics;
mod loops;
mod merging;
mod neon;
mod page;
mod programs;
mod reasons;
mod run;
mod secrets;
mod stages;
mod stored;
mod support;
