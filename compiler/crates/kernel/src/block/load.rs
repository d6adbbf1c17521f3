//! Lanes that come from memory.

use hotstub_ir::{BinaryOp, Node, Rule, Stamp};
use hotstub_lanes::{Lane, LaneOp, Stream};

use crate::writer::Writer;
use crate::{Mask, Shape};
use crate::{Mem, Reg};

/// Eight bytes hold so many bits from any place in the first, with room to spare.
const BITS_AT_ONCE: u32 = 32;

impl Writer<'_> {
    /// Where a lane's element of a stream is.
    pub fn lane_address(&mut self, stream: Stream, lane: u32) -> Mem {
        let within_block = match self.block.run {
            Some(run) => ((run * self.block.lanes + lane) * stream.elem.size()).into(),
            None => self.step_of(lane) * i64::from(stream.stride),
        };
        self.address(stream).plus(within_block)
    }

    /// Whether a stream's addresses fall as the lanes rise.
    pub fn is_reversed(&self, stream: Stream) -> bool {
        stream.stride < 0 && !self.is_descending
    }

    /// The lowest address of `count` lanes from `first`.
    pub fn lowest_address(&mut self, stream: Stream, first: u32, count: u32) -> Mem {
        self.lane_address(stream, if self.is_reversed(stream) { first + count - 1 } else { first })
    }

    /// Lanes straight from memory, if they lie side by side there.
    pub fn contiguous_span(&mut self, lane: Lane, shape: Shape, first: u32) -> Option<Reg> {
        match self.program.op(lane) {
            LaneOp::Entries(table) => {
                Some(self.machine.load(self.block.entries?.plus(first * table.elem.size()), shape.used_bytes()))
            }
            LaneOp::Exported(export) => {
                Some(self.machine.load(self.exports[export].plus(first * shape.bits / 8), shape.used_bytes()))
            }
            LaneOp::Stream(stream) if stream.is_contiguous() || self.block.run.is_some() => {
                Some(self.read_once(lane, stream, shape, first))
            }
            _ => None,
        }
    }

    fn note_read(&mut self, load: Lane, count: u32) {
        if *self.emitted.load_counts.entry(load).or_insert(count) != count {
            self.findings.shared_loads.insert((self.sweep, load));
        }
    }

    fn read_once(&mut self, load: Lane, stream: Stream, shape: Shape, first: u32) -> Reg {
        if let Some(&known) = self.emitted.spans.get(&(load, first, shape.count)) {
            return known;
        }
        self.note_read(load, shape.count);
        let from = self.lowest_address(stream, first, shape.count);
        let loaded = match self.active_from(first, shape) {
            Some(active) => self.machine.load_under(from, shape, active.reg),
            None => self.machine.load(from, shape.used_bytes()),
        };
        let lanes = if self.is_reversed(stream) { self.machine.reverse_lanes(loaded, shape) } else { loaded };
        self.emitted.spans.insert((load, first, shape.count), lanes);
        lanes
    }

    /// The lowest displacement of the streams that together read every element of this one's stride, if they do.
    fn group_start(&self, stream: Stream) -> Option<i32> {
        let (size, values) = (stream.elem.size() as i32, self.program.lanes().map(|lane| self.program.op(lane)));
        let read = Vec::from_iter(values.filter(|op| matches!(op, LaneOp::Stream(_))));
        let is_read = |displacement: i32| read.contains(&LaneOp::Stream(Stream { displacement, ..stream }));
        let is_split = |ways: i32| ways.count_ones() == 1 || ways == 3 && self.machine.loads_triples();
        let ways = Some(stream.stride / size).filter(|&ways| is_split(ways) && ways * size == stream.stride)?;
        let mut starts = (0..ways).map(|way| stream.displacement - way * size);
        starts.find(|start| (0..ways).all(|way| is_read(start + way * size)))
    }

    /// Every other element of the stream with half the stride, which its neighbours share, or one of three. `whole` is the group's stride,
    /// and the lanes have only the low `bits` of their elements.
    fn deinterleaved(&mut self, stream: Stream, (start, whole): (i32, i32), bits: u32, part: u32) -> Reg {
        if let Some(&known) = self.emitted.deinterleaved.get(&(stream, whole, bits, part)) {
            return known;
        }
        let (bytes, half) = (self.machine.vector_bytes(), stream.stride / 2);
        let mut pair =
            |stream, bits| [2 * part, 2 * part + 1].map(|it| self.deinterleaved(stream, (start, whole), bits, it));
        let lanes = if !stream.is_contiguous() && whole % 3 != 0 {
            let offset = stream.displacement - start;
            let pair = pair(Stream { displacement: start + offset % half, stride: half, ..stream }, bits);
            self.machine.every_other(pair, bits, offset >= half)
        } else if bits < stream.elem.bits() {
            let [low, high] = pair(stream, 2 * bits);
            self.machine.truncate(low, Some(high), 2 * bits, Stamp::signed(2 * bits))
        } else if !stream.is_contiguous() {
            let member = |way: i32| Stream { displacement: start + way * whole / 3, ..stream };
            let from = self.address(member(0)).plus(3 * part * bytes);
            let members = (0..).zip(self.machine.load_triples(from, bits));
            self.emitted.deinterleaved.extend(members.map(|(way, lanes)| ((member(way), whole, bits, part), lanes)));
            self.emitted.deinterleaved[&(stream, whole, bits, part)]
        } else {
            let from = self.address(stream);
            self.machine.load(from.plus(part * bytes), bytes)
        };
        self.emitted.deinterleaved.insert((stream, whole, bits, part), lanes);
        lanes
    }

    /// A member of a group of streams, or its low bits. The narrower the lanes are, the fewer registers are shuffled.
    pub fn group_member(&mut self, lane: Lane, part: u32) -> Option<Reg> {
        let (shape, mut load) = (self.shape_of(lane), lane);
        while let LaneOp::Truncate { from, .. } = self.program.op(load) {
            load = from;
        }
        let LaneOp::Stream(stream) = self.program.op(load) else { return None };
        let is_strided = !stream.is_contiguous() && self.block.run.is_none();
        let is_allowed = load == lane || !self.findings.shared_loads.contains(&(self.sweep, load));
        (is_strided && is_allowed && shape.used_bytes() == self.machine.vector_bytes()).then_some(())?;
        let start = self.group_start(stream)?;
        self.findings.rules.insert(if load == lane {
            Rule::DeinterleavedLoads
        } else {
            Rule::NarrowedThenDeinterleaved
        });
        self.note_read(load, shape.count);
        Some(self.deinterleaved(stream, (start, stream.stride), shape.bits, part))
    }

    /// Reads eight bytes at a time, which near the region's end start early enough to stay inside it.
    pub fn bitmap(&mut self, pointer: Node, region_bytes: Node, first: Node, part: u32) -> Mask {
        use BinaryOp::{Add, Min, Or, Shl, Sub, Ushr};
        let (shape, [pointer, region_bytes, first]) =
            (self.shape(8), [pointer, region_bytes, first].map(|it| self.scalar(it)));
        let machine = &mut *self.machine;
        let region_bytes = machine.widen(region_bytes.view(4), false);
        let last = machine.scalar_with(Add, region_bytes, -8);
        let pieces = (0..shape.count).step_by(BITS_AT_ONCE as usize).map(|lane| {
            let position =
                machine.address_of(Mem::at(first).indexed(self.block.iteration, 1).plus(part * shape.count + lane));
            let byte = machine.scalar_with(Ushr, position, 3);
            let byte = machine.scalar(Min, byte, last.into());
            let (word, skipped) =
                (machine.load_scalar(Mem::at(pointer).indexed(byte, 1), 8, false), machine.scalar_with(Shl, byte, 3));
            let count = machine.scalar(Sub, position, skipped.into());
            machine.scalar(Ushr, word, count.into())
        });
        let bits = match Vec::from_iter(pieces)[..] {
            [low, high] => {
                let (low, high) = (machine.widen(low.view(4), false), machine.scalar_with(Shl, high, BITS_AT_ONCE));
                machine.scalar(Or, low, high.into())
            }
            ref pieces => pieces[0],
        };
        machine.byte_mask(bits, shape)
    }

    pub fn load(&mut self, lane: Lane, part: u32) -> Reg {
        let shape = self.shape_of(lane);
        if let Some(loaded) = self.contiguous_span(lane, shape, part * shape.count) {
            return loaded;
        }
        let LaneOp::Stream(stream) = self.program.op(lane) else { unreachable!("any other load is contiguous") };
        let from = self.lane_address(stream, part * shape.count);
        self.machine.load_strided(from, stream.stride as u32, shape)
    }
}
