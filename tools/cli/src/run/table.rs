//! The short table at the end of a run.

use std::io::{Result, Write};

use hotstub_report::{Loop, Report, printable};
use tabwriter::TabWriter;

use crate::view::{percent, times};

const MAX_ROWS: usize = 20;

pub fn write(report: &Report, out: impl Write) -> Result<()> {
    let mut out = TabWriter::new(out);
    if report.origins.len() > 1 {
        writeln!(out, "hotstub: this report merges those of {} JVMs", report.origins.len())?;
    }
    if let Some(note) = &report.note {
        writeln!(out, "hotstub: {}", printable(note))?;
    }
    let mut loops: Vec<_> = report.loops.iter().filter(|listed| listed.is_hot()).collect();
    loops.sort_by(|one, other| other.time_share.unwrap_or(0.0).total_cmp(&one.time_share.unwrap_or(0.0)));
    let mark = report.marks();
    for hot in loops.iter().take(MAX_ROWS) {
        let (share, speed_up) = (percent(hot.time_share), times(hot.speed_up));
        writeln!(
            out,
            "  {share:>6}\t{}\t{speed_up}\t{}\t{}",
            hot.status,
            printable(&(place(hot) + &mark(hot))),
            printable(&hot.reason)
        )?;
    }
    if loops.len() > MAX_ROWS {
        writeln!(out, "  and {} more, which a report has too", loops.len() - MAX_ROWS)?;
    }
    if let Some(summary) = report.summary() {
        writeln!(out, "hotstub: {summary}")?;
    }
    out.flush()
}

fn place(hot: &Loop) -> String {
    let class = hot.class.rsplit('.').next().unwrap_or_default();
    format!("{class}.{}{}", hot.method, hot.line.map(|line| format!(":{line}")).unwrap_or_default())
}
