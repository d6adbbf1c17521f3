//! Lets a kernel survive a fault on memory that has gone, such as the end of a truncated file.
//!
//! HotSpot handles such a fault only in its own code. This handler goes in front of HotSpot's, once the first kernel needs
//! it, and passes on every signal but those from the kernels that it knows.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::{mem, ptr};

const SIGNALS: [c_int; 2] = [libc::SIGBUS, libc::SIGSEGV];
const PAGE_BITS: u32 = 12;
const LENGTH_BITS: u32 = 24;

/// Each is 0, or a kernel's first page and its length in one word, which the handler can read without a lock.
static KERNELS: [AtomicU64; 4096] = [const { AtomicU64::new(0) }; 4096];
static USED: AtomicUsize = AtomicUsize::new(0);

/// The handlers that were there before, for each of `SIGNALS`.
static PREVIOUS: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// While it lives, a thread that faults in some code goes on at its end.
pub struct Recovery(&'static AtomicU64);

impl Recovery {
    /// `code` starts on a page. `None` if the process has no handlers to pass other faults to.
    pub(crate) fn new(code: Range<usize>) -> Option<Recovery> {
        static IS_INSTALLED: OnceLock<bool> = OnceLock::new();
        (*IS_INSTALLED.get_or_init(|| (0..SIGNALS.len()).all(install)) && code.len() >> LENGTH_BITS == 0)
            .then_some(())?;
        let word = (code.start >> PAGE_BITS << LENGTH_BITS | code.len()) as u64;
        let claim = |slot: &AtomicU64| slot.compare_exchange(0, word, Ordering::SeqCst, Ordering::SeqCst).is_ok();
        let position = KERNELS.iter().position(claim)?;
        USED.fetch_max(position + 1, Ordering::SeqCst);
        Some(Recovery(&KERNELS[position]))
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        self.0.store(0, Ordering::SeqCst);
    }
}

fn install(position: usize) -> bool {
    // SAFETY: zeros are a valid action. The new one differs from the old only in its handler, which calls the old.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(SIGNALS[position], ptr::null(), &mut action);
        if action.sa_flags & libc::SA_SIGINFO == 0 || [libc::SIG_DFL, libc::SIG_IGN].contains(&action.sa_sigaction) {
            return false;
        }
        PREVIOUS[position].store(action.sa_sigaction, Ordering::SeqCst);
        action.sa_sigaction = recover as Handler as usize;
        libc::sigaction(SIGNALS[position], &action, ptr::null_mut()) == 0
    }
}

fn code_around(address: usize) -> Option<Range<usize>> {
    let mut known = KERNELS.iter().take(USED.load(Ordering::SeqCst)).map(|slot| {
        let word = slot.load(Ordering::SeqCst) as usize;
        let start = word >> LENGTH_BITS << PAGE_BITS;
        start..start + word % (1 << LENGTH_BITS)
    });
    known.find(|code| code.contains(&address))
}

unsafe extern "C" fn recover(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes valid pointers, and `install` has stored a handler of this type for the signal.
    unsafe {
        let registers = &raw mut (*context.cast::<libc::ucontext_t>()).uc_mcontext;
        #[cfg(target_arch = "x86_64")]
        let counter = (&raw mut (*registers).gregs[libc::REG_RIP as usize]).cast::<usize>();
        #[cfg(target_arch = "aarch64")]
        let counter = (&raw mut (*registers).pc).cast::<usize>();
        // A signal that somebody sent has no positive code.
        match code_around(*counter).filter(|_| (*info).si_code > 0) {
            Some(code) => *counter = code.end,
            None => {
                let previous = PREVIOUS[usize::from(signal == SIGNALS[1])].load(Ordering::SeqCst);
                mem::transmute::<usize, Handler>(previous)(signal, info, context);
            }
        }
    }
}
