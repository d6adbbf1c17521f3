//! What the passes over one loop share.

use std::cell::{Cell, RefCell};
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use hotstub_classfile::Code;
use hotstub_effects::{Analysis, Effects};
use hotstub_ir::{Address, ClassId, Rejection, Samples};
use hotstub_program::{FoundField, FoundMethod, Program};

use crate::flow::Flow;
use crate::state::FieldKey;
use crate::{Edge, LoopSite};

/// For all the passes over one loop, in instructions run and decisions merged. It comes to a few milliseconds.
const MAX_WORK: usize = 20_000;

/// What passes learn, and later ones assume.
#[derive(Clone, Default)]
pub struct Assumptions {
    pub cuts: BTreeSet<Edge>,
    pub carried_locals: Vec<u16>,
    pub carried_fields: Vec<FieldKey>,
    /// Off until the carried fields are known, since a branch on one of them only looks invariant.
    pub specialize_branches: bool,
    /// Whether each invariant branch goes as in the first sample, because following both sides took too long.
    pub follows_first_sample: bool,
    /// Elements at invariant indices that the loop stores to.
    pub changing_elements: Vec<Address>,
    /// Whether an entry of a table of objects is used as an object, and not only tested against null.
    pub follows_tables: bool,
    /// Whether an inner loop is unrolled on the path that repeats, and any earlier way out of it is an exit.
    pub completes_loops: bool,
    /// If not, an inner loop that is too long to unroll ends its path.
    pub keeps_loops: bool,
    /// Whether a nest's loops that usually have a short trip are unrolled under a guard, whatever is inside them.
    pub unrolls_short_loops: bool,
    /// Whether a path ends at an inner loop that stores and has several ways out.
    pub avoids_sifting: bool,
    /// Whether each access is a statement where Java makes it, and no stored value is passed on to a load.
    pub keeps_order: bool,
    /// What the first cuts were made for.
    pub obstacle: Option<Rejection>,
    pub has_cut_loop: bool,
}

impl Assumptions {
    pub fn is_bold(&self) -> bool {
        self.follows_first_sample || self.unrolls_short_loops
    }
}

pub struct Analyzed {
    pub effects: Rc<Effects>,
    /// The classes whose code the answer rests on.
    pub classes: BTreeSet<ClassId>,
}

pub struct Context<'a> {
    pub site: &'a LoopSite,
    pub program: &'a dyn Program,
    pub samples: Option<Samples<'a>>,
    places: RefCell<BTreeMap<Vec<u32>, usize>>,
    effects: RefCell<BTreeMap<(ClassId, usize), Rc<Analyzed>>>,
    flows: RefCell<BTreeMap<(ClassId, usize), Rc<Flow>>>,
    /// By the class whose code names them, their place in its pool, and whether they are static.
    pub fields: RefCell<BTreeMap<(ClassId, u16, bool), FoundField>>,
    work: Cell<usize>,
    met_loop: Cell<bool>,
    met_cases: Cell<bool>,
    met_short_loop: Cell<bool>,
}

impl<'a> Context<'a> {
    pub fn new(site: &'a LoopSite, program: &'a dyn Program, samples: Option<Samples<'a>>) -> Context<'a> {
        Context {
            site,
            program,
            samples,
            places: RefCell::default(),
            effects: RefCell::default(),
            flows: RefCell::default(),
            fields: RefCell::default(),
            work: Cell::new(0),
            met_loop: Cell::new(false),
            met_cases: Cell::new(false),
            met_short_loop: Cell::new(false),
        }
    }

    pub fn has_met_loop(&self) -> bool {
        self.met_loop.get()
    }

    pub fn note_loop(&self) {
        self.met_loop.set(true);
    }

    /// Whether a `switch`, or any branch of a callee, has been on an invariant.
    pub fn has_met_cases(&self) -> bool {
        self.met_cases.get()
    }

    pub fn note_cases(&self) {
        self.met_cases.set(true);
    }

    pub fn has_met_short_loop(&self) -> bool {
        self.met_short_loop.get()
    }

    pub fn note_short_loop(&self) {
        self.met_short_loop.set(true);
    }

    pub fn branch_of(&self, edge: Edge) -> Option<(u32, bool)> {
        let places = self.places.borrow();
        let (calls, _) = places.iter().find(|&(calls, &place)| place == edge.place && calls.len() == 1)?;
        Some((calls[0], edge.taken))
    }

    pub fn spend(&self, work: usize) -> Result<(), Rejection> {
        self.work.set(self.work.get() + work);
        if self.work.get() > MAX_WORK {
            return Err(Rejection::TooLarge { what: "steps of translation, with calls inlined", limit: MAX_WORK });
        }
        Ok(())
    }

    pub fn forget_work(&self) {
        self.work.set(0);
    }

    pub fn flow(&self, callee: &FoundMethod, code: &Code) -> Result<Rc<Flow>, Rejection> {
        Ok(match self.flows.borrow_mut().entry((callee.holder, callee.index)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(Rc::new(Flow::new(&code.bytes, 0, |_| true)?)).clone(),
        })
    }

    pub fn analyze(&self, method: &FoundMethod) -> Rc<Analyzed> {
        let analyze = || {
            let mut analysis = Analysis::new(self.program);
            Rc::new(Analyzed { effects: analysis.of(method), classes: analysis.classes() })
        };
        self.effects.borrow_mut().entry((method.holder, method.index)).or_insert_with(analyze).clone()
    }

    /// A number for an instruction within a chain of calls, the same in every pass.
    pub fn place(&self, calls: &[u32], bci: u32) -> usize {
        let mut places = self.places.borrow_mut();
        let next = places.len();
        *places.entry([calls, &[bci]].concat()).or_insert(next)
    }
}
