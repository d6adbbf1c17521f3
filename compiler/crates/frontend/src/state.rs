//! What is known at one point of an iteration, and how such states merge.

use std::collections::BTreeSet;
use std::rc::Rc;

use hotstub_classfile::Unordered;
use hotstub_ir::{Address, ClassId, FieldId, Graph, Node, Rejection, Ty};

use crate::Edge;
use crate::made::{Made, MadeObject, merge_as_copy, merge_made};
use crate::path::Path;

/// One local or stack slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Value(Node),
    /// The result of `lcmp` or its kin, kept apart so that the branch after it is one comparison.
    Order(Node, Node, Unordered),
    /// An entry of a table of objects, known only as an `int` that is zero just for null.
    Entry(Node),
    /// An object that the iteration has made, and that nothing outside it has.
    Made(Made),
    /// A string literal. It is usually a message, which only a path that throws will use.
    Text,
    /// A class literal.
    Class(ClassId),
    /// The second half of a `long` or `double`, a dead local, or a reference that differs between paths.
    Unusable,
}

/// An object (none for a static) and one of its fields.
pub type FieldKey = (Option<Node>, FieldId);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Store {
    pub address: Address,
    pub value: Node,
    /// Of the iterations that reach this state, those that stored.
    pub when: Node,
    /// Those in which the element holds `value`. An inner loop makes that all of them, by loading the element first.
    pub holds: Node,
}

#[derive(Clone, Debug)]
pub struct State {
    pub path: Path,
    /// Every branch that some route took to come here.
    pub edges: BTreeSet<Edge>,
    pub locals: Vec<Slot>,
    pub stack: Vec<Slot>,
    /// The carried fields, in the translator's order.
    pub fields: Vec<Node>,
    pub stores: Vec<Store>,
    /// `None` where the paths that lead here made objects of different sorts.
    pub made: Vec<Option<Rc<MadeObject>>>,
}

pub fn malformed(detail: impl ToString) -> Rejection {
    Rejection::Malformed { detail: detail.to_string() }
}

pub fn slot_count(ty: Ty) -> usize {
    if matches!(ty, Ty::I64 | Ty::F64) { 2 } else { 1 }
}

impl State {
    pub fn push(&mut self, graph: &Graph, value: Node) {
        self.stack.extend(&[Slot::Value(value), Slot::Unusable][..slot_count(graph.ty(value))]);
    }

    pub fn push_slot(&mut self, graph: &Graph, slot: Slot) {
        match slot {
            Slot::Value(value) => self.push(graph, value),
            _ => self.stack.push(slot),
        }
    }

    pub fn pop_slots(&mut self, count: usize) -> Result<Vec<Slot>, Rejection> {
        let rest = self.stack.len().checked_sub(count).ok_or_else(|| malformed("the operand stack underflows"))?;
        Ok(self.stack.split_off(rest))
    }

    /// The made object that is so many slots under the top of the stack.
    pub fn made_under(&self, depth: usize) -> Option<Made> {
        if let Some(&Slot::Made(made)) = self.stack.iter().rev().nth(depth) { Some(made) } else { None }
    }

    pub fn set_local(&mut self, slot: u16, slots: &[Slot]) -> Result<(), Rejection> {
        let range = usize::from(slot)..usize::from(slot) + slots.len();
        self.locals.get_mut(range).ok_or_else(|| malformed("a local is out of range"))?.copy_from_slice(slots);
        Ok(())
    }

    pub fn local(&self, slot: u16) -> Slot {
        self.locals.get(usize::from(slot)).copied().unwrap_or(Slot::Unusable)
    }

    /// Roughly the work of merging the states and running one instruction.
    pub fn merge_cost(states: &[State]) -> usize {
        let Some((first, others)) = states.split_first() else { return 0 };
        let differs = |&slot: &usize| others.iter().any(|other| other.locals.get(slot) != first.locals.get(slot));
        let changed = (0..first.made.len()).filter(|&at| others.iter().any(|it| it.made.get(at) != first.made.get(at)));
        let values = (0..first.locals.len()).filter(differs).count()
            + changed.flat_map(|at| &first.made[at]).map(|object| object.parts.len()).sum::<usize>()
            + others.len().min(1) * (first.fields.len() + 2 * first.stores.len());
        let decisions: usize = states.iter().map(|state| state.path.decision_count()).sum();
        1 + decisions * (1 + 4 * values) / 8
    }

    /// `None` for no states.
    pub fn merge(graph: &mut Graph, mut states: Vec<State>) -> Option<State> {
        if states.len() < 2 {
            return states.pop();
        }
        let fields =
            (0..states[0].fields.len()).map(|index| merge_values(graph, &states, |state| Some(state.fields[index])));
        let mut merged = State {
            fields: fields.collect::<Option<_>>()?,
            stores: merge_stores(graph, &states)?,
            made: merge_made(graph, &states),
            path: Path::union(states.iter().map(|state| &state.path)),
            edges: states.iter().flat_map(|state| state.edges.iter().copied()).collect(),
            locals: Vec::new(),
            stack: Vec::new(),
        };
        let shared = merged.made.len();
        let mut slots = |of: fn(&State) -> &[Slot]| -> Vec<Slot> {
            let merge = |index: usize| match merge_slot(graph, &states, |state| of(state)[index]) {
                Slot::Unusable => merge_as_copy(graph, (&mut merged, shared), &states, |state| of(state)[index]),
                slot => Some(slot),
            };
            let count = states.iter().map(|state| of(state).len()).min().unwrap_or(0);
            (0..count).map(merge).map(|slot| slot.unwrap_or(Slot::Unusable)).collect()
        };
        let (locals, stack) = (slots(|state| &state.locals), slots(|state| &state.stack));
        Some(State { locals, stack, ..merged })
    }
}

fn merge_values(graph: &mut Graph, states: &[State], get: impl Fn(&State) -> Option<Node>) -> Option<Node> {
    let values: Vec<_> = states.iter().filter_map(|state| Some((&state.path, get(state)?))).collect();
    Path::choose(graph, &values)
}

pub fn merge_slot(graph: &mut Graph, states: &[State], get: impl Fn(&State) -> Slot) -> Slot {
    let first = get(&states[0]);
    if states.iter().all(|state| get(state) == first) {
        return first;
    }
    let value = |state: &State| if let Slot::Value(node) = get(state) { Some(node) } else { None };
    let ty = |state: &State| value(state).map(|node| graph.ty(node)).filter(|&ty| ty != Ty::Ref);
    if states.iter().any(|state| ty(state).is_none() || ty(state) != ty(&states[0])) {
        return Slot::Unusable;
    }
    merge_values(graph, states, value).map_or(Slot::Unusable, Slot::Value)
}

fn merge_stores(graph: &mut Graph, states: &[State]) -> Option<Vec<Store>> {
    let never = graph.boolean(false);
    let mut merged: Vec<Store> = Vec::new();
    for &Store { address, .. } in states.iter().flat_map(|state| &state.stores) {
        if merged.iter().all(|store| store.address != address) {
            let find = |state: &State| state.stores.iter().find(|store| store.address == address).copied();
            let value = merge_values(graph, states, |state| Some(find(state)?.value))?;
            let when = merge_values(graph, states, |state| Some(find(state).map_or(never, |store| store.when)))?;
            let holds = merge_values(graph, states, |state| Some(find(state).map_or(never, |store| store.holds)))?;
            merged.push(Store { address, value, when, holds });
        }
    }
    Some(merged)
}
