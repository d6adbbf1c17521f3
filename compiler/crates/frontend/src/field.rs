//! Fields: a read is hoisted out of the loop, and a field that the loop writes is carried like a local.

use hotstub_classfile::{AccessFlags, dotted};
use hotstub_ir::{Node, Op, Rejection, Ty};
use hotstub_program::{FoundField, FoundMethod, find_field};

use crate::operands::unsupported;
use crate::pass::Pass;
use crate::state::{FieldKey, State, malformed};

impl Pass<'_> {
    fn link_field(&self, method: &FoundMethod, index: u16, is_static: bool) -> Result<FoundField, Rejection> {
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
    ) -> Result<Node, Rejection> {
        let FoundField { field, access } = self.link_field(method, index, is_static)?;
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
        let FoundField { field, access } = self.link_field(method, index, is_static)?;
        let Some(elem) = field.elem() else { return unsupported(&format!("stores an object in `{}`", field.name)) };
        if access.has(AccessFlags::VOLATILE) {
            return Err(Rejection::Volatile { field: format!("`{}`", field.name) });
        }
        if access.has(AccessFlags::FINAL) {
            return unsupported(&format!("writes the final field `{}`", field.name));
        }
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

    pub fn read_field(&mut self, state: &State, key: FieldKey) -> Node {
        if !self.findings.fields.contains(&key) {
            self.findings.fields.push(key);
        }
        match self.assumed.carried_fields.iter().position(|&carried| carried == key) {
            Some(position) => state.fields[position],
            None => self.graph.make(self.graph.field(key.1).ty(), Op::Field(key.0, key.1)),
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
