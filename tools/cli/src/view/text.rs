//! A view for a terminal.

use std::io::{BufWriter, Result, Write};

use hotstub_report::printable;

use super::{Style, Table, View};

/// One very long name would otherwise push every row to the right.
const MAX_PADDED_WIDTH: usize = 60;

impl View {
    pub fn write_text(&self, out: impl Write) -> Result<()> {
        let mut out = BufWriter::new(out);
        for (name, value) in &self.facts {
            writeln!(out, "{name:<9} {}", printable(value))?;
        }
        for table in &self.tables {
            writeln!(out)?;
            write_table(table, &mut out)?;
        }
        if !self.notes.is_empty() {
            writeln!(out)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "{}", printable(note)))?;
        out.flush()
    }
}

fn write_table(table: &Table, out: &mut impl Write) -> Result<()> {
    let headings: Vec<_> = table.columns.iter().map(|column| column.heading.to_owned()).collect();
    let lines =
        || [(&headings, &[][..])].into_iter().chain(table.rows.iter().map(|row| (&row.cells, &row.remarks[..])));
    let width = |index: usize| lines().map(|(cells, _)| printable(&cells[index]).chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..headings.len()).map(|index| width(index).min(MAX_PADDED_WIDTH)).collect();
    for (cells, remarks) in lines() {
        let padded =
            cells.iter().zip(table.columns.iter()).zip(&widths).map(|((cell, column), &width)| match column.style {
                Style::Number => format!("{:>width$}", printable(cell)),
                _ => format!("{:width$}", printable(cell)),
            });
        writeln!(out, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
        remarks.iter().try_for_each(|remark| writeln!(out, "    {}", printable(remark)))?;
    }
    Ok(())
}
