//! Lanes that come from memory.

use hotstub_ir::{Address, BinaryOp, Elem, Node, Op, Rule};
use hotstub_vectorize::{Load, Stream};
use iced_x86::Mnemonic;

use super::{Lanes, table};
use crate::machine::{Arg, Mem, Reg};
use crate::simd::Shape;

impl Lanes<'_> {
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

    /// Lanes straight from memory, if the node is a load that has them side by side at that width.
    pub(super) fn contiguous_span(&mut self, node: Node, shape: Shape, first: u32) -> Option<Reg> {
        let Op::Load(address) = self.graph.op(node) else { return None };
        match (self.block.table, self.plan.loads[&node]) {
            _ if address.elem.bits() != shape.bits => None,
            (Some((_, entries)), _) => {
                Some(self.simd.load(entries.plus(first * address.elem.size()), shape.used_bytes()))
            }
            (None, Load::Stream(stream)) if stream.is_contiguous() || self.block.run.is_some() => {
                Some(self.read_once(node, stream, shape, first))
            }
            _ => None,
        }
    }

    fn read_once(&mut self, node: Node, stream: Stream, shape: Shape, first: u32) -> Reg {
        if let Some(&known) = self.block.emitted.spans.get(&(node, first, shape.count)) {
            return known;
        }
        if *self.block.emitted.load_counts.entry(node).or_insert(shape.count) != shape.count {
            self.shared_loads.insert(node);
        }
        let from = self.lowest_address(stream, first, shape.count);
        let loaded = match self.active_from(first, shape) {
            Some(active) => self.simd.load_under(from, shape, active.reg),
            None => self.simd.load(from, shape.used_bytes()),
        };
        let lanes = if self.is_reversed(stream) { self.simd.reverse_lanes(loaded, shape) } else { loaded };
        self.block.emitted.spans.insert((node, first, shape.count), lanes);
        lanes
    }

    pub(super) fn load(&mut self, node: Node, address: Address, shape: Shape, part: u32) -> Reg {
        if let Some(loaded) = self.contiguous_span(node, shape, part * shape.count) {
            return loaded;
        }
        match self.plan.loads[&node] {
            Load::Stream(stream) => {
                let from = self.lane_address(stream, part * shape.count);
                self.simd.load_strided(from, stream.stride as u32, shape)
            }
            Load::Table { entries, .. } if table::fits_registers(address.elem, entries, self.simd.isa) => {
                self.look_up(node, address.index, shape.bits, part)
            }
            Load::Table { pointer, entries } => {
                self.rules.insert(Rule::TableByGather);
                let bytes = self.simd.splat(32, (entries * address.elem.size()).into(), self.simd.vector_bytes());
                self.gather(pointer, bytes, address, shape, part)
            }
            Load::Gather { pointer, bytes } => {
                let bytes = self.broadcast(bytes, 32);
                self.gather(pointer, bytes, address, shape, part)
            }
        }
    }

    fn gather(&mut self, pointer: usize, region_bytes: Reg, address: Address, shape: Shape, part: u32) -> Reg {
        let index = self.span(address.index, Shape { bits: 32, ..shape }, part);
        let offsets =
            if address.scale == 1 { index } else { self.simd.shift(BinaryOp::Shl, 32, index, address.scale.ilog2()) };
        let gathered =
            self.simd.gather(self.pointers[pointer], offsets, region_bytes, address.elem.size(), shape.count);
        match address.elem {
            Elem::Char => self.simd.and_with(32, gathered, 0xffff),
            elem if elem.size() < 4 => self.simd.sign_extend(gathered, elem.bits(), 32),
            _ => gathered,
        }
    }
}
