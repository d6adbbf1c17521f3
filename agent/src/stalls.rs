//! Takes out of a trip's time what its thread spent waiting: for a core, or for the collector.

use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

/// Reading a thread's processor time is a system call, so it is done no more often than this, and only trips that
/// are longer than this are checked.
const INTERVAL: Duration = Duration::from_micros(100);

/// A trip that did less work than this is lost in the cost of being put aside.
const SHORTEST_TO_CORRECT: f64 = 1e6;

/// Of this thread, which often waits for a core while the JIT compilers are busy.
pub fn processor_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

#[derive(Default)]
pub struct Stalls(Option<(ThreadId, Instant, Duration)>);

impl Stalls {
    pub fn trip_begins(&mut self, now: Instant) {
        let this = thread::current().id();
        if self.0.is_none_or(|(thread, at, _)| thread != this || now > at + INTERVAL) {
            self.0 = Some((this, now, processor_time()));
        }
    }

    /// `None` if the trip is better left out.
    pub fn without_stalls(&self, nanos: f64, now: Instant) -> Option<f64> {
        if nanos < INTERVAL.as_nanos() as f64 {
            return Some(nanos);
        }
        let (_, at, before) = self.0.filter(|&(thread, ..)| thread == thread::current().id())?;
        let stalled = (now - at).saturating_sub(processor_time().saturating_sub(before)).as_nanos() as f64;
        let worked = nanos - stalled;
        (stalled < worked / 4.0 || worked > SHORTEST_TO_CORRECT).then_some(worked)
    }
}
