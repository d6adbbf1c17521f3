//! The runs of one set of flags, and what they say against a baseline.

use std::collections::HashSet;
use std::time::Duration;

use hotstub_report::experiment::{Interval, Output};

use super::statistics;
use crate::runner::ProgramFailure;

/// A smaller difference is never a finding: two JVMs can differ by that much through the layout of their code alone.
const MARGIN: f64 = 1.02;

#[derive(Default)]
pub struct Arm {
    pub flags: Vec<String>,
    /// Lower is better.
    pub costs: Vec<f64>,
    pub digests: HashSet<u64>,
    pub quickest: Option<Duration>,
    /// Set once a run is stopped for taking too long.
    pub cut_off_after: Option<Duration>,
    pub failure: Option<ProgramFailure>,
}

impl Arm {
    pub fn new(flags: Vec<String>) -> Self {
        Self { flags, ..Self::default() }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.costs.extend(&other.costs);
        self.digests.extend(&other.digests);
        self.quickest = self.quickest.into_iter().chain(other.quickest).min();
    }

    pub fn output(&self, baseline: &Self) -> Output {
        if self.digests.is_empty() || baseline.costs.len() < 2 {
            Output::Unknown
        } else if baseline.digests.len() > 1 {
            Output::Varies
        } else if self.digests == baseline.digests {
            Output::Same
        } else {
            Output::Differs
        }
    }
}

/// A variant's cost over the baseline's.
#[derive(Debug, Clone, Copy, Default)]
pub struct Estimate {
    pub ratio: Option<f64>,
    pub interval: Option<Interval>,
    /// By what factor the baseline differs from itself. Two minima can agree by luck, so medians count too.
    noise: f64,
    pub runs: usize,
}

impl Estimate {
    /// `baseline` and `control` are the same command, and ran in turn with the variant.
    pub fn of(variant: &[f64], baseline: &[f64], control: &[f64]) -> Self {
        let both = [baseline, control].concat();
        let drift = |of: fn(&[f64]) -> Option<f64>| {
            of(control).zip(of(baseline)).map_or(f64::INFINITY, |(a, b)| (a / b).max(b / a))
        };
        Self {
            ratio: statistics::ratio(variant, &both),
            interval: statistics::interval(variant, &both),
            noise: drift(statistics::minimum).max(drift(statistics::median)),
            runs: variant.len(),
        }
    }

    pub fn is_slower(&self) -> bool {
        self.interval.is_some_and(|interval| interval.low > MARGIN * self.noise)
    }

    pub fn is_faster(&self) -> bool {
        self.interval.is_some_and(|interval| interval.high.recip() > MARGIN * self.noise)
    }

    /// Whether a difference is so clear that more runs would only cost time. Each look at the data is another
    /// chance to be fooled, so a small difference needs more runs than a large one.
    pub fn is_settled(&self) -> bool {
        let is_large = self.interval.is_some_and(|interval| interval.low > 1.5 || interval.high < 1.0 / 1.5);
        (self.is_slower() || self.is_faster()) && (is_large || self.runs >= 6)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_inside_the_controls_noise_is_no_finding() {
        let steady = Estimate::of(&[1.2; 5], &[1.0; 5], &[1.0; 5]);
        assert!(steady.is_slower() && !steady.is_faster());
        assert!(!Estimate::of(&[1.2; 5], &[1.0; 5], &[1.12; 5]).is_slower());
        assert!(!Estimate::of(&[1.01; 5], &[1.0; 5], &[1.0; 5]).is_slower());
        assert!(Estimate::of(&[0.5; 5], &[1.0; 5], &[1.1; 5]).is_faster());
    }

    #[test]
    fn equal_programs_are_hardly_ever_told_apart_despite_repeated_looks() {
        let mut random = fastrand::Rng::with_seed(3);
        let trials = 2000;
        let is_fooled = |_: &usize| {
            let mut arms = [const { Vec::new() }; 3];
            let mut estimate = Estimate::default();
            while estimate.runs < 10 && !estimate.is_settled() {
                arms.iter_mut().for_each(|arm| arm.push(1.0 + 0.25 * random.f64()));
                estimate = Estimate::of(&arms[0], &arms[1], &arms[2]);
            }
            estimate.is_slower() || estimate.is_faster()
        };
        let fooled = (0..trials).filter(is_fooled).count();
        assert!(fooled <= trials / 100, "{fooled}");
    }
}
