//! Fields: a read is hoisted out of the loop, and a field that the loop writes is carried like a local.

use hotstub_classfile::{AccessFlags, dotted};
use hotstub_ir::{Condition, FieldRef, Node, Op, Rejection, Ty};
use hotstub_program::{FoundField, FoundMethod, find_field};

use crate::operands::unsupported;
use crate::pass::Pass;
use crate::state::{FieldKey, Slot, State, malformed, slot_count};

impl Pass<'_> {
    fn link_field(&self, method: &FoundMethod, index: u16, is_static: bool) -> Result<FoundField, Rejection> {
        let key = (method.holder, index, is_static);
        if let Some(known) = self.context.fields.borrow().get(&key) {
            return Ok(known.clone());
        }
        let member = method.class.pool.member(index).map_err(malformed)?;
        let name = || format!("{}.{}", dotted(&member.class), member.name);
        let named = self.resolve_class(method.holder, &member.class)?;
        let found = find_field(self.program, named, &member.name, &member.descriptor)
            .filter(|found| found.access.is_static() == is_static)
            .filter(|found| self.program.may_access(method.holder, named, found.field.holder, found.access))
            .ok_or_else(|| Rejection::FieldNotFound { field: name() })?;
        if is_static {
            self.require_initialized(found.field.holder)?;
        }
        self.context.fields.borrow_mut().insert(key, found.clone());
        Ok(found)
    }

    fn pop_object(&mut self, is_static: bool, state: &mut State) -> Result<Option<Node>, Rejection> {
        let object = (!is_static).then(|| self.pop(state, Ty::Ref)).transpose()?;
        Ok(object.inspect(|&object| self.require_non_null(object)))
    }

    pub fn get_field(
        &mut self,
        method: &FoundMethod,
        index: u16,
        is_static: bool,
        state: &mut State,
    ) -> Result<(), Rejection> {
        let found = self.link_field(method, index, is_static)?;
        let value = match state.made_under(0).filter(|_| !is_static) {
            Some(made) => self.get_part(found.field, made, state)?,
            None => Slot::Value(self.field_in_heap(found, state)?),
        };
        state.push_slot(self.graph, value);
        Ok(())
    }

    fn field_in_heap(
        &mut self,
        FoundField { field, access }: FoundField,
        state: &mut State,
    ) -> Result<Node, Rejection> {
        let is_static = access.is_static();
        let is_constant = is_static && access.has(AccessFlags::FINAL) && field.elem().is_some();
        if let Some(value) = self.samples.filter(|_| is_constant).and_then(|samples| samples.heap.field(None, &field)) {
            return Ok(self.graph.constant(field.ty(), value));
        }
        let key = (self.pop_object(is_static, state)?, self.graph.field_id(field));
        if access.has(AccessFlags::VOLATILE) {
            self.watch_volatile(key)?;
        }
        match key.0 {
            Some(object) if self.graph.varies(object) => self.load_field(state, object, key.1),
            _ => Ok(self.read_field(state, key)),
        }
    }

    /// The reads of one call count as made all at once, before it, which the memory model allows: nothing in between
    /// releases anything, and a call is short. The adapter sees to the order of the reads on entry.
    fn watch_volatile(&mut self, (object, field): FieldKey) -> Result<(), Rejection> {
        let declared = self.graph.field(field);
        if object.is_some_and(|object| self.graph.varies(object)) {
            return Err(Rejection::Volatile { field: format!("`{}`", declared.name) });
        }
        self.graph.mark_volatile(field);
        Ok(())
    }

    pub fn put_field(
        &mut self,
        method: &FoundMethod,
        index: u16,
        is_static: bool,
        state: &mut State,
    ) -> Result<(), Rejection> {
        let found = self.link_field(method, index, is_static)?;
        if let Some(made) = state.made_under(slot_count(found.field.ty())).filter(|_| !is_static) {
            return self.put_part(method, found, made, state);
        }
        let FoundField { field, access } = found;
        if access.has(AccessFlags::VOLATILE) {
            return Err(Rejection::Volatile { field: format!("`{}`", field.name) });
        }
        if access.has(AccessFlags::FINAL) {
            return unsupported(&format!("writes the final field `{}`", field.name));
        }
        let Some(elem) = field.elem() else { return self.put_same_object(field, is_static, state) };
        let value = self.pop(state, elem.ty())?;
        let value = self.graph.narrow(elem, value);
        let key = (self.pop_object(is_static, state)?, self.graph.field_id(field));
        match key.0 {
            Some(object) if self.graph.varies(object) => {
                let address = self.field_address(object, key.1, elem)?;
                self.store(state, address, value);
            }
            _ => self.write_field(state, key, value),
        }
        Ok(())
    }

    /// An iteration that would change the field is Java's, so a store that is the same in all of them is made once. Exact,
    /// since a stub changes no reference. To another thread, the stores that are left out came just after the entry's read.
    fn put_same_object(&mut self, field: FieldRef, is_static: bool, state: &mut State) -> Result<(), Rejection> {
        let refusal = unsupported(&format!("stores an object in `{}`", field.name));
        let (Ok(value), Ok(object)) = (self.pop(state, Ty::Ref), self.pop_object(is_static, state)) else {
            return refusal;
        };
        if [value].into_iter().chain(object).any(|it| self.graph.varies(it)) {
            return refusal;
        }
        let key = (object, self.graph.field_id(field));
        let old = self.read_field(state, key);
        let is_there = self.graph.compare(Condition::Equal, old, value);
        if self.sampled(is_there) == Some(0) {
            return refusal;
        }
        let changes = self.graph.not(is_there);
        self.exit_if(state, changes);
        Ok(())
    }

    pub fn read_field(&mut self, state: &State, key: FieldKey) -> Node {
        if !self.findings.fields.contains(&key) {
            self.findings.fields.push(key);
        }
        match self.assumed.carried_fields.iter().position(|&carried| carried == key) {
            Some(position) => state.fields[position],
            None => {
                let value = self.graph.make(self.graph.field(key.1).ty(), Op::Field(key.0, key.1));
                self.pinned(value)
            }
        }
    }

    pub fn write_field(&mut self, state: &mut State, key: FieldKey, value: Node) {
        let old = self.read_field(state, key);
        match self.assumed.carried_fields.iter().position(|&carried| carried == key) {
            Some(position) => state.fields[position] = value,
            None if old == value || self.findings.newly_written.contains(&key) => {}
            None => self.findings.newly_written.push(key),
        }
    }
}
