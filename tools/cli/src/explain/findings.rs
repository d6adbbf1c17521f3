//! What `explain` found, in the shape of its JSON.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Findings {
    pub loops: Vec<LoopFinding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<EffectsFinding>,
    pub summary: Vec<Count>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct MethodName {
    pub class: String,
    pub method: String,
    pub descriptor: String,
}

#[derive(Serialize)]
pub struct LoopFinding {
    #[serde(flatten)]
    pub method: MethodName,
    pub line: Option<u32>,
    /// The bytecode index of the loop's header, if its class was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bci: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_share: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed_up: Option<f64>,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The time that the compiler took, whatever its verdict.
    pub compile_micros: u128,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ir: Vec<Stage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assembly: Option<String>,
}

#[derive(Serialize)]
pub struct Verdict {
    pub status: Status,
    /// A short, stable name for the reason.
    pub cause: Option<&'static str>,
    pub reason: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum Status {
    Compiles,
    Accelerated,
    Retired,
    NotTried,
    LeftToC2,
    Rejected,
    NoHook,
}

#[derive(Serialize)]
pub struct Stage {
    pub stage: String,
    pub text: String,
}

#[derive(Serialize)]
pub struct EffectsFinding {
    #[serde(flatten)]
    pub method: MethodName,
    pub effects: String,
    pub obstacles: Vec<Obstacle>,
    /// The fields of existing objects and classes that the method is known to write.
    pub written_fields: Vec<String>,
}

#[derive(Serialize)]
pub struct Obstacle {
    pub prevents: &'static str,
    pub access: String,
}

#[derive(Serialize)]
pub struct Count {
    pub status: Status,
    pub cause: Option<&'static str>,
    pub loops: usize,
}

impl From<Status> for &'static str {
    fn from(status: Status) -> Self {
        match status {
            Status::Compiles => "compiles",
            Status::Accelerated => "accelerated",
            Status::Retired => "retired",
            Status::NotTried => "not-tried",
            Status::LeftToC2 => "left-to-c2",
            Status::Rejected => "rejected",
            Status::NoHook => "no-hook",
        }
    }
}

impl Findings {
    /// Fills in the summary: by status, and then the most common cause first.
    pub fn count(&mut self) {
        let mut counts = BTreeMap::new();
        for found in &self.loops {
            *counts.entry((found.verdict.status, found.verdict.cause)).or_default() += 1;
        }
        self.summary = counts.into_iter().map(|((status, cause), loops)| Count { status, cause, loops }).collect();
        self.summary.sort_by_key(|count| (count.status, Reverse(count.loops)));
    }
}
