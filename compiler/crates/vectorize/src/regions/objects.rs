//! Finds arrays and objects in memory, and follows references.
//!
//! No collection can start while a kernel runs. It reads each reference once and checks its exact class, so a race cannot
//! make it leave an object.

use hotstub_ir::BinaryOp::{Add, And, Shl, Ushr};
use hotstub_ir::{
    Address, Condition, Elem, FieldId, Graph, Node, ObjectLayout, Op, Rejection, Rule, Storage, Ty, position_or_push,
};

use super::reach::Reader;
use super::{Obstacle, Passed, Phase, Planned, Planner};
use crate::needs::Needs;
use crate::plan::lane_nodes;
use crate::steps::{Regions, Step};
use crate::{Load, Stream};

/// The variable for what the kernel is given of an invariant.
pub fn pass(graph: &mut Graph, passed: &mut Vec<Passed>, object: Node, elem: Option<Elem>) -> Node {
    passed.iter().find(|it| (it.object, it.elem) == (object, elem)).map(|it| it.elements).unwrap_or_else(|| {
        let elements = graph.new_variable(Ty::I64);
        passed.push(Passed { object, elem, elements });
        elements
    })
}

/// Gives `object` the address that a reference stands for, or stops unless that has this class.
pub fn following(
    graph: &mut Graph,
    layout: ObjectLayout,
    from: Stream,
    class_word: u32,
    object: Node,
) -> [Step<Node>; 5] {
    graph.record(Rule::FollowedReference);
    let (raw, header) = (graph.new_variable(from.elem.ty()), graph.new_variable(Ty::I32));
    let mut address = graph.convert(Ty::I64, raw);
    if let Some((base, shift)) = layout.compression {
        for (op, operand) in [(And, u32::MAX.into()), (Shl, shift.into()), (Add, base)] {
            address = graph.binary_with(op, address, operand);
        }
    }
    let (is_null, word) =
        (graph.compare_with(Condition::Equal, raw, 0), graph.binary_with(Ushr, header, layout.class_word.1.into()));
    let has_class = graph.compare_with(Condition::Equal, word, class_word.into());
    let (is_other, base, index) = (graph.not(has_class), graph.reinterpret(Ty::I64, object), graph.long(0));
    let header_place = Stream { base, index, scale: 1, displacement: layout.class_word.0, stride: 0, elem: Elem::Int };
    [
        Step::Read(raw, from),
        Step::Stop(is_null),
        Step::Let(object, address),
        Step::Read(header, header_place),
        Step::Stop(is_other),
    ]
}

