//! Boils a log's decisions down to the last tier's verdict on each call.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;

use hotstub_report::experiment::Call;

use super::wording::{PRUNED, describe};
use crate::log::{Compiler, Decision, Installed, Method, Outcome, Record, Task};
use crate::runner::Jvm;

/// For each compiler. It bounds the memory, whatever the size of the log.
pub const MAX_VERDICTS: usize = 15_000;

/// Beyond this many call sites, C1's verdicts are dropped, since there is no telling which of them C2 overruled.
const MAX_SITES: usize = 800_000;

type Key = (Rc<Method>, u32, Rc<Method>, Outcome);

struct Verdict {
    decision: Decision,
    root: String,
}

/// A method's latest ordinary compilation by C2.
struct Latest {
    id: u32,
    code_bytes: Option<u32>,
}

pub struct Verdicts<F> {
    wants: F,
    /// Methods that may never be shown are known by a hash, as there can be very many.
    hasher: RandomState,
    latest: HashMap<u64, Latest>,
    /// The methods that C2 compiled from their start, and not only from a running loop.
    seen_whole: HashSet<u64>,
    /// The call sites on which C2 decided, wanted or not: it may know a callee by another name than C1 does.
    decided: HashSet<u64>,
    by_c1: BTreeMap<Key, Verdict>,
    by_c2: BTreeMap<Key, Verdict>,
    pub is_truncated: bool,
}

impl<F: Fn(&Decision) -> bool> Verdicts<F> {
    pub fn new(wants: F) -> Self {
        Self {
            wants,
            hasher: RandomState::new(),
            latest: HashMap::new(),
            seen_whole: HashSet::new(),
            decided: HashSet::new(),
            by_c1: BTreeMap::new(),
            by_c2: BTreeMap::new(),
            is_truncated: false,
        }
    }

    pub fn add(&mut self, record: Record) {
        match record {
            Record::Start => self.latest.clear(),
            Record::Installed(Installed { id, method, compiler: Compiler::C2, is_osr: false, code_bytes, .. }) => {
                self.latest.insert(self.hasher.hash_one(method), Latest { id, code_bytes });
            }
            Record::Task(task) if !self.is_superseded(&task) => self.add_task(task),
            _ => {}
        }
    }

    /// C1's compilations all count, since only they list the calls that C2 prunes.
    fn is_superseded(&self, task: &Task) -> bool {
        let latest = self.latest.get(&self.hasher.hash_one(&task.root));
        task.compiler == Compiler::C2 && latest.is_some_and(|latest| latest.id != task.id)
    }

    fn add_task(&mut self, task: Task) {
        let verdicts = if task.compiler == Compiler::C2 {
            self.remember_sites(&task);
            &mut self.by_c2
        } else {
            &mut self.by_c1
        };
        for decision in task.decisions.into_iter().filter(&self.wants) {
            let key =
                (Rc::clone(&decision.caller), decision.bci, Rc::clone(&decision.callee), decision.outcome.clone());
            if let Some(known) = verdicts.get_mut(&key) {
                if decision.count > known.decision.count {
                    known.decision = decision;
                }
            } else if verdicts.len() < MAX_VERDICTS {
                verdicts.insert(key, Verdict { decision, root: task.root.to_string() });
            } else {
                self.is_truncated = true;
            }
        }
    }

    fn remember_sites(&mut self, task: &Task) {
        if self.is_overfull() {
            self.is_truncated = true;
            return;
        }
        let whole = task.inlined.iter().map(|method| &**method).chain(task.osr_bci.is_none().then_some(&task.root));
        self.seen_whole.extend(whole.map(|method| self.hasher.hash_one(method)));
        self.decided.extend(task.decisions.iter().map(|it| self.hasher.hash_one((&it.caller, it.bci))));
    }

    fn is_overfull(&self) -> bool {
        self.decided.len() > MAX_SITES
    }

    /// C2's verdicts first, each compiler's by caller and position.
    pub fn into_calls(mut self, jvm: &Jvm) -> Vec<Call> {
        if self.is_overfull() {
            self.by_c1.clear();
        }
        let Self { mut by_c1, mut by_c2, seen_whole, decided, hasher, latest, .. } = self;
        by_c1.retain(|(caller, bci, callee, _), verdict| {
            if decided.contains(&hasher.hash_one((caller, bci))) {
                return false;
            }
            let is_pruned = seen_whole.contains(&hasher.hash_one(&**caller));
            if is_pruned {
                let outcome = Outcome::Refused(PRUNED.into());
                let decision = Decision { outcome: outcome.clone(), ..verdict.decision.clone() };
                let key = (Rc::clone(caller), *bci, Rc::clone(callee), outcome);
                by_c2.insert(key, Verdict { decision, root: caller.to_string() });
            }
            !is_pruned
        });
        let by_c2 = by_c2.into_values().map(|verdict| (verdict, Compiler::C2));
        let calls = by_c2.chain(by_c1.into_values().map(|verdict| (verdict, Compiler::C1)));
        let call = |(Verdict { decision, root }, compiler)| {
            let code_bytes = latest.get(&hasher.hash_one(&*decision.callee)).and_then(|latest| latest.code_bytes);
            Call { compiled_in: root, ..describe(&decision, compiler, code_bytes, jvm) }
        };
        calls.map(call).collect()
    }
}
