//! The memory that a nest touches. Two accesses can meet only in one [`Memory`], and at equal subscripts: guards keep
//! flat arrays apart, and the kernel's prologue does so for rows.

use hotstub_ir::{ClassId, Condition, Elem, FieldId, GuardKind, Node, Op, Rule, Ty, position_or_push};

use super::nest::Nest;
use crate::polynomial::Polynomial;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Array(Node),
    /// Memory off the heap, from this address. The nest writes none there.
    Direct(Node),
    /// The elements of each array in a table.
    Rows(usize),
    /// A field of each object in a table.
    Field(usize, FieldId),
    /// A copy of such a field that the nest never writes, with the values side by side.
    Packed(usize, FieldId),
    /// So many elements on the stack.
    Scratch(u32),
}

#[derive(Clone, Debug)]
pub struct Memory {
    pub place: Place,
    pub elem: Elem,
    pub is_written: bool,
}

/// The objects that a nest reaches by one chain of references. The prologue follows each once, and keeps its address.
#[derive(Clone, Debug)]
pub struct Table {
    pub owner: Owner,
    /// `None` if they are elements of their owners.
    pub field: Option<FieldId>,
    pub class: ClassId,
    /// The extremes of each index into the owners.
    pub lows: Vec<Polynomial>,
    pub highs: Vec<Polynomial>,
    /// The greatest of each index into these arrays.
    pub last_elements: Vec<Polynomial>,
    /// An invariant that the length of each must equal.
    pub length: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Array(Node),
    Table(usize),
}

impl Place {
    pub fn table(self) -> Option<usize> {
        match self {
            Place::Rows(table) | Place::Field(table, _) | Place::Packed(table, _) => Some(table),
            Place::Array(_) | Place::Direct(_) | Place::Scratch(_) => None,
        }
    }
}

impl Memory {
    /// Whether the two would meet if they were in the same object.
    pub fn is_like(&self, other: &Memory) -> bool {
        let field = |it: &Memory| match it.place {
            Place::Field(_, field) | Place::Packed(_, field) => Some(field),
            _ => None,
        };
        let is_on_heap = |it: &Memory| !matches!(it.place, Place::Direct(_) | Place::Scratch(_));
        is_on_heap(self) && is_on_heap(other) && self.elem == other.elem && field(self) == field(other)
    }
}

impl Nest<'_> {
    /// The array that stands for this one, under a guard that they are the same.
    pub fn canonical(&mut self, array: Node) -> Node {
        let seen = self.sampled(array);
        let is_same = |&other: &Node| other == array || seen.iter().any(Option::is_some) && self.sampled(other) == seen;
        let Some(known) = self.arrays.iter().copied().find(is_same) else {
            self.arrays.push(array);
            return array;
        };
        if known != array {
            self.graph.record(Rule::SameArray);
            let are_same = self.graph.compare(Condition::Equal, known, array);
            self.checks.guard(&self.graph, are_same, GuardKind::Shape);
        }
        known
    }

    pub fn memory(&mut self, place: Place, elem: Elem, writes: bool) -> usize {
        let known = self.memories.iter().position(|it| (it.place, it.elem) == (place, elem));
        let position = known.unwrap_or_else(|| {
            self.memories.push(Memory { place, elem, is_written: false });
            self.memories.len() - 1
        });
        self.memories[position].is_written |= writes;
        position
    }

    pub fn scratch(&mut self, ty: Ty, length: u32) -> usize {
        let elem = Elem::ALL.into_iter().rfind(|it| it.ty() == ty).expect("it is a number");
        self.memories.push(Memory { place: Place::Scratch(length), elem, is_written: true });
        self.memories.len() - 1
    }

    fn table(&mut self, owner: Owner, field: Option<FieldId>, class: ClassId) -> usize {
        let known = self.tables.iter().position(|it| (it.owner, it.field, it.class) == (owner, field, class));
        known.unwrap_or_else(|| {
            let (lows, highs, last_elements) = Default::default();
            self.tables.push(Table { owner, field, class, lows, highs, last_elements, length: None });
            self.tables.len() - 1
        })
    }

    /// An object's table, and each hop to it: the table reached and the `int` index. An invariant row has one only if
    /// other rows of its matrix vary.
    pub fn path_to(&mut self, object: Node) -> Option<Vec<(usize, Node)>> {
        let (reference, class) = match self.graph.op(object) {
            Op::Checked(reference, class) => (reference, Some(class)),
            _ => (object, None),
        };
        let (holder, field, index) = match self.graph.op(reference) {
            Op::Element(array, index, None) => (array, None, index),
            Op::Field(Some(holder), field) => (holder, Some(field), self.graph.int(0)),
            _ => return None,
        };
        let (owner, mut path) = match self.path_to(holder) {
            Some(path) => (Owner::Table(path[path.len() - 1].0), path),
            None if self.graph.varies(holder) || field.is_some() => return None,
            None => (Owner::Array(self.canonical(holder)), Vec::new()),
        };
        let sibling = || self.tables.iter().find(|it| (it.owner, it.field) == (owner, field)).map(|it| it.class);
        let table = self.table(owner, field, class.or_else(sibling)?);
        path.push((table, index));
        Some(path)
    }

    pub fn keep_arrays_apart(&mut self) {
        let mut pairs = Vec::new();
        for (position, x) in self.memories.iter().enumerate() {
            for y in self.memories[..position].iter().filter(|y| x.is_like(y) && (x.is_written || y.is_written)) {
                if let (Place::Array(x), Place::Array(y)) = (x.place, y.place) {
                    position_or_push(&mut pairs, (x, y));
                }
            }
        }
        for (x, y) in pairs {
            let are_same = self.graph.compare(Condition::Equal, x, y);
            self.stop_if(are_same, GuardKind::Shape);
        }
    }
}
