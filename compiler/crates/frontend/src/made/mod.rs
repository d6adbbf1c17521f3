//! An object that an iteration makes is a few variables, for as long as nothing outside the iteration has it.
//!
//! Exact, since its slot is no value that a store, a lock or a native method could take, so each of those ends the path.
//! What is left cannot tell whether the object was made, unless its class has a finaliser or has yet to be initialised.

mod array;
mod instance;
mod lambda;

use std::rc::Rc;

use hotstub_classfile::LambdaSite;
use hotstub_ir::{ClassId, Elem, FieldId, Graph, Rejection};
use hotstub_program::FoundMethod;

use crate::operands::unsupported;
use crate::state::{Slot, State, merge_slot};

/// Of all that a path has made.
const MAX_OBJECTS: usize = 256;

/// A position in [`State::made`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Made(pub usize);

#[derive(Clone, Debug, PartialEq)]
pub enum Sort {
    Numbers(Elem),
    /// An array of this class.
    References(ClassId),
    /// With each of its fields.
    Instance(ClassId, Rc<[FieldId]>),
    Box(Elem),
    Lambda(Rc<Lambda>),
}

#[derive(Debug, PartialEq)]
pub struct Lambda {
    site: LambdaSite,
    pub interface: ClassId,
    maker: FoundMethod,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MadeObject {
    pub sort: Sort,
    /// Its elements, fields or captured values.
    pub parts: Vec<Slot>,
    /// If not, it may be the same object as another one.
    pub is_unique: bool,
    /// A copy of it exists, which a store would not reach.
    pub is_frozen: bool,
}

impl State {
    pub fn make(&mut self, sort: Sort, parts: Vec<Slot>) -> Result<Slot, Rejection> {
        if self.made.len() >= MAX_OBJECTS {
            return Err(Rejection::TooLarge { what: "objects made in one iteration", limit: MAX_OBJECTS });
        }
        // Boxes and lambdas may come from a cache.
        let is_unique = !matches!(sort, Sort::Box(_) | Sort::Lambda(_));
        self.made.push(Some(Rc::new(MadeObject { sort, parts, is_unique, is_frozen: false })));
        Ok(Slot::Made(Made(self.made.len() - 1)))
    }

    pub fn object(&self, made: Made) -> Result<Rc<MadeObject>, Rejection> {
        self.made.get(made.0).cloned().flatten().ok_or(Rejection::VaryingObject)
    }

    pub fn object_in(&self, slot: Slot) -> Option<Rc<MadeObject>> {
        if let Slot::Made(made) = slot { self.object(made).ok() } else { None }
    }

    pub fn object_mut(&mut self, made: Made) -> Option<&mut MadeObject> {
        self.made.get_mut(made.0)?.as_mut().map(Rc::make_mut)
    }

    fn store_part(&mut self, made: Made, position: usize, value: Slot) -> Result<(), Rejection> {
        match self.object_mut(made) {
            Some(object) if !object.is_frozen => object.parts[position] = value,
            _ => return unsupported("changes a new object that it has chosen from several"),
        }
        Ok(())
    }

    pub fn freeze(&mut self, made: Made) {
        self.object_mut(made).into_iter().for_each(|object| object.is_frozen = true);
    }

    /// An object that stands for one of `sources`, whose parts it has been given.
    pub fn copy(&mut self, sources: &[Made], sort: Sort, parts: Vec<Slot>) -> Made {
        sources.iter().for_each(|&source| self.freeze(source));
        self.made.push(Some(Rc::new(MadeObject { sort, parts, is_unique: false, is_frozen: true })));
        Made(self.made.len() - 1)
    }
}

fn merge_objects(graph: &mut Graph, states: &[State], chosen: impl Fn(&State) -> Made) -> Option<Rc<MadeObject>> {
    let objects = states.iter().map(|state| state.object(chosen(state)).ok()).collect::<Option<Vec<_>>>()?;
    let first = &objects[0];
    if objects.iter().all(|object| Rc::ptr_eq(object, first)) {
        return Some(first.clone());
    }
    objects.iter().all(|object| object.sort == first.sort && object.parts.len() == first.parts.len()).then_some(())?;
    let part =
        |state: &State, position: usize| state.object(chosen(state)).map_or(Slot::Unusable, |it| it.parts[position]);
    Some(Rc::new(MadeObject {
        sort: first.sort.clone(),
        parts: (0..first.parts.len()).map(|position| merge_slot(graph, states, |it| part(it, position))).collect(),
        is_unique: objects.iter().all(|object| object.is_unique),
        is_frozen: objects.iter().any(|object| object.is_frozen),
    }))
}

/// The objects that the paths have made at one position become one. A slot keeps its object only if that has the same
/// position on all paths, so two such slots have the same object exactly if they had on each path.
pub fn merge_made(graph: &mut Graph, states: &[State]) -> Vec<Option<Rc<MadeObject>>> {
    let count = states.iter().map(|state| state.made.len()).min().unwrap_or(0);
    (0..count).map(|position| merge_objects(graph, states, |_| Made(position))).collect()
}

/// For a slot whose object has different positions: it gets a copy in `merged`, which has `shared` objects of the paths.
pub fn merge_as_copy(
    graph: &mut Graph,
    (merged, shared): (&mut State, usize),
    states: &[State],
    get: impl Fn(&State) -> Slot,
) -> Option<Slot> {
    let made = |state: &State| if let Slot::Made(made) = get(state) { Some(made) } else { None };
    let mut sources = states.iter().map(made).collect::<Option<Vec<_>>>()?;
    let object = merge_objects(graph, states, |state| made(state).expect("each state has one"))?;
    sources.retain(|source| source.0 < shared);
    Some(Slot::Made(merged.copy(&sources, object.sort.clone(), object.parts.clone())))
}
