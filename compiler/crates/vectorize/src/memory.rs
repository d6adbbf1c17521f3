//! Decides how each access is made, and keeps it within its region.
//!
//! An affine index is kept inside by checks on entry, on every path and with room for what a strided load reads beyond
//! its element. Any other index is tested in the lanes, as an exit on the paths that use it.

use std::collections::HashMap;

use hotstub_ir::BinaryOp::{Add, Div, Max, Mul, Sub};
use hotstub_ir::{Address, Condition, Elem, ElementAccess, Graph, GuardKind, Loop, Node, Op, Rejection, Samples, Ty};

use crate::affine::Affine;
use crate::bitmap::{Slowed, bit_source};
use crate::checks::Checks;
use crate::cursor::Cursor;
use crate::dependence::{self, Footprint};
use crate::plan::{Load, Pointer, Store, Stream, lane_nodes};

const MAX_STRIDE_BYTES: i64 = 64;
const MAX_INTERLEAVED: usize = 8;

#[derive(Default)]
pub struct Memory {
    pub arrays: Vec<(Node, Elem)>,
    pub pointers: Vec<Pointer>,
    pub loads: HashMap<Node, Load>,
    pub stores: Vec<Store>,
    pub has_cursor: bool,
}

struct Planner<'a> {
    graph: &'a mut Graph,
    checks: &'a mut Checks,
    memory: Memory,
}

/// Indices that can only be checked in lanes add to `exits`.
pub fn plan(
    body: &mut Loop,
    samples: Option<Samples<'_>>,
    checks: &mut Checks,
    exits: &mut Vec<Node>,
) -> Result<Memory, Rejection> {
    let roots = body.roots();
    let mut planner = Planner { graph: &mut body.graph, checks, memory: Memory::default() };
    planner.plan_bits(&roots);
    let used = lane_nodes(planner.graph, &planner.memory.loads, roots);
    let mut footprints = Vec::new();
    let mut stream_stores = Vec::new();
    for access in &body.accesses {
        let address = access.address;
        let index = Affine::of(planner.graph, address.index);
        let cursor = index.is_none().then(|| Cursor::of(planner.graph, &body.phis, address)).flatten();
        let mut footprint = planner.footprint(access, index.as_ref());
        let node = planner.graph.make(address.elem.ty(), Op::Load(address));
        let is_used = used.binary_search(&node).is_ok();
        let happens_when = |when: Node| body.accesses.iter().all(|it| it.address != address || it.when == when);
        match (access.stored, index, cursor) {
            (None, _, Some(cursor)) if is_used && happens_when(cursor.moves_when) => {
                let stream = planner.follow(access, &cursor, &mut footprint);
                planner.memory.loads.insert(node, Load::Expand { stream, when: cursor.moves_when });
            }
            (None, index, _) => {
                let load = match Slowed::of(planner.graph, address.index).filter(|_| !is_used) {
                    Some(index) => {
                        planner.keep_slowed_inside(address, &index);
                        None
                    }
                    None => planner.plan_load(access, index, is_used, samples, exits),
                };
                planner.memory.loads.extend(load.map(|load| (node, load)));
            }
            (Some(value), Some(index), _) if index.stride != 0 && has_short_stride(address, &index) => {
                planner.keep_inside(address, &index, 0);
                stream_stores.push((planner.stream(address, &index), value, *access));
            }
            (Some(_), Some(index), _) if index.stride != 0 => return Err(planner.gapped(address)),
            (Some(value), _, Some(cursor)) if access.when == cursor.moves_when || planner.always(access) => {
                let (stream, when) = (planner.follow(access, &cursor, &mut footprint), cursor.moves_when);
                planner.memory.stores.push(Store::Compress { stream, value, when, overwrites: access.when != when });
            }
            (Some(_), ..) if !planner.graph.varies(address.index) => {
                return Err(Rejection::StoreInPlace { array: planner.graph.memory_name(address) });
            }
            (Some(_), ..) => return Err(Rejection::ScatteredStore { array: planner.graph.memory_name(address) }),
        }
        footprints.push(footprint);
    }
    planner.group_stores(stream_stores)?;
    dependence::keep_independent(planner.graph, &footprints, samples, planner.checks)?;
    let rules = planner.memory.loads.values().map(Load::rule).chain(planner.memory.stores.iter().map(Store::rule));
    rules.for_each(|rule| planner.graph.record(rule));
    Ok(planner.memory)
}

fn has_short_stride(address: Address, index: &Affine) -> bool {
    (index.stride * i64::from(address.scale)).abs() <= MAX_STRIDE_BYTES
}

