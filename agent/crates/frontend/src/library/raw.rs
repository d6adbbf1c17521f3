//! `Unsafe` on a primitive array is an array access, which a stub makes only within the array's bounds.

use hotstub_ir::{Address, BinaryOp, ClassId, Elem, FieldRef, Node, Rejection, Rule, Ty};
use hotstub_program::find_field;

use super::buffer::accessed_type;
use super::{Call, Modelled};
use crate::pass::Pass;
use crate::state::State;

const INTERNAL: &str = "jdk/internal/misc/Unsafe";

/// Where an array's elements start on most JVMs, for when there is none to ask.
const USUAL_BASE_OFFSET: i64 = 16;

pub fn models(class: &str) -> bool {
    class == INTERNAL || class == "sun/misc/Unsafe"
}

impl Pass<'_> {
    pub(super) fn call_unsafe(&mut self, class: ClassId, call: &Call<'_>, state: &mut State) -> Modelled {
        // In a JVM, `sun.misc.Unsafe` is inlined instead: since JDK 23 it may warn or throw before it delegates.
        if call.class != INTERNAL && self.samples.is_some() {
            return Ok(None);
        }
        let (verb, suffix) = call.name.split_at_checked(3).unwrap_or_default();
        let Some(elem) = accessed_type(suffix.strip_suffix("Unaligned").unwrap_or(suffix)) else { return Ok(None) };
        let (array, offset, stored) = match (verb, self.arguments(call).as_deref()) {
            ("get", Some(&[array, offset])) => (array, offset, None),
            ("put", Some(&[array, offset, value])) => (array, offset, Some(value)),
            _ => return Ok(None),
        };
        let not_an_array =
            || Rejection::Operation { what: "uses `Unsafe` on memory outside a primitive array".to_owned() };
        let array_type = self.array_type(array).ok().flatten().filter(|_| self.graph.ty(array) == Ty::Ref);
        let array_type = array_type.ok_or_else(not_an_array)?;
        let base = self.base_offset(class, array_type).ok_or_else(not_an_array)?;
        let bytes = self.graph.binary_with(BinaryOp::Sub, offset, base);
        // An offset that is not an `int` exits, so that the index is the whole offset.
        let int_limit = self.graph.long(i32::MAX.into());
        self.check_index(state, bytes, int_limit);
        let index = self.graph.convert(Ty::I32, bytes);
        let address = Address { region: self.array_region(array, array_type), index, scale: 1, elem };
        self.graph.record(Rule::UnsafeAccess);
        Ok(Some(self.access_in_order(state, address, stored, false)))
    }

    /// The JDK reads this flag as a volatile. It only ever goes from false to true, so a plain read is as good.
    pub(super) fn has_unsafe_warned(&mut self, holder: ClassId, state: &State) -> Result<Node, Rejection> {
        let found = find_field(self.program, holder, "memoryAccessWarned", "Z");
        let found = found.ok_or_else(|| Rejection::Operation { what: "uses an unknown `Unsafe`".to_owned() })?;
        let key = (None, self.graph.field_id(found.field));
        Ok(self.read_field(state, key))
    }

    fn base_offset(&self, holder: ClassId, elem: Elem) -> Option<i64> {
        let Some(samples) = self.samples else { return Some(USUAL_BASE_OFFSET) };
        let name = format!("ARRAY_{}_BASE_OFFSET", elem.name().to_uppercase());
        let descriptor = self.program.class(holder)?.fields.iter().find(|field| field.name == name)?.descriptor.clone();
        samples.heap.field(None, &FieldRef { holder, name, descriptor })
    }
}
