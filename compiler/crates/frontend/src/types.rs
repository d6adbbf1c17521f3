//! Tests of a reference: against null, against another, and against a class.

use hotstub_ir::{ClassId, Condition, GuardKind, Node, Op, Rejection, Ty};
use hotstub_program::{FoundMethod, is_subtype};

use crate::library::is_box_of;
use crate::made::Sort;
use crate::operands::{unsupported, value_of};
use crate::pass::Pass;
use crate::state::{Slot, State, malformed};

const OBJECT: &str = "java/lang/Object";

impl Pass<'_> {
    pub fn class_at(&self, method: &FoundMethod, index: u16) -> Result<ClassId, Rejection> {
        self.resolve_class(method.holder, &method.class.pool.class_name(index).map_err(malformed)?)
    }

    pub fn is_null(&mut self, slot: Slot) -> Result<Node, Rejection> {
        let object = match slot {
            Slot::Made(_) | Slot::Class(_) | Slot::Text => return Ok(self.graph.boolean(false)),
            Slot::Entry(reference) => reference,
            slot => value_of(self.graph, slot, Ty::Ref)?,
        };
        Ok(self.graph.compare_with(Condition::Equal, object, 0))
    }

    pub fn is_same(&mut self, state: &State, x: Slot, y: Slot) -> Result<Node, Rejection> {
        let is_unique = |slot| state.object_in(slot).is_some_and(|object| object.is_unique);
        let is_same = match (x, y) {
            (Slot::Class(x), Slot::Class(y)) => x == y,
            (Slot::Made(_), Slot::Made(_)) if x == y || is_unique(x) && is_unique(y) => x == y,
            (made, Slot::Value(_)) | (Slot::Value(_), made) if is_unique(made) => false,
            _ => {
                let (x, y) = (value_of(self.graph, x, Ty::Ref)?, value_of(self.graph, y, Ty::Ref)?);
                return Ok(self.graph.compare(Condition::Equal, x, y));
            }
        };
        Ok(self.graph.boolean(is_same))
    }

    /// Java's `instanceof`.
    pub fn is_instance(&mut self, state: &State, slot: Slot, class: ClassId) -> Result<Node, Rejection> {
        let is_instance = match slot {
            Slot::Made(made) => match self.is_of_class(&state.object(made)?.sort, class) {
                Some(known) => known,
                None => return unsupported("tests the class of a new array, box or lambda"),
            },
            slot => match value_of(self.graph, slot, Ty::Ref)? {
                object if self.graph.varies(object) => self.is_example_of(object, class),
                null if self.graph.as_constant(null).is_some() => false,
                object => return Ok(self.graph.make(Ty::Bool, Op::IsInstance(object, class))),
            },
        };
        Ok(self.graph.boolean(is_instance))
    }

    fn is_of_class(&self, sort: &Sort, class: ClassId) -> Option<bool> {
        let name = self.program.name(class);
        match sort {
            _ if name == OBJECT => Some(true),
            &Sort::Instance(own, _) => Some(is_subtype(self.program, own, class)),
            Sort::Numbers(elem) => name.strip_prefix('[').map(|element| element.chars().eq([elem.descriptor()])),
            &Sort::References(element) => {
                [OBJECT, &self.program.name(element)].iter().any(|it| name == format!("[L{it};")).then_some(true)
            }
            &Sort::Box(elem) => is_box_of(elem, &name),
            Sort::Lambda(lambda) => is_subtype(self.program, lambda.interface, class).then_some(true),
        }
    }

    /// Makes no progress unless a cast passes.
    pub fn cast(&mut self, state: &State, slot: Slot, class: ClassId) -> Result<(), Rejection> {
        let name = self.program.name(class);
        if name == OBJECT || slot == Slot::Text && name == "java/lang/String" {
            return Ok(());
        }
        let (is_instance, is_null) = (self.is_instance(state, slot, class)?, self.is_null(slot)?);
        // A guard for only the sampled one of the two ways to pass is cheaper.
        let passes = if self.sampled(is_null) == Some(1) { is_null } else { is_instance };
        if self.graph.as_constant(passes) == Some(0) {
            return Err(Rejection::NeverRepeats);
        }
        self.require(passes, GuardKind::Safety);
        Ok(())
    }
}
