//! Reads and writes of elements, of objects and of tables.

use hotstub_ir::{Elem, Node, Op, Ty};
use hotstub_vectorize::nest::{Across, Place, Write};
use iced_x86::ConditionCode;
use iced_x86::Mnemonic::*;

use super::Emitter;
use crate::machine::{Arg, Mem, Reg};

impl Emitter<'_> {
    fn element_size(&self, elem: Option<Elem>) -> u32 {
        elem.map_or_else(|| self.layout().reference_size(), Elem::size)
    }

    /// The argument for an invariant object, which points at elements, and the type that it is passed as.
    fn passed_object(&mut self, node: Node) -> Option<(Reg, Elem)> {
        let entry = &self.plan.entry;
        let mut passed =
            entry.arrays.iter().copied().chain(entry.objects.iter().map(|&object| (object, Elem::Int))).enumerate();
        let (position, (_, elem)) = passed.find(|&(_, (object, _))| object == node)?;
        Some((self.argument(2 + 2 * position), elem))
    }

    fn first_element(&mut self, array: Node, elem: Option<Elem>) -> Mem {
        if elem.is_some()
            && let Some((elements, _)) = self.passed_object(array)
        {
            return Mem::at(elements);
        }
        Mem::at(self.scalar(array)).plus(self.layout().element_offset(elem))
    }

    /// `index` is a `long`.
    fn element(&mut self, first: Mem, elem: Option<Elem>, index: Node) -> Mem {
        let size = self.element_size(elem);
        match self.graph.as_constant(index).filter(|index| index.unsigned_abs() < 1 << 20) {
            Some(index) => first.plus(index * i64::from(size)),
            None => first.indexed(self.scalar(index), size),
        }
    }

    pub(super) fn element_address(&mut self, array: Node, elem: Option<Elem>, index: Node) -> Reg {
        let first = self.first_element(array, elem);
        let element = self.element(first, elem, index);
        self.simd.code.address_of(element)
    }

    pub(super) fn point(&mut self, place: Place) {
        if !self.known.pointers.contains_key(&(place.array, place.fixed)) {
            let pointer = self.element_address(place.array, place.elem, place.fixed);
            self.known.pointers.insert((place.array, place.fixed), pointer);
        }
    }

    /// Of the first lane's element, for a place that is not in rows.
    pub(super) fn address(&mut self, place: Place) -> Mem {
        let size = self.element_size(place.elem);
        if self.graph.as_constant(place.fixed) != Some(0) {
            self.point(place);
        }
        let first = match self.known.pointers.get(&(place.array, place.fixed)) {
            Some(&pointer) => Mem::at(pointer),
            None => self.first_element(place.array, place.elem),
        };
        let element = match self.unrolled.as_ref().and_then(|unrolled| unrolled.position_of(place)) {
            Some((position, pass)) => first.indexed(position, size).plus(pass * size),
            None => self.element(first, place.elem, place.moving),
        };
        element.plus(place.displacement * size as i32)
    }

    /// The address of an object. One that varies is checked not to be null, and to have its class.
    pub(super) fn object(&mut self, node: Node) -> Reg {
        let (layout, facts) = (self.layout(), self.plan.objects.as_ref());
        let Op::Checked(reference, class) = self.graph.op(node) else {
            let (elements, elem) = self.passed_object(node).expect("an invariant object is an argument");
            return self.offset(elements, -layout.element_offset(Some(elem)));
        };
        let place = [self.place_of(reference).into()];
        let code = &mut self.simd.code;
        let mut object =
            if layout.compression.is_some() { code.general32(Mov, &place) } else { code.general(Mov, &place) };
        self.give_up_if_null(object);
        let (other_class, code) = (self.give_up(), &mut self.simd.code);
        let (base, shift) = layout.compression.unwrap_or((0, 0));
        if shift != 0 {
            object = code.update(Shl, object, &[Arg::Imm(shift.into())]);
        }
        if base != 0 {
            let base = code.pooled(&base.to_le_bytes());
            object = code.update(Add, object, &[base.into()]);
        }
        let (offset, shift) = layout.class_word;
        let mut word: Arg = Mem::at(object).plus(offset).sized(4).into();
        if shift != 0 {
            let header = code.general32(Mov, &[word]).view(4);
            word = code.update(Shr, header, &[Arg::Imm(shift.into())]).into();
        }
        let expected = facts.map_or(0, |facts| facts.class_words[&class]);
        code.effect(Cmp, &[word, Arg::Imm((expected as i32).into())]);
        code.jump_if(ConditionCode::ne, other_class, &[]);
        object
    }

    fn place_of(&mut self, node: Node) -> Mem {
        match self.graph.op(node) {
            Op::Field(Some(object), field) => {
                let offset = self.plan.objects.as_ref().map_or(0, |facts| facts.field_offsets[&field]);
                Mem::at(self.scalar(object)).plus(offset)
            }
            Op::Length(array, _) => Mem::at(self.scalar(array)).plus(self.layout().length_offset),
            _ => self.address(self.code.places[&node]),
        }
    }

    pub(super) fn read_scalar(&mut self, node: Node) -> Reg {
        let elem = match self.graph.op(node) {
            Op::Read(_, _, elem) => elem,
            Op::Field(_, field) => self.graph.field(field).elem().expect("a reference is read as a checked object"),
            _ => Elem::Int,
        };
        let from = self.place_of(node).sized(elem.size());
        match elem {
            Elem::Float | Elem::Double => {
                let mnemonic = if elem == Elem::Float { Vpbroadcastd } else { Vpbroadcastq };
                let everywhere = self.simd.vector(mnemonic, self.simd.vector_bytes(), &[from.into()]);
                self.known.spread.insert(node, everywhere);
                everywhere
            }
            Elem::Int | Elem::Long => self.load_scalar(from, elem.ty()),
            _ => self.simd.code.general32(if elem == Elem::Char { Movzx } else { Movsx }, &[from.into()]),
        }
    }

    pub(super) fn load_scalar(&mut self, from: Mem, ty: Ty) -> Reg {
        match (ty.is_float(), ty.bits()) {
            (true, bits) => self.simd.load(from, bits / 8),
            (false, 32) => self.simd.code.general32(Mov, &[from.into()]),
            (false, _) => self.simd.code.general(Mov, &[from.into()]),
        }
    }

    pub(super) fn store_scalar(&mut self, to: Mem, node: Node) {
        self.store_low_bytes(to, node, self.size(node));
    }

    fn store_low_bytes(&mut self, to: Mem, node: Node, bytes: u32) {
        let value = self.scalar(node);
        if self.graph.ty(node).is_float() {
            self.simd.store(to, value, bytes);
        } else {
            self.simd.code.effect(Mov, &[to.into(), value.view(bytes).into()]);
        }
    }

    pub(super) fn write_scalars(&mut self, writes: &[Write]) {
        writes.iter().for_each(|write| _ = (self.scalar(write.value), self.scalar(write.when)));
        for write in writes {
            let skip = (self.graph.as_constant(write.when) != Some(1)).then(|| self.simd.code.label(&[]));
            self.scoped(|it| {
                skip.into_iter().for_each(|skip| it.jump_when(write.when, false, skip));
                let to = it.address(write.place);
                it.store_low_bytes(to, write.value, it.element_size(write.place.elem));
            });
            skip.into_iter().for_each(|skip| _ = self.simd.code.fall_into(skip, &[]));
        }
    }

    pub(super) fn import_vector(&mut self, node: Node, part: u32) -> Option<Reg> {
        let (table, bytes) = (self.tables[*self.code.imports.get(&node)?], self.size(node) * self.part_lanes);
        Some(self.simd.load(table.plus(part * bytes), bytes))
    }

    pub(super) fn store_vector(&mut self, to: Mem, node: Node) {
        let bytes = self.size(node) * self.part_lanes;
        for part in 0..self.parts {
            let value = self.vector(node, part);
            self.simd.store(to.plus(part * bytes), value, bytes);
        }
    }

    pub(super) fn read_vector(&mut self, node: Node, part: u32) -> Reg {
        let place = self.code.places[&node];
        let elem = place.elem.expect("lanes hold no references");
        if let Across::Rows(table) = place.lanes {
            return self.read_rows(node, place, table, part);
        }
        let from = self.address(place).plus(part * self.part_lanes * elem.size());
        self.simd.load_elements(from, elem, self.part_lanes)
    }

    /// A part's loads may come after the stores of the parts before it, which have been checked not to reach them.
    pub(super) fn write_lanes(&mut self, writes: &[Write]) {
        for part in 0..self.parts {
            let mut ready = Vec::new();
            for write in writes {
                let (mut value, mut bits) = (self.vector(write.value, part), self.graph.ty(write.value).bits());
                let mask = (self.graph.as_constant(write.when) != Some(1)).then(|| self.mask(write.when, bits, part));
                let size = self.element_size(write.place.elem);
                let mask = mask.map(|mask| self.resize(mask, bits, 8 * size));
                while bits > 8 * size {
                    value = self.simd.truncate(value, None, bits, self.graph.stamp(write.value));
                    bits /= 2;
                }
                ready.push((value, mask, size));
            }
            for (write, (value, mask, size)) in writes.iter().zip(ready) {
                let to = self.address(write.place).plus(part * self.part_lanes * size);
                match mask {
                    Some(mask) => self.simd.store_selected(to, size as i32, value, mask, self.shape(8 * size)),
                    None => self.simd.store(to, value, size * self.part_lanes),
                }
            }
        }
    }
}
