//! The short table at the end of a run.

use std::cmp::Reverse;
use std::io::{Result, Write};

use hotstub_report::{Loop, Report, Status, printable};
use tabwriter::TabWriter;

const MAX_ROWS: usize = 20;

pub fn write(report: &Report, out: impl Write) -> Result<()> {
    let mut out = TabWriter::new(out);
    if let Some(note) = &report.note {
        writeln!(out, "hotstub: {}", printable(note))?;
    }
    let accelerated = report.loops.iter().filter(|hot| hot.status == Status::Accelerated).count();
    let (mut loops, unhooked): (Vec<_>, Vec<_>) = report.loops.iter().partition(|listed| listed.is_hot());
    match loops.len() {
        0 => writeln!(out, "hotstub: no candidate loop turned hot")?,
        1 => writeln!(out, "hotstub: accelerated {accelerated} of 1 hot loop")?,
        total => writeln!(out, "hotstub: accelerated {accelerated} of {total} hot loops")?,
    }
    loops.sort_by_key(|hot| (hot.status, Reverse(hot.iterations), Reverse(hot.entries)));
    for hot in loops.iter().take(MAX_ROWS) {
        writeln!(out, "  {}\t{}\t{}", hot.status, printable(&place(hot)), printable(&hot.reason))?;
    }
    if loops.len() > MAX_ROWS {
        writeln!(out, "  and {} more; --report FILE keeps them all", loops.len() - MAX_ROWS)?;
    }
    if !unhooked.is_empty() {
        writeln!(out, "  loops with no room for a hook, hot or not: {}; --report FILE lists them", unhooked.len())?;
    }
    out.flush()
}

fn place(hot: &Loop) -> String {
    let class = hot.class.rsplit('.').next().unwrap_or_default();
    format!("{class}.{}{}", hot.method, hot.line.map(|line| format!(":{line}")).unwrap_or_default())
}
