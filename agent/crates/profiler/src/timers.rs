//! A timer on a thread's time in user mode, and the handler of its signal.
//!
//! Such a timer expires only at a tick of the kernel that finds its thread outside the kernel, so the signal never
//! interrupts a system call. It needs no privilege, and profilers use other signals.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::mem::zeroed;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
use std::{io, slice};

use crossbeam_queue::ArrayQueue;

/// Enough for a dozen compiled frames.
const STACK_WORDS: usize = 256;

/// A kernel's frame of so many bytes would leave no room for its callers, so the words are taken from its end.
const LARGE_FRAMES: Range<usize> = 256..64 * 1024;

/// The general ones, which come first in a signal's context.
const REGISTERS: usize = 16;

/// Further samples are dropped until these have been taken.
const QUEUE_LENGTH: usize = 256;

/// The JDK wakes blocked threads with `SIGRTMAX - 2`, and libraries tend to count up from `SIGRTMIN`.
const RESERVED_SIGNALS: c_int = 5;

/// No more than a tick, so each tick in user mode gives a sample. Overruns say how long the tick was.
const PERIOD_NANOS: i64 = 1_000_000;

/// A thread at one moment.
#[derive(Clone)]
pub struct Snapshot {
    /// The processor time that it stands for.
    pub millis: u32,
    /// How many times objects had been moved before.
    pub collections: usize,
    pub pc: usize,
    pub sp: usize,
    pub fp: usize,
    pub registers: [usize; REGISTERS],
    /// From `sp` upwards, or zeros if they cannot be read.
    pub stack: [usize; STACK_WORDS],
}

impl Snapshot {
    pub fn new(millis: u32, [pc, sp, fp]: [usize; 3], words: &[usize]) -> Self {
        let mut stack = [0; STACK_WORDS];
        let length = words.len().min(STACK_WORDS);
        stack[..length].copy_from_slice(&words[..length]);
        Self { millis, collections: 0, pc, sp, fp, registers: [0; REGISTERS], stack }
    }

    /// Where the calls on the chain of frame pointers return to, as far as the stack was copied.
    pub fn return_addresses(&self) -> impl Iterator<Item = usize> {
        self.frame_pointers().filter_map(|fp| self.word_at(fp.checked_add(size_of::<usize>())?))
    }

    pub(crate) fn frame_pointers(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.fp), |&fp| self.word_at(fp).filter(|&outer| outer > fp))
    }

    pub(crate) fn word_at(&self, address: usize) -> Option<usize> {
        self.stack.get(address.checked_sub(self.sp)? / size_of::<usize>()).copied()
    }
}

pub struct Timers {
    signal: c_int,
    snapshots: ArrayQueue<Box<Snapshot>>,
    /// The handler fills these in place, since a thread's stack for signals may have no room for one.
    blanks: ArrayQueue<Box<Snapshot>>,
    /// The handler's use of a queue may wait for a reader to finish, and that may be the thread that it interrupted.
    readers: AtomicUsize,
    collections: AtomicUsize,
    /// Where HotSpot's own generated code is, once that is known.
    pub code_cache: OnceLock<Range<usize>>,
}

static TIMERS: OnceLock<Timers> = OnceLock::new();

/// Samples one thread until it is dropped. It holds one of the signals that a user may have pending.
pub(crate) struct Timer(libc::timer_t);

// SAFETY: a timer belongs to the process, and any thread may delete it.
unsafe impl Send for Timer {}

/// The kernel's id of a thread of this process.
pub type ThreadId = i32;

