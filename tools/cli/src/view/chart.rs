//! The geometry of a chart of ratios. Its axis is logarithmic, so that half and double lie equally far from one.

use hotstub_report::experiment::Interval;

use super::Table;

/// In percent of the width, for the labels at the ends.
const MARGIN: f64 = 5.0;
/// A chart of mere noise should look like it.
const LEAST_REACH: f64 = 1.1;
const MAX_TICKS: usize = 8;
const TICKS: [&[f64]; 3] = [
    &[0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3, 1.4, 1.5, 1.75, 2.0, 2.5, 3.0, 4.0, 5.0],
    &[0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0],
    &[0.0001, 0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0, 10_000.0],
];

pub struct Chart {
    low: f64,
    high: f64,
}

/// Positions, as percentages.
pub struct Mark {
    pub point: String,
    pub from: String,
    pub to: String,
}

impl Chart {
    /// `None` if the table has no ratios.
    pub fn of(table: &Table) -> Option<Self> {
        let ratios = table.rows.iter().filter_map(|row| row.ratio);
        let values = ratios.flat_map(|(ratio, interval)| interval.map_or([ratio; 2], |it| [it.low, it.high]));
        let mut values = values.filter(|value| value.is_normal() && *value > 0.0).peekable();
        values.peek()?;
        let least = Self { low: LEAST_REACH.recip(), high: LEAST_REACH };
        Some(values.fold(least, |chart, value| Self { low: chart.low.min(value), high: chart.high.max(value) }))
    }

    pub fn position(&self, value: f64) -> String {
        let share = (value.clamp(self.low, self.high).ln() - self.low.ln()) / (self.high.ln() - self.low.ln());
        format!("{:.2}%", MARGIN + share * (100.0 - 2.0 * MARGIN))
    }

    pub fn mark(&self, (ratio, interval): &(f64, Option<Interval>)) -> Mark {
        let (low, high) = interval.map_or((*ratio, *ratio), |it| (it.low, it.high));
        Mark { point: self.position(*ratio), from: self.position(low), to: self.position(high) }
    }

    /// The finest round values that span the axis without crowding it, each with its position.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let inside = |ticks: &'static [f64]| ticks.iter().copied().filter(|tick| (self.low..=self.high).contains(tick));
        let fits = |ticks: &&'static [f64]| {
            ticks[0] <= self.low && self.high <= ticks[ticks.len() - 1] && inside(ticks).count() <= MAX_TICKS
        };
        let ticks = TICKS.into_iter().find(fits).unwrap_or(TICKS[TICKS.len() - 1]);
        inside(ticks).map(|tick| (tick, self.position(tick))).collect()
    }
}
