//! What all stages of reordering share: the graph, the memory, the checks, and what samples say of invariants.

use std::cell::RefCell;
use std::rc::Rc;

use hotstub_ir::{BinaryOp, Condition, Evaluator, Graph, GuardKind, Node, Samples, Stamp};
use rustc_hash::FxHashMap as HashMap;

use super::memory::{Memory, Table};
use super::tree::{Access, long};
use crate::checks::Checks;
use crate::polynomial::Polynomial;

/// Up to so many terms, each of so many bits, have a sum that a `long` holds.
const MAX_TERMS: usize = 32;
const TERM_BITS: u32 = 57;
const LEAST_FACTOR_BITS: u32 = 10;

pub struct Nest<'a> {
    pub graph: Graph,
    pub samples: Option<Samples<'a>>,
    pub checks: Checks,
    pub memories: Vec<Memory>,
    pub tables: Vec<Table>,
    /// Invariant arrays, each of which stands for all that the samples show to be the same.
    pub arrays: Vec<Node>,
    /// The outer iterations that a call runs, and the most that it could.
    pub count: Node,
    pub trips: Polynomial,
    /// The checks see that none of these is negative.
    pub facts: Vec<Polynomial>,
    /// The kernel gives up before its first store if one of these holds.
    pub stops: Vec<Node>,
    access_count: u32,
    sampled: RefCell<HashMap<Node, Rc<[Option<i64>]>>>,
}

impl<'a> Nest<'a> {
    pub fn new(mut graph: Graph, samples: Option<Samples<'a>>, checks: Checks) -> Self {
        Nest {
            count: graph.iteration(),
            graph,
            samples,
            checks,
            memories: Vec::new(),
            tables: Vec::new(),
            arrays: Vec::new(),
            trips: Polynomial::constant(0),
            facts: Vec::new(),
            stops: Vec::new(),
            access_count: 0,
            sampled: RefCell::default(),
        }
    }

    pub fn access(&mut self, memory: usize, at: Vec<Polynomial>) -> Rc<Access> {
        self.access_count += 1;
        Rc::new(Access { id: self.access_count, memory, at, copy: Default::default() })
    }

    pub fn sample_count(&self) -> usize {
        self.samples.map_or(0, |it| it.inputs.len())
    }

    /// An invariant's value in each sample.
    pub fn sampled(&self, node: Node) -> Rc<[Option<i64>]> {
        let each = self.samples.into_iter().flat_map(|samples| {
            samples.inputs.iter().map(move |inputs| Evaluator::new(&self.graph, samples.heap, inputs).value(node))
        });
        self.sampled.borrow_mut().entry(node).or_insert_with(|| each.collect()).clone()
    }

    pub fn value_in(&self, sample: usize, value: &Polynomial) -> Option<f64> {
        value.evaluate(|factor| Some(self.sampled(factor)[sample]? as f64))
    }

    /// A `long` that does not wrap around, since checks keep the factors of its large terms small.
    pub fn exact(&mut self, value: &Polynomial) -> Option<Node> {
        (value.each_term().count() <= MAX_TERMS).then_some(())?;
        for (factors, coefficient) in value.each_term() {
            let (counts, invariants): (Vec<Node>, Vec<Node>) = factors.iter().partition(|&&it| it == self.count);
            let taken = i64::BITS - coefficient.unsigned_abs().leading_zeros();
            let left = TERM_BITS.checked_sub(taken + counts.len() as u32 * (Graph::MAX_ITERATIONS.ilog2() + 1))?;
            for &factor in &invariants {
                let bits = Some(left / invariants.len() as u32).filter(|&bits| bits >= LEAST_FACTOR_BITS)?;
                if !self.graph.stamp(factor).is_within(Stamp::signed(bits + 1)) {
                    let wide = long(&mut self.graph, &Polynomial::factor(factor));
                    let shifted = self.graph.binary_with(BinaryOp::Add, wide, 1 << bits);
                    let is_small = self.graph.compare_with(Condition::Below, shifted, 2 << bits);
                    self.checks.require(&self.graph, is_small);
                }
            }
        }
        Some(long(&mut self.graph, value))
    }

    /// Makes no progress where the condition holds.
    pub fn stop_if(&mut self, condition: Node, kind: GuardKind) {
        if self.graph.varies(condition) {
            hotstub_ir::position_or_push(&mut self.stops, condition);
        } else {
            let passes = self.graph.not(condition);
            self.checks.guard(&self.graph, passes, kind);
        }
    }

    pub fn require_natural(&mut self, value: &Polynomial, kind: GuardKind) -> Option<()> {
        let node = self.exact(value)?;
        let is_negative = self.graph.compare_with(Condition::Less, node, 0);
        self.stop_if(is_negative, kind);
        Some(())
    }

    /// 1 or -1. For an invariant it is what the samples show, under a guard.
    pub fn sign_of(&mut self, value: &Polynomial) -> Option<i64> {
        if let Some(constant) = value.as_constant() {
            return Some(if constant < 0 { -1 } else { 1 });
        }
        (!value.factors().any(|it| self.graph.varies(it))).then_some(())?;
        let guessed = || value.evaluate(|_| Some(1.0));
        let seen = (0..self.sample_count()).find_map(|sample| self.value_in(sample, value)).or_else(guessed)?;
        let sign = if seen < 0.0 { -1 } else { 1 };
        if !self.facts.contains(&value.scaled(sign)) {
            self.require_natural(&value.scaled(sign), GuardKind::Shape)?;
            self.facts.push(value.scaled(sign));
        }
        Some(sign)
    }
}
