//! The time of the last minute, in which a change shows that the time since the start would hide.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::time::{Duration, Instant};

const WINDOW: Duration = Duration::from_secs(60);
const SLICE: Duration = Duration::from_secs(2);

/// Milliseconds: all of them, and those with a stub.
pub type Millis = [u64; 2];

pub struct Recent<Id> {
    /// By their starts, the oldest first. `None` has the time outside loops.
    slices: VecDeque<(Instant, HashMap<Option<Id>, Millis>)>,
}

impl<Id> Default for Recent<Id> {
    fn default() -> Self {
        Self { slices: VecDeque::new() }
    }
}

fn add(sum: &mut Millis, [all, with_stub]: Millis) {
    *sum = [sum[0] + all, sum[1] + with_stub];
}

impl<Id: Copy + Eq + Hash> Recent<Id> {
    pub fn add(&mut self, now: Instant, of: Option<Id>, millis: Millis) {
        if self.slices.back().is_none_or(|(start, _)| now >= *start + SLICE) {
            self.slices.retain(|(start, _)| now < *start + WINDOW);
            self.slices.push_back((now, HashMap::new()));
        }
        self.slices.back_mut().into_iter().for_each(|(_, slice)| add(slice.entry(of).or_default(), millis));
    }

    pub fn sums(&self, now: Instant) -> HashMap<Option<Id>, Millis> {
        let mut sums = HashMap::new();
        for (&of, &millis) in self.slices.iter().filter(|(start, _)| now < *start + WINDOW).flat_map(|it| &it.1) {
            add(sums.entry(of).or_default(), millis);
        }
        sums
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_minute_counts_whether_or_not_the_program_has_run_since() {
        let (start, mut recent) = (Instant::now(), Recent::default());
        let at = |seconds| start + Duration::from_secs(seconds);
        (0..1000).for_each(|second| recent.add(at(second), Some(second < 970), [10, 1]));
        assert_eq!(recent.sums(at(999)), HashMap::from([(Some(true), [300, 30]), (Some(false), [300, 30])]));
        assert_eq!(recent.sums(at(1040)), HashMap::from([(Some(false), [180, 18])]));
        assert!(recent.slices.len() <= 31);
    }
}
