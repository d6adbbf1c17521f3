//! Which intrinsics one run used.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hotstub_report::Report;

use super::families::FAMILIES;
use super::feature::{Feature, Switchboard};
use crate::Runner;
use crate::log::{self, Method, Outcome, Record};
use crate::runner::Run;

#[derive(Default)]
pub struct Usage {
    /// HotSpot's ids, each with a method that it replaced.
    pub ids: BTreeMap<String, String>,
    /// The program's own symbols, each with its method.
    pub symbols: BTreeMap<String, String>,
}

impl Usage {
    pub fn observe(
        runner: &Runner,
        switchboard: &Switchboard,
        off: &[Feature],
        limit: Duration,
    ) -> Result<(Run, Self)> {
        let report = runner.scratch_file("report.json");
        let path = report.to_str().context("TMPDIR is not UTF-8")?;
        ensure!(
            switchboard.agent.is_none() || !path.contains([',', '%']),
            "the agent cannot write to {path}; set TMPDIR to a path without ',' or '%'"
        );
        let (run, logs) = runner.run_logged(&switchboard.flags(off, &[format!("report={path}")]), limit)?;

        let mut usage = Self::default();
        let mut by_c1 = BTreeSet::new();
        log::read_folder(logs.path(), |record| {
            let Record::Task(task) = record else { return };
            for decision in task.decisions {
                match decision.outcome {
                    Outcome::Intrinsic(Some(id)) => _ = usage.ids.entry(id).or_insert(short_name(&decision.callee)),
                    Outcome::Intrinsic(None) => _ = by_c1.insert(decision.callee),
                    _ => {}
                }
            }
        })?;
        for method in by_c1 {
            if let Some(id) = guess_id(&method, switchboard) {
                usage.ids.entry(id).or_insert(short_name(&method));
            }
        }
        if report.exists() {
            let native = Report::read(&report)?.intrinsics.into_iter().filter(|own| own.status == "native");
            usage.symbols =
                native.map(|own| (own.symbol, format!("{}.{}", simple_name(&own.class), own.method))).collect();
            fs::remove_file(&report)?;
        }
        Ok((run, usage))
    }

    pub fn features(&self, switchboard: &Switchboard) -> Vec<Feature> {
        let users = self.symbols.iter().map(|(symbol, method)| Feature {
            id: symbol.clone(),
            method: method.clone(),
            is_users: true,
            is_seen: true,
        });
        let seen = self.ids.iter().map(|(id, method)| Feature::of_hotspot(id, Some(method)));
        // A few calls on large arrays can take all the time, and never reach a compiler.
        let interpreted = FAMILIES.iter().filter(|family| family.is_interpreted);
        let unseen = interpreted.map(|family| Feature::of_hotspot(family.ids[0], None));
        distinct(users.chain(seen.chain(unseen).filter(|feature| switchboard.has(&feature.id))))
    }

    pub fn includes(&self, feature: &Feature) -> bool {
        let is_called = feature.is_users && self.symbols.contains_key(&feature.id);
        is_called || feature.ids().iter().any(|id| self.ids.contains_key(*id))
    }
}

pub fn distinct(features: impl IntoIterator<Item = Feature>) -> Vec<Feature> {
    let mut kept: Vec<Feature> = Vec::new();
    for feature in features {
        if !kept.iter().any(|known| known.is_same(&feature)) {
            kept.push(feature);
        }
    }
    kept
}

/// C1's log gives only the method, after which most ids are named.
fn guess_id(method: &Method, switchboard: &Switchboard) -> Option<String> {
    let (class, name) = (simple_name(&method.class), &method.name);
    let plain = match class {
        "Math" if method.descriptor.ends_with('D') => format!("_d{name}"),
        "StringUTF16" => format!("_{name}StringU"),
        _ => format!("_{name}"),
    };
    [format!("_{class}_{name}"), plain].into_iter().find(|id| switchboard.has(id))
}

fn simple_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

fn short_name(method: &Method) -> String {
    format!("{}.{}", simple_name(&method.class), method.name)
}
