//! The JVMTI agent.
//!
//! On the program's threads, [`hooking`] puts hooks into classes as they load, timers take the samples of
//! [`time_shares`], and the [`judge`] times trips. All else, from heat to retirement, happens on the [`worker`]'s thread.
//! [`profiles`] and [`intrinsics`] serve the programs that use hotstub's Java library.

mod agent;
mod calls;
mod children;
mod error;
mod events;
mod exports;
mod findings;
mod hooking;
mod intrinsics;
mod jdk_policy;
mod judge;
mod live;
mod log;
mod loops;
mod mailbox;
mod perf_map;
mod preloaded;
mod profiles;
mod redefinitions;
mod reporting;
mod runtime;
mod support;
mod time_shares;
mod values;
mod worker;
