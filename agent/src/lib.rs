//! The JVMTI agent.
//!
//! On the program's threads, [`hooking`] gives a few classes hooks as they load, timers take the samples of
//! [`time_shares`], and the judge times trips. All else, from screening to retirement, happens on the [`worker`]'s thread.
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
mod live;
mod log;
mod loops;
mod mailbox;
mod origin;
mod perf_map;
mod preloaded;
mod profiles;
mod recording;
mod redefinitions;
mod reporting;
mod routines;
mod runtime;
mod stalls;
mod support;
mod switch;
mod time_shares;
mod values;
mod worker;
