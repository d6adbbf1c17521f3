//! rustc -O --edition 2024 --crate-type cdylib scramble.rs

use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

/// As in hotstub.h. Only a library that declines calls needs it.
#[repr(C)]
pub struct HotstubHost {
    abi_version: u32,
    decline: extern "C" fn(),
}

/// The agent sets this before the first call.
#[unsafe(export_name = "hotstub_host")]
pub static HOST: AtomicPtr<HotstubHost> = AtomicPtr::new(ptr::null_mut());

/// # Safety
/// The agent must be the caller, and so `data` points to `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scramble(data: *mut u8, length: i32, seed: i32) {
    if seed == 0 {
        // SAFETY: the agent has set the pointer.
        return unsafe { ((*HOST.load(Ordering::Relaxed)).decline)() };
    }
    let mut state = seed as u32;
    for index in 0..length as usize {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        // SAFETY: the index is below the length.
        unsafe { *data.add(index) ^= (state >> 24) as u8 };
    }
}
