//! An object from `new`, and its fields.

use hotstub_classfile::{AccessFlags, dotted};
use hotstub_ir::{ClassId, Elem, FieldRef, Rejection};
use hotstub_program::{FoundField, FoundMethod, superclasses};

use super::{Made, Sort};
use crate::operands::unsupported;
use crate::pass::Pass;
use crate::state::{Slot, State, malformed};

const MAX_FIELDS: usize = 32;

impl Pass<'_> {
    pub fn make_instance(&mut self, class: ClassId, state: &mut State) -> Result<Slot, Rejection> {
        let (program, mut fields) = (self.program, Vec::new());
        let refused = |why: &str| unsupported(&format!("allocates a {}, which {why}", dotted(&program.name(class))));
        for holder in superclasses(program, class).filter(|&it| program.name(it) != "java/lang/Object") {
            if program.name(holder) == "java/lang/Throwable" {
                return refused("records its stack");
            }
            let Some(model) = program.class(holder) else { continue };
            if model.method("finalize", "()V").is_some() {
                return refused("has a finaliser");
            } else if holder == class && model.access.has(AccessFlags::ABSTRACT | AccessFlags::INTERFACE) {
                return refused("is abstract");
            }
            self.findings.inlined.insert(holder);
            let own = model.fields.iter().filter(|field| !field.access.is_static());
            fields.extend(own.map(|it| FieldRef { holder, name: it.name.clone(), descriptor: it.descriptor.clone() }));
        }
        if fields.len() > MAX_FIELDS {
            return refused("has too many fields");
        }
        self.require_initialized(class)?;
        let zeros = fields.iter().map(|field| Slot::Value(self.graph.constant(field.ty(), 0))).collect();
        state.make(Sort::Instance(class, fields.into_iter().map(|field| self.graph.field_id(field)).collect()), zeros)
    }

    fn position_of(&mut self, field: FieldRef, made: Made, state: &State) -> Result<usize, Rejection> {
        let Sort::Instance(_, fields) = &state.object(made)?.sort else {
            return unsupported("boxes a number, and does more than unbox it");
        };
        let id = self.graph.field_id(field);
        fields.iter().position(|&it| it == id).ok_or_else(|| malformed("an object lacks a field"))
    }

    /// The object is on top of the stack.
    pub fn get_part(&mut self, field: FieldRef, made: Made, state: &mut State) -> Result<Slot, Rejection> {
        state.stack.pop();
        Ok(state.object(made)?.parts[self.position_of(field, made, state)?])
    }

    /// A volatile or final field orders nothing while no other thread can see its object.
    pub fn put_part(
        &mut self,
        method: &FoundMethod,
        FoundField { field, access }: FoundField,
        made: Made,
        state: &mut State,
    ) -> Result<(), Rejection> {
        if access.has(AccessFlags::FINAL) && (method.holder != field.holder || method.method().name != "<init>") {
            return unsupported(&format!("writes the final field `{}`", field.name));
        }
        let (value, position) = (self.pop_part(state, field.elem())?, self.position_of(field, made, state)?);
        state.stack.pop();
        state.store_part(made, position, value)
    }

    /// As memory would hold it. No type means a reference.
    pub(super) fn pop_part(&mut self, state: &mut State, elem: Option<Elem>) -> Result<Slot, Rejection> {
        let Some(elem) = elem else { return Ok(state.pop_slots(1)?[0]) };
        let value = self.pop(state, elem.ty())?;
        Ok(Slot::Value(self.graph.narrow(elem, value)))
    }
}
