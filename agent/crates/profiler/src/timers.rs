//! A timer on each thread's time in user mode, and the handler of its signal.
//!
//! Such a timer expires only at a tick of the kernel that finds its thread outside the kernel, so the signal never
//! interrupts a system call. It needs no privilege, and profilers use other signals.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};
use std::mem::zeroed;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::{io, slice};

use crossbeam_queue::ArrayQueue;

/// Enough for a dozen compiled frames.
const STACK_WORDS: usize = 192;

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
    pub pc: usize,
    pub sp: usize,
    pub fp: usize,
    /// From `sp` upwards, and zero beyond the end of the stack.
    pub stack: [usize; STACK_WORDS],
}

impl Snapshot {
    pub fn new(millis: u32, [pc, sp, fp]: [usize; 3], words: &[usize]) -> Self {
        let mut stack = [0; STACK_WORDS];
        let length = words.len().min(STACK_WORDS);
        stack[..length].copy_from_slice(&words[..length]);
        Self { millis, pc, sp, fp, stack }
    }

    pub(crate) fn word_at(&self, address: usize) -> Option<usize> {
        self.stack.get(address.checked_sub(self.sp)? / size_of::<usize>()).copied()
    }
}

pub struct Timers {
    signal: c_int,
    snapshots: ArrayQueue<Snapshot>,
    /// A push into a full queue waits for a reader to finish, and that may be the thread that it interrupted.
    readers: AtomicUsize,
}

static TIMERS: OnceLock<Timers> = OnceLock::new();

struct Timer(libc::timer_t);

thread_local! {
    static TIMER: RefCell<Option<Timer>> = const { RefCell::new(None) };
    /// The handler gets its address with the signal, since a look-up of a thread-local may allocate.
    static STACK: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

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
                readers: AtomicUsize::new(0),
            });
            let mut action: libc::sigaction = zeroed();
            action.sa_sigaction = on_tick as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            // Another handler that stopped the thread here would keep the queue's reader waiting.
            libc::sigfillset(&mut action.sa_mask);
            check(libc::sigaction(timers.signal, &action, null_mut()))?;
            Ok(timers)
        }
    }

    /// Samples the calling thread until it ends.
    pub fn watch_this_thread(&self) -> io::Result<()> {
        if TIMER.with_borrow(Option::is_some) {
            return Ok(());
        }
        STACK.set(stack_bounds()?);
        // SAFETY: zeroed structures are valid here, and each call gets pointers to live values of its types.
        unsafe {
            let thread = libc::syscall(libc::SYS_gettid) as c_int;
            let mut event: libc::sigevent = zeroed();
            event.sigev_notify = libc::SIGEV_THREAD_ID;
            event.sigev_signo = self.signal;
            event.sigev_notify_thread_id = thread;
            event.sigev_value.sival_ptr = STACK.with(Cell::as_ptr).cast();
            let mut timer = null_mut();
            check(libc::timer_create(user_time_clock(thread), &mut event, &mut timer))?;
            TIMER.set(Some(Timer(timer)));
            let period = libc::timespec { tv_sec: 0, tv_nsec: PERIOD_NANOS };
            check(libc::timer_settime(
                timer,
                0,
                &libc::itimerspec { it_interval: period, it_value: period },
                null_mut(),
            ))
        }
    }

    pub fn waiting(&self) -> usize {
        self.snapshots.len()
    }

    pub fn take(&self) -> Option<Snapshot> {
        self.readers.fetch_add(1, SeqCst);
        let oldest = self.snapshots.pop();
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

fn stack_bounds() -> io::Result<(usize, usize)> {
    // SAFETY: the attributes are read and destroyed only after they have been filled.
    unsafe {
        let (mut attributes, mut low, mut size) = (zeroed(), null_mut(), 0);
        match libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) {
            0 => {}
            error => return Err(io::Error::from_raw_os_error(error)),
        }
        libc::pthread_attr_getstack(&attributes, &mut low, &mut size);
        libc::pthread_attr_destroy(&mut attributes);
        Ok((low as usize, low as usize + size))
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
    stack: *const (usize, usize),
}

/// Takes no lock and calls nothing that sets `errno`.
unsafe extern "C" fn on_tick(_: c_int, signal: &TimerSignal, context: *const c_void) {
    let Some(timers) = TIMERS.get().filter(|timers| signal.code == libc::SI_TIMER && timers.readers.load(SeqCst) == 0)
    else {
        return;
    };
    // SAFETY: the kernel passes a `ucontext_t`. The signal is from this thread's timer, so it points to this thread's
    // bounds, and a stack is mapped from its pointer up to its end.
    let snapshot = unsafe {
        let registers = &(*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs;
        let [pc, sp, fp] = [libc::REG_RIP, libc::REG_RSP, libc::REG_RBP].map(|it| registers[it as usize] as usize);
        let (low, high) = signal.stack.read();
        let words = if (low..high).contains(&sp) && sp.is_multiple_of(size_of::<usize>()) {
            slice::from_raw_parts(sp as *const usize, (high - sp) / size_of::<usize>())
        } else {
            &[]
        };
        Snapshot::new(1 + signal.overruns.max(0) as u32, [pc, sp, fp], words)
    };
    let _ = timers.snapshots.push(snapshot);
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    #[test]
    fn a_thread_is_sampled_with_its_stack_and_its_sleeps_are_not_interrupted() {
        const MARK: usize = 0x5eed_5eed_5eed;
        let timers = Timers::install().unwrap();
        timers.watch_this_thread().unwrap();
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
