//! Boxes that are only unboxed again, and tests against a `Class`.
//!
//! A box stays in its slot as the number. Whatever could tell it from another, or keep it, needs a reference, and so ends
//! the path.

use hotstub_classfile::MemberRef;
use hotstub_classfile::jdk::boxed_descriptor;
use hotstub_ir::{Condition, Elem, GuardKind, MethodRef, Node, Op, Rejection, Ty};
use hotstub_program::FoundMethod;

use crate::operands::value_of;
use crate::pass::Pass;
use crate::state::Slot;

const CLASS: &str = "java/lang/Class";

fn boxed_type(class: &str) -> Option<Elem> {
    Elem::from_descriptor(boxed_descriptor(class)?)
}

/// Whether a cast of such a box to this class is known to pass.
pub fn is_box_of(elem: Elem, class: &str) -> bool {
    boxed_type(class) == Some(elem) || class == "java/lang/Number" && elem != Elem::Char
}

impl Pass<'_> {
    /// The result, if the call is one of these. `slots` start with any receiver.
    pub fn call_on_slots(
        &mut self,
        caller: &FoundMethod,
        member: &MemberRef<'_>,
        slots: &[Slot],
    ) -> Result<Option<Slot>, Rejection> {
        let (class, name, descriptor) = (&*member.class, &*member.name, &*member.descriptor);
        Ok(Some(match (name, slots) {
            ("valueOf", &[Slot::Value(value), ..]) => {
                let takes = |elem: &Elem| descriptor == format!("({})L{class};", elem.descriptor());
                let Some(elem) = boxed_type(class).filter(takes) else { return Ok(None) };
                Slot::Boxed(self.graph.narrow(elem, value), elem)
            }
            (_, &[Slot::Boxed(value, from)]) if is_box_of(from, class) => {
                let to = descriptor.strip_prefix("()").and_then(Elem::from_descriptor);
                let Some(to) = to.filter(|to| name.strip_suffix("Value") == Some(to.name())) else { return Ok(None) };
                let converted = self.graph.convert(to.ty(), value);
                Slot::Value(self.graph.narrow(to, converted))
            }
            ("isInstance", &[tested, object]) if class == CLASS => {
                Slot::Value(self.is_instance(caller, tested, object)?)
            }
            ("cast", &[tested, object]) if class == CLASS => {
                let is_instance = self.is_instance(caller, tested, object)?;
                let fails = self.graph.compare_with(Condition::Equal, is_instance, 0);
                let passes = self.graph.not(fails);
                self.require(passes, GuardKind::Safety);
                object
            }
            _ => return Ok(None),
        }))
    }

    /// As an `int`. The entry asks a class that is no literal, which has no effect and gives the same answer each time.
    fn is_instance(&mut self, caller: &FoundMethod, class: Slot, object: Slot) -> Result<Node, Rejection> {
        let invariant = |pass: &mut Self, slot| {
            let object = value_of(pass.graph, slot, Ty::Ref)?;
            if pass.graph.varies(object) { Err(Rejection::VaryingObject) } else { Ok(object) }
        };
        let object = invariant(self, object)?;
        if let Slot::Class(class) = class {
            let is_instance = self.graph.make(Ty::Bool, Op::IsInstance(object, class));
            return Ok(self.as_int(is_instance));
        }
        let (class, holder) = (invariant(self, class)?, self.resolve_class(caller.holder, CLASS)?);
        self.require_non_null(class);
        let (name, descriptor) = ("isInstance".into(), "(Ljava/lang/Object;)Z".into());
        let method = self.graph.method_id(MethodRef { holder, name, descriptor, is_static: false });
        let answer = self.graph.make(Ty::I32, Op::Call(method, [Some(class), Some(object), None]));
        Ok(self.graph.narrow(Elem::Boolean, answer))
    }
}
