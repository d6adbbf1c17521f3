//! Lanes that come from memory.

use hotstub_ir::{BinaryOp, Elem};
use hotstub_lanes::{Lane, LaneOp, Stream};
use iced_x86::Mnemonic;

use super::BlockWriter;
use crate::machine::{Arg, Mem, Reg};
use crate::simd::Shape;

impl BlockWriter<'_> {
    /// Where a lane's element of a stream is.
    pub(super) fn lane_address(&mut self, stream: Stream, lane: u32) -> Mem {
        let within_block = match self.block.run {
            Some(run) => ((run * self.block.lanes + lane) * stream.elem.size()).into(),
            None => self.step_of(lane) * i64::from(stream.stride),
        };
        let start = Mem::at(self.pointers[stream.pointer]).plus(stream.displacement).plus(within_block);
        if matches!(stream.stride, 1 | 2 | 4 | 8) {
            return start.indexed(self.block.iteration, stream.stride as u32);
        }
        let offset = self.block.emitted.offsets.get(&stream.stride).copied();
        let factors = [self.block.iteration.into(), Arg::Imm(stream.stride.into())];
        let offset = offset.unwrap_or_else(|| self.simd.code.general(Mnemonic::Imul, &factors));
        self.block.emitted.offsets.insert(stream.stride, offset);
        start.indexed(offset, 1)
    }

    /// Whether a stream's addresses fall as the lanes rise.
    pub(super) fn is_reversed(&self, stream: Stream) -> bool {
        stream.stride < 0 && !self.is_descending
    }

    /// The lowest address of `count` lanes from `first`.
    pub(super) fn lowest_address(&mut self, stream: Stream, first: u32, count: u32) -> Mem {
        self.lane_address(stream, if self.is_reversed(stream) { first + count - 1 } else { first })
    }

    /// Lanes straight from memory, if they lie side by side there.
    pub(super) fn contiguous_span(&mut self, lane: Lane, shape: Shape, first: u32) -> Option<Reg> {
        match self.program.op(lane) {
            LaneOp::Entries(table) => {
                Some(self.simd.load(self.block.entries?.plus(first * table.elem.size()), shape.used_bytes()))
            }
            LaneOp::Stream(stream) if stream.is_contiguous() || self.block.run.is_some() => {
                Some(self.read_once(lane, stream, shape, first))
            }
            _ => None,
        }
    }

    fn read_once(&mut self, load: Lane, stream: Stream, shape: Shape, first: u32) -> Reg {
        if let Some(&known) = self.block.emitted.spans.get(&(load, first, shape.count)) {
            return known;
        }
        if *self.block.emitted.load_counts.entry(load).or_insert(shape.count) != shape.count {
            self.shared_loads.insert(load);
        }
        let from = self.lowest_address(stream, first, shape.count);
        let loaded = match self.active_from(first, shape) {
            Some(active) => self.simd.load_under(from, shape, active.reg),
            None => self.simd.load(from, shape.used_bytes()),
        };
        let lanes = if self.is_reversed(stream) { self.simd.reverse_lanes(loaded, shape) } else { loaded };
        self.block.emitted.spans.insert((load, first, shape.count), lanes);
        lanes
    }

    pub(super) fn load(&mut self, lane: Lane, part: u32) -> Reg {
        let shape = self.shape_of(lane);
        if let Some(loaded) = self.contiguous_span(lane, shape, part * shape.count) {
            return loaded;
        }
        match self.program.op(lane) {
            LaneOp::Stream(stream) => {
                let from = self.lane_address(stream, part * shape.count);
                self.simd.load_strided(from, stream.stride as u32, shape)
            }
            LaneOp::Gather { pointer, region_bytes, index, scale, elem } => {
                let (region_bytes, index) = (self.broadcast(region_bytes), self.span(index, shape.count, part));
                let offsets = if scale == 1 { index } else { self.simd.shift(BinaryOp::Shl, 32, index, scale.ilog2()) };
                let gathered =
                    self.simd.gather(self.pointers[pointer], offsets, region_bytes, elem.size(), shape.count);
                match elem {
                    Elem::Char => self.simd.and_with(32, gathered, 0xffff),
                    elem if elem.size() < 4 => self.simd.sign_extend(gathered, elem.bits(), 32),
                    _ => gathered,
                }
            }
            op => unreachable!("{op:?} is no load"),
        }
    }
}
