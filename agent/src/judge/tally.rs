//! The timed trips of one way to run a loop.

/// A few trips that happen to be alike say little, so each tally starts with this much relative variance.
const PRIOR_VARIANCE: f64 = 0.08;

/// What a trip is taken to cost at least, once the clock's own time has been taken off.
const LEAST_NANOS: f64 = 1.0;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub trips: u32,
    pub nanos: f64,
    pub ran_stub: bool,
    squares: f64,
}

impl Tally {
    pub fn add(&mut self, nanos: f64) {
        self.trips += 1;
        self.nanos += nanos;
        self.squares += nanos * nanos;
    }

    pub fn mean(&self) -> f64 {
        (self.nanos / f64::from(self.trips)).max(LEAST_NANOS)
    }

    /// The squared relative error of the mean.
    pub fn uncertainty(&self) -> f64 {
        let trips = f64::from(self.trips);
        let variance = (self.squares / trips / self.mean().powi(2) - 1.0).max(0.0);
        (variance + PRIOR_VARIANCE / trips) / trips
    }
}
