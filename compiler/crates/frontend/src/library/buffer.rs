//! Heap and direct `ByteBuffer`s.
//!
//! An access exits unless it ends within the limit, and is also checked against the array or the capacity, so that a
//! race on the buffer's fields cannot take a kernel outside. Guards fix the class, the byte order and the kind of memory.

use hotstub_ir::{
    Address, BinaryOp, ClassId, Condition, Elem, GuardKind, Node, Op, Region, Rejection, Rule, Storage, Ty, UnaryOp,
};

use super::math::reverse_two_bytes;
use super::{Call, Modelled};
use crate::operands::unsupported;
use crate::pass::Pass;
use crate::state::State;

const BUFFER: &str = "java/nio/Buffer";
const BYTE_BUFFER: &str = "java/nio/ByteBuffer";
const POSITION: (&str, &str, &str) = (BUFFER, "position", "I");

/// A read-only buffer's class ends in `R`.
pub fn models(class: &str) -> bool {
    matches!(class.strip_suffix('R').unwrap_or(class), "java/nio/HeapByteBuffer" | "java/nio/DirectByteBuffer")
}

/// The type that `getInt`, `putInt` and so on move, by the end of the name.
pub fn accessed_type(suffix: &str) -> Option<Elem> {
    Elem::ALL.into_iter().find(|elem| *elem != Elem::Boolean && elem.name().eq_ignore_ascii_case(suffix))
}

impl Pass<'_> {
    pub(super) fn call_buffer(&mut self, class: ClassId, buffer: Node, call: &Call<'_>, state: &mut State) -> Modelled {
        let Some(arguments) = self.arguments(call) else { return Ok(None) };
        if arguments.iter().any(|&argument| self.graph.ty(argument) == Ty::Ref) {
            return Ok(None);
        }
        let position = self.read_jdk_field(class, buffer, POSITION, state)?;
        let limit = self.read_jdk_field(class, buffer, (BUFFER, "limit", "I"), state)?;
        let (verb, suffix) = call.name.split_at_checked(3).unwrap_or_default();
        let elem = if suffix.is_empty() { Some(Elem::Byte) } else { accessed_type(suffix) };
        let (elem, index, stored) = match (call.name, verb, elem, &arguments[..]) {
            ("position", .., []) => return Ok(Some(Some(position))),
            ("limit", .., []) => return Ok(Some(Some(limit))),
            ("capacity", .., []) => {
                return Ok(Some(Some(self.read_jdk_field(class, buffer, (BUFFER, "capacity", "I"), state)?)));
            }
            // The position never passes the limit, so this is never negative.
            ("remaining", .., []) => return Ok(Some(Some(self.graph.binary(BinaryOp::Sub, limit, position)))),
            ("hasRemaining", .., []) => {
                let has_remaining = self.graph.compare(Condition::Less, position, limit);
                return Ok(Some(Some(self.as_int(has_remaining))));
            }
            (_, "get", Some(elem), &[]) => (elem, None, None),
            (_, "get", Some(elem), &[index]) => (elem, Some(index), None),
            (_, "put", Some(elem), &[value]) => (elem, None, Some(value)),
            (_, "put", Some(elem), &[index, value]) => (elem, Some(index), Some(value)),
            _ => return Ok(None),
        };
        if stored.is_some() && call.class.ends_with('R') {
            return unsupported("writes to a read-only buffer");
        }
        if index.is_none() {
            let advanced = self.graph.binary_with(BinaryOp::Add, position, elem.size().into());
            let key = self.jdk_field(class, buffer, POSITION)?;
            self.write_field(state, key, advanced);
        }
        let index = index.unwrap_or(position);
        let starts = self.graph.binary_with(BinaryOp::Sub, limit, i64::from(elem.size()) - 1);
        let starts = if elem == Elem::Byte { starts } else { self.graph.binary_with(BinaryOp::Max, starts, 0) };
        self.check_index(state, index, starts);

        let is_big_endian = elem != Elem::Byte && {
            let flag = self.read_jdk_field(class, buffer, (BYTE_BUFFER, "bigEndian", "Z"), state)?;
            !self.is_clear_as_sampled(flag)
        };
        let address = self.buffer_address(class, buffer, call.class.contains("Direct"), index, elem, state)?;
        Ok(Some(self.access_in_order(state, address, stored, is_big_endian).or(Some(buffer))))
    }

    /// Stores, or else gives the loaded value.
    pub(super) fn access_in_order(
        &mut self,
        state: &mut State,
        address: Address,
        stored: Option<Node>,
        is_big_endian: bool,
    ) -> Option<Node> {
        let value = stored.unwrap_or_else(|| self.load(state, address));
        let value = if is_big_endian { self.swap_bytes(address.elem, value) } else { value };
        if stored.is_some() {
            self.store(state, address, value);
        }
        stored.is_none().then_some(value)
    }

    fn buffer_address(
        &mut self,
        class: ClassId,
        buffer: Node,
        is_direct: bool,
        index: Node,
        elem: Elem,
        state: &State,
    ) -> Result<Address, Rejection> {
        let is_plain = self.graph.make(Ty::Bool, Op::IsPlainDirect(buffer));
        let may_fault = is_direct && self.sampled(is_plain) == Some(0);
        if is_direct && !may_fault {
            self.require(is_plain, GuardKind::Shape);
        } else {
            let segment = self.read_jdk_field(class, buffer, (BUFFER, "segment", "Ljava/lang/Object;"), state)?;
            let has_none = self.graph.compare_with(Condition::Equal, segment, 0);
            if self.sampled(has_none) == Some(0) {
                let has_one = self.graph.not(has_none);
                self.require(has_one, GuardKind::Shape);
                self.require_open(class, segment, state).map_err(|_| Rejection::UnsafeBuffer)?;
            } else {
                self.require(has_none, GuardKind::Shape);
            }
        }
        self.graph.record(if is_direct { Rule::DirectBuffer } else { Rule::HeapBuffer });
        if is_direct {
            let base = self.read_jdk_field(class, buffer, (BUFFER, "address", "J"), state)?;
            let length = self.read_jdk_field(class, buffer, (BUFFER, "capacity", "I"), state)?;
            if !self.findings.keep_alive.contains(&buffer) {
                self.findings.keep_alive.push(buffer);
            }
            return Ok(Address {
                region: Region { base, length, storage: if may_fault { Storage::Foreign } else { Storage::Direct } },
                index,
                scale: 1,
                elem,
            });
        }
        let bytes = self.read_jdk_field(class, buffer, (BYTE_BUFFER, "hb", "[B"), state)?;
        let offset = self.read_jdk_field(class, buffer, (BYTE_BUFFER, "offset", "I"), state)?;
        let index = self.graph.binary(BinaryOp::Add, index, offset);
        Ok(Address { region: self.array_region(bytes, Elem::Byte), index, scale: 1, elem })
    }

    fn swap_bytes(&mut self, elem: Elem, value: Node) -> Node {
        self.graph.record(Rule::BigEndianAccess);
        if elem.size() == 2 {
            return reverse_two_bytes(self.graph, value, elem == Elem::Short);
        }
        let bits = self.graph.reinterpret(if elem.size() == 4 { Ty::I32 } else { Ty::I64 }, value);
        let swapped = self.graph.unary(UnaryOp::ReverseBytes, bits);
        self.graph.reinterpret(elem.ty(), swapped)
    }
}
