//! A branch becomes selects, an exit, or a guard on an invariant.

use hotstub_classfile::{Instruction, Switch, Unordered};
use hotstub_ir::{BinaryOp, Condition, Graph, GuardKind, Node, Op, Rejection, Ty};

use crate::Edge;
use crate::flow::Step;
use crate::operands::{ordered, value_of};
use crate::pass::{Frame, Pass};
use crate::state::{Slot, State};

const MAX_SWITCH_CASES: usize = 128;

/// Tests with their targets, in order, and where to go when none holds.
pub struct Cases {
    tests: Vec<(Node, u32)>,
    otherwise: u32,
}

fn holds_if(graph: &mut Graph, condition: Node, outcome: bool) -> Node {
    if outcome { condition } else { graph.not(condition) }
}

fn switch_cases(graph: &mut Graph, key: Node, switch: &Switch) -> Result<Cases, Rejection> {
    let mut ranges: Vec<(i32, i32, u32)> = Vec::new();
    for &(value, target) in switch.cases.iter().filter(|&&(_, target)| target != switch.default) {
        match ranges.last_mut() {
            Some((_, last, same)) if *same == target && last.checked_add(1) == Some(value) => *last = value,
            _ => ranges.push((value, value, target)),
        }
    }
    if ranges.len() > MAX_SWITCH_CASES {
        return Err(Rejection::TooLarge { what: "cases in a switch", limit: MAX_SWITCH_CASES });
    }
    let mut tests: Vec<(Node, u32)> = Vec::new();
    for (first, last, target) in ranges {
        let test = if first == last {
            graph.compare_with(Condition::Equal, key, first.into())
        } else {
            let below = graph.compare_with(Condition::Less, key, first.into());
            let (not_below, up_to) = (graph.not(below), graph.compare_with(Condition::LessOrEqual, key, last.into()));
            graph.binary(BinaryOp::And, not_below, up_to)
        };
        match tests.iter_mut().find(|(_, known)| *known == target) {
            Some((others, _)) => *others = graph.or(*others, test),
            None => tests.push((test, target)),
        }
    }
    Ok(Cases { tests, otherwise: switch.default })
}

