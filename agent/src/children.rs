//! Passes the agent on to the JVMs that this one starts, if `hotstub run` asks for that.
#![allow(unsafe_code)]

use std::env;

use hotstub_report::{FOR_CHILDREN, TOOL_OPTIONS};

/// # Safety
/// No other thread uses the environment, as holds while the `java` launcher's JVM loads its agents.
pub unsafe fn pass_agent_on() {
    if let Some(flags) = env::var_os(FOR_CHILDREN) {
        // SAFETY: the caller's.
        unsafe {
            env::set_var(TOOL_OPTIONS, flags);
            env::remove_var(FOR_CHILDREN);
        }
    }
}