impl Planner<'_> {
    fn always(&self, access: &ElementAccess) -> bool {
        self.graph.as_constant(access.when) == Some(1)
    }

    /// The stream along which a cursor moves.
    fn follow(&mut self, access: &ElementAccess, cursor: &Cursor, footprint: &mut Footprint) -> Stream {
        self.memory.has_cursor = true;
        self.keep_inside(access.address, &cursor.fastest, 0);
        *footprint = Footprint { may_lag: true, ..self.footprint(access, Some(&cursor.fastest)) };
        self.stream(access.address, &cursor.fastest)
    }

    fn plan_bits(&mut self, roots: &[Node]) {
        for node in self.graph.reachable(roots.iter().copied()) {
            let Some((address, index)) = bit_source(self.graph, node) else { continue };
            let (first, bytes) = (self.keep_slowed_inside(address, &index), self.clamping_bytes(address));
            let pointer = self.region_pointer(address);
            self.memory.loads.insert(node, Load::Bit { pointer, bytes, first });
        }
    }

    /// Gives the first position.
    fn keep_slowed_inside(&mut self, address: Address, index: &Slowed) -> Node {
        let (first, limit) = (index.start(self.graph, self.checks), self.index_limit(address));
        let limit = self.graph.convert(Ty::I64, limit);
        let end = self.graph.binary_with(Mul, limit, 1 << index.shift);
        let count = self.graph.binary(Sub, end, first);
        self.checks.bound(self.graph, count);
        first
    }

    /// `None` for a load whose value is not used, and which only has to be within bounds.
    fn plan_load(
        &mut self,
        access: &ElementAccess,
        index: Option<Affine>,
        is_used: bool,
        samples: Option<Samples<'_>>,
        exits: &mut Vec<Node>,
    ) -> Option<Load> {
        let address = access.address;
        if let Some(index) = index {
            let stride = index.stride * i64::from(address.scale);
            let is_contiguous = stride.abs() == address.elem.size().into();
            let is_stream = is_used && (is_contiguous || (stride > 0 && has_short_stride(address, &index)));
            self.keep_inside(address, &index, if is_stream && !is_contiguous { Stream::OVERREAD } else { 0 });
            return is_used
                .then(|| if is_stream { Load::Stream(self.stream(address, &index)) } else { self.gather(address) });
        }
        let entries = self.table_entries(address, samples).filter(|_| is_used);
        let limit = match entries {
            Some(entries) => self.graph.int(entries as i32),
            None => self.index_limit(address),
        };
        let is_inside = self.graph.compare(Condition::Below, address.index, limit);
        let is_outside = self.graph.not(is_inside);
        exits.push(self.graph.and(access.when, is_outside));
        is_used.then(|| match entries {
            Some(entries) => Load::Table { pointer: self.region_pointer(address), entries },
            None => self.gather(address),
        })
    }

    /// How much of a small array the index can reach, with a guard that the array is that long. Lanes exit at
    /// any other index, so a table that is cut to its sampled length is exact too.
    fn table_entries(&mut self, address: Address, samples: Option<Samples<'_>>) -> Option<u32> {
        let region = self.graph.region(address.region);
        if region.array != Some(address.elem) || address.scale != address.elem.size() {
            return None;
        }
        let reach = self.graph.stamp(address.index).high + 1;
        let entries = match samples {
            Some(samples) if samples.speculate => {
                samples.values(self.graph, region.length).into_iter().max()?.min(reach)
            }
            _ => reach,
        };
        let is_long_enough = |length: i64| length >= entries;
        let fits = samples.is_none_or(|samples| {
            samples.first(self.graph, region.length).is_some_and(is_long_enough)
                && samples.values(self.graph, region.length).into_iter().all(is_long_enough)
        });
        if !fits || !(1..=Load::MAX_TABLE_ENTRIES.into()).contains(&entries) {
            return None;
        }
        // A longer table than the sampled one would make the lanes exit at indices that are fine.
        let too_short = self.graph.compare_with(Condition::Less, region.length, entries);
        let as_sampled = self.graph.compare_with(Condition::Equal, region.length, entries);
        let guard = if entries == reach { self.graph.not(too_short) } else { as_sampled };
        self.checks.guard(self.graph, guard, GuardKind::Value);
        Some(entries as u32)
    }

    fn region_bytes(&mut self, address: Address) -> Node {
        let region = self.graph.region(address.region);
        let length = self.graph.convert(Ty::I64, region.length);
        self.graph.binary_with(Mul, length, region.unit().into())
    }

    /// The `int` number of valid indices.
    fn index_limit(&mut self, address: Address) -> Node {
        let region = self.graph.region(address.region);
        if address.scale == region.unit() && address.elem.size() == region.unit() {
            return region.length;
        }
        let bytes = self.region_bytes(address);
        let rounded = self.graph.binary_with(Add, bytes, i64::from(address.scale) - i64::from(address.elem.size()));
        let count = self.graph.binary_with(Div, rounded, address.scale.into());
        let count = self.graph.convert(Ty::I32, count);
        self.graph.binary_with(Max, count, 0)
    }

    /// A guard keeps the region between 8 bytes, so that a clamped lane stays inside, and what 32-bit offsets reach.
    fn clamping_bytes(&mut self, address: Address) -> Node {
        let bytes = self.region_bytes(address);
        let spare = self.graph.binary_with(Sub, bytes, 8);
        let fits_offsets = self.graph.compare_with(Condition::Below, spare, i64::from(i32::MAX) - 8);
        self.checks.require(self.graph, fits_offsets);
        self.graph.convert(Ty::I32, bytes)
    }

    fn gather(&mut self, address: Address) -> Load {
        Load::Gather { bytes: self.clamping_bytes(address), pointer: self.region_pointer(address) }
    }

    fn keep_inside(&mut self, address: Address, index: &Affine, overread: u32) {
        let region = self.graph.region(address.region);
        let start = index.start(self.graph, self.checks);
        self.checks.keep_room(self.graph, start, -index.stride);
        // Counting in elements where possible gives the same nodes as the loop's own `i < a.length`.
        let unit = if address.scale.is_multiple_of(region.unit()) { region.unit() } else { 1 };
        let length = self.graph.convert(Ty::I64, region.length);
        let length = self.graph.binary_with(Mul, length, (region.unit() / unit).into());
        let start = self.graph.binary_with(Mul, start, (address.scale / unit).into());
        let distance = self.graph.binary(Sub, length, start);
        let room = self.graph.binary_with(Sub, distance, (address.elem.size() + overread).div_ceil(unit).into());
        self.checks.keep_room(self.graph, room, index.stride * i64::from(address.scale / unit));
        if address.scale < region.unit() {
            index.keep_below_maximum(self.graph, self.checks);
        }
    }

    /// Adds a direct buffer's address to an offset in bytes.
    fn located(&mut self, address: Address, offset: Node) -> Node {
        let region = self.graph.region(address.region);
        if region.array.is_some() { offset } else { self.graph.binary(Add, region.base, offset) }
    }

    fn pointer(&mut self, address: Address, offset: Node) -> usize {
        let region = self.graph.region(address.region);
        let array = region.array.map(|elem| position_or_push(&mut self.memory.arrays, (region.base, elem)));
        let pointer = Pointer { array, offset: self.located(address, offset) };
        position_or_push(&mut self.memory.pointers, pointer)
    }

    fn region_pointer(&mut self, address: Address) -> usize {
        let zero = self.graph.long(0);
        self.pointer(address, zero)
    }

    fn stream(&mut self, address: Address, index: &Affine) -> Stream {
        let scale = i64::from(address.scale);
        let offset = self.graph.binary_with(Mul, index.base, scale);
        let (displacement, stride) = ((index.offset * scale) as i32, (index.stride * scale) as i32);
        Stream { pointer: self.pointer(address, offset), displacement, stride, elem: address.elem }
    }

    /// Without an affine index, the whole region.
    fn footprint(&mut self, access: &ElementAccess, index: Option<&Affine>) -> Footprint {
        let (address, scale) = (access.address, i64::from(access.address.scale));
        let (base, offset, stride, size) = match index {
            Some(index) => {
                let size = self.graph.long(address.elem.size().into());
                (self.graph.binary_with(Mul, index.base, scale), index.offset * scale, index.stride * scale, size)
            }
            None => (self.graph.long(0), 0, 0, self.region_bytes(address)),
        };
        let base = self.located(address, base);
        Footprint { address, is_store: access.stored.is_some(), base, offset, stride, size, may_lag: false }
    }

    fn gapped(&self, address: Address) -> Rejection {
        Rejection::GappedStore { array: self.graph.memory_name(address) }
    }

    /// Joins stores that together fill a stride, so that whole vectors write no byte that Java would not.
    fn group_stores(&mut self, mut stores: Vec<(Stream, Node, ElementAccess)>) -> Result<(), Rejection> {
        stores.sort_by_key(|(stream, ..)| (stream.pointer, stream.stride, stream.displacement));
        let mut rest = &stores[..];
        while let Some(&(stream, _, ElementAccess { address, when, .. })) = rest.first() {
            let size = stream.elem.size();
            let count = (stream.stride.unsigned_abs() / size) as usize;
            let (group, others) = rest.split_at_checked(count).ok_or_else(|| self.gapped(address))?;
            let when = Some(when).filter(|&when| self.graph.as_constant(when) != Some(1));
            let is_member = |(position, &(member, _, access)): (usize, &(Stream, Node, ElementAccess))| {
                member == Stream { displacement: stream.displacement + (position as u32 * size) as i32, ..stream }
                    && (count == 1 || self.graph.as_constant(access.when) == Some(1))
            };
            let fills_stride = count as u32 * size == stream.stride.unsigned_abs() && count <= MAX_INTERLEAVED;
            if !fills_stride || !group.iter().enumerate().all(is_member) {
                return Err(self.gapped(address));
            }
            self.memory.stores.push(Store::Stream {
                stream,
                values: group.iter().map(|member| member.1).collect(),
                when,
            });
            rest = others;
        }
        Ok(())
    }
}

pub fn position_or_push<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}
