//! Times variants of a command against its baseline, in interleaved forks.

mod arm;
mod jmh;
mod output;
mod statistics;

use std::cell::OnceCell;
use std::time::Duration;

use anyhow::{Result, bail};
use hotstub_report::experiment::{Baseline, Output};

pub use self::arm::{Arm, Estimate};
pub use self::output::Metric;
use crate::runner::{Ending, ProgramFailure, Run, Runner};

/// What to tell the user if outputs could not be compared.
pub const OUTPUT_VARIES: &str = "The program's output changes from run to run, so it could not be compared.";
/// With fewer rounds, the control has no interval.
pub const FEWEST_RUNS: usize = 4;

/// A variant that takes this many times as long as the baseline sits out every other round.
const COSTLY: u32 = 3;
/// One run that comes this near the baseline's best shows that the variant is not much slower.
const NEAR: f64 = 1.04;
/// How many runs a variant gets to come that near.
const CHANCES: usize = 3;

#[derive(Debug, Clone)]
pub struct Timing {
    /// `None` measures JMH's score, or else wall time.
    pub metric: Option<Metric>,
    pub higher_is_better: bool,
    pub max_rounds: u32,
}

pub struct Bench<'a> {
    runner: &'a Runner,
    timing: &'a Timing,
    /// Every run of the baseline so far.
    pub baseline: Arm,
    /// The two halves of the baseline in the latest race.
    halves: [Arm; 2],
    /// The first score, if the program is a JMH benchmark. Those run for a set time, so their wall time says nothing.
    jmh: OnceCell<jmh::Score>,
}

impl<'a> Bench<'a> {
    pub fn new(runner: &'a Runner, timing: &'a Timing, baseline_flags: Vec<String>) -> Self {
        Self { runner, timing, baseline: Arm::new(baseline_flags), halves: Default::default(), jmh: OnceCell::new() }
    }

    /// Runs the variants in rounds, beside two arms of the baseline, until `is_done` says so of each.
    pub fn race(&mut self, variants: &mut [Arm], is_done: impl Fn(&Estimate) -> bool) -> Result<Vec<Estimate>> {
        self.halves = Default::default();
        for round in 0..self.timing.max_rounds as usize {
            let is_open = |arm: &Arm| self.can_go_on(arm) && !is_done(&self.estimate(arm));
            let open: Vec<_> = (0..variants.len()).filter(|&index| is_open(&variants[index])).collect();
            if open.is_empty() || self.runner.is_over() {
                break;
            }
            self.runner.announce(&format!("measuring, round {}", round + 1));
            // The order rotates, so that no arm always follows the same one.
            let turns = open.len() + self.halves.len();
            for turn in (0..turns).map(|turn| (turn + round) % turns) {
                match turn.checked_sub(self.halves.len()).map(|index| &mut variants[open[index]]) {
                    None => {
                        let run = self.sample_baseline()?;
                        self.halves[turn].absorb(&run);
                    }
                    Some(arm) if round % 2 == 1 && self.is_costly(arm) => {}
                    Some(arm) => self.sample(arm, (self.runner.remaining() / 4).max(self.quickest() * COSTLY))?,
                }
            }
        }
        Ok(variants.iter().map(|arm| self.estimate(arm)).collect())
    }

    fn estimate(&self, arm: &Arm) -> Estimate {
        Estimate::of(&arm.costs, &self.halves[0].costs, &self.halves[1].costs)
    }

    /// A run that is cut off prints no metric, and the next would end the same way.
    fn can_go_on(&self, arm: &Arm) -> bool {
        arm.failure.is_none() && !(arm.costs.is_empty() && arm.cut_off_after.is_some())
    }

    fn is_costly(&self, arm: &Arm) -> bool {
        arm.quickest.or(arm.cut_off_after).is_some_and(|time| time > self.quickest() * COSTLY)
    }

    fn quickest(&self) -> Duration {
        self.baseline.quickest.unwrap_or_default()
    }

