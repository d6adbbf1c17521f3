//! What is each intrinsic worth to this program?
//!
//! A logged run finds the intrinsics in use. Quick runs with groups of them off single out the suspects. Then each
//! suspect, and all the rest together, are checked to be really off and are timed afresh against the baseline.

mod families;
mod feature;
mod names;
mod screen;
mod usage;

use std::cmp::Reverse;
use std::time::Duration;

use anyhow::Result;
use hotstub_report::experiment::{Findings, Output, Verdict, Worth};

use self::feature::{Feature, Switchboard};
use self::usage::Usage;
use crate::measure::{Arm, Bench, Estimate, FEWEST_RUNS, OUTPUT_VARIES};
use crate::runner::Ending;
use crate::{Agent, Runner, Timing};

/// A slowdown that is surely below this is no effect.
const NEGLIGIBLE: f64 = 1.05;

/// `only` limits the experiment to the intrinsics that it names. With an `agent`, the program's own count too.
pub fn run(runner: &mut Runner, timing: &Timing, only: &[String], agent: Option<&Agent>) -> Result<Findings> {
    let switchboard = Switchboard { jvm: &runner.jvm, ids: runner.jvm.intrinsic_ids()?, agent };
    // A wrong id can be told without a run, unless it may be the program's own symbol.
    for id in only.iter().filter(|word| agent.is_none() && word.starts_with('_')) {
        names::resolve(id, &[], &switchboard)?;
    }
    runner.announce("finding the intrinsics in use");
    let (run, usage) = Usage::observe(runner, &switchboard, &[], Duration::MAX)?;
    runner.require(&run)?;
    let used = usage.features(&switchboard);

    let bench = Bench::new(runner, timing, switchboard.flags(&[], &[]));
    let mut study =
        Study { runner, switchboard: &switchboard, bench, check_limit: run.elapsed * 2, results: Vec::new() };
    let mut unlisted = Vec::new();
    if only.is_empty() {
        let groups = study.screen(&used)?;
        study.measure(groups)?;
        let is_listed = |(feature, worth): &(Feature, Worth)| feature.is_seen || worth.verdict == Verdict::Matters;
        unlisted.extend(study.results.extract_if(.., |it| !is_listed(it)).map(|(feature, _)| feature.id));
    } else if run.ending == Ending::Success {
        let named = only.iter().map(|word| names::resolve(word, &used, &switchboard)).collect::<Result<Vec<_>>>()?;
        study.measure(usage::distinct(named.concat()).into_iter().map(|feature| vec![feature]).collect())?;
    }

    let baseline = study.bench.summary();
    let mut intrinsics: Vec<_> = study.results.into_iter().map(|(_, worth)| worth).collect();
    intrinsics.sort_by(|a, b| {
        let rank = |worth: &Worth| (Reverse(worth.verdict == Verdict::Matters), worth.group_size > 1);
        rank(a).cmp(&rank(b)).then(b.slowdown.unwrap_or(0.0).total_cmp(&a.slowdown.unwrap_or(0.0)))
    });
    if !unlisted.is_empty() {
        runner.note(format!(
            "Not listed: {}. No log tells whether interpreted code called them, and no effect was seen without them. \
             `--only` measures one by itself.",
            unlisted.join(", ")
        ));
    }
    if only.iter().any(|word| word == "_hashCode") {
        runner.note("_hashCode is Object.hashCode alone. For strings, ask for String.hashCode.");
    }
    if intrinsics.iter().any(|worth| worth.output == Output::Varies) {
        runner.note(OUTPUT_VARIES);
    }
    if intrinsics.is_empty() && !runner.is_interrupted() {
        runner.note("No compiled code used an intrinsic. The program may be too short for the JIT.");
    }
    Ok(Findings::Intrinsics { baseline, intrinsics })
}

struct Study<'a> {
    runner: &'a Runner,
    switchboard: &'a Switchboard<'a>,
    bench: Bench<'a>,
    /// By then a run has compiled what the first one did, however slow it is.
    check_limit: Duration,
    results: Vec<(Feature, Worth)>,
}

