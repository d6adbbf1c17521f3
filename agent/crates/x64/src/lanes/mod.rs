//! Lowers the plan's nodes for one block of iterations.
//!
//! A node is asked for at a lane width, as the low bits of its value. A block's lanes at that width fill one or
//! more registers, its *parts*; narrow values need fewer, and unrolling is just more of them.

mod carried;
mod condition;
mod copies;
mod fields;
mod load;
mod partial;
mod pick;
mod store;
mod sum;
mod table;
mod value;
mod width;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use hotstub_ir::{Graph, Node, Rejection, Rules, Ty};
use hotstub_vectorize::VectorPlan;
use iced_x86::Mnemonic;

use self::width::Widths;
use crate::machine::{Arg, Mem, Reg};
use crate::simd::{Mask, Shape, Simd};

/// A node at a lane width, and one of its parts.
type Part = (Node, u32, u32);

/// What has been emitted for the block so far.
#[derive(Clone, Default)]
struct Emitted {
    values: HashMap<Part, Reg>,
    masks: HashMap<Part, Mask>,
    /// For a contiguous load, how many lanes are read at a time.
    load_counts: HashMap<Node, u32>,
    /// The runs that have been read, by their first lanes and their lengths.
    spans: HashMap<(Node, u32, u32), Reg>,
    /// For a register of bytes, the sum of each eight.
    byte_sums: HashMap<Reg, Reg>,
    /// The iteration number times a stride.
    offsets: HashMap<i32, Reg>,
    /// The block's first iteration number, in every lane of a width.
    iterations: HashMap<u32, Reg>,
    /// For a scan's phi and a part, the running values after each lane, and the last of them in every lane.
    scans: HashMap<(Node, u32), (Reg, Reg)>,
}

#[derive(Clone)]
pub struct Block {
    pub lanes: u32,
    /// The number of the block's first iteration.
    pub iteration: Reg,
    /// The registers of each of the plan's carried values, and then the cursor of each compress.
    pub state: Vec<Vec<Reg>>,
    /// The lanes that run, unless all do.
    active: Option<Mask>,
    /// While a table is prepared, its load stands for the table's entries in order.
    table: Option<(Node, Mem)>,
    /// In a loop of [`copies`], which run of neighbouring elements the lanes stand for.
    run: Option<u32>,
    emitted: Emitted,
}

impl Block {
    pub fn new(lanes: u32, iteration: Reg, state: Vec<Vec<Reg>>) -> Block {
        Block { lanes, iteration, state, active: None, table: None, run: None, emitted: Emitted::default() }
    }
}

pub struct Lanes<'a> {
    pub plan: &'a VectorPlan,
    graph: &'a Graph,
    pub simd: Simd,
    pub block: Block,
    pub pointers: Vec<Reg>,
    /// Whether a block's lanes run from its last iteration to its first, which is memory order for a backward loop.
    pub is_descending: bool,
    /// Set when a node had no instruction. The code that follows is then only well-formed.
    pub failure: Option<Rejection>,
    /// Loads that are wanted at several widths. They are read in whole parts and then split, since reading twice
    /// could give an iteration two values where another thread writes. A kernel that adds one must be made again.
    pub shared_loads: HashSet<Node>,
    pub rules: Rules,
    widths: Widths,
    scalars: Vec<Reg>,
    broadcasts: HashMap<(Node, u32), Reg>,
    uniform_masks: HashMap<Node, Mask>,
    tables: HashMap<(Node, u32), Vec<Reg>>,
}

