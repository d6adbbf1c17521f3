//! The kernel of a nest.
//!
//! A value that all lanes share is in a general register if it is an integer, a condition (0 or 1) or an object's
//! address, and in the first lane of a vector if it is a float. The upper half of an `int` holds anything. A value that
//! differs between lanes is in several registers, its *parts*, each with the same number of lanes.

mod memory;
mod repeat;
mod rows;
mod scalar;
mod stage;
mod vector;

use std::collections::HashMap;

use hotstub_ir::{Graph, Node, ObjectLayout, Rejection, Rules, Ty};
use hotstub_vectorize::nest::{Code, NestPlan};

use crate::Isa;
use crate::machine::{Function, Label, Mem, Reg};
use crate::simd::{Mask, Shape, Simd};

/// What has been computed on every path to the code that is being written.
#[derive(Clone, Default)]
struct Known {
    scalars: HashMap<Node, Reg>,
    /// Shared values, in every lane of a whole register.
    spread: HashMap<Node, Reg>,
    /// By part.
    vectors: HashMap<(Node, u32), Reg>,
    /// By part and by the width of the lanes.
    masks: HashMap<(Node, u32, u32), Mask>,
    /// By a place's array and fixed index.
    pointers: HashMap<(Node, Node), Reg>,
    /// By table and lane.
    rows: HashMap<(usize, u32), Reg>,
}

struct Emitter<'a> {
    plan: &'a NestPlan,
    graph: &'a Graph,
    simd: Simd,
    known: Known,
    /// The phase that is being written.
    code: &'a Code,
    /// Those of the arguments that came in registers, by position.
    arguments: HashMap<usize, Reg>,
    tables: Vec<Mem>,
    /// In a head or a tail, the lane whose entries of the tables are meant.
    lane: Option<Reg>,
    parts: u32,
    part_lanes: u32,
    /// The variable that counts up across the lanes, and its value in the first.
    across: Option<(Node, Reg)>,
    unrolled: Option<rows::Unrolled>,
    /// Where to give up. It is made when it is first needed, since a block that nothing leads to is malformed.
    give_up: Option<Label>,
    /// The work that the call can still afford.
    budget: Mem,
    failure: Option<Rejection>,
    rules: Rules,
}

pub fn build(plan: &NestPlan, isa: Isa) -> Result<(Function, Rules), Rejection> {
    let mut simd = Simd::new(isa);
    let budget = simd.code.scratch(8).sized(8);
    let mut emitter = Emitter {
        plan,
        graph: &plan.entry.graph,
        arguments: (0..6).map(|position| (position, simd.code.argument(position))).collect(),
        simd,
        known: Known::default(),
        code: &plan.stages[0].prologue,
        tables: Vec::new(),
        lane: None,
        parts: 1,
        part_lanes: plan.part_lanes,
        across: None,
        unrolled: None,
        give_up: None,
        budget,
        failure: None,
        rules: Rules::default(),
    };
    let result = emitter.kernel();
    emitter.failure.map_or(Ok(()), Err)?;
    Ok((emitter.simd.code.finish(result), emitter.rules))
}

impl Emitter<'_> {
    /// What `emit` computes is forgotten afterwards.
    fn scoped<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.known.clone();
        let result = emit(self);
        self.known = known;
        result
    }

    fn give_up(&mut self) -> Label {
        *self.give_up.get_or_insert_with(|| self.simd.code.label(&[]))
    }

    /// Returns the label at which `emit` gives up, if it can.
    fn catching<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> (T, Option<Label>) {
        let outer = self.give_up.take();
        let result = emit(self);
        (result, std::mem::replace(&mut self.give_up, outer))
    }

    fn argument(&mut self, position: usize) -> Reg {
        self.arguments.get(&position).copied().unwrap_or_else(|| self.simd.code.argument(position))
    }

    /// The position of the count among the arguments.
    fn count_position(&self) -> usize {
        let entry = &self.plan.entry;
        1 + 2 * (entry.arrays.len() + entry.objects.len() + usize::from(entry.returns_through_memory()))
    }

    fn layout(&self) -> ObjectLayout {
        self.plan.objects.as_ref().expect("the plan follows references").layout
    }

    fn is_vector(&self, node: Node) -> bool {
        self.across.is_some() && self.code.vectors.contains(&node)
    }

    fn shape(&self, bits: u32) -> Shape {
        Shape { bits, count: self.part_lanes }
    }

    /// Of a value in a table or a slot.
    fn size(&self, node: Node) -> u32 {
        self.graph.ty(node).bits() / 8
    }

    /// The width of the masks that are not made for one operation.
    fn widest_bits(&self) -> u32 {
        8 * self.simd.vector_bytes() / self.plan.part_lanes
    }

    fn is_condition(&self, node: Node) -> bool {
        self.graph.ty(node) == Ty::Bool
    }
}