    /// A cheap first look: whether the flags may slow the program, break it or change its output.
    pub fn is_suspect(&mut self, flags: Vec<String>) -> Result<bool> {
        while self.baseline.costs.len() < 2 && !self.runner.is_over() {
            self.sample_baseline()?;
        }
        let mut arm = Arm::new(flags);
        for chance in 0..CHANCES {
            if chance > 0 {
                // The machine may have become busier.
                self.sample_baseline()?;
            }
            self.sample(&mut arm, self.quickest().mul_f64(1.5) + Duration::from_millis(50))?;
            if arm.failure.is_some() || arm.cut_off_after.is_some() || arm.output(&self.baseline) == Output::Differs {
                break;
            }
            let costs = &self.baseline.costs;
            let usual = statistics::minimum(costs).zip(statistics::median(costs));
            let usual = usual.map(|(best, median)| median.max(best * NEAR));
            if statistics::minimum(&arm.costs).zip(usual).is_some_and(|(cost, usual)| cost <= usual) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn sample_baseline(&mut self) -> Result<Arm> {
        let mut arm = Arm::new(self.baseline.flags.clone());
        self.sample(&mut arm, Duration::MAX)?;
        if let Some(failure) = arm.failure {
            bail!(failure);
        }
        self.baseline.absorb(&arm);
        Ok(arm)
    }

    fn sample(&self, arm: &mut Arm, limit: Duration) -> Result<()> {
        if self.runner.is_over() {
            return Ok(());
        }
        let run = self.runner.run(&arm.flags, limit)?;
        match run.ending {
            Ending::Success => self.record(arm, &run)?,
            Ending::Failure(status) => arm.failure = Some(run.failure(format!("the program failed ({status})"))),
            Ending::CutOff => {
                arm.cut_off_after = Some(run.elapsed);
                let is_timed = self.timing.metric.is_none() && self.jmh.get().is_none();
                arm.costs.extend(is_timed.then_some(run.elapsed.as_secs_f64()));
            }
            Ending::OutOfBudget if self.baseline.costs.is_empty() && limit == Duration::MAX => {
                self.runner.require(&run)?
            }
            Ending::OutOfBudget | Ending::Interrupted => {}
        }
        Ok(())
    }

    fn record(&self, arm: &mut Arm, run: &Run) -> Result<()> {
        let metric = self.timing.metric.as_ref();
        let printed = output::read(&run.stdout, metric)?;
        let value = match (metric, printed.jmh) {
            (Some(metric), _) => match printed.number.or(output::read(&run.stderr, Some(metric))?.number) {
                Some(number) => number.map_err(|message| quoting(run, message)),
                None => Err(run.failure(format!("no line of the output matches --metric {}", metric.as_str()))),
            },
            (None, Some(score)) => score.map_err(|message| quoting(run, message)).map(|score| {
                self.jmh.get_or_init(|| score.clone());
                score.value
            }),
            (None, None) if self.jmh.get().is_some() => Err(run.failure("JMH printed no results")),
            (None, None) => Ok(run.elapsed.as_secs_f64()),
        };
        let Ok(value) = value.map_err(|failure| arm.failure = Some(failure)) else { return Ok(()) };
        arm.costs.push(self.in_other_unit(value));
        // JMH's output is its measurements.
        arm.digests.extend(self.jmh.get().is_none().then_some(printed.digest));
        arm.quickest = Some(arm.quickest.map_or(run.elapsed, |time| time.min(run.elapsed)));
        Ok(())
    }

    /// Turns a measured value into a cost, or back.
    fn in_other_unit(&self, value: f64) -> f64 {
        if self.timing.higher_is_better || self.jmh.get().is_some_and(jmh::Score::is_rate) {
            value.recip()
        } else {
            value
        }
    }

    /// In the unit that was measured.
    pub fn best(&self, arm: &Arm) -> Option<f64> {
        statistics::minimum(&arm.costs).map(|cost| self.in_other_unit(cost))
    }

    pub fn summary(&self) -> Option<Baseline> {
        let [first, second] = &self.halves;
        Some(Baseline {
            metric: self.timing.metric.as_ref().map(|metric| metric.as_str().to_owned()),
            jmh_unit: self.jmh.get().map(|score| score.unit.clone()),
            best: self.best(&self.baseline)?,
            runs: self.baseline.costs.len(),
            control: statistics::ratio(&second.costs, &first.costs),
            control_interval: statistics::interval(&second.costs, &first.costs),
        })
    }
}

/// The message has the program's own text in it, so it is shown and not saved.
fn quoting(run: &Run, message: String) -> ProgramFailure {
    ProgramFailure { message, ..run.failure("the output has no positive number to measure") }
}
