//! `get`, `set`, `getAtIndex` and `setAtIndex` of a `MemorySegment`, for numbers.
//!
//! An access exits unless it is within the segment and aligned as its layout asks. Guards fix the class, the byte order and
//! the alignment, and require the session to be open and to admit this thread.
//!
//! Another thread may close a shared session. It marks it closed, and frees the memory only once every thread has come to
//! a safepoint. A kernel has none, so it is enough that the kernel itself reads the mark before anything else.

use hotstub_ir::BinaryOp::{Add, And, Max, Mul, Sub};
use hotstub_ir::{Address, ClassId, Condition, Elem, FieldRef, GuardKind, Node, Op, Rejection, Ty};

use super::buffer::accessed_type;
use super::foreign::Terms;
use super::{Call, Modelled};
use crate::operands::unsupported;
use crate::pass::Pass;
use crate::state::State;

const SEGMENT: &str = "jdk/internal/foreign/AbstractMemorySegmentImpl";
const NATIVE: &str = "jdk/internal/foreign/NativeMemorySegmentImpl";
const HEAP: &str = "jdk/internal/foreign/HeapMemorySegmentImpl";
const SESSION: &str = "jdk/internal/foreign/MemorySessionImpl";
const LAYOUT: &str = "jdk/internal/foreign/layout/AbstractLayout";
const VALUE_LAYOUT: &str = "jdk/internal/foreign/layout/ValueLayouts$AbstractValueLayout";
const OBJECT: &str = "Ljava/lang/Object;";

pub fn models(class: &str) -> bool {
    class == NATIVE || class == "jdk/internal/foreign/MappedMemorySegmentImpl" || class.starts_with(HEAP)
}

impl Pass<'_> {
    pub(super) fn call_segment(
        &mut self,
        class: ClassId,
        segment: Node,
        call: &Call<'_>,
        state: &mut State,
    ) -> Modelled {
        let layout_type = call.signature.parameters.first().map(|it| it.descriptor()).unwrap_or_default();
        let name = layout_type.strip_prefix("Ljava/lang/foreign/ValueLayout$Of").and_then(|it| it.strip_suffix(';'));
        let Some(elem) = name.and_then(accessed_type) else { return Ok(None) };
        let (layout, place, stored) = match (call.name, self.arguments(call).as_deref()) {
            ("get" | "getAtIndex", Some(&[layout, place])) => (layout, place, None),
            ("set" | "setAtIndex", Some(&[layout, place, value])) => (layout, place, Some(value)),
            _ => return Ok(None),
        };
        let size = i64::from(elem.size());
        let offset = self.graph.binary_with(Mul, place, if call.name.ends_with("AtIndex") { size } else { 1 });
        self.require_open(class, segment, state)?;
        if stored.is_some() {
            let is_read_only = self.read_jdk_field(class, segment, (SEGMENT, "readOnly", "Z"), state)?;
            let is_writable = self.graph.compare_with(Condition::Equal, is_read_only, 0);
            self.require(is_writable, GuardKind::Safety);
        }
        let length = self.read_jdk_field(class, segment, (SEGMENT, "length", "J"), state)?;
        let starts = self.graph.binary_with(Sub, length, size - 1);
        let starts = self.graph.binary_with(Max, starts, 0);
        self.check_index(state, offset, starts);

        let array_type = call.class.strip_prefix(HEAP).and_then(|it| it.strip_prefix("$Of")).and_then(accessed_type);
        let start = if array_type.is_some() { (HEAP, "offset", "J") } else { (NATIVE, "min", "J") };
        let start = self.read_jdk_field(class, segment, start, state)?;
        let location = self.graph.binary(Add, start, offset);
        let greatest_alignment = size.min(array_type.map_or(size, |it| it.size().into()));
        self.check_alignment(class, layout, location, greatest_alignment, state)?;
        let address: Address = match array_type {
            Some(array_type) => {
                let array = self.read_jdk_field(class, segment, (HEAP, "base", OBJECT), state)?;
                self.array_address(class, (array, array_type), location, elem, state)?
            }
            None => self.foreign_address(state, location, elem),
        };
        let is_big_endian = size > 1 && self.is_big_endian(class, layout, state)?;
        Ok(Some(self.access_in_order(state, address, stored, is_big_endian)))
    }

    pub(super) fn require_open(&mut self, context: ClassId, segment: Node, state: &State) -> Result<(), Rejection> {
        let session = self.read_jdk_field(context, segment, (SEGMENT, "scope", OBJECT), state)?;
        let owner = self.read_jdk_field(context, session, (SESSION, "owner", OBJECT), state)?;
        let is_shared = self.graph.compare_with(Condition::Equal, owner, 0);
        let is_own = self.graph.make(Ty::Bool, Op::IsCurrentThread(owner));
        let admits = self.graph.or(is_shared, is_own);
        self.require(admits, GuardKind::Safety);

        let (_, mark) = self.jdk_field(context, session, (SESSION, "state", "I"))?;
        let offset = self.samples.and_then(|samples| samples.heap.field_offset(self.graph.field(mark)));
        let place = offset.zip(self.base_offset(context, Elem::Int)).map(|(offset, base)| offset - base as i32);
        let place = place.ok_or_else(|| Rejection::NothingSampled { what: "a memory segment".to_owned() })?;
        if !self.findings.keep_alive.contains(&segment) {
            self.findings.keep_alive.push(segment);
            self.findings.closing_marks.push((session, place));
        }
        Ok(())
    }

    fn check_alignment(
        &mut self,
        context: ClassId,
        layout: Node,
        location: Node,
        greatest: i64,
        state: &State,
    ) -> Result<(), Rejection> {
        let field = self.read_jdk_field(context, layout, (LAYOUT, "byteAlignment", "J"), state)?;
        let Some(alignment) = self.sampled(field).filter(|&alignment| alignment <= greatest) else {
            return unsupported("uses a layout with a greater alignment than its elements have");
        };
        let is_as_sampled = self.graph.compare_with(Condition::Equal, field, alignment);
        self.require(is_as_sampled, GuardKind::Shape);
        let terms = Terms::of(self.graph, location);
        let tested = match 1 << terms.shift >= alignment {
            true => self.graph.binary_with(Add, terms.fixed, terms.constant),
            false => location,
        };
        let low_bits = self.graph.convert(Ty::I32, tested);
        let excess = self.graph.binary_with(And, low_bits, alignment - 1);
        let is_aligned = self.graph.compare_with(Condition::Equal, excess, 0);
        let is_misaligned = self.graph.not(is_aligned);
        self.exit_if(state, is_misaligned);
        Ok(())
    }

    fn is_big_endian(&mut self, context: ClassId, layout: Node, state: &State) -> Result<bool, Rejection> {
        let order = self.read_jdk_field(context, layout, (VALUE_LAYOUT, "order", OBJECT), state)?;
        let holder = self.resolve_class(context, "java/nio/ByteOrder")?;
        let field = FieldRef { holder, name: "BIG_ENDIAN".into(), descriptor: "Ljava/nio/ByteOrder;".into() };
        let key = (None, self.graph.field_id(field));
        let big_endian = self.read_field(state, key);
        let is_big_endian = self.graph.compare(Condition::Equal, order, big_endian);
        let flag = self.as_int(is_big_endian);
        Ok(!self.is_clear_as_sampled(flag))
    }
}