impl Pass<'_> {
    pub fn branch_conditions(&mut self, step: &Step, state: &mut State) -> Result<Cases, Rejection> {
        let (test, target) = match step.instruction {
            Instruction::If { cond, target } => {
                let (x, y, unordered) = match state.pop_slots(1)?[0] {
                    Slot::Order(x, y, unordered) => (x, y, unordered),
                    slot => (value_of(self.graph, slot, Ty::I32)?, self.graph.int(0), Unordered::Less),
                };
                (ordered(self.graph, cond, x, y, unordered), target)
            }
            Instruction::IfCompare { cond, target } => {
                let (y, x) = (self.pop(state, Ty::I32)?, self.pop(state, Ty::I32)?);
                (ordered(self.graph, cond, x, y, Unordered::Less), target)
            }
            Instruction::IfSame { same, target } => {
                let both = state.pop_slots(2)?;
                let equal = self.is_same(state, both[0], both[1])?;
                (holds_if(self.graph, equal, same), target)
            }
            Instruction::IfNull { null, target } => {
                let equal = self.is_null(state.pop_slots(1)?[0])?;
                (holds_if(self.graph, equal, null), target)
            }
            Instruction::Switch(ref switch) => {
                let key = self.pop(state, Ty::I32)?;
                return switch_cases(self.graph, key, switch);
            }
            _ => return Err(Rejection::Operation { what: "calls a `jsr` subroutine".to_owned() }),
        };
        Ok(Cases { tests: vec![(test, target)], otherwise: step.next })
    }

    pub fn branch(&mut self, frame: &mut Frame<'_>, step: &Step, cases: &Cases, mut state: State) {
        let is_open = |&(test, _): &(Node, u32)| !self.graph.varies(test) && self.graph.as_constant(test).is_none();
        let is_invariant = cases.tests.iter().any(is_open);
        if is_invariant && matches!(step.instruction, Instruction::Switch(_)) {
            self.context.note_cases();
        }
        if let Some(target) = is_invariant.then(|| self.usual_target(frame, step)).flatten() {
            return self.go_to(frame, target, state);
        }
        let place = self.context.place(&self.calls, step.bci);
        for (test, &(condition, target)) in cases.tests.iter().enumerate() {
            let edges = [true, false].map(|taken| Edge { place, test, taken });
            let is_last = test + 1 == cases.tests.len();
            let leaves = [self.leaves_loop(target), is_last && self.leaves_loop(cases.otherwise)];
            // A trip has too many possible lengths for a variant each, so one that changes ends the speculation.
            let ends_trip = frame.leaves_inner_loop(target) || is_last && frame.leaves_inner_loop(cases.otherwise);
            let guard =
                if ends_trip && !self.assumed.follows_first_sample { GuardKind::Value } else { GuardKind::Shape };
            let short = (ends_trip && is_invariant).then(|| self.short_loop_test(frame, step, condition)).flatten();
            short.inspect(|_| self.context.note_short_loop());
            let guesses = self.samples.is_none() && !self.assumed.keeps_loops && !self.calls.is_empty();
            let condition = match short.filter(|_| self.assumed.unrolls_short_loops || guesses) {
                Some(outcome) => self.assume(condition, outcome),
                None => condition,
            };
            // A nest keeps a loop of any other length, so its first test is not worth a guard.
            let guard = Some(guard).filter(|_| !(ends_trip && self.assumed.keeps_loops && self.assumed.is_bold()));
            let [taken, not_taken] = self.fork(state, condition, edges, leaves, guard);
            if let Some(taken) = taken {
                self.go_to(frame, target, taken);
            }
            let Some(rest) = not_taken else { return };
            state = rest;
        }
        self.go_to(frame, cases.otherwise, state);
    }

    /// Guards that an invariant condition has a constant outcome, and returns that.
    fn assume(&mut self, condition: Node, outcome: Node) -> Node {
        let as_assumed = holds_if(self.graph, condition, self.graph.as_constant(outcome) == Some(1));
        self.require(as_assumed, GuardKind::Shape);
        outcome
    }

    /// The states in which `condition` holds and in which it does not. `guard` is for following only the sampled one.
    fn fork(
        &mut self,
        state: State,
        condition: Node,
        edges: [Edge; 2],
        leaves: [bool; 2],
        guard: Option<GuardKind>,
    ) -> [Option<State>; 2] {
        let only = |outcome: bool, state: State| if outcome { [Some(state), None] } else { [None, Some(state)] };
        if let Some(outcome) = self.graph.as_constant(condition) {
            return only(outcome == 1, state);
        }
        if let Some(side) = (0..2).find(|&side| leaves[side] || self.assumed.cuts.contains(&edges[side])) {
            let goes_there = holds_if(self.graph, condition, side == 0);
            // Other arguments may run the loop that was cut in every iteration, and deserve a stub that has it.
            let kind = if self.assumed.has_cut_loop && !leaves[side] { GuardKind::Shape } else { GuardKind::Safety };
            self.exit_as(&state, goes_there, kind);
            return only(side != 0, state);
        }
        if let Some((guard, outcome)) = guard.and_then(|it| Some((it, self.invariant_outcome(condition)?))) {
            let as_sampled = holds_if(self.graph, condition, outcome);
            self.require(as_sampled, guard);
            self.findings.followed_samples += 1;
            return only(outcome, state);
        }
        self.findings.branches.extend(edges);
        let (condition, is_negated) = self.graph.without_not(condition);
        edges.map(|edge| {
            let mut side = State { path: state.path.after(condition, edge.taken != is_negated)?, ..state.clone() };
            self.findings.edges.insert(edge);
            side.edges.insert(edge);
            Some(side)
        })
    }

    /// The side to compile alone. A test of an object always gets one, since the other side may not be safe to
    /// evaluate; a test of numbers only if it has always gone one way.
    fn invariant_outcome(&mut self, condition: Node) -> Option<bool> {
        if self.graph.varies(condition) {
            return None;
        }
        let tests_object = match self.graph.op(self.graph.without_not(condition).0) {
            Op::Compare(_, x, _) => self.graph.ty(x) == Ty::Ref,
            op => matches!(op, Op::IsInstance(..)),
        };
        if (tests_object || self.assumed.follows_first_sample) && self.samples.is_some() {
            return self.sampled(condition).map(|outcome| outcome == 1);
        }
        self.findings.saw_invariant_branch = true;
        if !self.calls.is_empty() {
            self.context.note_cases();
        }
        let samples = self.samples.filter(|_| self.assumed.specialize_branches)?;
        samples.only_value(self.graph, condition).map(|outcome| outcome == 1)
    }
}
