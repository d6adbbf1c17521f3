//! The lanes of one block.
//!
//! A value's lanes fill one or more registers, its *parts*. Narrow values need fewer, and unrolling is just more of them.

mod condition;
mod cursor;
mod gather;
mod load;
mod partial;
mod pick;
mod routine;
mod rows;
mod staged;
mod state;
mod store;
mod sum;
mod table;
mod value;

use std::ops::Range;

use hotstub_lanes::Lane;

use crate::writer::Writer;
use crate::{Machine, Mask, Mem, Reg, Shape};

#[derive(Clone)]
pub struct Block {
    pub lanes: u32,
    /// The number of the block's first iteration.
    pub iteration: Reg,
    /// The registers of each of the program's states, and then its cursors.
    pub state: Vec<Vec<Reg>>,
    /// The lanes from `first` and before `end` have iterations to run, unless all do.
    pub first: Option<Reg>,
    pub end: Option<Reg>,
    /// In a partial block, the lanes that run.
    active: Option<Mask>,
    /// While a table is prepared, where its entries are.
    entries: Option<Mem>,
    /// In a program of copies, which run of neighbouring elements the lanes stand for.
    run: Option<u32>,
}

impl Block {
    pub fn new(lanes: u32, iteration: Reg, state: Vec<Vec<Reg>>) -> Block {
        Block { lanes, iteration, state, first: None, end: None, active: None, entries: None, run: None }
    }
}

impl Writer<'_> {
    pub fn shape(&self, bits: u32) -> Shape {
        Shape { bits, count: (1 << self.block.lanes.trailing_zeros()).min(8 * self.machine.vector_bytes() / bits) }
    }

    pub fn shape_of(&self, lane: Lane) -> Shape {
        self.shape(self.program.bits(lane))
    }

    /// How many iterations after the block's first a lane's is.
    fn step_of(&self, lane: u32) -> i64 {
        (if self.is_descending { self.block.lanes - 1 - lane } else { lane }).into()
    }

    pub fn parts(&self, bits: u32) -> Range<u32> {
        0..self.block.lanes / self.shape(bits).count
    }

    fn all_parts(&mut self, lane: Lane) -> Vec<Reg> {
        self.parts(self.program.bits(lane)).map(|part| self.value(lane, part)).collect()
    }

    /// Combines in a balanced tree, which keeps chains of dependent instructions short.
    fn tree<T: Copy>(&mut self, items: &[T], combine: &mut dyn FnMut(&mut dyn Machine, T, T) -> T) -> T {
        let (left, right) = items.split_at(items.len() / 2);
        if left.is_empty() {
            return right[0];
        }
        let (left, right) = (self.tree(left, combine), self.tree(right, combine));
        combine(self.machine, left, right)
    }
}
