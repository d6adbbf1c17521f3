//! Is the program faster with one set of flags than with another?

use anyhow::{Result, anyhow};
use hotstub_report::experiment::{Change, Comparison, Findings, Interval, Output};

use crate::measure::{Arm, Bench, Estimate, FEWEST_RUNS, OUTPUT_VARIES};
use crate::{Runner, Timing, shell_words};

pub fn run(
    runner: &mut Runner,
    timing: &Timing,
    baseline_flags: Vec<String>,
    candidate_flags: Vec<String>,
) -> Result<Findings> {
    let mut bench = Bench::new(runner, timing, baseline_flags.clone());
    let mut arms = [Arm::new(candidate_flags)];
    let estimate =
        bench.race(&mut arms, |estimate: &Estimate| estimate.is_settled() && estimate.runs >= FEWEST_RUNS)?[0];
    let [mut candidate] = arms;
    if let Some(failure) = candidate.failure.take() {
        return Err(anyhow!(failure).context(format!("with {}", shell_words(&candidate.flags))));
    }
    let comparison = Comparison {
        best: bench.best(&candidate),
        speedup: estimate.ratio.map(f64::recip),
        interval: estimate.interval.map(|cost| Interval { low: cost.high.recip(), high: cost.low.recip() }),
        verdict: match (estimate.is_faster(), estimate.is_slower()) {
            (true, _) => Change::Faster,
            (_, true) => Change::Slower,
            _ => Change::Unresolved,
        },
        output: candidate.output(&bench.baseline),
        runs: estimate.runs,
        baseline_flags,
        candidate_flags: candidate.flags,
    };
    let baseline = bench.summary();
    if let (Some(limit), None) = (candidate.cut_off_after, candidate.quickest) {
        runner.note(format!("The candidate never finished, and was stopped after {:.0} s.", limit.as_secs_f64()));
    }
    match comparison.output {
        Output::Differs => runner.note("The two sides print different output."),
        Output::Varies => runner.note(OUTPUT_VARIES),
        Output::Same | Output::Unknown => {}
    }
    Ok(Findings::Compare { baseline, comparison })
}
