//! One report for several JVMs, such as a build tool's and its forks'.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;

use crate::{Loop, Origin, Report};

/// A loop's row in one report, and that report.
type Row<'a> = (&'a Loop, &'a Report);

impl Report {
    /// Counts add up, and shares become parts of the time of all the JVMs together. `None` if there is no report.
    pub fn merge(reports: &[Self]) -> Option<Self> {
        let reports = without_repeats(reports);
        let [first, _, ..] = reports[..] else { return reports.first().copied().cloned() };
        let sum =
            |count: fn(&Self) -> Option<u64>| reports.iter().filter_map(|it| count(it)).reduce(u64::saturating_add);
        let listed = |text: fn(&Self) -> Option<&String>, separator| {
            Some(distinct(reports.iter().filter_map(|it| text(it))).join(separator)).filter(|text| !text.is_empty())
        };
        let origins = |it: &&Self| if it.origins.is_empty() { vec![Origin::default()] } else { it.origins.clone() };
        let mut merged = Self {
            origins: reports.iter().flat_map(origins).collect(),
            jvm: listed(|it| Some(&it.jvm), ", ").unwrap_or_default(),
            cpu: listed(|it| Some(&it.cpu), ", ").unwrap_or_default(),
            isa: listed(|it| it.isa.as_ref(), ", "),
            call_mechanism: listed(|it| it.call_mechanism.as_ref(), ", "),
            note: listed(|it| it.note.as_ref(), " "),
            hooked_loops: sum(|it| Some(it.hooked_loops)).unwrap_or(0),
            java_cpu_millis: sum(|it| it.java_cpu_millis),
            recent_cpu_millis: sum(|it| it.recent_cpu_millis),
            profiles: distinct(reports.iter().flat_map(|it| &it.profiles)),
            intrinsics: distinct(reports.iter().flat_map(|it| &it.intrinsics)),
            ..first.clone()
        };
        merged.loop_share = share(reports.iter().map(|it| (it.loop_share, it.millis())), merged.millis());
        merged.loops = rows_by_loop(&reports).map(|rows| merge_rows(&rows, &merged)).collect();
        merged.loops.sort_by(|a, b| b.time_share.unwrap_or(0.0).total_cmp(&a.time_share.unwrap_or(0.0)));
        Some(merged)
    }

    fn millis(&self) -> f64 {
        self.java_cpu_millis.unwrap_or(0) as f64
    }

    fn recent_millis(&self) -> f64 {
        self.recent_cpu_millis.unwrap_or(0) as f64
    }
}

/// A report counts from its JVM's start, so of two dumps only the later counts, and no part of a merged report does.
fn without_repeats(reports: &[Report]) -> Vec<&Report> {
    let (mut longest_first, mut seen) = (Vec::from_iter(reports.iter().enumerate()), HashSet::new());
    longest_first.sort_by_key(|(_, it)| Reverse(it.java_cpu_millis));
    longest_first.retain(|(_, it)| {
        let new = it.origins.iter().filter(|&origin| !origin.is_known() || seen.insert(origin)).count();
        new > 0 || it.origins.is_empty()
    });
    BTreeMap::from_iter(longest_first).into_values().collect()
}

/// Two loops of one report can have the same place, so the first is matched with the first, and so on.
fn rows_by_loop<'a>(reports: &[&'a Report]) -> impl Iterator<Item = Vec<Row<'a>>> {
    let mut rows: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &report in reports {
        let mut seen = HashMap::new();
        for row in &report.loops {
            let name = (row.place(), &row.descriptor, &row.code);
            let occurrence = *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(0);
            rows.entry((name, occurrence)).or_default().push((row, report));
        }
    }
    rows.into_values()
}

/// The status and the reason are from the JVM where the loop got furthest, or else took longest.
fn merge_rows(rows: &[Row], all: &Report) -> Loop {
    let time = |&(row, report): &Row| row.time_share.unwrap_or(0.0) * report.millis();
    let best = rows.iter().min_by(|a, b| a.0.status.cmp(&b.0.status).then(time(b).total_cmp(&time(a))));
    let best = best.expect("a loop is in some report").0;
    let sum = |count: fn(&Loop) -> u64| rows.iter().map(|(row, _)| count(row)).fold(0, u64::saturating_add);
    let part = |part: fn(&Loop) -> Option<f64>, whole: fn(&Report) -> f64| {
        share(rows.iter().map(|&(row, report)| (part(row), whole(report))), whole(all))
    };
    // With these weights, the stubs' time times the speed-up is still the time that Java would have taken.
    let speed_up = mean(rows.iter().filter_map(|(row, it)| Some((row.speed_up?, row.stub_share? * it.millis()))));
    let trip = mean(rows.iter().filter_map(|(row, _)| Some((row.typical_trip? as f64, row.entries as f64))));
    Loop {
        time_share: part(|row| row.time_share, Report::millis),
        stub_share: part(|row| row.stub_share, Report::millis),
        recent_share: part(|row| row.recent_share, Report::recent_millis),
        recent_stub_share: part(|row| row.recent_stub_share, Report::recent_millis),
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

fn distinct<'a, T: Clone + Eq + Hash + 'a>(items: impl Iterator<Item = &'a T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.filter(|&item| seen.insert(item)).cloned().collect()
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
    fn a_jvm_counts_once_however_many_reports_tell_of_it() {
        let of = |process, millis| Report {
            origins: vec![Origin { process, ..Origin::default() }],
            ..report(millis, vec![row("m", Status::Rejected, 0.5)])
        };
        let dumps = [of(1, 100), of(2, 30), of(1, 200)];
        let merged = Report::merge(&dumps).unwrap();
        assert_eq!((merged.origins.len(), merged.java_cpu_millis, merged.loops[0].entries), (2, Some(230), 2));
        assert_eq!(Report::merge(&[&dumps[..], std::slice::from_ref(&merged)].concat()), Some(merged));
    }

    #[test]
    fn namesakes_with_other_code_stay_apart_and_are_marked() {
        let with = |method, code: &str| Loop { code: Some(code.into()), ..row(method, Status::Rejected, 0.25) };
        let reports = ["0123456789", "abcdefabcd"].map(|code| report(8, vec![with("m", code), with("n", "00")]));
        let merged = Report::merge(&reports).unwrap();
        assert_eq!(Vec::from_iter(merged.loops.iter().map(merged.marks())), ["", " #012345", " #abcdef"]);
    }

    #[test]
    fn two_loops_on_one_line_stay_two() {
        let both = report(8, vec![row("m", Status::Accelerated, 0.5), row("m", Status::Rejected, 0.25)]);
        let merged = Report::merge(&[both.clone(), both]).unwrap();
        let outcomes: Vec<_> = merged.loops.iter().map(|it| (it.status, it.time_share)).collect();
        assert_eq!(outcomes, [(Status::Accelerated, Some(0.5)), (Status::Rejected, Some(0.25))]);
    }
}
