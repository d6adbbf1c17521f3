//! What the agent has decided so far, for `verbose` and for the report.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};

use hotstub_hook::Skip;
use hotstub_jvm::Env;
use hotstub_report::Loop;
use parking_lot::Mutex;

use crate::log;
use crate::loops::HookedLoop;
use crate::runtime::{Sites, Statistics};

/// No lock here is held while Java runs, so the report can be written whatever the other threads are doing.
pub struct Findings {
    verbose: bool,
    state: Mutex<State>,
    /// By class, method and descriptor, the obstacles that only a class file shows.
    skips: Mutex<BTreeMap<[String; 3], Skip>>,
}

#[derive(Clone, Default)]
struct State {
    notes: BTreeSet<String>,
    /// By id. A row has its final counts once its loop is gone.
    hot: BTreeMap<u64, (Loop, Weak<HookedLoop>)>,
    call_mechanism: Option<&'static str>,
    /// Where the live counts are.
    sites: Option<Arc<Sites>>,
}

impl Findings {
    pub fn new(verbose: bool) -> Self {
        Self { verbose, state: Mutex::default(), skips: Mutex::default() }
    }

    /// Adds a sentence about the whole run, once.
    pub fn note(&self, note: impl AsRef<str>) {
        let is_new = self.state.lock().notes.insert(note.as_ref().to_owned());
        if is_new && self.verbose {
            log::line(note.as_ref());
        }
    }

    pub fn notes(&self) -> Option<String> {
        Some(Vec::from_iter(self.state.lock().notes.clone()).join(" ")).filter(|notes| !notes.is_empty())
    }

    pub fn set_call_mechanism(&self, name: &'static str) {
        self.state.lock().call_mechanism = Some(name);
    }

    pub fn call_mechanism(&self) -> Option<&'static str> {
        self.state.lock().call_mechanism
    }

    pub fn count_with(&self, sites: Arc<Sites>) {
        self.state.lock().sites = Some(sites);
    }

    pub fn add_skip(&self, method: [String; 3], skip: Skip) {
        self.skips.lock().insert(method, skip);
    }

    pub fn skip(&self, row: &Loop) -> Option<Skip> {
        self.skips.lock().get(&[&row.class, &row.method, &row.descriptor].map(String::clone)).cloned()
    }

    /// Replaces what is known of a hot loop.
    pub fn record(&self, hooked: &Arc<HookedLoop>, row: &Loop) {
        self.state.lock().hot.insert(hooked.id, (row.clone(), Arc::downgrade(hooked)));
        if self.verbose {
            log::line(format_args!("{} {}: {}", row.place(), row.status, row.reason));
        }
    }

    /// The loop has been unloaded.
    pub fn close(&self, id: u64, statistics: Statistics) {
        if let Some((row, hooked)) = self.state.lock().hot.get_mut(&id) {
            bring_up_to_date(row, std::mem::take(hooked).upgrade().as_deref(), statistics);
        }
    }

    /// By id, with the counts of this moment.
    pub fn hot_loops(&self, env: &Env) -> BTreeMap<u64, Loop> {
        let State { hot, sites, .. } = self.state.lock().clone();
        let current = |(id, (mut row, hooked)): (u64, (Loop, Weak<HookedLoop>))| {
            let hooked = hooked.upgrade();
            if let Some(live) = hooked.as_ref().and_then(|hooked| sites.as_ref()?.statistics(env, hooked.number)) {
                bring_up_to_date(&mut row, hooked.as_deref(), live);
            }
            (id, row)
        };
        hot.into_iter().map(current).collect()
    }
}

fn bring_up_to_date(row: &mut Loop, hooked: Option<&HookedLoop>, statistics: Statistics) {
    (row.stub_calls, row.iterations) = (statistics.calls, statistics.iterations);
    row.speed_up = hooked.and_then(|hooked| hooked.judging.lock().as_ref()?.0.speed_up()).or(row.speed_up);
}
