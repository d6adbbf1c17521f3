//! A report or an experiment as headings and tables, which the terminal and the HTML page both show.

mod chart;
mod html;
mod logs;
mod ratios;
mod report;
mod text;

use std::borrow::Cow;

use hotstub_classfile::{MethodType, Type};
use hotstub_report::experiment::{Experiment, Findings, Interval};

/// Its text is raw. Each output escapes it in its own way.
pub struct View {
    title: &'static str,
    facts: Vec<(&'static str, String)>,
    tables: Vec<Table>,
    notes: Vec<String>,
}

struct Table {
    title: &'static str,
    columns: Cow<'static, [Column]>,
    rows: Vec<Row>,
}

#[derive(Clone)]
struct Column {
    heading: &'static str,
    style: Style,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Code,
    Number,
    /// A word that takes the row's tone.
    Verdict,
    Prose,
}

#[derive(Default)]
struct Row {
    cells: Vec<String>,
    tone: Tone,
    /// Only the page has room for these three.
    ratio: Option<(f64, Option<Interval>)>,
    /// From 0 to 1.
    heat: Option<f64>,
    assembly: Option<String>,
    /// Lines below the row.
    remarks: Vec<String>,
}

#[derive(Clone, Copy, Default)]
enum Tone {
    #[default]
    Plain,
    Good,
    Notable,
}

const fn column(heading: &'static str, style: Style) -> Column {
    Column { heading, style }
}

impl View {
    pub fn of_experiment(experiment: &Experiment) -> Self {
        let facts = [("Command", &experiment.command), ("JVM", &experiment.jvm), ("CPU", &experiment.cpu)];
        let mut facts = facts.map(|(name, value)| (name, value.clone())).to_vec();
        let (title, table, baseline) = match &experiment.findings {
            Findings::Intrinsics { baseline, intrinsics } => {
                ("What each intrinsic is worth", ratios::intrinsics(intrinsics, baseline.as_ref()), baseline)
            }
            Findings::Compare { baseline, comparison } => {
                ("Baseline against candidate", ratios::comparison(comparison, baseline.as_ref()), baseline)
            }
            Findings::Inlining { calls } => ("What the JIT inlined", logs::calls(calls), &None),
            Findings::Loops { loops } => ("What C2 made of the loops", logs::loops(loops), &None),
        };
        facts.extend(baseline.as_ref().map(|baseline| ("Baseline", ratios::describe(baseline))));
        Self::new(title, facts, [table], experiment.notes.clone())
    }

    fn new(
        title: &'static str,
        mut facts: Vec<(&'static str, String)>,
        tables: impl IntoIterator<Item = Table>,
        notes: Vec<String>,
    ) -> Self {
        facts.retain(|(_, value)| !value.is_empty());
        Self { title, facts, tables: tables.into_iter().filter(|table| !table.rows.is_empty()).collect(), notes }
    }
}

/// As in Java source, with simple names for classes: `(int, String)`.
pub fn parameters(descriptor: &str) -> String {
    let simple = |parameter: &Type| parameter.to_string().rsplit('.').next().unwrap_or_default().to_owned();
    let parameters = MethodType::parse(descriptor).map(|method| method.parameters).unwrap_or_default();
    format!("({})", parameters.iter().map(simple).collect::<Vec<_>>().join(", "))
}

pub fn percent(share: Option<f64>) -> String {
    or_blank(share.map(|share| format!("{:.1}%", 100.0 * share)))
}

pub fn times(speed_up: Option<f64>) -> String {
    or_blank(speed_up.map(|speed_up| format!("{speed_up:.2}x")))
}

fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
