//! Checks that a thread really spends its time where a busy loop is.
//!
//! A hook knows how often its loop is entered and how long the data is, but not how much of it a trip covers. A parser
//! that skips one space in a long text looks like a loop that scans all of it.

use std::time::{Duration, Instant};

use hotstub_hook::INLINE_LIMIT;
use hotstub_jvm::{Env, Frame, Object};

const INTERVAL: Duration = Duration::from_millis(2);

const HITS: u32 = 15;

/// A look spins while the thread waits for a core, so a watch that finds nothing ends early. Each hit extends it, which
/// lets through a loop with about a fifth of the thread's time.
const FIRST_MISSES: u32 = 10;
const MISSES_PER_HIT: u32 = 4;

/// Ends the watch on a thread that is mostly waiting.
const MAX_LOOKS: u32 = 150;

/// `entered`, `refuel` and `at`.
const HOOK_FRAMES: usize = 3;

/// HotSpot's `MaxInlineLevel`, and the frames at both ends.
const MAX_INLINED: usize = 17;

/// Where a thread that is in the loop can be found. C2 leaves the safepoint polls out of counted loops, so the thread
/// may stop only in a caller that the loop is inlined in, or on its return to the first one that it is not.
struct Surroundings {
    methods: Vec<usize>,
    return_address: Option<Frame>,
}

impl Surroundings {
    /// From the stack at the loop's entry, with each method's size.
    fn of(stack: &[(Frame, u32)]) -> Self {
        let first_large = stack.iter().position(|&(_, size)| size > INLINE_LIMIT);
        let (inlined, callers) = stack.split_at(first_large.map_or(stack.len(), |position| position + 1));
        let methods = inlined.iter().map(|(frame, _)| frame.method).collect();
        Self { methods, return_address: callers.first().map(|&(frame, _)| frame) }
    }

    fn include(&self, top: Frame) -> bool {
        self.methods.contains(&top.method) || self.return_address == Some(top)
    }
}

pub struct Suspect {
    pub number: i32,
    pub since: Instant,
    thread: Object,
    surroundings: Surroundings,
    hits: u32,
    misses: u32,
    looks: u32,
}

impl Suspect {
    /// Must be called from the loop's hook.
    pub fn here(env: &Env, number: i32) -> hotstub_jvm::Result<Self> {
        let stack = env.own_frames(HOOK_FRAMES + MAX_INLINED)?;
        let surroundings = Surroundings::of(stack.get(HOOK_FRAMES..).unwrap_or_default());
        let (since, thread) = (Instant::now(), env.current_thread()?);
        Ok(Self { number, since, thread, surroundings, hits: 0, misses: 0, looks: 0 })
    }

    /// `None` if the thread was not running Java.
    fn count(&mut self, top: Option<Frame>) {
        self.looks += 1;
        match top.map(|top| self.surroundings.include(top)) {
            Some(true) => self.hits += 1,
            Some(false) => self.misses += 1,
            None => {}
        }
    }

    fn is_cleared(&self) -> bool {
        self.misses >= FIRST_MISSES + MISSES_PER_HIT * self.hits || self.looks >= MAX_LOOKS
    }
}

#[derive(Default)]
pub struct Lookout {
    suspects: Vec<Suspect>,
    last_look: Option<Instant>,
}

impl Lookout {
    pub fn watch(&mut self, suspect: Suspect) {
        self.last_look.get_or_insert(suspect.since);
        self.suspects.push(suspect);
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.last_look.filter(|_| !self.suspects.is_empty()).map(|last| last + INTERVAL)
    }

    /// Looks at the threads if that is due, and returns the suspects that have proved hot.
    pub fn look(&mut self, env: &Env) -> Vec<Suspect> {
        if self.deadline().is_none_or(|deadline| deadline > Instant::now()) {
            return Vec::new();
        }
        for on_one_thread in self.suspects.chunk_by_mut(|one, next| env.is_same(&one.thread, &next.thread)) {
            let top = env.running_frame(&on_one_thread[0].thread);
            on_one_thread.iter_mut().for_each(|suspect| suspect.count(top));
        }
        self.last_look = Some(Instant::now());
        let hot = self.suspects.extract_if(.., |suspect| suspect.hits >= HITS).collect();
        self.suspects.retain(|suspect| !suspect.is_cleared());
        hot
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_is_found_up_to_the_return_from_the_first_method_that_is_too_large_to_inline() {
        let stack = [(1, 40), (2, 900), (3, 20), (4, 20)].map(|(method, size)| (Frame { method, bci: 7 }, size));
        let found = [(1, 0), (2, 0), (3, 7), (3, 0), (4, 7), (5, 7)]
            .map(|(method, bci)| Surroundings::of(&stack).include(Frame { method, bci }));
        assert_eq!(found, [true, true, true, false, false, false]);
    }
}