impl Timers {
    /// Takes a real-time signal that nothing else handles.
    pub fn install() -> io::Result<&'static Self> {
        if let Some(timers) = TIMERS.get() {
            return Ok(timers);
        }
        // SAFETY: a zeroed `sigaction` is valid, and the handler has the signature that `SA_SIGINFO` asks for.
        unsafe {
            let is_free = |&signal: &c_int| {
                let mut old: libc::sigaction = zeroed();
                libc::sigaction(signal, null_mut(), &mut old) == 0 && old.sa_sigaction == libc::SIG_DFL
            };
            let signal = (libc::SIGRTMIN()..=libc::SIGRTMAX() - RESERVED_SIGNALS).rev().find(is_free);
            let signal = signal.ok_or_else(|| io::Error::other("every real-time signal is taken"))?;
            let timers = TIMERS.get_or_init(|| Self {
                signal,
                snapshots: ArrayQueue::new(QUEUE_LENGTH),
                blanks: ArrayQueue::new(QUEUE_LENGTH),
                readers: AtomicUsize::new(0),
                collections: AtomicUsize::new(0),
                code_cache: OnceLock::new(),
            });
            while timers.blanks.push(Box::new(Snapshot::new(0, [0; 3], &[]))).is_ok() {}
            let mut action: libc::sigaction = zeroed();
            action.sa_sigaction = on_tick as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            // A thread may be on a stack too small for a handler, as Go's are.
            action.sa_flags |= libc::SA_ONSTACK;
            // Another handler that stopped the thread here would keep the queue's reader waiting.
            libc::sigfillset(&mut action.sa_mask);
            check(libc::sigaction(timers.signal, &action, null_mut()))?;
            Ok(timers)
        }
    }

    pub(crate) fn start(&self, thread: ThreadId) -> io::Result<Timer> {
        // SAFETY: zeroed structures are valid here, and each call gets pointers to live values of its types.
        unsafe {
            let mut event: libc::sigevent = zeroed();
            event.sigev_notify = libc::SIGEV_THREAD_ID;
            event.sigev_signo = self.signal;
            event.sigev_notify_thread_id = thread;
            let mut timer = null_mut();
            check(libc::timer_create(user_time_clock(thread), &mut event, &mut timer))?;
            let (timer, period) = (Timer(timer), libc::timespec { tv_sec: 0, tv_nsec: PERIOD_NANOS });
            let repeating = libc::itimerspec { it_interval: period, it_value: period };
            check(libc::timer_settime(timer.0, 0, &repeating, null_mut())).map(|()| timer)
        }
    }

    pub fn note_collection(&self) {
        self.collections.fetch_add(1, SeqCst);
    }

    pub fn waiting(&self) -> usize {
        self.snapshots.len()
    }

    pub fn take(&self) -> Option<Snapshot> {
        self.readers.fetch_add(1, SeqCst);
        let oldest = self.snapshots.pop().map(|filled| {
            let copy = Snapshot::clone(&filled);
            let _ = self.blanks.push(filled);
            copy
        });
        self.readers.fetch_sub(1, SeqCst);
        oldest
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        // SAFETY: the timer is this value's own.
        unsafe { libc::timer_delete(self.0) };
    }
}

/// Linux's `MAKE_THREAD_CPUCLOCK(thread, CPUCLOCK_VIRT)`.
fn user_time_clock(thread: c_int) -> libc::clockid_t {
    const PER_THREAD: c_int = 4;
    const USER_TIME: c_int = 1;
    !thread << 3 | PER_THREAD | USER_TIME
}

pub fn this_thread() -> ThreadId {
    // SAFETY: the call has no arguments and cannot fail.
    unsafe { libc::syscall(libc::SYS_gettid) as ThreadId }
}

