//! Notices that a loop without a stub has begun to do something else.
//!
//! Nothing counts in such a loop, but longer trips or plainer data move its time to other instructions, or raise its
//! share of the program's.

use std::collections::{HashMap, HashSet};

/// Samples in a window.
const WINDOW: u32 = 48;

/// Instructions count together within this many bytes.
const GRAIN: usize = 32;

/// The factor by which a share must have grown to be new, and the part of a window that must be new.
const GROWTH: f64 = 3.0;
const NEW_PART: f64 = 0.4;

#[derive(Default)]
struct Window {
    samples: u32,
    by_address: HashMap<usize, u32>,
    program_millis: u64,
}

impl Window {
    fn part_at(&self, address: usize) -> f64 {
        f64::from(self.by_address.get(&address).copied().unwrap_or(0)) / f64::from(self.samples)
    }

    fn differs_from(&self, usual: &Self) -> bool {
        let rate = |window: &Self| f64::from(window.samples) / window.program_millis as f64;
        let new_part = |&address: &usize| (self.part_at(address) - GROWTH * usual.part_at(address)).max(0.0);
        rate(self) > GROWTH * rate(usual) || self.by_address.keys().map(new_part).sum::<f64>() > NEW_PART
    }
}

#[derive(Default)]
pub struct Footprint {
    /// The starts of the compiled methods that it has been seen in.
    methods: HashSet<usize>,
    window_start: u64,
    usual: Window,
    current: Window,
    has_changed: bool,
}

impl Footprint {
    /// `program_millis` is the processor time of all Java threads so far.
    pub fn add(&mut self, method_start: usize, pc: usize, program_millis: u64) {
        // A recompilation moves every instruction, and says nothing about the data.
        if self.methods.insert(method_start) {
            (self.usual, self.current, self.window_start) = (Window::default(), Window::default(), program_millis);
        }
        self.current.samples += 1;
        *self.current.by_address.entry(pc / GRAIN).or_default() += 1;
        if self.current.samples < WINDOW {
            return;
        }
        let mut window = std::mem::take(&mut self.current);
        window.program_millis = program_millis - std::mem::replace(&mut self.window_start, program_millis);
        if self.usual.samples > 0 && window.differs_from(&self.usual) {
            self.has_changed = true;
            return;
        }
        self.usual.samples = self.usual.samples.saturating_add(window.samples);
        self.usual.program_millis += window.program_millis;
        for (address, samples) in window.by_address {
            let total = self.usual.by_address.entry(address).or_default();
            *total = total.saturating_add(samples);
        }
    }

    pub fn has_changed(&self) -> bool {
        self.has_changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each phase has 2,000 samples at random addresses of a range, so many milliseconds apart. A method has 1,000.
    fn changes(phases: &[(std::ops::Range<usize>, u64)]) -> bool {
        let (mut footprint, mut random, mut millis) = (Footprint::default(), fastrand::Rng::with_seed(1), 0);
        for (addresses, gap) in phases.iter().flat_map(|phase| std::iter::repeat_n(phase, 2000)) {
            millis += gap;
            footprint.add(addresses.start / 1000, random.usize(addresses.clone()), millis);
        }
        footprint.has_changed()
    }

    #[test]
    fn a_steady_loop_stays_asleep() {
        assert!(!changes(&[(0..64, 4)]) && !changes(&[(0..600, 40), (0..600, 30)]));
        assert!(!changes(&[(0..64, 4), (1000..1064, 4)]));
    }

    #[test]
    fn time_that_moves_within_the_loop_or_into_it_wakes_it() {
        assert!(changes(&[(0..600, 4), (64..128, 4)]));
        assert!(changes(&[(0..600, 40), (0..600, 8)]));
    }
}
