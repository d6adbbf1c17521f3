//! Notices that samples gather in one stretch of code, as they do in a hot loop, without knowing what code it is.

use std::collections::VecDeque;

/// The latest samples.
const REMEMBERED: usize = 256;

/// A cluster has this many samples within this many bytes, and one in so many of all.
const LEAST_SAMPLES: usize = 3;
const REACH: usize = 512;
const ONE_IN: usize = 25;

/// The address of each sample that counts.
#[derive(Default)]
pub struct Clusters(VecDeque<Option<usize>>);

impl Clusters {
    /// `None` is for a sample in code that is known. Returns whether this one completes a cluster.
    pub fn add(&mut self, pc: Option<usize>) -> bool {
        self.0.push_front(pc);
        self.0.truncate(REMEMBERED);
        let near = |pc: usize| self.0.iter().flatten().filter(|other| other.abs_diff(pc) <= REACH).count();
        pc.is_some_and(|pc| near(pc) >= LEAST_SAMPLES + self.0.len() / ONE_IN)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When a program clusters that has every `period`th sample in a loop, and the others all over.
    fn first_cluster(period: usize) -> Option<usize> {
        let mut clusters = Clusters::default();
        (1..5000).find(|&number| clusters.add(Some(if number % period == 0 { 64 } else { 4096 * (1 + number % 400) })))
    }

    #[test]
    fn a_hot_loop_shows_at_once_and_a_flat_profile_never() {
        assert_eq!([1, 10, 40].map(first_cluster), [Some(3), Some(40), None]);
    }
}