/// `None` once the thread has ended.
pub(crate) fn user_time(thread: ThreadId) -> Option<Duration> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` outlives the call.
    check(unsafe { libc::clock_gettime(user_time_clock(thread), &mut time) }).ok()?;
    Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// Linux copies a new signal mask in before it looks at what to do with it, so an invalid request tells whether an
/// address can be read, and changes nothing.
fn is_readable(address: usize) -> bool {
    const INVALID: c_int = -1;
    // SAFETY: the kernel checks the address, and `errno` is this thread's own.
    unsafe {
        let errno = libc::__errno_location();
        let before = errno.read();
        libc::syscall(libc::SYS_rt_sigprocmask, INVALID, address, 0, size_of::<u64>());
        errno.replace(before) == libc::EINVAL
    }
}

fn check(status: c_int) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// The start of `siginfo_t` as a timer fills it.
#[repr(C)]
struct TimerSignal {
    number: c_int,
    error: c_int,
    code: c_int,
    padding: c_int,
    timer: c_int,
    overruns: c_int,
}

/// Takes no lock and leaves `errno` as it is.
unsafe extern "C" fn on_tick(_: c_int, signal: &TimerSignal, context: *const c_void) {
    let Some(timers) = TIMERS.get().filter(|timers| signal.code == libc::SI_TIMER && timers.readers.load(SeqCst) == 0)
    else {
        return;
    };
    let Some(mut snapshot) = timers.blanks.pop() else { return };
    // SAFETY: the kernel passes a `ucontext_t`. The words lie in the two pages that were just found readable, which hold
    // this thread's frames, or else its descriptor or the process's environment.
    unsafe {
        let registers = &(*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs;
        let [pc, sp, fp] = [libc::REG_RIP, libc::REG_RSP, libc::REG_RBP].map(|it| registers[it as usize] as usize);
        let is_native = timers.code_cache.get().is_some_and(|cache| !cache.contains(&pc));
        let sp = if is_native && LARGE_FRAMES.contains(&fp.wrapping_sub(sp)) { fp } else { sp };
        let last = sp.wrapping_add((STACK_WORDS - 1) * size_of::<usize>());
        let has_stack = sp.is_multiple_of(size_of::<usize>()) && sp != 0 && is_readable(sp) && is_readable(last);
        if has_stack {
            snapshot.stack.copy_from_slice(slice::from_raw_parts(sp as *const usize, STACK_WORDS));
        } else {
            snapshot.stack.fill(0);
        }
        (snapshot.pc, snapshot.sp, snapshot.fp) = (pc, sp, fp);
        snapshot.registers = std::array::from_fn(|index| registers[index] as usize);
    }
    (snapshot.millis, snapshot.collections) = (1 + signal.overruns.max(0) as u32, timers.collections.load(SeqCst));
    // Both queues have room for all snapshots, so this frees none.
    let _ = timers.snapshots.push(snapshot);
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    #[test]
    fn the_handler_runs_on_a_threads_stack_for_signals() {
        // SAFETY: a zeroed `sigaction` is valid, and the call only fills it.
        let action = unsafe {
            let mut action: libc::sigaction = zeroed();
            libc::sigaction(Timers::install().unwrap().signal, null_mut(), &mut action);
            action
        };
        assert_ne!(action.sa_flags & libc::SA_ONSTACK, 0);
    }

    #[test]
    fn a_page_without_access_is_not_readable() {
        // SAFETY: the mapping is new, and nothing touches it.
        let page =
            unsafe { libc::mmap(null_mut(), 1, libc::PROT_NONE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0) };
        assert!(!is_readable(page.addr()) && is_readable((&raw const page).addr()));
    }

    #[test]
    fn a_thread_is_sampled_with_its_stack_and_its_sleeps_are_not_interrupted() {
        const MARK: usize = 0x5eed_5eed_5eed;
        let timers = Timers::install().unwrap();
        let _timer = timers.start(this_thread()).unwrap();
        let mut marked = 0;
        while marked < 25 {
            let mark = [MARK];
            let mut turns = 0;
            while turns < 20_000 {
                turns += usize::from(black_box(&mark)[0] == MARK);
            }
            let nap = libc::timespec { tv_sec: 0, tv_nsec: 1000 };
            // SAFETY: `nap` outlives the call.
            assert_eq!(unsafe { libc::nanosleep(&nap, null_mut()) }, 0);
            marked += usize::from(timers.take().is_some_and(|it| it.millis >= 1 && it.stack.contains(&MARK)));
        }
    }
}
