//! What is known at one point of an iteration, and how such states merge.

use std::collections::{BTreeMap, BTreeSet};

use hotstub_classfile::Unordered;
use hotstub_ir::{Address, ClassId, Elem, FieldId, Graph, Node, Rejection, Ty};

use crate::Edge;
use crate::cells::Cells;
use crate::path::Path;

/// One local or stack slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Value(Node),
    /// The result of `lcmp` or its kin, kept apart so that the branch after it is one comparison.
    Order(Node, Node, Unordered),
    /// A number in a box that nothing else has.
    Boxed(Node, Elem),
    /// An entry of a table of objects, known only as an `int` that is zero just for null.
    Entry(Node),
    /// A small array that the iteration has made, and that nothing else has.
    Cells(Cells),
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
    /// The elements of each [`Slot::Cells`], by number.
    pub cells: BTreeMap<u32, Node>,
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
        let values = (0..first.locals.len()).filter(differs).count()
            + others.len().min(1) * (first.fields.len() + first.cells.len() + 2 * first.stores.len());
        let decisions: usize = states.iter().map(|state| state.path.decision_count()).sum();
        1 + decisions * (1 + 4 * values) / 8
    }

    /// `None` for no states.
    pub fn merge(graph: &mut Graph, mut states: Vec<State>) -> Option<State> {
        if states.len() < 2 {
            return states.pop();
        }
        let shortest = |length: fn(&State) -> usize| states.iter().map(length).min().unwrap_or(0);
        let mut slots = |count: usize, get: fn(&State, usize) -> Slot| -> Vec<Slot> {
            (0..count).map(|index| merge_slot(graph, &states, |state| get(state, index))).collect()
        };
        let locals = slots(shortest(|state| state.locals.len()), |state, index| state.locals[index]);
        let stack = slots(shortest(|state| state.stack.len()), |state, index| state.stack[index]);
        let fields =
            (0..states[0].fields.len()).map(|index| merge_values(graph, &states, |state| Some(state.fields[index])));
        Some(State {
            fields: fields.collect::<Option<_>>()?,
            stores: merge_stores(graph, &states)?,
            cells: merge_cells(graph, &states)?,
            path: Path::union(states.iter().map(|state| &state.path)),
            edges: states.iter().flat_map(|state| state.edges.iter().copied()).collect(),
            locals,
            stack,
        })
    }
}

fn merge_values(graph: &mut Graph, states: &[State], get: impl Fn(&State) -> Option<Node>) -> Option<Node> {
    let values: Vec<_> = states.iter().filter_map(|state| Some((&state.path, get(state)?))).collect();
    Path::choose(graph, &values)
}

fn merge_slot(graph: &mut Graph, states: &[State], get: impl Fn(&State) -> Slot) -> Slot {
    let first = get(&states[0]);
    if states.iter().all(|state| get(state) == first) {
        return first;
    }
    if let Slot::Boxed(_, elem) = first {
        let boxed = |state: &State| match get(state) {
            Slot::Boxed(node, same) if same == elem => Some(node),
            _ => None,
        };
        let merged = states.iter().all(|state| boxed(state).is_some()).then(|| merge_values(graph, states, boxed));
        return merged.flatten().map_or(Slot::Unusable, |node| Slot::Boxed(node, elem));
    }
    let value = |state: &State| if let Slot::Value(node) = get(state) { Some(node) } else { None };
    let ty = |state: &State| value(state).map(|node| graph.ty(node)).filter(|&ty| ty != Ty::Ref);
    if states.iter().any(|state| ty(state).is_none() || ty(state) != ty(&states[0])) {
        return Slot::Unusable;
    }
    merge_values(graph, states, value).map_or(Slot::Unusable, Slot::Value)
}

/// An array that some path has not made is in no slot that is still usable.
fn merge_cells(graph: &mut Graph, states: &[State]) -> Option<BTreeMap<u32, Node>> {
    let shared = states[0].cells.keys().filter(|number| states.iter().all(|state| state.cells.contains_key(number)));
    shared.map(|number| Some((*number, merge_values(graph, states, |state| Some(state.cells[number]))?))).collect()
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
