//! Findings as text for a terminal.

use std::io::{Result, Write};

use hotstub_report::printable;

use super::findings::{Count, EffectsFinding, Findings, LoopFinding, MethodName};
use crate::view::{parameters, percent, times};

pub fn write(findings: &Findings, out: &mut impl Write) -> Result<()> {
    findings.loops.iter().try_for_each(|found| write_loop(found, out))?;
    if !findings.loops.is_empty() {
        writeln!(out)?;
    }
    findings.effects.iter().try_for_each(|found| write_effects(found, out))?;
    if !findings.effects.is_empty() {
        writeln!(out)?;
    }
    write_summary(&findings.summary, out)
}

fn signature(name: &MethodName) -> String {
    printable(&format!("{}.{}{}", name.class, name.method, parameters(&name.descriptor)))
}

fn write_loop(found: &LoopFinding, out: &mut impl Write) -> Result<()> {
    let details = [
        Some(signature(&found.method)),
        found.line.map(|line| format!("line {line}")).or(found.bci.map(|bci| format!("bytecode {bci}"))),
        found.time_share.map(|share| format!("{} of the time", percent(Some(share)))),
        found.speed_up.map(|speed_up| format!("{} with its stub", times(Some(speed_up)))),
    ];
    writeln!(out, "{}", Vec::from_iter(details.into_iter().flatten()).join(", "))?;
    writeln!(out, "  {}: {}", <&str>::from(found.verdict.status), printable(&found.verdict.reason))?;
    let stages = found.ir.iter().map(|stage| (stage.stage.as_str(), &stage.text));
    for (title, text) in stages.chain(found.assembly.iter().map(|text| ("assembly", text))) {
        writeln!(out, "  --- {title}")?;
        text.lines().try_for_each(|line| writeln!(out, "  {}", printable(line)))?;
    }
    Ok(())
}

fn write_effects(found: &EffectsFinding, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{}: {}", signature(&found.method), found.effects)?;
    for obstacle in &found.obstacles {
        writeln!(out, "  not {}: it {}", obstacle.prevents, printable(&obstacle.access))?;
    }
    if !found.written_fields.is_empty() {
        writeln!(out, "  writes {}", printable(&found.written_fields.join(", ")))?;
    }
    Ok(())
}

fn write_summary(summary: &[Count], out: &mut impl Write) -> Result<()> {
    match summary.iter().map(|count| count.loops).sum() {
        0 => writeln!(out, "no loops")?,
        1 => writeln!(out, "1 loop")?,
        total @ 2usize.. => writeln!(out, "{total} loops")?,
    }
    summary.iter().try_for_each(|count| {
        let cause = count.cause.map(|cause| format!(": {cause}")).unwrap_or_default();
        writeln!(out, "{:>7}  {}{cause}", count.loops, <&str>::from(count.status))
    })
}
