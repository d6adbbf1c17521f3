//! The sampled arguments, and the objects that they lead to.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::OnceLock;
use std::time::Instant;

use hotstub_classfile::Kind;
use hotstub_hook::Variable;
use hotstub_ir::{ArrayInfo, Bits, ClassId, Elem, FieldRef, Heap, ObjectLayout, Ty};
use hotstub_jvm::{Array, Env, Object, Value, Vm};

use super::LiveProgram;
use crate::calls::array_offset;
use crate::runtime::Linker;

/// The arguments of one entry into a loop, each at its position in one of two arrays.
pub struct Sample {
    references: Array,
    primitives: Array,
    pub taken: Instant,
}

impl Sample {
    pub fn keep(env: &Env, references: &Object, primitives: &Object) -> Option<Self> {
        Some(Self {
            references: env.as_array(references)?,
            primitives: env.as_array(primitives)?,
            taken: Instant::now(),
        })
    }
}

struct LiveObject {
    object: Object,
    array: Option<Array>,
}

/// No object means a static field.
type FieldOf = (Option<Bits>, FieldRef);

pub struct LiveHeap<'a> {
    env: &'a Env,
    program: &'a LiveProgram<'a>,
    linker: &'a Linker,
    vm: &'a Vm,
    /// An object's handle is its position plus one.
    objects: RefCell<Vec<Rc<LiveObject>>>,
    /// Each field is read once, so that the compiler sees one value while the program goes on changing it.
    fields: RefCell<HashMap<FieldOf, Option<Bits>>>,
    /// The elements that are objects, each of which takes a comparison with all others to find its handle.
    references: RefCell<HashMap<(Bits, i32), Bits>>,
}

impl<'a> LiveHeap<'a> {
    pub fn new(env: &'a Env, program: &'a LiveProgram<'a>, linker: &'a Linker, vm: &'a Vm) -> Self {
        Self {
            env,
            program,
            linker,
            vm,
            objects: RefCell::default(),
            fields: RefCell::default(),
            references: RefCell::default(),
        }
    }

    pub fn arguments(&self, sample: &Sample, inputs: &[Variable]) -> Option<Vec<Bits>> {
        let argument = |(position, input): (i32, &Variable)| {
            let array = if input.kind == Kind::Reference { &sample.references } else { &sample.primitives };
            let bits = self.bits(self.env.element(array, position)?);
            Some(if input.kind == Kind::Float { Ty::F32.wrap(bits) } else { bits })
        };
        (0..).zip(inputs).map(argument).collect()
    }

    fn find_layout(&self) -> Option<ObjectLayout> {
        let format = self.vm.reference_format()?;
        let (class_word, length_offset) = if format.has_compact_headers { ((4, 10), 8) } else { ((8, 0), 12) };
        let mut element_offsets = [0; 9];
        for (offset, elem) in element_offsets.iter_mut().zip(Elem::ALL.map(Some).into_iter().chain([None])) {
            *offset = array_offset(self.env, elem).ok()? as i32;
        }
        Some(ObjectLayout { compression: format.compression, class_word, length_offset, element_offsets })
    }

    fn bits(&self, value: Value) -> Bits {
        match value {
            Value::Reference(object) => object.map_or(0, |object| self.handle(object)),
            primitive => primitive.bits().unwrap_or(0),
        }
    }

    fn handle(&self, object: Object) -> Bits {
        let mut objects = self.objects.borrow_mut();
        let position = objects.iter().position(|known| self.env.is_same(&known.object, &object)).unwrap_or_else(|| {
            objects.push(Rc::new(LiveObject { array: self.env.as_array(&object), object }));
            objects.len() - 1
        });
        position as Bits + 1
    }

    fn read_field(&self, object: Option<Bits>, field: &FieldRef) -> Option<Bits> {
        let live = match object {
            Some(handle) => Some(self.get(handle)?),
            None => None,
        };
        let (object, holder) = (live.as_ref().map(|live| &live.object), self.program.get(field.holder));
        Some(self.bits(self.env.read_named(object, &holder.class, &field.name, &field.descriptor)?))
    }

    fn get(&self, handle: Bits) -> Option<Rc<LiveObject>> {
        self.objects.borrow().get(usize::try_from(handle).ok()?.checked_sub(1)?).cloned()
    }
}

impl Heap for LiveHeap<'_> {
    fn class_of(&self, object: Bits) -> Option<ClassId> {
        self.program.id_of(self.env.class_of(&self.get(object)?.object).ok()?)
    }

    fn is_instance(&self, object: Bits, class: ClassId) -> bool {
        self.get(object).is_some_and(|live| self.env.is_instance(&live.object, &self.program.get(class).class))
    }

    fn field(&self, object: Option<Bits>, field: &FieldRef) -> Option<Bits> {
        *self.fields.borrow_mut().entry((object, field.clone())).or_insert_with(|| self.read_field(object, field))
    }

    fn array(&self, object: Bits) -> Option<ArrayInfo> {
        let live = self.get(object)?;
        let array = live.array.as_ref()?;
        let elem = Elem::ALL.into_iter().find(|elem| elem.descriptor() == array.element_tag());
        Some(ArrayInfo { elem, length: array.length() })
    }

    fn element(&self, array: Bits, index: i32) -> Option<Bits> {
        if let Some(&known) = self.references.borrow().get(&(array, index)) {
            return Some(known);
        }
        Some(match self.env.element(self.get(array)?.array.as_ref()?, index)? {
            object @ Value::Reference(_) => {
                *self.references.borrow_mut().entry((array, index)).or_insert(self.bits(object))
            }
            primitive => self.bits(primitive),
        })
    }

    fn is_plain_direct(&self, object: Bits) -> bool {
        self.get(object).is_some_and(|live| self.linker.is_plain_direct(self.env, &live.object))
    }

    fn layout(&self) -> Option<ObjectLayout> {
        // Finding it out takes longer than most compilations.
        static KNOWN: OnceLock<ObjectLayout> = OnceLock::new();
        KNOWN.get().copied().or_else(|| self.find_layout().map(|found| *KNOWN.get_or_init(|| found)))
    }

    fn class_word(&self, class: ClassId) -> Option<u32> {
        let ((offset, shift), count) = (self.layout()?.class_word, self.objects.borrow().len() as Bits);
        let example = self.get((1..=count).find(|&object| self.class_of(object) == Some(class))?)?;
        Some(self.linker.header_word(self.env, &example.object, offset).ok()? as u32 >> shift)
    }

    fn field_offset(&self, field: &FieldRef) -> Option<i32> {
        self.program.field_offset(self.linker, field, false)?.try_into().ok()
    }
}
