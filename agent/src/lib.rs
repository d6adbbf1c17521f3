//! The JVMTI agent.
//!
//! On the program's threads, [`hooking`] puts hooks into classes as they load and [`heat`] decides when a loop is hot.
//! All that follows, from sampling to retirement, happens on the one thread of the [`worker`].
//! [`profiles`] and [`intrinsics`] serve the programs that use hotstub's Java library.

mod agent;
mod calls;
mod children;
mod error;
mod exports;
mod heat;
mod hooking;
mod intrinsics;
mod live;
mod log;
mod loops;
mod perf_map;
mod preloaded;
mod profiles;
mod redefinitions;
mod reporting;
mod runtime;
mod support;
mod values;
mod weight;
mod worker;
