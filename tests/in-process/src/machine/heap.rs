//! The inputs of one call as the objects that Java would have.

use hotstub_ir::{ArrayInfo, Bits, ClassId, FieldRef, Heap, ObjectLayout};
use hotstub_program::OfflineProgram;

use super::guarded::Arena;
use crate::bytecode::{Local, variable_of_field};
use crate::inputs::{Inputs, Memory, Window};
use crate::jdk;
use crate::language::{Holder, Loop, Type};

const LAYOUT: ObjectLayout = ObjectLayout { compression: None, ..ObjectLayout::USUAL };
const HEADER_BYTES: i64 = 16;

/// The classes of arrays have no class files, and numbers that no other class has.
fn array_class(element: Option<Type>) -> ClassId {
    ClassId(1_000_000 + element.map_or(Type::ALL.len(), |element| element as usize) as u32)
}

fn header_words(element: Option<Type>, length: usize) -> [i64; 2] {
    [1, (length as i64) << 32 | i64::from(array_class(element).0)]
}

/// What comes before a memory's elements, if a kernel may come to it as a row.
pub fn header(inputs: &Inputs, memory: &Memory) -> Vec<u8> {
    let element = memory.element.filter(|_| !inputs.matrices.is_empty());
    let words = element.map(|element| header_words(Some(element), memory.bytes.len() / element.size() as usize));
    words.into_iter().flatten().flat_map(i64::to_le_bytes).collect()
}

/// A handle is a position in the memories, then in the arrays of rows, and then in the instances, plus one.
pub struct Objects<'a> {
    inputs: &'a Inputs,
    pub arenas: &'a [Arena],
    /// As a kernel sees them.
    matrices: Vec<Vec<i64>>,
    instances: Vec<Instance>,
    /// For each sequence, its handle and its accessor's.
    sequences: Vec<[Bits; 2]>,
}

struct Instance {
    class: ClassId,
    fields: Vec<(&'static str, Bits)>,
}

impl<'a> Objects<'a> {
    /// `arenas` hold the memories of `inputs`.
    pub fn new(source: &Loop, program: &OfflineProgram, inputs: &'a Inputs, arenas: &'a [Arena]) -> Self {
        let matrices = inputs.matrices.iter().map(|rows| {
            let references = rows.iter().map(|row| row.map_or(0, |row| arenas[row.memory].address() - HEADER_BYTES));
            header_words(None, rows.len()).into_iter().chain(references).collect()
        });
        let mut objects =
            Self { inputs, arenas, matrices: matrices.collect(), instances: Vec::new(), sequences: Vec::new() };
        for ((sequence, window), matrix) in source.sequences.iter().zip(&inputs.windows).zip(&inputs.matrix_of) {
            let mut handles = window.map_or([0, 0], |window| objects.wrap(sequence.holder, window, program));
            matrix.iter().for_each(|matrix| handles[1] = (arenas.len() + matrix + 1) as Bits);
            objects.sequences.push(handles);
        }
        objects
    }

