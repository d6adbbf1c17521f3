//! What the agent has found out so far, for `verbose` and for the report.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hotstub_jvm::Env;
use hotstub_report::{Loop, Report};
use parking_lot::Mutex;

use crate::agent::Agent;
use crate::log;
use crate::runtime::Sites;

/// No lock here is held while Java runs, so the report can be written whatever the other threads are doing.
pub struct Findings {
    verbose: bool,
    state: Mutex<State>,
}

#[derive(Clone, Default)]
struct State {
    notes: BTreeSet<String>,
    hot: BTreeMap<i32, Loop>,
    unhooked: Vec<Loop>,
    call_mechanism: Option<&'static str>,
    /// Where the live counts are.
    sites: Option<Arc<Sites>>,
}

impl Findings {
    pub fn new(verbose: bool) -> Self {
        Self { verbose, state: Mutex::default() }
    }

    /// Adds a sentence about the whole run, once.
    pub fn note(&self, note: impl AsRef<str>) {
        let is_new = self.state.lock().notes.insert(note.as_ref().to_owned());
        if is_new && self.verbose {
            log::line(note.as_ref());
        }
    }

    pub fn set_call_mechanism(&self, name: &'static str) {
        self.state.lock().call_mechanism = Some(name);
    }

    pub fn count_with(&self, sites: Arc<Sites>) {
        self.state.lock().sites = Some(sites);
    }

    pub fn add_unhooked(&self, row: Loop) {
        self.state.lock().unhooked.push(row);
    }

    /// Keeps the counts of a loop whose site is about to go.
    pub fn keep_counts(&self, number: i32, counts: (u64, u64)) {
        if let Some(row) = self.state.lock().hot.get_mut(&number) {
            (row.stub_calls, row.iterations) = counts;
        }
    }

    /// Replaces what is known of a hot loop.
    pub fn record(&self, number: i32, row: &Loop) {
        self.state.lock().hot.insert(number, row.clone());
        if self.verbose {
            let line = row.line.map(|line| format!(":{line}")).unwrap_or_default();
            log::line(format_args!("{}.{}{line} {}: {}", row.class, row.method, row.status, row.reason));
        }
    }

    pub fn report(&self, agent: &Agent, env: &Env) -> Report {
        let mut state = self.state.lock().clone();
        for (&number, row) in &mut state.hot {
            if let Some(counts) = state.sites.as_ref().and_then(|sites| sites.statistics(env, number).ok()) {
                (row.stub_calls, row.iterations) = counts;
            }
        }
        let property = |name| agent.vm.property(name).unwrap_or_default();
        let brand = raw_cpuid::CpuId::new().get_processor_brand_string();
        Report {
            jvm: format!("{} {}", property("java.vm.name"), property("java.vm.version")),
            cpu: brand.map(|brand| brand.as_str().trim().to_owned()).unwrap_or_default(),
            isa: agent.active().map(|active| active.platform.isa.name().to_owned()),
            call_mechanism: state.call_mechanism.map(str::to_owned),
            note: (!state.notes.is_empty()).then(|| Vec::from_iter(state.notes).join(" ")),
            hooked_loops: agent.loops.count() as u64,
            loops: state.hot.into_values().chain(state.unhooked).collect(),
            ..Report::default()
        }
    }
}
