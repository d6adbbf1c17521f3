//! Rewrites of the loops inside a loop.

pub mod counting;
pub mod interior;
pub mod jam;
pub mod prune;
pub mod sums;
pub mod sweep;
pub mod uneven;
