//! Lanes that come from memory.

use hotstub_ir::{BinaryOp, Elem, Rule};
use hotstub_lanes::{Invariant, Lane, LaneOp, Stream};
use iced_x86::Mnemonic;

use super::BlockWriter;
use crate::machine::{Arg, Mem, Reg};
use crate::simd::{Mask, Shape};

/// Eight bytes hold so many bits from any place in the first, with room to spare.
const BITS_AT_ONCE: u32 = 32;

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

    /// The lowest displacement of the streams that together read every element of this one's stride, if they do.
    fn group_start(&self, stream: Stream) -> Option<i32> {
        let (size, values) = (stream.elem.size() as i32, self.program.lanes().map(|lane| self.program.op(lane)));
        let read = Vec::from_iter(values.filter(|op| matches!(op, LaneOp::Stream(_))));
        let is_read = |displacement: i32| read.contains(&LaneOp::Stream(Stream { displacement, ..stream }));
        let ways = Some(stream.stride / size).filter(|ways| ways.count_ones() == 1 && ways * size == stream.stride)?;
        let mut starts = (0..ways).map(|way| stream.displacement - way * size);
        starts.find(|start| (0..ways).all(|way| is_read(start + way * size)))
    }

    /// Every other element of the stream with half the stride, which its neighbours share. `whole` is the group's stride.
    fn deinterleaved(&mut self, stream: Stream, start: i32, whole: i32, part: u32) -> Reg {
        if let Some(&known) = self.block.emitted.deinterleaved.get(&(stream, whole, part)) {
            return known;
        }
        let (bytes, half) = (self.simd.vector_bytes(), stream.stride / 2);
        let lanes = if stream.is_contiguous() {
            let from = self.lane_address(Stream { stride: whole, ..stream }, 0);
            self.simd.load(from.plus(part * bytes), bytes)
        } else {
            let offset = stream.displacement - start;
            let denser = Stream { displacement: start + offset % half, stride: half, ..stream };
            let pair = [2 * part, 2 * part + 1].map(|part| self.deinterleaved(denser, start, whole, part));
            self.simd.every_other(pair, stream.elem.bits(), offset >= half)
        };
        self.block.emitted.deinterleaved.insert((stream, whole, part), lanes);
        lanes
    }

    /// Reads eight bytes at a time, which near the region's end start early enough to stay inside it.
    pub(super) fn bitmap(&mut self, pointer: usize, region_bytes: Invariant, first: Invariant, part: u32) -> Mask {
        let (shape, region_bytes, first) = (self.shape(8), self.scalar(region_bytes), self.scalar(first));
        let code = &mut self.simd.code;
        let region_bytes = code.general32(Mnemonic::Mov, &[region_bytes.view(4).into()]);
        let last = code.address_of(Mem::at(region_bytes).plus(-8));
        let pieces = (0..shape.count).step_by(BITS_AT_ONCE as usize).map(|lane| {
            let position =
                code.address_of(Mem::at(first).indexed(self.block.iteration, 1).plus(part * shape.count + lane));
            let byte = code.update(Mnemonic::Shr, position, &[Arg::Imm(3)]);
            let byte = code.minimum(byte, last);
            let word = code.general(Mnemonic::Mov, &[Mem::at(self.pointers[pointer]).indexed(byte, 1).into()]);
            let skipped = code.update(Mnemonic::Shl, byte, &[Arg::Imm(3)]);
            let count = code.update(Mnemonic::Sub, position, &[skipped.into()]);
            code.general(Mnemonic::Shrx, &[word.into(), count.into()])
        });
        let bits = match Vec::from_iter(pieces)[..] {
            [low, high] => {
                let low = code.general32(Mnemonic::Mov, &[low.view(4).into()]);
                let high = code.update(Mnemonic::Shl, high, &[Arg::Imm(BITS_AT_ONCE.into())]);
                code.update(Mnemonic::Or, low, &[high.into()])
            }
            ref pieces => pieces[0],
        };
        self.simd.byte_mask(bits, shape)
    }

    pub(super) fn load(&mut self, lane: Lane, part: u32) -> Reg {
        let shape = self.shape_of(lane);
        if let Some(loaded) = self.contiguous_span(lane, shape, part * shape.count) {
            return loaded;
        }
        match self.program.op(lane) {
            LaneOp::Stream(stream)
                if shape.used_bytes() == self.simd.vector_bytes() && self.group_start(stream).is_some() =>
            {
                self.rules.insert(Rule::DeinterleavedLoads);
                let start = self.group_start(stream).unwrap_or_default();
                self.deinterleaved(stream, start, stream.stride, part)
            }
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
