//! When retired stubs get another try.
//!
//! A try makes HotSpot recompile the loop's callers twice. They run slowly meanwhile, and after 400 times HotSpot
//! stops compiling them (`PerMethodRecompilationCutoff`). So all loops try at the same moments, which grow apart.

use std::time::Duration;

const SHORTEST_GAP: Duration = Duration::from_secs(1);

/// Larger methods take longer to recompile, and tend to have larger callers.
const GAP_PER_BYTE: Duration = Duration::from_millis(10);
const LONGEST_GAP_FOR_SIZE: Duration = Duration::from_secs(30);

/// The epoch after `last`, if the methods of the retired loops have `bytecode` bytes between them.
pub fn next(last: Duration, bytecode: u32) -> Duration {
    last + SHORTEST_GAP.max(last / 2).max((GAP_PER_BYTE * bytecode).min(LONGEST_GAP_FOR_SIZE))
}

#[cfg(test)]
mod tests {
    use std::iter::successors;

    use super::*;

    fn epochs(bytecode: u32) -> impl Iterator<Item = Duration> {
        successors(Some(Duration::ZERO), move |&last| Some(next(last, bytecode))).skip(1)
    }

    #[test]
    fn small_methods_are_tried_soon_and_large_ones_later() {
        let first_four = |bytecode| Vec::from_iter(epochs(bytecode).take(4).map(|epoch| epoch.as_millis()));
        assert_eq!(first_four(50), [1000, 2000, 3000, 4500]);
        assert_eq!(first_four(500), [5000, 10_000, 15_000, 22_500]);
        assert_eq!(first_four(1_000_000), [30_000, 60_000, 90_000, 135_000]);
    }

    #[test]
    fn ten_years_stay_far_below_the_recompilation_cutoff() {
        let ten_years = Duration::from_secs(10 * 365 * 24 * 3600);
        assert!(epochs(0).take_while(|&epoch| epoch < ten_years).count() < 50);
    }
}