impl Planner<'_> {
    /// Without samples, the kernel is only there to be looked at.
    pub fn layout(&self) -> Result<ObjectLayout, Rejection> {
        self.task
            .samples
            .map_or(Some(ObjectLayout::USUAL), |samples| samples.heap.layout())
            .ok_or(Rejection::OpaqueHeap)
    }

    pub fn pass(&mut self, object: Node, elem: Option<Elem>) -> Node {
        pass(self.graph, &mut self.passed, object, elem)
    }

    /// As a `long` and a number of bytes to add to it.
    pub(super) fn first_element(&mut self, array: Node, elem: Option<Elem>) -> Planned<(Node, i32)> {
        Ok(match elem {
            _ if self.graph.varies(array) => {
                (self.graph.reinterpret(Ty::I64, array), self.layout()?.element_offset(elem))
            }
            Some(_) => (self.pass(array, elem), 0),
            None => (
                self.pass(array, None),
                self.layout().map(|it| it.element_offset(None) - it.element_offset(Some(Elem::Int)))?,
            ),
        })
    }

    fn field_start(&mut self, object: Node, field: FieldId) -> Planned<(Node, i32)> {
        let field = self.graph.field(field);
        let offset = self.task.samples.map_or(Some(0), |samples| samples.heap.field_offset(field));
        let offset = offset.ok_or_else(|| Rejection::FieldNotFound { field: field.name.clone() })?;
        Ok((self.graph.reinterpret(Ty::I64, object), offset))
    }

    pub(super) fn region_start(&mut self, Address { region, .. }: Address) -> Planned<(Node, i32)> {
        match region.storage {
            Storage::Array(elem) | Storage::Row(elem) => self.first_element(region.base, Some(elem)),
            Storage::Field(field, _) => self.field_start(region.base, field),
            Storage::Direct | Storage::Foreign => Ok((region.base, 0)),
        }
    }

    pub fn at(&mut self, (base, displacement): (Node, i32), elem: Elem) -> Stream {
        Stream { base, index: self.graph.long(0), scale: 1, displacement, stride: 0, elem }
    }

    /// Gives an [`Op::Checked`] its value, and its length if it is an array.
    pub(super) fn follow(&mut self, object: Node) -> Planned {
        let (Op::Checked(reference, class), needs) = (self.graph.op(object), self.needs(object)) else {
            unreachable!("only that is followed")
        };
        if !self.graph.varies(reference) {
            // Its index has turned out not to vary, and the entry checks no class for the kernel.
            return Err(Rejection::VaryingObject.into());
        } else if self.phase(needs) == Phase::Lanes && needs.has(Needs::LANE) {
            return Err(Obstacle::Serial(object, Rejection::VaryingObject));
        } else if !self.read.insert(object) {
            return Ok(());
        }
        let (layout, from) = (self.layout()?, self.reference_stream(reference)?);
        let expected =
            self.task.samples.map_or(Some(0), |it| it.heap.class_word(class)).ok_or(Rejection::OpaqueHeap)?;
        position_or_push(&mut self.classes, class);
        let graph = &mut *self.graph;
        let steps = following(graph, layout, from, expected, object);
        let lengths =
            Vec::from_iter(graph.nodes().filter(|&it| matches!(graph.op(it), Op::Length(array, _) if array == object)));
        for step in &steps {
            if let Step::Read(variable, _) = *step {
                self.analysis.add(variable, needs);
            }
        }
        steps.into_iter().try_for_each(|step| self.push(needs, step))?;
        lengths.into_iter().try_for_each(|length| self.read_length(length, object))
    }

    /// Of an array that has been followed.
    fn read_length(&mut self, length: Node, array: Node) -> Planned {
        let start = (self.graph.reinterpret(Ty::I64, array), self.layout()?.length_offset);
        let read = Step::Read(length, self.at(start, Elem::Int));
        if self.read.insert(length) { self.push(self.needs(array), read) } else { Ok(()) }
    }

    /// Where a reference is, after any check of its index.
    fn reference_stream(&mut self, reference: Node) -> Planned<Stream> {
        let elem = if self.layout()?.compression.is_some() { Elem::Int } else { Elem::Long };
        match self.graph.op(reference) {
            Op::Field(Some(owner), field) => self.field_start(owner, field).map(|start| self.at(start, elem)),
            Op::Element(array, index, None) => {
                let (length, loops) = (
                    self.graph.make(Ty::I32, Op::Length(array, None)),
                    Vec::from_iter(self.open.iter().map(|it| it.number)),
                );
                if self.graph.varies(array) {
                    self.read_length(length, array)?;
                }
                let (reach, start) = (self.reach(index, length, &loops), self.first_element(array, None)?);
                let checked = self.keep_inside(&reach, length, Reader::Scalar)?.expect("any scalar can be checked");
                let (address, iteration) =
                    (self.graph.element_address(array, index, elem), self.graph.convert(Ty::I64, self.frame.iteration));
                Ok(Stream { stride: 0, ..self.stream(start, address, checked, iteration) })
            }
            op => unreachable!("{op:?} is no reference"),
        }
    }

    /// What the head has read, the lanes take from it. So they do with the iteration, which spare lanes repeat.
    pub(super) fn export_for_lanes(&mut self, regions: &Regions<Node>) -> Planned {
        let is_in_head = |node| {
            node == self.frame.iteration || self.read.contains(&node) && self.phase(self.needs(node)) == Phase::Head
        };
        let differs = |node| self.needs(node).has(Needs::LANE) && !is_in_head(node);
        let mut nodes = lane_nodes(self.graph, &self.loads, regions.values_in_lanes(), &differs);
        nodes.retain(|&node| is_in_head(node));
        nodes
            .into_iter()
            .try_for_each(|node| self.export(node).map(|export| _ = self.loads.insert(node, Load::Exported(export))))
    }
}
