//! What users' libraries see of the agent. `include/hotstub.h` is generated from this file.

/// The version of this interface. A later one only adds fields to the end of `HotstubHost`.
pub const HOTSTUB_ABI_VERSION: u32 = 1;

/// What `hotstub_host` points to.
#[repr(C)]
pub struct HotstubHost {
    /// The agent's `HOTSTUB_ABI_VERSION`.
    pub abi_version: u32,
    /// Declines the call that the calling thread is in.
    pub decline: extern "C" fn(),
}
