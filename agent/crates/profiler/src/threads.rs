//! Which threads have a timer.
//!
//! Each timer holds one of the signals that a user may have pending (`RLIMIT_SIGPENDING`), and the JDK needs those to
//! wake blocked I/O, in every process of that user. So there are few timers, and the busy threads get them.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use crate::timers::{ThreadId, Timer, Timers, user_time};

/// A process takes at most one in so many of its user's pending signals, and none that would leave less than three
/// quarters free.
const OWN_PART: usize = 8;
const USERS_PART: usize = 4;

/// More threads than this are not busy at one time.
const TIMERS_PER_PROCESSOR: usize = 32;

/// Reviews are at least this far apart, and this many times as far as the last one took.
const REVIEW_GAP: (Duration, u32) = (Duration::from_millis(100), 500);

#[derive(Default)]
struct Watched {
    timer: Option<Timer>,
    /// At the last review.
    user_time: Duration,
}

pub struct Threads {
    timers: &'static Timers,
    watched: BTreeMap<ThreadId, Watched>,
    running_timers: usize,
    most_timers: usize,
    allowed_timers: usize,
    next_review: Instant,
    has_missed_a_busy_one: bool,
}

impl Threads {
    pub fn new(timers: &'static Timers) -> Self {
        let most_timers = TIMERS_PER_PROCESSOR * thread::available_parallelism().map_or(1, usize::from);
        Self {
            timers,
            watched: BTreeMap::new(),
            running_timers: 0,
            most_timers,
            allowed_timers: allowance(signal_quota(), 0).min(most_timers),
            next_review: Instant::now(),
            has_missed_a_busy_one: false,
        }
    }

    /// A new thread is likely to be busy, so it gets a timer if there is one to spare.
    pub fn add(&mut self, thread: ThreadId) {
        self.watched.entry(thread).or_default();
        self.give_timer(thread);
    }

    pub fn remove(&mut self, thread: ThreadId) {
        self.running_timers -= usize::from(self.watched.remove(&thread).is_some_and(|it| it.timer.is_some()));
    }

    pub fn has_missed_a_busy_one(&self) -> bool {
        self.has_missed_a_busy_one
    }

    /// Returns whether the thread has one.
    fn give_timer(&mut self, thread: ThreadId) -> bool {
        let Some(watched) = self.watched.get_mut(&thread) else { return false };
        if watched.timer.is_none() && self.running_timers < self.allowed_timers {
            watched.timer = self.timers.start(thread).ok();
            self.running_timers += usize::from(watched.timer.is_some());
        }
        watched.timer.is_some()
    }

    /// Moves the timers to the threads that have been busiest since the last review, if one is due.
    pub fn review(&mut self) {
        let start = Instant::now();
        if start < self.next_review {
            return;
        }
        self.allowed_timers = allowance(signal_quota(), self.running_timers).min(self.most_timers);
        let mut busy = Vec::new();
        self.watched.retain(|&thread, watched| {
            let Some(time) = user_time(thread) else { return false };
            let used = time.saturating_sub(std::mem::replace(&mut watched.user_time, time));
            busy.extend((!used.is_zero()).then_some((used, thread)));
            true
        });
        busy.sort_unstable_by(|one, other| other.cmp(one));
        let mut chosen = Vec::from_iter(busy.iter().map(|&(_, thread)| thread));
        self.has_missed_a_busy_one |= chosen.len() > self.allowed_timers;
        if self.watched.len() > self.allowed_timers {
            chosen.truncate(self.allowed_timers);
            self.watched.iter_mut().filter(|(thread, _)| !chosen.contains(thread)).for_each(|(_, it)| it.timer = None);
        } else {
            chosen = self.watched.keys().copied().collect();
        }
        self.running_timers = self.watched.values().filter(|it| it.timer.is_some()).count();
        for thread in chosen {
            self.has_missed_a_busy_one |= !self.give_timer(thread) && user_time(thread).is_some();
        }
        self.next_review = start + REVIEW_GAP.0.max(REVIEW_GAP.1 * start.elapsed());
    }
}

/// How many signals the user has pending, in all processes, and may have.
fn signal_quota() -> io::Result<(usize, usize)> {
    let status = fs::read("/proc/self/status")?;
    let status = String::from_utf8_lossy(&status);
    let counts = status.lines().find_map(|line| line.strip_prefix("SigQ:")?.trim().split_once('/'));
    counts.and_then(|(used, limit)| used.parse().ok().zip(limit.parse().ok())).ok_or(io::ErrorKind::InvalidData.into())
}

fn allowance(quota: io::Result<(usize, usize)>, own: usize) -> usize {
    let (used, limit) = quota.unwrap_or_else(|_| {
        let limit = rustix::process::getrlimit(rustix::process::Resource::Sigpending).current;
        (own, limit.map_or(usize::MAX, |limit| limit as usize))
    });
    (limit / OWN_PART).min((limit / USERS_PART).saturating_sub(used.saturating_sub(own)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_leaves_most_signals_free_also_beside_others() {
        let allowed = |used, own| allowance(Ok((used, 800)), own);
        assert_eq!(
            [allowed(0, 0), allowed(100, 100), allowed(150, 0), allowed(250, 100), allowed(700, 10)],
            [100, 100, 50, 50, 0]
        );
    }
}
