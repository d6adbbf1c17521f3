//! `String` and `StringBuilder`: a `byte[]` of Latin-1 or of native-order UTF-16, as `coder` says.
//!
//! A guard fixes the coder. The array's bounds are a string's own; a builder's `count` is checked besides.

use hotstub_ir::{Address, BinaryOp, ClassId, Condition, Elem, Node, Rule};

use super::{Call, Modelled};
use crate::pass::Pass;
use crate::state::State;

const STRING: &str = "java/lang/String";

pub fn models(class: &str) -> bool {
    class == STRING || class == "java/lang/StringBuilder"
}

impl Pass<'_> {
    pub(super) fn call_text(&mut self, class: ClassId, text: Node, call: &Call<'_>, state: &State) -> Modelled {
        if !matches!(call.name, "length" | "isEmpty" | "charAt") {
            return Ok(None);
        }
        let holder = if call.class == STRING { STRING } else { "java/lang/AbstractStringBuilder" };
        let bytes = self.read_jdk_field(class, text, (holder, "value", "[B"), state)?;
        let coder = self.read_jdk_field(class, text, (holder, "coder", "B"), state)?;
        let elem = if self.is_clear_as_sampled(coder) { Elem::Byte } else { Elem::Char };
        self.graph.record(if elem == Elem::Byte { Rule::Latin1Text } else { Rule::Utf16Text });
        let region = self.array_region(bytes, Elem::Byte);
        let length = if call.class == STRING {
            let capacity = region.length;
            self.graph.binary_with(BinaryOp::Shr, capacity, elem.size().ilog2().into())
        } else {
            self.read_jdk_field(class, text, (holder, "count", "I"), state)?
        };
        Ok(Some(Some(match (call.name, self.arguments(call).as_deref()) {
            ("length", Some([])) => length,
            ("isEmpty", Some([])) => {
                let is_empty = self.graph.compare_with(Condition::Equal, length, 0);
                self.as_int(is_empty)
            }
            ("charAt", Some(&[index])) => {
                if call.class != STRING {
                    self.check_index(state, index, length);
                }
                let unit = self.load(state, Address { region, index, scale: elem.size(), elem });
                self.graph.binary_with(BinaryOp::And, unit, (1 << elem.bits()) - 1)
            }
            _ => return Ok(None),
        })))
    }
}
