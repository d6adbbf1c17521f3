//! The fixpoint over the call graph.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use hotstub_program::{ClassId, FoundMethod, Program};

use crate::method::{self, Callees};
use crate::{Effects, Witness};

/// The most methods, and roughly the most instructions, that one question may look at.
const MAX_METHODS: usize = 512;
const MAX_STEPS: usize = 2_000_000;

type Key = (ClassId, usize);

/// Answers questions on one unchanging program, and remembers the answers.
pub struct Analysis<'p> {
    program: &'p dyn Program,
    known: HashMap<Key, Rc<Effects>>,
}

/// One question. Every method that it meets is assumed to have no effect until its code, or a callee, shows one.
/// Assumptions become knowledge only together, when none of them changes any more.
struct Fixpoint<'a> {
    known: &'a HashMap<Key, Rc<Effects>>,
    assumed: Vec<Assumption>,
    positions: HashMap<Key, usize>,
    /// Taken from the end, which tends to put callees before their callers.
    stale: BTreeSet<usize>,
    current: usize,
}

struct Assumption {
    method: FoundMethod,
    effects: Rc<Effects>,
    callers: BTreeSet<usize>,
}

impl<'p> Analysis<'p> {
    pub fn new(program: &'p dyn Program) -> Self {
        Self { program, known: HashMap::new() }
    }

    /// The classes whose code the answers so far rest on.
    pub fn classes(&self) -> BTreeSet<ClassId> {
        self.known.keys().map(|&(class, _)| class).collect()
    }

    /// The effects of exactly this method, whatever may override it.
    pub fn of(&mut self, method: &FoundMethod) -> Rc<Effects> {
        let key = (method.holder, method.index);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        match Fixpoint::solve(self.program, &self.known, method) {
            Some(settled) => {
                self.known.extend(settled.into_iter().map(|it| ((it.method.holder, it.method.index), it.effects)))
            }
            None => drop(self.known.insert(key, Rc::new(too_much(method)))),
        }
        self.known[&key].clone()
    }
}

impl<'a> Fixpoint<'a> {
    fn solve(
        program: &dyn Program,
        known: &'a HashMap<Key, Rc<Effects>>,
        root: &FoundMethod,
    ) -> Option<Vec<Assumption>> {
        let mut fixpoint =
            Self { known, assumed: Vec::new(), positions: HashMap::new(), stale: BTreeSet::new(), current: 0 };
        fixpoint.assume(root);
        let mut fuel = MAX_STEPS;
        while let Some(position) = fixpoint.stale.pop_last() {
            fixpoint.current = position;
            let method = fixpoint.assumed[position].method.clone();
            let found = method::effects(program, &method, &mut fixpoint, &mut fuel)?;
            let assumption = &mut fixpoint.assumed[position];
            if Rc::make_mut(&mut assumption.effects).absorb(found) {
                fixpoint.stale.extend(&assumption.callers);
            }
        }
        Some(fixpoint.assumed)
    }

    fn assume(&mut self, method: &FoundMethod) -> usize {
        let position = self.assumed.len();
        self.assumed.push(Assumption { method: method.clone(), effects: Rc::default(), callers: BTreeSet::new() });
        self.positions.insert((method.holder, method.index), position);
        self.stale.insert(position);
        position
    }
}

impl Callees for Fixpoint<'_> {
    fn effects(&mut self, callee: &FoundMethod) -> Rc<Effects> {
        let key = (callee.holder, callee.index);
        let position = match (self.known.get(&key), self.positions.get(&key)) {
            (Some(known), _) => return known.clone(),
            (None, Some(&position)) => position,
            (None, None) if self.assumed.len() < MAX_METHODS => self.assume(callee),
            (None, None) => return Rc::new(too_much(callee)),
        };
        self.assumed[position].callers.insert(self.current);
        self.assumed[position].effects.clone()
    }
}

fn too_much(method: &FoundMethod) -> Effects {
    Effects::unknown(Witness {
        action: "runs more code than the analysis follows".into(),
        method: method.to_string(),
        line: None,
    })
}
