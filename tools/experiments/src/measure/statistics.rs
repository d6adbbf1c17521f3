//! The ratio of two samples' minima. Noise only ever adds time, so the minimum is their steadiest feature.

use hotstub_report::experiment::Interval;

/// The chance of being wrong that each end of an interval may have.
const RISK: f64 = 0.025;

pub fn minimum(sample: &[f64]) -> Option<f64> {
    sample.iter().copied().reduce(f64::min)
}

pub fn median(sample: &[f64]) -> Option<f64> {
    sorted(sample).get(sample.len() / 2).copied()
}

pub fn ratio(variant: &[f64], baseline: &[f64]) -> Option<f64> {
    Some(minimum(variant)? / minimum(baseline)?)
}

/// Inverts the precedence test, so it assumes nothing about the shape of the noise: were the variant the baseline
/// scaled by a factor outside the interval, improbably many runs of one side would come before the other's best.
/// `None` if there are too few runs for any order to be improbable.
pub fn interval(variant: &[f64], baseline: &[f64]) -> Option<Interval> {
    Some(Interval {
        low: minimum(variant)? / improbable_lead(baseline, variant.len())?,
        high: improbable_lead(variant, baseline.len())? / minimum(baseline)?,
    })
}

/// The last of the fewest runs of `sample` that would hardly all beat `rivals` other runs by chance.
fn improbable_lead(sample: &[f64], rivals: usize) -> Option<f64> {
    let mut chance = 1.0;
    sorted(sample).into_iter().enumerate().find_map(|(ahead, value)| {
        let left = sample.len() - ahead;
        chance *= left as f64 / (left + rivals) as f64;
        (chance <= RISK).then_some(value)
    })
}

fn sorted(sample: &[f64]) -> Vec<f64> {
    let mut sample = sample.to_vec();
    sample.sort_by(f64::total_cmp);
    sample
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_few_runs_give_no_interval() {
        assert_eq!(interval(&[9.0; 3], &[1.0; 3]), None);
        assert_eq!(interval(&[9.0; 2], &[1.0; 8]), Some(Interval { low: 9.0, high: 9.0 }));
    }

    #[test]
    fn the_interval_covers_the_true_ratio_under_one_sided_noise() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut sample = |runs, floor: f64| (0..runs).map(|_| floor * (1.0 + 0.25 * random.f64().powi(3))).collect();
        for runs in [3, 5, 10] {
            let trials = 2000;
            let covers = |_: &usize| {
                let (variant, baseline): (Vec<_>, Vec<_>) = (sample(runs, 1.3), sample(2 * runs, 1.0));
                let found = interval(&variant, &baseline).unwrap();
                assert!(found.low > 1.0 && found.high < 1.7);
                (found.low..=found.high).contains(&1.3)
            };
            let covered = (0..trials).filter(covers).count();
            assert!(covered >= trials * 95 / 100, "{covered} with {runs} runs");
        }
    }
}
