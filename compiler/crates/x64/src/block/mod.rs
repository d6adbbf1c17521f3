//! Chooses the instructions for one block of iterations of a [`LaneProgram`].
//!
//! A value's lanes fill one or more registers, its *parts*. Narrow values need fewer, and unrolling is just more of them.

mod condition;
mod cursor;
mod load;
mod partial;
mod pick;
mod state;
mod store;
mod sum;
mod table;
mod value;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use hotstub_ir::{Rejection, Rules, Ty};
use hotstub_lanes::{Invariant, Lane, LaneOp, LaneProgram, Stream};
use iced_x86::Mnemonic;

use crate::machine::{Arg, Mem, Reg};
use crate::simd::{Mask, Shape, Simd};

/// What has been emitted for the block so far.
#[derive(Clone, Default)]
struct Emitted {
    /// By part.
    values: HashMap<(Lane, u32), Reg>,
    masks: HashMap<(Lane, u32), Mask>,
    /// For a contiguous load, how many lanes are read at a time.
    load_counts: HashMap<Lane, u32>,
    /// The runs that have been read, by their first lanes and their lengths.
    spans: HashMap<(Lane, u32, u32), Reg>,
    /// Where an expansion reads, by part.
    cursors: HashMap<(Lane, u32), Reg>,
    /// By the stream that they are of, its group's stride, and part.
    deinterleaved: HashMap<(Stream, i32, u32), Reg>,
    /// For a register of bytes, the sum of each eight.
    byte_sums: HashMap<Reg, Reg>,
    /// The iteration number times a stride.
    offsets: HashMap<i32, Reg>,
    /// The block's first iteration number, in every lane of a width.
    iterations: HashMap<u32, Reg>,
    /// For a scan and a part, the running values after each lane, and the last of them in every lane.
    scans: HashMap<(usize, u32), (Reg, Reg)>,
}

#[derive(Clone)]
pub struct Block {
    pub lanes: u32,
    /// The number of the block's first iteration.
    pub iteration: Reg,
    /// The registers of each of the program's states, and then its cursors.
    pub state: Vec<Vec<Reg>>,
    /// The lanes that run, unless all do.
    active: Option<Mask>,
    /// While a table is prepared, where its entries are.
    entries: Option<Mem>,
    /// In a program of copies, which run of neighbouring elements the lanes stand for.
    run: Option<u32>,
    emitted: Emitted,
}

impl Block {
    pub fn new(lanes: u32, iteration: Reg, state: Vec<Vec<Reg>>) -> Block {
        Block { lanes, iteration, state, active: None, entries: None, run: None, emitted: Emitted::default() }
    }
}

pub struct BlockWriter<'a> {
    pub program: &'a LaneProgram,
    pub simd: Simd,
    pub block: Block,
    pub pointers: Vec<Reg>,
    /// Whether a block's lanes run from its last iteration to its first, which is memory order for a backward loop.
    pub is_descending: bool,
    /// Set when a value had no instruction. The code that follows is then only well-formed.
    pub failure: Option<Rejection>,
    /// Loads that are wanted at several widths. They are read in whole parts and then split, since reading twice
    /// could give an iteration two values where another thread writes. A kernel that adds one must be made again.
    pub shared_loads: HashSet<Lane>,
    pub rules: Rules,
    scalars: Vec<Reg>,
    broadcasts: HashMap<Lane, Reg>,
    uniform_masks: HashMap<Invariant, Mask>,
    /// By contents, and by which of their bytes.
    tables: HashMap<(Lane, Option<u32>), Vec<Reg>>,
}

impl<'a> BlockWriter<'a> {
    pub fn new(program: &'a LaneProgram, mut simd: Simd, arrays: &[Reg], scalars: Vec<Reg>) -> BlockWriter<'a> {
        let block = Block::new(1, simd.code.immediate(0), Vec::new());
        let mut writer = BlockWriter {
            program,
            is_descending: program.allows_any_order()
                && program.streams().iter().all(|stream| stream.stride < 0 && stream.is_contiguous()),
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
        for &pointer in &program.pointers {
            let address = match pointer {
                (Some(array), Invariant::Constant(0)) => arrays[array],
                (Some(array), offset) => {
                    let offset = writer.scalar(offset);
                    writer.simd.code.address_of(Mem::at(arrays[array]).indexed(offset, 1))
                }
                (None, address) => writer.scalar(address),
            };
            writer.pointers.push(address);
        }
        writer
    }

    /// The lanes in which the narrowest stream fills a register.
    pub fn natural_lanes(&self) -> u32 {
        self.simd.vector_bytes() / self.program.streams().iter().map(|stream| stream.elem.size()).min().unwrap_or(1)
    }

    /// Roughly the instructions for that many lanes.
    pub fn weight(&self) -> u32 {
        let (program, lanes) = (self.program, self.natural_lanes());
        let values = program.block_values().into_iter().filter(|&value| !matches!(program.op(value), LaneOp::Not(_)));
        let parts = values.map(|value| (program.bits(value) * lanes).div_ceil(8 * self.simd.vector_bytes()));
        let strided = program.streams().into_iter().filter(|stream| !stream.is_contiguous());
        let pieces = strided.map(|stream| stream.stride.unsigned_abs() * lanes / self.simd.permute_reach());
        program.copies * parts.sum::<u32>() + 2 * pieces.sum::<u32>()
    }

    fn shape(&self, bits: u32) -> Shape {
        Shape { bits, count: self.block.lanes.min(8 * self.simd.vector_bytes() / bits) }
    }

    fn shape_of(&self, lane: Lane) -> Shape {
        self.shape(self.program.bits(lane))
    }

    /// How many iterations after the block's first a lane's is.
    fn step_of(&self, lane: u32) -> i64 {
        (if self.is_descending { self.block.lanes - 1 - lane } else { lane }).into()
    }

    fn parts(&self, bits: u32) -> Range<u32> {
        0..self.block.lanes / self.shape(bits).count
    }

    fn all_parts(&mut self, lane: Lane) -> Vec<Reg> {
        self.parts(self.program.bits(lane)).map(|part| self.value(lane, part)).collect()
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

    /// In a general register. Only the low half of a 32-bit value is defined.
    fn scalar(&mut self, invariant: Invariant) -> Reg {
        match invariant {
            Invariant::Constant(value) => self.simd.code.immediate(value),
            Invariant::Scalar(position, _) => self.scalars[position],
        }
    }

    fn in_setup<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let setup = self.simd.setup_block();
        let current = std::mem::replace(&mut self.simd.code.current, setup);
        let result = emit(self);
        self.simd.code.current = current;
        result
    }

    /// A splat in a whole register.
    fn broadcast(&mut self, splat: Lane) -> Reg {
        let bits = self.program.bits(splat);
        let (position, ty) = match self.program.op(splat) {
            LaneOp::Splat(Invariant::Constant(value)) => return self.simd.splat(bits, value, self.simd.vector_bytes()),
            LaneOp::Splat(Invariant::Scalar(position, ty)) => (position, ty),
            op => unreachable!("{op:?} is no splat"),
        };
        self.broadcasts.get(&splat).copied().unwrap_or_else(|| {
            let reg = self.in_setup(|it| {
                let mut value = it.scalars[position];
                if bits == 64 && ty == Ty::I32 {
                    value = it.simd.code.general(Mnemonic::Movsxd, &[Arg::Use(value.view(4))]);
                }
                it.simd.broadcast(bits, value)
            });
            self.broadcasts.insert(splat, reg);
            reg
        })
    }
}
