//! When retired stubs get another try.
//!
//! Each try makes HotSpot recompile the loop's callers twice, and it stops compiling a method after 400 times
//! (`PerMethodRecompilationCutoff`). So all loops try at the same moments, and the moments grow apart.

use std::iter::successors;
use std::time::Duration;

/// The first epoch after `elapsed`: 1, 2 and 3 seconds, and then half as much again each time.
pub fn next_after(elapsed: Duration) -> Duration {
    let second = Duration::from_secs(1);
    successors(Some(second), |&epoch| epoch.checked_add(second.max(epoch / 2)))
        .find(|&epoch| epoch > elapsed)
        .unwrap_or(Duration::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn epochs() -> impl Iterator<Item = Duration> {
        successors(Some(next_after(Duration::ZERO)), |&epoch| Some(next_after(epoch)))
    }

    #[test]
    fn the_first_tries_come_soon() {
        assert_eq!(Vec::from_iter(epochs().take(5).map(|epoch| epoch.as_millis())), [1000, 2000, 3000, 4500, 6750]);
    }

    #[test]
    fn ten_years_stay_far_below_the_recompilation_cutoff() {
        let ten_years = Duration::from_secs(10 * 365 * 24 * 3600);
        assert!(epochs().take_while(|&epoch| epoch < ten_years).count() < 50);
    }
}
