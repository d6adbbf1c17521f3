//! JDK methods that the compiler knows by their meaning: those that HotSpot treats as intrinsics, and those
//! whose bytecode differs between releases. Other JDK methods are inlined like any code, unless [HotSpot replaces
//! them](exact).
//!
//! A model gives what the method's specification says, for every argument. Where the method would throw, or where its
//! answer is not the same in every release, the model exits and leaves the call to Java.

mod boxes;
mod buffer;
mod character;
mod exact;
mod foreign;
mod math;
mod raw;
mod routines;
mod segment;
mod text;
mod view;

pub use boxes::{boxed_type, is_box_of};
pub use exact::is_exact;
use hotstub_classfile::{MemberRef, MethodType};
use hotstub_ir::{ClassId, Condition, FieldRef, GuardKind, Node, Rejection, Ty};

use crate::operands::{ty_of, value_of};
use crate::pass::Pass;
use crate::state::{FieldKey, Slot, State};

/// What the agent calls after a profile, to tell C2 of it. `filter` gives its second argument back.
const PROFILE_SITES: &str = "java/lang/invoke/HotstubProfiles";

pub struct Call<'a> {
    /// The receiver's exact class, or the class of a static method.
    pub class: &'a str,
    pub name: &'a str,
    pub signature: &'a MethodType,
    pub receiver: Option<Node>,
    pub arguments: &'a [Slot],
}

/// Whether calls that name this class may have a model even when they are not virtual.
pub fn models(class: &str) -> bool {
    text::models(class) || raw::models(class) || matches!(class, "java/nio/ByteBuffer" | "java/nio/Buffer")
}

/// What to assume without samples.
pub fn usual_receiver(callee: &MemberRef<'_>) -> Option<String> {
    match &*callee.class {
        "java/lang/CharSequence" => Some("java/lang/String".into()),
        "java/nio/ByteBuffer" | "java/nio/Buffer" => Some("java/nio/HeapByteBuffer".into()),
        "java/lang/invoke/VarHandle" => view::class_for(&callee.descriptor),
        _ => None,
    }
}

/// `None` if there is no model of the method, and otherwise its result, if it has one.
type Modelled = Result<Option<Option<Node>>, Rejection>;

impl Pass<'_> {
    /// Says whether there was a model. `context` is a class from which the JDK's can be resolved.
    pub fn call_library(&mut self, context: ClassId, call: &Call<'_>, state: &mut State) -> Result<bool, Rejection> {
        let is_varying_object = |&node: &Node| self.graph.ty(node) == Ty::Ref && self.graph.varies(node);
        let values =
            call.arguments.iter().filter_map(|slot| if let Slot::Value(node) = slot { Some(*node) } else { None });
        let result = match call.receiver {
            None => self.call_static(context, call, state)?,
            // The models read fields without following them.
            Some(receiver) if values.chain([receiver]).any(|node| is_varying_object(&node)) => None,
            Some(receiver) if text::models(call.class) => self.call_text(context, receiver, call, state)?,
            Some(receiver) if buffer::models(call.class) => self.call_buffer(context, receiver, call, state)?,
            Some(receiver) if segment::models(call.class) => self.call_segment(context, receiver, call, state)?,
            Some(_) if raw::models(call.class) => self.call_unsafe(context, call, state)?,
            Some(receiver) => self.call_view(context, receiver, call, state)?,
        };
        if let Some(Some(value)) = result {
            state.push(self.graph, value);
        }
        Ok(result.is_some())
    }

    fn call_static(&mut self, context: ClassId, call: &Call<'_>, state: &mut State) -> Modelled {
        match (call.class, call.name) {
            ("java/lang/ref/Reference", "reachabilityFence") | (PROFILE_SITES, "reached") => Ok(Some(None)),
            (PROFILE_SITES, "filter") => {
                let slots = call.signature.result_slots();
                state.stack.extend(call.arguments.iter().skip(1).take(slots));
                Ok(Some(None))
            }
            ("sun/misc/Unsafe", "isMemoryAccessWarned") => Ok(Some(Some(self.has_unsafe_warned(context, state)?))),
            _ => self.call_operator(call, state),
        }
    }

    /// `None` if an argument is an object that the loop does not track.
    fn arguments(&mut self, call: &Call<'_>) -> Option<Vec<Node>> {
        let mut slot = 0;
        let values = call.signature.parameters.iter().map(|parameter| {
            let value = value_of(self.graph, call.arguments[slot], ty_of(parameter.kind())).ok();
            slot += usize::from(parameter.kind().slots());
            value
        });
        values.collect()
    }

    /// An instance field of a JDK class. Where the class is at hand, it must have the field.
    fn jdk_field(
        &mut self,
        context: ClassId,
        object: Node,
        (class, name, descriptor): (&str, &str, &str),
    ) -> Result<FieldKey, Rejection> {
        let holder = self.resolve_class(context, class)?;
        let descriptor = match self.program.class(holder) {
            None => descriptor.to_owned(),
            Some(declared) => {
                // The type of a reference differs between releases, and does not matter.
                let field =
                    declared.fields.iter().find(|field| field.name == name && field.descriptor[..1] == descriptor[..1]);
                let missing = || Rejection::Operation { what: format!("uses a {class} that has no field `{name}`") };
                field.ok_or_else(missing)?.descriptor.clone()
            }
        };
        Ok((Some(object), self.graph.field_id(FieldRef { holder, name: name.to_owned(), descriptor })))
    }

    fn read_jdk_field(
        &mut self,
        context: ClassId,
        object: Node,
        field: (&str, &str, &str),
        state: &State,
    ) -> Result<Node, Rejection> {
        let key = self.jdk_field(context, object, field)?;
        Ok(self.read_field(state, key))
    }

    /// Whether a flag is zero in the sample, which a guard then requires.
    fn is_clear_as_sampled(&mut self, flag: Node) -> bool {
        let is_clear = self.graph.compare_with(Condition::Equal, flag, 0);
        let was_clear = self.sampled(is_clear) != Some(0);
        let as_sampled = if was_clear { is_clear } else { self.graph.not(is_clear) };
        self.require(as_sampled, GuardKind::Shape);
        was_clear
    }

    /// Exits unless `0 <= index < length`, for a length that is not negative.
    fn check_index(&mut self, state: &State, index: Node, length: Node) {
        let is_inside = self.graph.compare(Condition::Below, index, length);
        let is_outside = self.graph.not(is_inside);
        self.exit_if(state, is_outside);
    }
}
