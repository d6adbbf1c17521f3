//! `Unsafe` on a primitive array is an array access, which a stub makes only within the array's bounds. Without an
//! object it takes an address.

use hotstub_classfile::Type;
use hotstub_ir::{Address, BinaryOp, ClassId, Condition, Elem, FieldRef, GuardKind, Node, Rejection, Rule, Ty};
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

fn not_an_array() -> Rejection {
    Rejection::Operation { what: "uses `Unsafe` on an object that is no primitive array".to_owned() }
}

impl Pass<'_> {
    pub(super) fn call_unsafe(&mut self, class: ClassId, call: &Call<'_>, state: &mut State) -> Modelled {
        // In a JVM, `sun.misc.Unsafe` is inlined instead: since JDK 23 it may warn or throw before it delegates.
        if call.class != INTERNAL && self.samples.is_some() {
            return Ok(None);
        }
        let (verb, suffix) = call.name.split_at_checked(3).unwrap_or_default();
        let Some(elem) = accessed_type(suffix.strip_suffix("Unaligned").unwrap_or(suffix)) else { return Ok(None) };
        if call.signature.parameters.iter().take(2).all(|parameter| *parameter != Type::Long) {
            return Ok(None);
        }
        let null = self.graph.constant(Ty::Ref, 0);
        let (array, offset, stored) = match (verb, self.arguments(call).as_deref()) {
            ("get", Some(&[address])) => (null, address, None),
            ("put", Some(&[address, value])) => (null, address, Some(value)),
            ("get", Some(&[array, offset])) => (array, offset, None),
            ("put", Some(&[array, offset, value])) => (array, offset, Some(value)),
            _ => return Ok(None),
        };
        let address = if self.sampled(array) == Some(0) {
            let is_null = self.graph.compare_with(Condition::Equal, array, 0);
            self.require(is_null, GuardKind::Shape);
            self.foreign_address(state, offset, elem)
        } else {
            let array_type = self.array_type(array).ok().flatten().ok_or_else(not_an_array)?;
            self.array_address(class, (array, array_type), offset, elem, state)?
        };
        Ok(Some(self.access_in_order(state, address, stored, false)))
    }

    /// `offset` counts from the start of the object.
    pub(super) fn array_address(
        &mut self,
        context: ClassId,
        (array, array_type): (Node, Elem),
        offset: Node,
        elem: Elem,
        state: &State,
    ) -> Result<Address, Rejection> {
        let base = self.base_offset(context, array_type).ok_or_else(not_an_array)?;
        let bytes = self.graph.binary_with(BinaryOp::Sub, offset, base);
        // An offset that is not an `int` exits, so that the index is the whole offset.
        let int_limit = self.graph.long(i32::MAX.into());
        self.check_index(state, bytes, int_limit);
        let index = self.graph.convert(Ty::I32, bytes);
        self.graph.record(Rule::UnsafeAccess);
        Ok(Address { region: self.array_region(array, array_type), index, scale: 1, elem })
    }

    /// The JDK reads this flag as a volatile. It only ever goes from false to true, so a plain read is as good.
    pub(super) fn has_unsafe_warned(&mut self, holder: ClassId, state: &State) -> Result<Node, Rejection> {
        let found = find_field(self.program, holder, "memoryAccessWarned", "Z");
        let found = found.ok_or_else(|| Rejection::Operation { what: "uses an unknown `Unsafe`".to_owned() })?;
        let key = (None, self.graph.field_id(found.field));
        Ok(self.read_field(state, key))
    }

    pub(super) fn base_offset(&self, context: ClassId, elem: Elem) -> Option<i64> {
        let Some(samples) = self.samples else { return Some(USUAL_BASE_OFFSET) };
        let holder = self.program.resolve(context, INTERNAL)?;
        let name = format!("ARRAY_{}_BASE_OFFSET", elem.name().to_uppercase());
        let descriptor = self.program.class(holder)?.fields.iter().find(|field| field.name == name)?.descriptor.clone();
        samples.heap.field(None, &FieldRef { holder, name, descriptor })
    }
}
