//! MXCSR or FPCR, the register that says how a thread rounds and whether it flushes subnormal numbers to zero.
//!
//! A library built with `-Ofast` changes it on the thread that loads the library, and new threads inherit it.
#![allow(unsafe_code)]

use std::arch::asm;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode(pub(crate) u32);

#[cfg(target_arch = "x86_64")]
impl FloatMode {
    /// What both Java and Rust assume: round to nearest, keep subnormal numbers, and trap on nothing.
    pub const STANDARD: Self = Self(0x1f80);

    /// The other bits only record what has happened.
    pub(crate) const CONTROL_BITS: u32 = 0xffc0;

    pub fn current() -> Self {
        let mut bits = 0u32;
        // SAFETY: this writes the four bytes of `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        Self(bits & Self::CONTROL_BITS)
    }

    /// Makes it the mode of the calling thread.
    pub fn enter(self) {
        // SAFETY: the mode is the standard one, or one that the program has run in.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const self.0, options(nostack, readonly)) };
    }
}

#[cfg(target_arch = "aarch64")]
impl FloatMode {
    /// What both Java and Rust assume: round to nearest, keep subnormal numbers and NaNs, and trap on nothing.
    pub const STANDARD: Self = Self(0);

    pub fn current() -> Self {
        let bits: u64;
        // SAFETY: this only reads the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nomem, nostack, preserves_flags)) };
        Self(bits as u32)
    }

    /// Makes it the mode of the calling thread.
    pub fn enter(self) {
        // SAFETY: the mode is the standard one, or one that the program has run in.
        unsafe { asm!("msr fpcr, {}", in(reg) u64::from(self.0), options(nomem, nostack)) };
    }
}

impl FloatMode {
    /// Runs foreign code, and undoes what that does to the thread's mode.
    pub fn kept<T>(foreign: impl FnOnce() -> T) -> T {
        let before = Self::current();
        let result = foreign();
        before.enter();
        result
    }
}
