//! Boxes that are only unboxed again, and an object's `Class`.

use hotstub_classfile::MemberRef;
use hotstub_classfile::jdk::BOXES;
use hotstub_ir::{Condition, Elem, GuardKind, MethodRef, Node, Op, Rejection, Ty};
use hotstub_program::FoundMethod;

use crate::made::Sort;
use crate::operands::value_of;
use crate::pass::Pass;
use crate::state::{Slot, State};

const CLASS: &str = "java/lang/Class";

pub fn boxed_type(class: &str) -> Option<Elem> {
    Elem::from_descriptor(BOXES.iter().find(|it| it.0 == class)?.1)
}

/// Whether such a box is an instance of this class, if that is known.
pub fn is_box_of(elem: Elem, class: &str) -> Option<bool> {
    let is_number = (class == "java/lang/Number").then_some(!matches!(elem, Elem::Char | Elem::Boolean));
    boxed_type(class).map(|it| it == elem).or(is_number)
}

impl Pass<'_> {
    pub fn make_box(&mut self, state: &mut State, value: Node, elem: Elem) -> Result<Slot, Rejection> {
        let held = match elem {
            Elem::Boolean => {
                let is_false = self.graph.compare_with(Condition::Equal, value, 0);
                let is_true = self.graph.not(is_false);
                self.as_int(is_true)
            }
            _ => self.graph.narrow(elem, value),
        };
        state.make(Sort::Box(elem), vec![Slot::Value(held)])
    }

    pub fn unbox(&self, state: &State, slot: Slot) -> Option<(Node, Elem)> {
        let object = state.object_in(slot)?;
        if let (&Sort::Box(elem), &[Slot::Value(value)]) = (&object.sort, &object.parts[..]) {
            Some((value, elem))
        } else {
            None
        }
    }

    /// The result, if the call is one of these. `slots` start with any receiver.
    pub fn call_on_slots(
        &mut self,
        caller: &FoundMethod,
        member: &MemberRef<'_>,
        slots: &[Slot],
        state: &mut State,
    ) -> Result<Option<Slot>, Rejection> {
        let (class, name, descriptor) = (&*member.class, &*member.name, &*member.descriptor);
        Ok(Some(match (name, slots) {
            ("valueOf", &[Slot::Value(value), ..]) => {
                let takes = |elem: &Elem| descriptor == format!("({})L{class};", elem.descriptor());
                let Some(elem) = boxed_type(class).filter(takes) else { return Ok(None) };
                self.make_box(state, value, elem)?
            }
            ("getClass", &[object]) if descriptor == "()Ljava/lang/Class;" && class == "java/lang/Object" => {
                return self.class_of(state, object);
            }
            ("requireNonNull", &[object @ Slot::Made(_), ..]) if class == "java/util/Objects" => object,
            ("isInstance", &[tested, object]) if class == CLASS => {
                Slot::Value(self.ask_class(caller, state, tested, object)?)
            }
            ("cast", &[tested, object]) if class == CLASS => {
                let is_instance = self.ask_class(caller, state, tested, object)?;
                let fails = self.graph.compare_with(Condition::Equal, is_instance, 0);
                let passes = self.graph.not(fails);
                self.require(passes, GuardKind::Safety);
                object
            }
            (_, &[object]) => {
                let boxed = self.unbox(state, object).filter(|&(_, from)| is_box_of(from, class) == Some(true));
                let to = descriptor.strip_prefix("()").and_then(Elem::from_descriptor);
                let to = to.filter(|to| name.strip_suffix("Value") == Some(to.name()));
                let Some(((value, _), to)) = boxed.zip(to) else { return Ok(None) };
                let converted = self.graph.convert(to.ty(), value);
                Slot::Value(self.graph.narrow(to, converted))
            }
            _ => return Ok(None),
        }))
    }

    fn class_of(&mut self, state: &State, object: Slot) -> Result<Option<Slot>, Rejection> {
        if let Some(made) = state.object_in(object) {
            return Ok(if let Sort::Instance(class, _) = made.sort { Some(Slot::Class(class)) } else { None });
        }
        let object = value_of(self.graph, object, Ty::Ref)?;
        let class = self.sampled_class(object).ok_or_else(|| self.nothing_sampled(object))?;
        self.require_class(object, class);
        Ok(Some(Slot::Class(class)))
    }

    /// As an `int`. The entry asks a class that is no literal, which has no effect and gives the same answer each time.
    fn ask_class(&mut self, caller: &FoundMethod, state: &State, class: Slot, object: Slot) -> Result<Node, Rejection> {
        if let Slot::Class(class) = class {
            let is_instance = self.is_instance(state, object, class)?;
            return Ok(self.as_int(is_instance));
        }
        let mut invariant = |slot| {
            let object = value_of(self.graph, slot, Ty::Ref)?;
            if self.graph.varies(object) { Err(Rejection::VaryingObject) } else { Ok(object) }
        };
        let (object, class) = (invariant(object)?, invariant(class)?);
        let holder = self.resolve_class(caller.holder, CLASS)?;
        self.require_non_null(class);
        let (name, descriptor) = ("isInstance".into(), "(Ljava/lang/Object;)Z".into());
        let method = self.graph.method_id(MethodRef { holder, name, descriptor, is_static: false });
        let answer = self.graph.make(Ty::I32, Op::Call(method, [Some(class), Some(object), None]));
        Ok(self.graph.narrow(Elem::Boolean, answer))
    }
}
