//! The tables of the agent's report.

use std::collections::BTreeSet;

use hotstub_report::{Intrinsic, Loop, Origin, Profile, Report, Status};

use super::Style::{Code, Number, Prose, Verdict};
use super::{Column, Row, Table, Tone, View, column, counted, or_blank, parameters, percent, times};

impl View {
    pub fn of_report(report: &Report) -> Self {
        let accelerated = report.loops.iter().filter(|hot| hot.status == Status::Accelerated).count();
        let hot = report.loops.iter().filter(|listed| listed.is_hot()).count();
        let loops = format!("{} hooked, {hot} hot, {accelerated} accelerated", report.hooked_loops);
        let stubs: Vec<_> = report.isa.iter().chain(&report.call_mechanism).map(String::as_str).collect();
        let facts = [
            ("From", origins(&report.origins)),
            ("JVM", report.jvm.clone()),
            ("CPU", report.cpu.clone()),
            ("Stubs", stubs.join(", ")),
            ("Loops", loops),
            ("Time", or_blank(report.summary())),
        ];
        let tables = [hot_loops(report), profiles(&report.profiles), intrinsics(&report.intrinsics)];
        Self::new("What the agent did", facts.into(), tables, Vec::from_iter(report.note.clone()))
    }
}

fn origins(origins: &[Origin]) -> String {
    let programs = Vec::from_iter(BTreeSet::from_iter(origins.iter().filter_map(|it| it.main_class.as_deref())));
    let of_programs = if programs.is_empty() { String::new() } else { format!(", running {}", programs.join(", ")) };
    match origins {
        [] => String::new(),
        [Origin { host, process, started, .. }] => format!("process {process} on {host} since {started}{of_programs}"),
        _ => {
            let hosts = BTreeSet::from_iter(origins.iter().filter(|it| it.is_known()).map(|it| &it.host)).len();
            let on_hosts = if hosts == 0 { String::new() } else { format!(" on {}", counted(hosts, "host")) };
            format!("{} JVMs{on_hosts}{of_programs}", origins.len())
        }
    }
}

fn place(class: &str, method: &str, line: Option<u32>) -> String {
    format!("{class}.{method}{}", or_blank(line.map(|line| format!(":{line}"))))
}

/// With commas between the thousands.
fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

fn hot_loops(report: &Report) -> Table {
    const LAST_MINUTE: usize = 2;
    const COLUMNS: &[Column] = &[
        column("Loop", Code),
        column("Time", Number),
        column("Last minute", Number),
        column("Speed-up", Number),
        column("Trip", Number),
        column("Entries", Number),
        column("Iterations in stubs", Number),
        column("Status", Verdict),
        column("Reason", Prose),
    ];
    let (loops, mark) = (&report.loops, report.marks());
    // Without time shares the counts stand in, on a logarithmic scale.
    let heat = |hot: &Loop| hot.time_share.unwrap_or_else(|| (hot.iterations.max(hot.entries) as f64).ln_1p());
    let hottest = loops.iter().map(heat).fold(f64::MIN_POSITIVE, f64::max);
    let mut loops: Vec<_> = loops.iter().collect();
    loops.sort_by(|one, other| heat(other).total_cmp(&heat(one)));
    let row = |hot: &Loop| Row {
        cells: vec![
            hot.place() + &mark(hot),
            percent(hot.time_share),
            percent(hot.recent_share),
            times(hot.speed_up),
            or_blank(hot.typical_trip.map(grouped)),
            grouped(hot.entries),
            grouped(hot.iterations),
            hot.status.to_string(),
            hot.reason.clone(),
        ],
        tone: match hot.status {
            Status::Accelerated => Tone::Good,
            Status::Rejected => Tone::Notable,
            Status::LeftToC2 | Status::Retired | Status::NoHook | Status::NotTried => Tone::Plain,
        },
        heat: Some(heat(hot) / hottest),
        assembly: hot.assembly.clone(),
        ..Row::default()
    };
    let mut table =
        Table { title: "Loops by heat", columns: COLUMNS.into(), rows: loops.into_iter().map(row).collect() };
    if !report.has_earlier_minutes() {
        table.columns.to_mut().remove(LAST_MINUTE);
        table.rows.iter_mut().for_each(|row| _ = row.cells.remove(LAST_MINUTE));
    }
    table
}

fn profiles(profiles: &[Profile]) -> Table {
    const COLUMNS: &[Column] =
        &[column("Call site", Code), column("Profile", Code), column("State", Verdict), column("Value", Prose)];
    let row = |site: &Profile| Row {
        cells: vec![
            place(&site.class, &site.method, site.line),
            site.profile.clone(),
            site.state.clone(),
            or_blank(site.value.as_ref()),
        ],
        tone: if site.broken_by.is_some() {
            Tone::Notable
        } else if site.value.is_some() {
            Tone::Good
        } else {
            Tone::Plain
        },
        remarks: site.broken_by.iter().map(|cause| format!("broken by: {cause}")).chain(site.details.clone()).collect(),
        ..Row::default()
    };
    Table { title: "Profiles", columns: COLUMNS.into(), rows: profiles.iter().map(row).collect() }
}

fn intrinsics(intrinsics: &[Intrinsic]) -> Table {
    const COLUMNS: &[Column] =
        &[column("Method", Code), column("Function", Code), column("Status", Verdict), column("Reason", Prose)];
    let row = |own: &Intrinsic| Row {
        cells: vec![
            format!("{}.{}{}", own.class, own.method, parameters(&own.descriptor)),
            format!("{} in {}{}", own.symbol, own.library, if own.critical { ", critical" } else { "" }),
            own.status.clone(),
            own.reason.clone(),
        ],
        tone: if own.difference.is_some() {
            Tone::Notable
        } else if own.status == "native" {
            Tone::Good
        } else {
            Tone::Plain
        },
        remarks: Vec::from_iter(own.difference.clone()),
        ..Row::default()
    };
    Table { title: "The program's own intrinsics", columns: COLUMNS.into(), rows: intrinsics.iter().map(row).collect() }
}
