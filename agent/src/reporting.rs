//! What the agent has found out so far, for `verbose` and for the report.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hotstub_jvm::Env;
use hotstub_report::{Loop, Report, Status};
use parking_lot::Mutex;

use crate::agent::Agent;
use crate::log;
use crate::runtime::{Sites, Statistics};

/// No lock here is held while Java runs, so the report can be written whatever the other threads are doing.
pub struct Findings {
    verbose: bool,
    state: Mutex<State>,
}

#[derive(Clone, Default)]
struct State {
    notes: BTreeSet<String>,
    hot: BTreeMap<i32, Loop>,
    /// Of the loops whose sites have gone.
    statistics: BTreeMap<i32, Statistics>,
    /// By place, since many loaders may define one class.
    unhooked: BTreeMap<(String, String), Loop>,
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
        self.state.lock().unhooked.insert((row.place(), row.descriptor.clone()), row);
    }

    pub fn keep_statistics(&self, number: i32, statistics: Statistics) {
        self.state.lock().statistics.insert(number, statistics);
    }

    /// Replaces what is known of a hot loop.
    pub fn record(&self, number: i32, row: &Loop) {
        self.state.lock().hot.insert(number, row.clone());
        if self.verbose {
            log::line(format_args!("{} {}: {}", row.place(), row.status, row.reason));
        }
    }

    pub fn report(&self, agent: &Agent, env: &Env) -> Report {
        let mut state = self.state.lock().clone();
        for (&number, row) in &mut state.hot {
            let live = state.sites.as_ref().and_then(|sites| sites.statistics(env, number));
            let Some(statistics) = live.or(state.statistics.get(&number).copied()) else { continue };
            (row.stub_calls, row.iterations) = (statistics.calls, statistics.iterations);
            // It lost too little to be worth the recompilation that taking it out would cause.
            if row.status == Status::Accelerated && !statistics.has_paid_off && !agent.options.eager {
                (row.status, row.reason) =
                    (Status::Retired, "its trips were too few or too short to pay off".to_owned());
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
            loops: state.hot.into_values().chain(state.unhooked.into_values()).collect(),
            profiles: agent.profiles.rows(env),
            intrinsics: agent.intrinsics.rows(),
            ..Report::default()
        }
    }
}