impl<'a> Lanes<'a> {
    pub fn new(plan: &'a VectorPlan, mut simd: Simd, arrays: &[Reg], scalars: Vec<Reg>) -> Lanes<'a> {
        let block = Block::new(1, simd.code.immediate(0), Vec::new());
        let mut lanes = Lanes {
            plan,
            graph: plan.graph(),
            widths: Widths::new(plan, simd.isa),
            is_descending: carried::allows_any_order(plan)
                && plan.streams().iter().all(|stream| stream.stride < 0 && stream.is_contiguous()),
            simd,
            block,
            scalars,
            pointers: Vec::new(),
            failure: None,
            rules: Rules::default(),
            shared_loads: HashSet::new(),
            broadcasts: HashMap::new(),
            uniform_masks: HashMap::new(),
            tables: HashMap::new(),
        };
        for pointer in &plan.pointers {
            let address = match pointer.array {
                Some(array) if lanes.graph.as_constant(pointer.offset) == Some(0) => arrays[array],
                Some(array) => {
                    let offset = lanes.scalar(pointer.offset);
                    lanes.simd.code.address_of(Mem::at(arrays[array]).indexed(offset, 1))
                }
                None => lanes.scalar(pointer.offset),
            };
            lanes.pointers.push(address);
        }
        lanes
    }

    /// The lanes in which the narrowest stream fills a register.
    pub fn natural_lanes(&self) -> u32 {
        self.simd.vector_bytes() / self.plan.streams().iter().map(|stream| stream.elem.size()).min().unwrap_or(1)
    }

    /// Roughly the instructions for that many lanes.
    pub fn weight(&self) -> u32 {
        let nodes = self.plan.lane_nodes().into_iter().filter(|&node| self.graph.varies(node));
        let parts = |node| (self.widths.natural(node) * self.natural_lanes()).div_ceil(8 * self.simd.vector_bytes());
        let strided = self.plan.streams().into_iter().filter(|stream| !stream.is_contiguous());
        let pieces =
            strided.map(|stream| stream.stride.unsigned_abs() * self.natural_lanes() / self.simd.permute_reach());
        nodes.map(parts).chain(pieces.map(|pieces| 2 * pieces)).sum()
    }

    fn shape(&self, bits: u32) -> Shape {
        Shape { bits, count: self.block.lanes.min(8 * self.simd.vector_bytes() / bits) }
    }

    /// How many iterations after the block's first a lane's is.
    fn step_of(&self, lane: u32) -> i64 {
        (if self.is_descending { self.block.lanes - 1 - lane } else { lane }).into()
    }

    fn parts(&self, bits: u32) -> Range<u32> {
        0..self.block.lanes / self.shape(bits).count
    }

    fn all_parts(&mut self, node: Node, bits: u32) -> Vec<Reg> {
        self.parts(bits).map(|part| self.value(node, bits, part)).collect()
    }

    /// Combines in a balanced tree, which keeps chains of dependent instructions short.
    fn tree<T: Copy>(&mut self, items: &[T], combine: &mut dyn FnMut(&mut Simd, T, T) -> T) -> T {
        let (left, right) = items.split_at(items.len() / 2);
        if left.is_empty() {
            return right[0];
        }
        let (left, right) = (self.tree(left, combine), self.tree(right, combine));
        combine(&mut self.simd, left, right)
    }

    /// An invariant in a general register. Only the low half of a 32-bit value is defined.
    fn scalar(&mut self, node: Node) -> Reg {
        match self.graph.as_constant(node) {
            Some(value) => self.simd.code.immediate(value),
            None => self.scalars[self.plan.scalars[&node]],
        }
    }

    fn in_setup<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let setup = self.simd.setup_block();
        let current = std::mem::replace(&mut self.simd.code.current, setup);
        let result = emit(self);
        self.simd.code.current = current;
        result
    }

    /// An invariant in every lane of a whole register.
    fn broadcast(&mut self, node: Node, bits: u32) -> Reg {
        if let Some(value) = self.graph.as_constant(node) {
            return self.simd.splat(bits, value, self.simd.vector_bytes());
        }
        self.broadcasts.get(&(node, bits)).copied().unwrap_or_else(|| {
            let reg = self.in_setup(|lanes| {
                let mut value = lanes.scalar(node);
                if bits == 64 && lanes.graph.ty(node) == Ty::I32 {
                    value = lanes.simd.code.general(Mnemonic::Movsxd, &[Arg::Use(value.view(4))]);
                }
                lanes.simd.broadcast(bits, value)
            });
            self.broadcasts.insert((node, bits), reg);
            reg
        })
    }
}
