//! What the agent has decided so far, for `verbose` and for the report.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use hotstub_jvm::Env;
use hotstub_policy::Verdict;
use hotstub_report::{Loop, Status};
use parking_lot::Mutex;

use crate::log;
use crate::loops::{HookedLoop, LoopId};
use crate::runtime::Sites;
use crate::time_shares::LoopTime;

/// Of the loops that have been unloaded, the report keeps this many that took most time.
const UNLOADED_LOOPS: usize = 64;

/// No lock here is held while Java runs, so the report can be written whatever the other threads are doing.
pub struct Findings {
    verbose: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    notes: BTreeSet<String>,
    loops: BTreeMap<LoopId, (Loop, Weak<HookedLoop>)>,
    unloaded: Vec<Listing>,
    call_mechanism: Option<&'static str>,
    /// Where the live counts are.
    sites: Option<Arc<Sites>>,
}

/// A loop with its time. The same loop in the same code counts together, whichever loaders define it.
#[derive(Clone)]
pub struct Listing {
    pub header: u32,
    pub row: Loop,
    pub time: LoopTime,
}

impl Listing {
    pub fn add_to(self, all: &mut Vec<Listing>) {
        let (row, header) = (&self.row, self.header);
        let is_same = |it: &&mut Listing| {
            (it.header, &it.row.method, &it.row.class, &it.row.descriptor, &it.row.code)
                == (header, &row.method, &row.class, &row.descriptor, &row.code)
        };
        let Some(known) = all.iter_mut().find(is_same) else { return all.push(self) };
        let (stub_calls, iterations) = (known.row.stub_calls + row.stub_calls, known.row.iterations + row.iterations);
        if row.status <= known.row.status {
            known.row = self.row;
        }
        (known.row.stub_calls, known.row.iterations) = (stub_calls, iterations);
        known.time.add(self.time);
    }
}

pub fn why_it_lost(verdict: Verdict) -> String {
    if verdict.has_run {
        format!("with its stub it ran {:.2} times as fast", verdict.speed_up)
    } else {
        "its stub took none of the trips that were timed, which were too short or did not fit it".to_owned()
    }
}

impl Findings {
    pub fn new(verbose: bool) -> Self {
        Self { verbose: verbose.into(), state: Mutex::default() }
    }

    pub fn set_verbose(&self, verbose: bool) {
        self.verbose.store(verbose, Ordering::Relaxed);
    }

    /// Adds a sentence about the whole run, once.
    pub fn note(&self, note: impl AsRef<str>) {
        let is_new = self.state.lock().notes.insert(note.as_ref().to_owned());
        if is_new && self.verbose.load(Ordering::Relaxed) {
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

    pub fn sites(&self) -> Option<Arc<Sites>> {
        self.state.lock().sites.clone()
    }

    pub fn row(&self, id: LoopId) -> Option<Loop> {
        Some(self.state.lock().loops.get(&id)?.0.clone())
    }

    /// Replaces what is known of a loop. One that has had a hook keeps its counts.
    pub fn record(&self, id: LoopId, hooked: Option<&Arc<HookedLoop>>, row: Loop) {
        if row.status != Status::NotTried && self.verbose.load(Ordering::Relaxed) {
            log::line(format_args!("{} {}: {}", row.place(), row.status, row.reason));
        }
        let loops = &mut self.state.lock().loops;
        let hooked = hooked.map(Arc::downgrade).or_else(|| Some(loops.get(&id)?.1.clone()));
        loops.insert(id, (row, hooked.unwrap_or_default()));
    }

    /// With the counts and the judge's verdict of this moment.
    pub fn current(&self, env: &Env, id: LoopId) -> Option<Loop> {
        let (mut row, hooked) = self.state.lock().loops.get(&id)?.clone();
        let Some(hooked) = hooked.upgrade() else { return Some(row) };
        if let Some(counts) = self.sites().and_then(|sites| sites.statistics(env, hooked.number)) {
            (row.stub_calls, row.iterations) = (counts.calls, counts.iterations);
        }
        let verdict = hooked.judging.lock().as_ref().map(|judging| judging.0.verdict());
        match verdict {
            Some(Some(verdict)) => {
                row.speed_up = verdict.has_run.then_some(verdict.speed_up);
                if !verdict.gains {
                    (row.status, row.reason) = (Status::Retired, why_it_lost(verdict));
                }
            }
            Some(None) if row.stub_calls == 0 && row.status == Status::Accelerated => {
                (row.status, row.reason) = (Status::NotTried, format!("its stub had not run yet: {}", row.reason));
            }
            _ => {}
        }
        Some(row)
    }

    /// The loops that it has a row for, and those that have been unloaded.
    pub fn loops(&self) -> (Vec<LoopId>, Vec<Listing>) {
        let state = self.state.lock();
        (state.loops.keys().copied().collect(), state.unloaded.clone())
    }

    /// `listing` is for a loop that is worth remembering.
    pub fn unload(&self, id: LoopId, listing: Option<Listing>) {
        let State { loops, unloaded, .. } = &mut *self.state.lock();
        loops.remove(&id);
        if let Some(mut listing) = listing {
            listing.time.recent = Default::default();
            listing.add_to(unloaded);
        }
        if unloaded.len() > UNLOADED_LOOPS {
            unloaded.sort_by_key(|it| std::cmp::Reverse((it.time.millis, it.row.iterations)));
            unloaded.pop();
        }
    }
}
