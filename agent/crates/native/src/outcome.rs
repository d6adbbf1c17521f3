//! How one 64-bit return value says either what the result is or that the call was declined.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

/// Means a declined call, unless [`take_was_result`] says that the function returned these very bits.
pub const DECLINED: i64 = 0x7ff4_d3c1_1e5e_7a9b;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Note {
    Nothing,
    Declined,
    WasResult,
}

thread_local! {
    static NOTE: Cell<Note> = const { Cell::new(Note::Nothing) };
}

/// Most programs never decline, and a thread-local costs a shared library as much as the rest of a call.
static EVER_DECLINED: AtomicBool = AtomicBool::new(false);

pub(crate) extern "C" fn decline() {
    if !EVER_DECLINED.load(Ordering::Relaxed) {
        EVER_DECLINED.store(true, Ordering::Relaxed);
    }
    NOTE.set(Note::Declined);
}

/// Every thunk ends by jumping here with its function's result.
pub(crate) extern "sysv64" fn finish(bits: i64) -> i64 {
    let declined = EVER_DECLINED.load(Ordering::Relaxed) && NOTE.replace(Note::Nothing) == Note::Declined;
    if declined { DECLINED } else { returning(bits) }
}

/// Passes on a result.
pub fn returning(bits: i64) -> i64 {
    if bits == DECLINED {
        NOTE.set(Note::WasResult);
    }
    bits
}

/// Must be asked once whenever a call has returned [`DECLINED`].
pub fn take_was_result() -> bool {
    NOTE.replace(Note::Nothing) == Note::WasResult
}
