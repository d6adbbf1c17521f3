//! Says which loop was running when a kernel faults or the emulator panics, since that ends the run.

use std::cell::Cell;
use std::io::{Cursor, Write};

thread_local! {
    static FAMILY: Cell<Option<(u64, u64)>> = const { Cell::new(None) };
}

/// For the rest of this thread's work, or until the next call.
pub fn blame(seed: u64, family: u64) {
    FAMILY.set(Some((seed, family)));
}

pub fn report_faults() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        FAMILY.get().inspect(|(seed, family)| eprintln!("a panic; see it with --seed {seed} --family {family}"));
        usual(panic);
    }));
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE] {
        // SAFETY: zeros are a valid action, and the handler allocates nothing and takes no lock.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = report as *const () as usize;
            action.sa_flags = libc::SA_RESETHAND | libc::SA_ONSTACK;
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}

/// Returning repeats the fault, which then has its default effect.
extern "C" fn report(signal: i32) {
    let Some((seed, family)) = FAMILY.get() else { return };
    let mut line = Cursor::new([0; 160]);
    let _ = writeln!(line, "signal {signal}; see it with --seed {seed} --family {family}");
    // SAFETY: that many bytes of the line were just written.
    unsafe { libc::write(libc::STDERR_FILENO, line.get_ref().as_ptr().cast(), line.position() as usize) };
}