impl Study<'_> {
    /// Returns each suspect as a group of its own, and the rest as one. It leaves half the time for measuring.
    fn screen(&mut self, features: &[Feature]) -> Result<Vec<Vec<Feature>>> {
        let reserve = self.runner.remaining() / 2;
        let (bulky, small): (Vec<_>, Vec<_>) = features.iter().cloned().partition(Feature::is_bulky);
        let screened = screen::screen(&[&bulky, &small], |group| {
            if self.runner.is_over() || self.runner.remaining() < reserve {
                return Ok(None);
            }
            self.runner.announce(&format!("trying without {}", label(group)));
            self.bench.is_suspect(self.switchboard.flags(group, &[])).map(Some)
        })?;
        Ok(screened.suspects.into_iter().chain([screened.cleared]).filter(|group| !group.is_empty()).collect())
    }

    fn measure(&mut self, groups: Vec<Vec<Feature>>) -> Result<()> {
        let still_used = groups.iter().map(|group| self.usage_without(group)).collect::<Result<Vec<_>>>()?;
        let mut arms: Vec<_> = groups.iter().map(|group| Arm::new(self.switchboard.flags(group, &[]))).collect();
        let is_done =
            |estimate: &Estimate| estimate.is_settled() || is_negligible(estimate) && estimate.runs >= FEWEST_RUNS;
        let estimates = self.bench.race(&mut arms, is_done)?;
        let mut halves = Vec::new();
        for (((group, arm), estimate), usage) in groups.iter().zip(&arms).zip(&estimates).zip(&still_used) {
            let has_time = self.runner.remaining() > self.check_limit * 10 && !self.runner.is_over();
            if group.len() > 1 && estimate.is_slower() && has_time {
                halves.extend(group.chunks(group.len().div_ceil(2)).map(<[_]>::to_vec));
                continue;
            }
            for feature in group {
                let worth = self.judge(feature, group.len(), arm, estimate, usage.includes(feature));
                self.results.push((feature.clone(), worth));
            }
        }
        if halves.is_empty() { Ok(()) } else { self.measure(halves) }
    }

    fn usage_without(&self, group: &[Feature]) -> Result<Usage> {
        if self.runner.is_over() {
            return Ok(Usage::default());
        }
        self.runner.announce(&format!("checking that the flags turn off {}", label(group)));
        Ok(Usage::observe(self.runner, self.switchboard, group, self.check_limit)?.1)
    }

    fn judge(&self, feature: &Feature, group_size: usize, arm: &Arm, estimate: &Estimate, stayed_on: bool) -> Worth {
        let unfinished = arm.cut_off_after.filter(|_| arm.quickest.is_none());
        let (verdict, note) = if let Some(failure) = &arm.failure {
            (Verdict::Unresolved, Some(format!("without it, {}", failure.summary)))
        } else if stayed_on {
            (Verdict::Unresolved, Some("the flags did not turn it off".into()))
        } else if estimate.is_slower() && group_size > 1 {
            (Verdict::Unresolved, Some("its group matters, and there was no time to tell which of them".into()))
        } else if estimate.is_slower() {
            (Verdict::Matters, None)
        } else if let Some(limit) = unfinished {
            (
                Verdict::Unresolved,
                Some(format!("without it, the program was stopped after {:.0} s", limit.as_secs_f64())),
            )
        } else if estimate.is_faster() {
            (Verdict::NoEffect, Some("the program is faster without it".into()))
        } else {
            let verdict = if is_negligible(estimate) { Verdict::NoEffect } else { Verdict::Unresolved };
            (verdict, (!feature.is_seen).then(|| "no compiled code used it".into()))
        };
        let mut flags = self.switchboard.flags(std::slice::from_ref(feature), &[]);
        flags.retain(|flag| !self.bench.baseline.flags.contains(flag));
        Worth {
            id: feature.id.clone(),
            method: feature.method.clone(),
            flags,
            slowdown: estimate.ratio,
            interval: estimate.interval,
            at_least: unfinished.is_some() && estimate.ratio.is_some(),
            verdict,
            output: arm.output(&self.bench.baseline),
            runs: estimate.runs,
            group_size,
            note,
        }
    }
}

fn is_negligible(estimate: &Estimate) -> bool {
    !estimate.is_slower() && estimate.interval.is_some_and(|interval| interval.high < NEGLIGIBLE)
}

fn label(group: &[Feature]) -> String {
    match group {
        [feature] => feature.id.clone(),
        _ => format!("{} intrinsics", group.len()),
    }
}
