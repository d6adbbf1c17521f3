//! One report for several JVMs, such as a build tool's and its forks'.

use std::collections::{BTreeMap, HashMap};

use crate::{Loop, Report};

/// A loop's row in one JVM's report, and the milliseconds that its shares are a part of.
type Weighted<'a> = (&'a Loop, f64);

impl Report {
    /// Counts add up, and shares become parts of the time of all the JVMs together. `None` if there is no report.
    pub fn merge(reports: &[Self]) -> Option<Self> {
        let [first, _, ..] = reports else { return reports.first().cloned() };
        let millis = |report: &Self| report.java_cpu_millis.unwrap_or(0) as f64;
        let total = reports.iter().map(millis).sum();
        let mut loops: Vec<_> = rows_by_loop(reports, millis).values().map(|rows| merge_rows(rows, total)).collect();
        loops.sort_by(|a, b| b.time_share.unwrap_or(0.0).total_cmp(&a.time_share.unwrap_or(0.0)));
        let listed = |text: fn(&Self) -> Option<&String>, separator| {
            Some(distinct(reports.iter().filter_map(text)).join(separator)).filter(|text| !text.is_empty())
        };
        let notes = listed(|it| it.note.as_ref(), " ").map(|notes| format!(" {notes}")).unwrap_or_default();
        Some(Self {
            jvm: listed(|it| Some(&it.jvm), ", ").unwrap_or_default(),
            isa: listed(|it| it.isa.as_ref(), ", "),
            call_mechanism: listed(|it| it.call_mechanism.as_ref(), ", "),
            note: Some(format!("This report merges those of {} JVMs.{notes}", reports.len())),
            hooked_loops: reports.iter().map(|it| it.hooked_loops).sum(),
            java_cpu_millis: reports.iter().filter_map(|it| it.java_cpu_millis).reduce(|a, b| a + b),
            loop_share: share(reports.iter().map(|it| (it.loop_share, millis(it))), total),
            loops,
            profiles: distinct(reports.iter().flat_map(|it| &it.profiles)),
            intrinsics: distinct(reports.iter().flat_map(|it| &it.intrinsics)),
            ..first.clone()
        })
    }
}

/// Two loops of one report can have the same place, so the first is matched with the first, and so on.
fn rows_by_loop(
    reports: &[Report],
    millis: impl Fn(&Report) -> f64,
) -> BTreeMap<(String, &str, u32), Vec<Weighted<'_>>> {
    let mut rows: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for report in reports {
        let mut seen = HashMap::new();
        for row in &report.loops {
            let occurrence = *seen.entry((row.place(), &row.descriptor)).and_modify(|count| *count += 1).or_insert(0);
            rows.entry((row.place(), row.descriptor.as_str(), occurrence)).or_default().push((row, millis(report)));
        }
    }
    rows
}

/// The status and the reason are from the JVM where the loop got furthest, or else took longest.
fn merge_rows(rows: &[Weighted], total: f64) -> Loop {
    let time = |&(row, millis): &Weighted| row.time_share.unwrap_or(0.0) * millis;
    let best = rows.iter().min_by(|a, b| a.0.status.cmp(&b.0.status).then(time(b).total_cmp(&time(a))));
    let best = best.expect("a loop is in some report").0;
    let sum = |count: fn(&Loop) -> u64| rows.iter().map(|(row, _)| count(row)).sum();
    // With these weights, the stubs' time times the speed-up is still the time that Java would have taken.
    let speed_up = mean(rows.iter().filter_map(|(row, millis)| Some((row.speed_up?, row.stub_share? * millis))));
    let trip = mean(rows.iter().filter_map(|(row, _)| Some((row.typical_trip? as f64, row.entries as f64))));
    Loop {
        time_share: share(rows.iter().map(|&(row, millis)| (row.time_share, millis)), total),
        stub_share: share(rows.iter().map(|&(row, millis)| (row.stub_share, millis)), total),
        speed_up: speed_up.or(best.speed_up),
        typical_trip: trip.map(|trip| trip.round() as u64).or(best.typical_trip),
        entries: sum(|row| row.entries),
        stub_calls: sum(|row| row.stub_calls),
        iterations: sum(|row| row.iterations),
        ..best.clone()
    }
}

fn share(parts: impl Iterator<Item = (Option<f64>, f64)>, total: f64) -> Option<f64> {
    let time = parts.filter_map(|(share, millis)| Some(share? * millis)).reduce(|a, b| a + b)?;
    Some(if total > 0.0 { time / total } else { 0.0 })
}

/// Of values with their weights.
fn mean(values: impl Iterator<Item = (f64, f64)>) -> Option<f64> {
    let (sum, weights) = values.fold((0.0, 0.0), |(sum, all), (value, weight)| (sum + value * weight, all + weight));
    (weights > 0.0).then(|| sum / weights)
}

fn distinct<'a, T: Clone + PartialEq + 'a>(items: impl Iterator<Item = &'a T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(item) {
            kept.push(item.clone());
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Status;

    fn row(method: &str, status: Status, share: f64) -> Loop {
        Loop { method: method.into(), status, time_share: Some(share), entries: 1, ..Loop::default() }
    }

    fn report(millis: u64, loops: Vec<Loop>) -> Report {
        Report { java_cpu_millis: Some(millis), loop_share: Some(0.5), jvm: "VM".into(), loops, ..Report::default() }
    }

    #[test]
    fn shares_are_weighted_by_each_jvms_time() {
        let stub = |share, speed_up| Loop {
            stub_share: Some(share),
            speed_up: Some(speed_up),
            iterations: 10,
            ..row("shared", Status::Accelerated, share)
        };
        let parent = report(1000, vec![row("own", Status::Rejected, 0.5), row("shared", Status::Retired, 0.25)]);
        let merged =
            Report::merge(&[parent, report(1000, vec![stub(0.25, 8.0)]), report(2000, vec![stub(0.375, 4.0)])]);
        let merged = merged.unwrap();
        assert_eq!((merged.java_cpu_millis, merged.loop_share, merged.jvm.as_str()), (Some(4000), Some(0.5), "VM"));
        let shared = Loop { time_share: Some(0.3125), entries: 3, iterations: 20, ..stub(0.25, 5.0) };
        assert_eq!(merged.loops, [shared, row("own", Status::Rejected, 0.125)]);
    }

    #[test]
    fn two_loops_on_one_line_stay_two() {
        let both = report(8, vec![row("m", Status::Accelerated, 0.5), row("m", Status::Rejected, 0.25)]);
        let merged = Report::merge(&[both.clone(), both]).unwrap();
        let outcomes: Vec<_> = merged.loops.iter().map(|it| (it.status, it.time_share)).collect();
        assert_eq!(outcomes, [(Status::Accelerated, Some(0.5)), (Status::Rejected, Some(0.25))]);
    }
}
