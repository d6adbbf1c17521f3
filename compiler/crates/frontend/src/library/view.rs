//! Plain `get` and `set` on a handle from `MethodHandles.byteArrayViewVarHandle`.
//!
//! Those modes need no alignment, and throw exactly where the element would leave the array. A guard fixes the byte order.

use hotstub_classfile::Type;
use hotstub_ir::{Address, ClassId, Elem, Node, Rule};

use super::buffer::accessed_type;
use super::{Call, Modelled};
use crate::pass::Pass;
use crate::state::State;

/// The type that a handle of this class reads and writes.
fn viewed_type(class: &str) -> Option<Elem> {
    accessed_type(class.strip_prefix("java/lang/invoke/VarHandleByteArrayAs")?.strip_suffix("s$ArrayHandle")?)
}

/// The class of handle that a call with this descriptor is meant for.
pub fn class_for(descriptor: &str) -> Option<String> {
    let viewed = descriptor.strip_prefix("([BI")?;
    let name = Elem::from_descriptor(viewed.strip_prefix(')').or(viewed.strip_suffix(")V"))?)?.name();
    Some(format!("java/lang/invoke/VarHandleByteArrayAs{}{}s$ArrayHandle", name[..1].to_uppercase(), &name[1..]))
}

impl Pass<'_> {
    pub(super) fn call_view(&mut self, class: ClassId, handle: Node, call: &Call<'_>, state: &mut State) -> Modelled {
        let Some(elem) = viewed_type(call.class) else { return Ok(None) };
        // A call of any other type would convert its arguments or its result.
        let parameters: String = call.signature.parameters.iter().map(Type::descriptor).collect();
        let (result, viewed) = (call.signature.result.as_ref().map(Type::descriptor), elem.descriptor().to_string());
        let (array, index, stored) = match (call.name, self.arguments(call).as_deref()) {
            ("get", Some(&[array, index])) if parameters == "[BI" && result == Some(viewed.clone()) => {
                (array, index, None)
            }
            ("set", Some(&[array, index, value])) if parameters == format!("[BI{viewed}") && result.is_none() => {
                (array, index, Some(value))
            }
            _ => return Ok(None),
        };
        let holder = call.class.replace("ArrayHandle", "ByteArrayViewVarHandle");
        let flag = self.read_jdk_field(class, handle, (&holder, "be", "Z"), state)?;
        let is_big_endian = !self.is_clear_as_sampled(flag);
        let address = Address { region: self.array_region(array, Elem::Byte), index, scale: 1, elem };
        self.graph.record(Rule::ByteArrayView);
        Ok(Some(self.access_in_order(state, address, stored, is_big_endian)))
    }
}