    fn wrap(&mut self, holder: Holder, window: Window, program: &OfflineProgram) -> [Bits; 2] {
        let (array, length, start) = (window.memory as Bits + 1, window.length as Bits, window.start as Bits);
        let mut instance = |class: &str, fields: &[(&'static str, Bits)]| {
            self.instances.push(Instance { class: program.id(class), fields: fields.into() });
            (self.arenas.len() + self.matrices.len() + self.instances.len()) as Bits
        };
        let text =
            [("value", array), ("coder", (!window.is_latin1).into()), ("count", length / window.width() as Bits)];
        match holder {
            Holder::Array | Holder::Row => [array, 0],
            Holder::String => [instance(jdk::STRING, &text[..2]), 0],
            Holder::StringBuilder => [instance(jdk::STRING_BUILDER, &text), 0],
            Holder::Unsafe => [array, instance(jdk::UNSAFE, &[])],
            Holder::View => [array, instance(&jdk::view_class(window.element), &[("be", window.is_big_endian.into())])],
            Holder::Buffer { .. } => {
                let (arena, is_direct) =
                    (&self.arenas[window.memory], self.inputs.memories[window.memory].element.is_none());
                let place = if is_direct {
                    [("hb", 0), ("address", arena.address() + start)]
                } else {
                    [("hb", array), ("offset", start)]
                };
                let capacity = arena.bytes().len() as Bits - start;
                let extent = [("position", 0), ("limit", length), ("capacity", capacity)];
                let fields = [
                    &place[..],
                    &extent,
                    &[("segment", 0), ("fd", window.is_mapped.into()), ("bigEndian", window.is_big_endian.into())],
                ];
                [instance(&jdk::buffer_class(is_direct, window.is_read_only), &fields.concat()), 0]
            }
        }
    }

    pub fn local(&self, local: Local) -> Bits {
        match local {
            Local::Variable(number) => self.inputs.variables[number].bits(),
            Local::Sequence(number) => self.sequences[number][0],
            Local::Accessor(number) => self.sequences[number][1],
        }
    }

    /// Where an array's elements are.
    pub fn address(&self, array: Bits) -> Option<i64> {
        let rows = || Some(self.matrices[self.matrix(array)?].as_ptr().expose_provenance() as i64 + HEADER_BYTES);
        self.arena(array).map(Arena::address).or_else(rows)
    }

    fn matrix(&self, object: Bits) -> Option<usize> {
        usize::try_from(object - 1 - self.arenas.len() as Bits).ok().filter(|&matrix| matrix < self.matrices.len())
    }

    fn arena(&self, array: Bits) -> Option<&Arena> {
        self.arenas.get(usize::try_from(array - 1).ok()?)
    }

    fn instance(&self, object: Bits) -> Option<&Instance> {
        self.instances.get(usize::try_from(object - 1 - (self.arenas.len() + self.matrices.len()) as Bits).ok()?)
    }

    fn instance_field(&self, object: Bits, name: &str) -> Option<Bits> {
        self.instance(object)?.fields.iter().find(|&&(known, _)| known == name).map(|&(_, value)| value)
    }
}

impl Heap for Objects<'_> {
    fn class_of(&self, object: Bits) -> Option<ClassId> {
        self.instance(object).map(|instance| instance.class).or_else(|| Some(array_class(self.array(object)?.elem)))
    }

    fn is_instance(&self, object: Bits, class: ClassId) -> bool {
        self.class_of(object) == Some(class)
    }

    fn field(&self, object: Option<Bits>, field: &FieldRef) -> Option<Bits> {
        match object {
            Some(object) => self.instance_field(object, &field.name),
            None if field.name.ends_with("_BASE_OFFSET") => Some(jdk::ARRAY_BASE_OFFSET),
            None => Some(self.inputs.variables[variable_of_field(&field.name)?].bits()),
        }
    }

    fn array(&self, object: Bits) -> Option<ArrayInfo> {
        if let Some(matrix) = self.matrix(object) {
            return Some(ArrayInfo { elem: None, length: self.inputs.matrices[matrix].len() as i32 });
        }
        let bytes = self.arena(object)?.bytes().len();
        let element = self.inputs.memories[object as usize - 1].element?;
        Some(ArrayInfo { elem: Some(element), length: bytes as i32 / element.size() as i32 })
    }

    fn element(&self, array: Bits, index: i32) -> Option<Bits> {
        if let Some(matrix) = self.matrix(array) {
            let row = self.inputs.matrices[matrix].get(usize::try_from(index).ok()?)?;
            return Some(row.map_or(0, |row| row.memory as Bits + 1));
        }
        let element = self.array(array)?.elem?;
        let bytes = self.arena(array)?.bytes().chunks(element.size() as usize).nth(usize::try_from(index).ok()?)?;
        Some(element.extend(bytes.iter().rev().fold(0, |raw, &byte| raw << 8 | i64::from(byte))))
    }

    fn is_plain_direct(&self, object: Bits) -> bool {
        self.instance_field(object, "address").is_some() && self.instance_field(object, "fd") == Some(0)
    }

    fn layout(&self) -> Option<ObjectLayout> {
        Some(LAYOUT)
    }

    fn class_word(&self, class: ClassId) -> Option<u32> {
        Some(class.0)
    }

    fn off_heap_byte(&self, address: i64) -> Option<u8> {
        self.arenas
            .iter()
            .find_map(|arena| arena.bytes().get(usize::try_from(address - arena.address()).ok()?).copied())
    }
}
