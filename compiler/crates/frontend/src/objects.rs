//! Objects that differ between the iterations of a nest. Each must have the class of one example from the samples, so
//! every test of its type is decided, and its fields have known places.

use hotstub_ir::{Bits, ClassId, FieldId, Heap, Node, Op, Rejection, Statement, Ty};

use crate::pass::Pass;
use crate::state::malformed;

/// A sampled iterator has moved on by the time that the compiler sees it, so an example is looked for from the start.
const ELEMENTS_TO_SEARCH: i32 = 16;

impl Pass<'_> {
    pub fn follow_element(&mut self, array: Node, index: Node) -> Result<Node, Rejection> {
        let (element, sampled) = (self.graph.make(Ty::Ref, Op::Element(array, index, None)), self.sampled(array));
        self.follow(element, |heap| {
            (0..ELEMENTS_TO_SEARCH).find_map(|index| heap.element(sampled?, index).filter(|&object| object != 0))
        })
    }

    /// `value` reads the field of an `object` that varies.
    pub fn follow_field(&mut self, object: Node, field: FieldId, value: Node) -> Result<Node, Rejection> {
        let (field, sampled) = (self.graph.field(field).clone(), self.sampled(object));
        if !self.is_example_of(object, field.holder) {
            return Err(malformed("an object lacks a field"));
        }
        if field.ty() == Ty::Ref { self.follow(value, |heap| heap.field(Some(sampled?), &field)) } else { Ok(value) }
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
            let found = found.ok_or_else(|| Rejection::NothingSampled { what: self.graph.source_name(reference) })?;
            self.examples.insert(reference, found.0);
            class = found.1;
        }
        let checked = self.graph.make(Ty::Ref, Op::Checked(reference, class));
        self.examples.extend(self.examples.get(&reference).map(|&example| (checked, example)));
        self.findings.nest.statements.push(Statement::Follow(checked));
        Ok(checked)
    }
}
