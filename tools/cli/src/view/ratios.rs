//! The tables of `intrinsics` and `compare`.

use hotstub_experiments::shell_words;
use hotstub_report::experiment::{Baseline, Change, Comparison, Interval, Output, Verdict, Worth};

use super::Style::{Code, Number, Prose};
use super::{Column, Row, Style, Table, Tone, column, counted, or_blank};

const IDS_PER_LINE: usize = 4;

pub fn describe(baseline: &Baseline) -> String {
    let usual = baseline.jmh_unit.as_ref().map_or("wall time".into(), |unit| format!("JMH's score in {unit}"));
    let measure = baseline.metric.as_ref().map_or(usual, |metric| format!("the number in /{metric}/"));
    format!("{}, the best of {} by {measure}", value(baseline.best, baseline), counted(baseline.runs, "run"))
}

fn value(value: f64, baseline: &Baseline) -> String {
    if baseline.metric.is_some() || baseline.jmh_unit.is_some() {
        format!("{}", value as f32)
    } else {
        format!("{value:.3} s")
    }
}

/// A row with a name, a ratio, its interval, a verdict and one more cell.
fn row(name: String, ratio: Option<f64>, interval: Option<Interval>, verdict: String, last: String) -> Row {
    let range = interval.map(|Interval { low, high }| format!("{low:.2} to {high:.2}"));
    Row {
        cells: vec![name, or_blank(ratio.map(|ratio| format!("{ratio:.2}x"))), or_blank(range), verdict, last],
        ratio: ratio.map(|ratio| (ratio, interval)),
        ..Row::default()
    }
}

fn control(baseline: Option<&Baseline>) -> Option<Row> {
    let Baseline { control, control_interval, .. } = *baseline?;
    Some(row("control".into(), Some(control?), control_interval, String::new(), "the baseline against itself".into()))
}

pub fn intrinsics(intrinsics: &[Worth], baseline: Option<&Baseline>) -> Table {
    const COLUMNS: &[Column] = &[
        column("Intrinsic", Code),
        column("Slowdown", Number),
        column("95% interval", Number),
        column("Verdict", Style::Verdict),
        column("For", Prose),
    ];
    let shares_a_row = |a: &Worth, b: &Worth| {
        a.group_size > 1
            && (a.group_size, a.slowdown, a.verdict, &a.note) == (b.group_size, b.slowdown, b.verdict, &b.note)
    };
    let rows = intrinsics.chunk_by(shares_a_row).map(worth).chain(control(baseline)).collect();
    Table { title: "Slowdown without each intrinsic", columns: COLUMNS.into(), rows }
}

fn worth(group: &[Worth]) -> Row {
    let first = &group[0];
    let (name, method) = match group {
        [only] => (only.id.clone(), only.method.clone()),
        _ => (format!("{} together", group.len()), "all of these off at once".into()),
    };
    let mut row = row(name, first.slowdown, first.interval, first.verdict.to_string(), method);
    if first.at_least {
        row.cells[1].insert_str(0, "over ");
    }
    if group.len() > 1 {
        let ids: Vec<_> = group.iter().map(|worth| worth.id.as_str()).collect();
        row.remarks.extend(ids.chunks(IDS_PER_LINE).map(|ids| ids.join(" ")));
    } else {
        row.remarks.push(format!("off with: {}", shell_words(&first.flags)));
    }
    row.remarks.extend((first.output == Output::Differs).then(|| "the program's output differs without it".into()));
    row.remarks.extend(first.note.clone());
    row.tone = if first.verdict == Verdict::Matters { Tone::Notable } else { Tone::Plain };
    row
}

pub fn comparison(comparison: &Comparison, baseline: Option<&Baseline>) -> Table {
    const COLUMNS: &[Column] = &[
        column("Variant", Code),
        column("Speed-up", Number),
        column("95% interval", Number),
        column("Verdict", Style::Verdict),
        column("Details", Prose),
    ];
    let best = comparison.best.zip(baseline).map(|(best, baseline)| format!("{}, the best of ", value(best, baseline)));
    let details = format!("{}{}; output: {}", or_blank(best), counted(comparison.runs, "run"), comparison.output);
    let mut row =
        row("candidate".into(), comparison.speedup, comparison.interval, comparison.verdict.to_string(), details);
    row.tone = match comparison.verdict {
        Change::Faster => Tone::Good,
        Change::Slower => Tone::Notable,
        Change::Unresolved => Tone::Plain,
    };
    let sides = [("with", &comparison.candidate_flags), ("against", &comparison.baseline_flags)];
    let sides = sides.into_iter().filter(|(_, flags)| !flags.is_empty());
    row.remarks = sides.map(|(side, flags)| format!("{side}: {}", shell_words(flags))).collect();
    Table {
        title: "Speed-up over the baseline",
        columns: COLUMNS.into(),
        rows: [row].into_iter().chain(control(baseline)).collect(),
    }
}
