//! Counts how many generated loops ran a stub, by feature, and why the others did not.

use std::collections::BTreeMap;
use std::fmt;

use hotstub_report::{Loop, Status};

use crate::generator::GeneratedLoop;

const EXAMPLES: usize = 5;

#[derive(Default, Clone, Copy)]
pub struct Share {
    pub ran_a_stub: usize,
    pub loops: usize,
}

impl Share {
    fn add(&mut self, ran_a_stub: bool) {
        self.loops += 1;
        self.ran_a_stub += usize::from(ran_a_stub);
    }

    pub fn percent(self) -> usize {
        100 * self.ran_a_stub / self.loops.max(1)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:3}% ({} of {})", self.percent(), self.ran_a_stub, self.loops)
    }
}

#[derive(Default)]
pub struct Tally {
    pub all: Share,
    /// Over the loops that should compile, as are the reasons and all features but the hard ones.
    pub expected: Share,
    features: BTreeMap<&'static str, Share>,
    /// The source length and the class of each loop that ran no stub.
    reasons: BTreeMap<String, Vec<(usize, String)>>,
}

impl Tally {
    pub fn add(&mut self, reported: &[(&GeneratedLoop, Vec<Loop>)]) {
        for (generated, entries) in reported {
            let ran_a_stub =
                entries.iter().any(|entry| entry.iterations > 0 && entry.reason.starts_with(generated.reason_starts));
            self.all.add(ran_a_stub);
            for feature in generated.features.iter().filter(|name| generated.should_compile || name.starts_with("hard"))
            {
                self.features.entry(feature).or_default().add(ran_a_stub);
            }
            if generated.should_compile {
                self.expected.add(ran_a_stub);
                if !ran_a_stub {
                    let example = (generated.source.len(), generated.class.clone());
                    self.reasons.entry(reason(entries)).or_default().push(example);
                }
            }
        }
    }

    pub fn by_feature(&self) -> String {
        self.features.iter().map(|(feature, share)| format!("{feature:50} {share}\n")).collect()
    }

    /// The most common reason first, each with its shortest loops.
    pub fn by_reason(&self) -> String {
        let mut reasons: Vec<_> = self.reasons.clone().into_iter().collect();
        reasons.sort_by_key(|(_, loops)| std::cmp::Reverse(loops.len()));
        let lines = reasons.into_iter().map(|(reason, mut loops)| {
            loops.sort();
            loops.dedup();
            let examples: Vec<&str> = loops.iter().take(EXAMPLES).map(|(_, class)| class.as_str()).collect();
            format!("{:5}  {reason}\n       {}\n", loops.len(), examples.join(" "))
        });
        lines.collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "ran a stub: {} of the loops that should compile, {} of all", self.expected, self.all)
    }
}

/// Without the names and numbers that differ from loop to loop.
fn reason(entries: &[Loop]) -> String {
    let text = match entries
        .iter()
        .filter(|entry| entry.method == "nest")
        .min_by_key(|entry| entry.line)
        .or(entries.first())
    {
        None => "not in the report",
        Some(entry) if entry.status == Status::Accelerated => "compiled, but made no progress",
        Some(entry) => &entry.reason,
    };
    let unquoted: Vec<&str> = text.split('`').step_by(2).collect();
    unquoted.join("_").replace(|c: char| c.is_ascii_digit(), "")
}
