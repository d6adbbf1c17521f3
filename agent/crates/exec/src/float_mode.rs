//! MXCSR, the register that says how a thread rounds and whether it flushes subnormal numbers to zero.
//!
//! A library built with `-Ofast` changes it on the thread that loads the library, and new threads inherit it.
#![allow(unsafe_code)]

use std::arch::asm;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode(pub(crate) u32);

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

    /// Runs foreign code, and undoes what that does to the thread's mode.
    pub fn kept<T>(foreign: impl FnOnce() -> T) -> T {
        let before = Self::current();
        let result = foreign();
        before.enter();
        result
    }
}
