//! Objects that differ between the iterations. Each must have the class of one example from the samples, so
//! every test of its type is decided, and its fields have known places.

use hotstub_ir::{Address, Bits, ClassId, Elem, FieldId, Heap, Node, Op, Region, Rejection, Statement, Storage, Ty};

use crate::pass::Pass;
use crate::state::{State, malformed};

/// A sampled iterator has moved on by the time that the compiler sees it, so an example is looked for from the start.
const ELEMENTS_TO_SEARCH: i32 = 16;

impl Pass<'_> {
    pub fn follow_element(&mut self, array: Node, index: Node) -> Result<Node, Rejection> {
        let (element, sampled) = (self.graph.make(Ty::Ref, Op::Element(array, index, None)), self.sampled(array));
        self.follow(element, |heap| {
            (0..ELEMENTS_TO_SEARCH).find_map(|index| heap.element(sampled?, index).filter(|&object| object != 0))
        })
    }

    pub fn load_field(&mut self, state: &State, object: Node, id: FieldId) -> Result<Node, Rejection> {
        let (field, sampled) = (self.graph.field(id).clone(), self.sampled(object));
        let address = self.field_address(object, id, field.elem().unwrap_or(Elem::Int))?;
        if field.elem().is_some() {
            return Ok(self.load(state, address));
        }
        let reference = self.graph.make(Ty::Ref, Op::Field(Some(object), id));
        self.follow(reference, |heap| heap.field(Some(sampled?), &field))
    }

    pub fn field_address(&mut self, object: Node, field: FieldId, elem: Elem) -> Result<Address, Rejection> {
        if !self.is_example_of(object, self.graph.field(field).holder) {
            return Err(malformed("an object lacks a field"));
        }
        let region = Region { base: object, length: self.graph.int(1), storage: Storage::Field(field, elem) };
        Ok(Address { region, index: self.graph.int(0), scale: elem.size(), elem })
    }

    /// Without samples, every test is taken to pass.
    pub fn is_example_of(&self, object: Node, class: ClassId) -> bool {
        self.samples.is_none_or(|samples| self.sampled(object).is_some_and(|it| samples.heap.is_instance(it, class)))
    }

    fn follow(&mut self, reference: Node, find: impl FnOnce(&dyn Heap) -> Option<Bits>) -> Result<Node, Rejection> {
        let mut class = self.site.class;
        if let Some(samples) = self.samples {
            let example = self.examples.get(&reference).copied().or_else(|| find(samples.heap));
            let found = example.and_then(|example| Some((example, samples.heap.class_of(example)?)));
            let found = found.ok_or_else(|| self.nothing_sampled(reference))?;
            self.examples.insert(reference, found.0);
            class = found.1;
        }
        let checked = self.graph.make(Ty::Ref, Op::Checked(reference, class));
        self.examples.extend(self.examples.get(&reference).map(|&example| (checked, example)));
        self.findings.tree.statements.push(Statement::Follow(checked));
        Ok(checked)
    }
}
