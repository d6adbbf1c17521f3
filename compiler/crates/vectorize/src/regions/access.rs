//! Decides how each load is made.
//!
//! An index that is a line is kept inside its region on every path, with room for what a strided load reads beyond its
//! element. Any other is tested where it is used, as an exit on the paths that use it.

use hotstub_ir::BinaryOp::{Add, Div, Max, Min, Mul, Sub};
use hotstub_ir::{Address, Condition, ElementAccess, GuardKind, Node, Op, Rejection, Statement, Ty};

use super::reach::{Across, Index, Reach, Reader};
use super::{Obstacle, Phase, Planned, Planner};
use crate::bitmap::{Slowed, bit_source};
use crate::cursor::Cursor;
use crate::needs::Needs;
use crate::plan::{lane_nodes, only_gathers};
use crate::polynomial::Polynomial;
use crate::steps::Step;
use crate::{Caller, Load, Stream};

pub const MAX_STRIDE_BYTES: i64 = 64;
const LARGEST_SCALE: i64 = 1 << 20;
/// A sweep forms its addresses in its own way, which is exact for indices that keep so far from the end of the `int`s.
const LONGEST_SWEPT: i64 = i32::MAX as i64 - (1 << 21);
/// What a line of the cache takes to come from main memory, and the bytes that come in a cycle.
const CYCLES_PER_LINE: i64 = 16;
const BYTES_PER_CYCLE: u32 = 4;

#[derive(Clone)]
pub struct Site {
    pub access: ElementAccess,
    pub reach: Reach,
    /// By how much the index grows from one outer iteration to the next, if it is a line.
    pub stride: Option<Node>,
    /// When its index moves on, if that is a cursor. The reach is then that of one which always moves.
    pub moves_when: Option<Node>,
    pub is_used: bool,
    pub is_serial: bool,
    /// Whether it stands for an element that is in a variable throughout the call.
    pub is_held: bool,
    /// The sweep that it moves with.
    pub sweep: Option<usize>,
}

impl Planner<'_> {
    pub(super) fn find_sites(&mut self) {
        let (roots, finals) = (self.body.roots(), &self.task.finals);
        let firsts = self.body.phis.iter().chain(&finals.variables).map(|phi| phi.first);
        let checks = self.checks.clone().into_list().into_iter().map(|check| check.node());
        let regions = self.body.all_accesses().flat_map(|it| [it.address.region.base, it.address.region.length]);
        let all = roots.iter().chain(&finals.values).copied().chain(firsts).chain(checks).chain(regions);
        let ops = self.graph.reachable(all).into_iter().map(|node| self.graph.op(node));
        self.read_on_entry = ops.filter(|op| matches!(op, Op::Element(.., Some(_)))).collect();
        for node in self.graph.reachable(roots.iter().copied()) {
            let Some((address, index)) = bit_source(self.graph, node) else { continue };
            if !self.is_heavy() && !self.needs(node).has(Needs::ORDER) {
                let (first, bytes) = (self.keep_slowed_inside(address, &index), self.region_bytes(address));
                let (bytes, pointer) = (self.clamping_bytes(bytes), self.region_pointer(address));
                self.loads.extend(
                    bytes.ok().zip(pointer.ok()).map(|(bytes, pointer)| (node, Load::Bit { pointer, bytes, first })),
                );
            }
        }
        let swept = self.task.sweeps.iter().flat_map(|it| it.scalars.iter().copied());
        self.used =
            lane_nodes(self.graph, &self.loads, roots.into_iter().chain(swept).collect(), &|it| self.graph.varies(it));
        self.add_sites(&self.body.statements, &[]);
    }

    fn add_sites(&mut self, statements: &[Statement], loops: &[usize]) {
        for statement in statements {
            match *statement {
                Statement::Access(access) => self.add_site(access, loops),
                Statement::Loop(inner) => {
                    self.add_sites(&self.body.loops[inner].statements, &[loops, &[inner]].concat())
                }
                _ => {}
            }
        }
    }

    fn add_site(&mut self, access: ElementAccess, loops: &[usize]) {
        let ElementAccess { address, when, stored } = access;
        let (element, mut reach) = (self.graph.load(address), self.reach(address.index, address.region.length, loops));
        let (is_used, position) =
            (self.used.binary_search(&element).is_ok(), self.needs_of(Op::Load(address).operands()));
        let is_serial = match stored {
            Some(value) => {
                let is_handed_over = self.setting.commits_in_tail || self.setting.serial_stores.contains(&address);
                is_handed_over || (position | self.needs_of([value, when])).has(Needs::ORDER)
            }
            None => {
                position.has(Needs::ORDER) || self.needs(element).has(Needs::ORDER) && !self.is_read_on_entry(address)
            }
        };
        let may_have_cursor = reach.affine.is_none() && !is_serial && !self.is_heavy() && !address.region.varies();
        let cursor =
            may_have_cursor.then(|| Cursor::of(self.graph, &self.body.phis, address)).flatten().filter(
                |it| match stored {
                    Some(_) => when == it.moves_when || self.graph.as_constant(when) == Some(1),
                    None => {
                        is_used
                            && self
                                .body
                                .all_accesses()
                                .all(|other| other.address != address || other.when == it.moves_when)
                    }
                },
            );
        let rest = reach.affine.is_none().then(|| Polynomial::of(self.graph, reach.rest));
        let stride = rest.map_or(reach.affine.as_ref().map(|it| self.graph.long(it.stride)), |rest| self.stride(&rest));
        let moves_when = cursor.as_ref().map(|it| it.moves_when);
        reach.affine = cursor.map(|it| it.fastest).or(reach.affine);
        let sweep = self
            .task
            .sweeps
            .iter()
            .map(|it| it.number)
            .find(|&it| loops.last() == Some(&it) && position.has(Needs::inside(it)));
        let is_held = stored.is_some() && self.graph.as_constant(when) == Some(0) && self.is_read_on_entry(address);
        self.sites.push(Site { access, reach, stride, moves_when, is_used, is_serial, is_held, sweep });
    }

    /// Whether the entry reads the element, as an [`Op::Element`].
    pub(super) fn is_read_on_entry(&self, Address { region, index, elem, .. }: Address) -> bool {
        self.read_on_entry.contains(&Op::Element(region.base, index, Some(elem)))
    }

    pub(super) fn next_access(&mut self) -> Planned {
        let site = self.sites[self.planned_sites].clone();
        self.keep_independent(self.planned_sites)?;
        self.planned_sites += 1;
        self.count_work(&site);
        match site.access.stored {
            _ if site.is_held => Ok(()),
            _ if site.sweep.is_some() => self.check_swept(&site),
            Some(_) if !self.open.is_empty() => {
                Err(Rejection::StoreInPlace { array: self.graph.memory_name(site.access.address) }.into())
            }
            Some(value) => self.store(&site, value),
            None => self.load(&site),
        }
    }

    /// A check may have moved ahead of the statements that read what it needs. Those reads are checked on every path:
    /// their own conditions may need them, as when an element is the step of the counter that ends its loop.
    pub(super) fn read_early(&mut self, nodes: Vec<Node>) -> Planned {
        for node in self.graph.reachable(nodes) {
            match self.graph.op(node) {
                _ if self.read.contains(&node) || self.loads.contains_key(&node) => {}
                Op::Checked(..) => self.follow(node)?,
                Op::Load(address) => {
                    let is_own =
                        |it: &&Site| it.access.address == address && it.access.stored.is_none() && it.sweep.is_none();
                    if let Some(mut site) = self.sites.iter().find(is_own).filter(|it| it.is_used).cloned() {
                        site.access.when = self.graph.boolean(true);
                        self.load(&site)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn count_work(&mut self, Site { access, reach, stride, sweep, is_serial, .. }: &Site) {
        let (needs, size) = (self.needs_of(Op::Load(access.address).operands()), access.address.elem.size());
        let is_short = |step| {
            self.graph.as_constant(step).is_some_and(|it| it.abs() * i64::from(access.address.scale) <= size.into())
        };
        let is_sequential = reach.moves.last().is_some_and(|&(_, step)| is_short(step));
        let are_neighbours = stride.is_some_and(is_short) && !self.needs(access.address.region.base).has(Needs::LANE);
        let Some(position) = self.depth(needs).checked_sub(1) else { return };
        let (scope, streaming) = (&mut self.open[position], i64::from(size.div_ceil(BYTES_PER_CYCLE)));
        let has_lanes = needs.has(Needs::LANE) && !is_serial;
        let work = if is_sequential || has_lanes && are_neighbours { streaming } else { CYCLES_PER_LINE };
        *if has_lanes || sweep.is_some() { &mut scope.lane_work } else { &mut scope.shared_work } += work;
    }

    fn check_swept(&mut self, site: &Site) -> Planned {
        if self.needs(site.reach.rest).has(Needs::inside(site.sweep.unwrap_or_default())) {
            let is_counted_on = self.task.sweeps.iter().any(|it| Some(it.number) == site.sweep && it.checks_bounds);
            return if is_counted_on { Err(only_gathers(self.graph, site.access.address).into()) } else { Ok(()) };
        }
        let limit = self.index_limit(site.access.address);
        let limit = self.graph.binary_with(Min, limit, LONGEST_SWEPT);
        self.keep_inside(&site.reach, limit, Reader::Scalar).map(drop)
    }

    fn load(&mut self, site: &Site) -> Planned {
        let (address, element) = (site.access.address, self.graph.load(site.access.address));
        let needs = if site.is_used { self.needs(element) } else { self.needs_of(Op::Load(address).operands()) };
        if let Some(index) = Slowed::of(self.graph, address.index).filter(|_| !site.is_used && !address.region.varies())
        {
            self.keep_slowed_inside(address, &index);
        } else if self.phase(needs) != Phase::Lanes || !needs.has(Needs::LANE) {
            let from = self.scalar_stream(site)?;
            if site.is_used && self.read.insert(element) {
                self.push(needs, Step::Read(element, from))?;
            }
        } else {
            let load = self.load_in_lanes(site, needs)?;
            self.loads.extend(load.filter(|_| site.is_used).map(|load| (element, load)));
        }
        Ok(())
    }

    pub(super) fn scalar_stream(&mut self, site: &Site) -> Planned<Stream> {
        let ElementAccess { address, when, stored } = site.access;
        let limit = self.index_limit(address);
        let index = if site.stride.is_some() || !site.reach.moves.is_empty() || self.graph.as_constant(when) == Some(1)
        {
            self.index_of(site, limit, Reader::Scalar)?.expect("any scalar can be checked")
        } else {
            let (is_outside, zero) = (self.is_outside(address.index, limit), self.graph.int(0));
            let exit = self.graph.and(when, is_outside);
            let index = if stored.is_some() {
                // Whether it stores may be known only after a later loop.
                self.last_checks.push((exit, GuardKind::Safety));
                address.index
            } else {
                // A load is made on every path, so on the others it takes the first element.
                let is_empty = self.graph.compare(Condition::Equal, limit, zero);
                [exit, is_empty].into_iter().try_for_each(|it| self.check(it, GuardKind::Safety))?;
                self.graph.select(is_outside, zero, address.index)
            };
            let terms = vec![(self.graph.convert(Ty::I64, index), self.graph.long(1))];
            Index { across: Across::Stride(self.graph.long(0)), terms, offset: 0 }
        };
        let (start, iteration) = (self.region_start(address)?, self.graph.convert(Ty::I64, self.frame.iteration));
        Ok(Stream { stride: 0, ..self.stream(start, address, index, iteration) })
    }

    /// A sweep's neighbours have been checked for it.
    pub(super) fn index_of(&mut self, site: &Site, limit: Node, reader: Reader) -> Planned<Option<Index>> {
        let bytes = site.reach.affine.as_ref().map(|it| it.stride.abs() * i64::from(site.access.address.scale));
        let is_plain = bytes.is_some_and(|bytes| bytes <= site.access.address.elem.size().into());
        let is_checked = self.task.caller == Caller::Kernel { checks_bounds: true }
            && is_plain
            && site.access.address.is_whole_element();
        let checks = is_checked.then(|| self.checks.clone());
        let index = self.keep_inside(&site.reach, limit, reader);
        self.checks = checks.unwrap_or_else(|| std::mem::take(&mut self.checks));
        index
    }

    fn load_in_lanes(&mut self, site: &Site, needs: Needs) -> Planned<Option<Load>> {
        let (address, scale) = (site.access.address, i64::from(site.access.address.scale));
        let (size, is_in_loop) = (i64::from(address.elem.size()), needs.has(Needs::ANY_LOOP));
        let has_own_region = self.needs(address.region.base).has(Needs::LANE);
        let stride =
            site.reach.affine.as_ref().map(|it| it.stride).or(site.stride.and_then(|it| self.graph.as_constant(it)));
        let stride = stride.filter(|_| !has_own_region).map(|stride| stride * scale);
        let is_contiguous = stride.is_some_and(|stride| stride.abs() == size);
        let is_strided = !is_contiguous
            && site.is_used
            && !self.is_heavy()
            && site.reach.affine.is_some()
            && stride.is_some_and(|it| (1..=MAX_STRIDE_BYTES).contains(&it));
        let limit = self.index_limit(address);
        let room = self.graph.binary_with(
            Sub,
            limit,
            if is_strided { Stream::OVERREAD.div_ceil(address.scale).into() } else { 0 },
        );
        let may_be_line = is_contiguous || is_in_loop || site.reach.affine.is_some() && !address.region.varies();
        let reader = Reader::Lanes(if size % scale == 0 { size / scale } else { -1 });
        match may_be_line.then(|| self.index_of(site, room, reader)).transpose()?.flatten() {
            Some(index @ Index { across: Across::Stride(_), .. }) if is_contiguous || is_strided => {
                let start = self.region_start(address)?;
                let stream = self.stream(start, address, index, self.frame.start);
                self.has_cursor |= site.moves_when.is_some();
                Ok(Some(site.moves_when.map_or(Load::Stream(stream), |when| Load::Expand { stream, when })))
            }
            Some(index) if is_in_loop => self.rows(address, index).map(Some),
            Some(_) if !has_own_region => self.gather(site),
            None if !has_own_region => {
                let entries = self.table_entries(address).filter(|_| site.is_used);
                let limit = entries.map_or(limit, |entries| self.graph.int(entries as i32));
                let is_outside = self.is_outside(address.index, limit);
                let exit =
                    if site.stride.is_some() { is_outside } else { self.graph.and(site.access.when, is_outside) };
                self.check(exit, GuardKind::Safety)?;
                match entries {
                    Some(entries) => Ok(Some(Load::Table { pointer: self.region_pointer(address)?, entries })),
                    None => self.gather(site),
                }
            }
            _ => Err(Obstacle::Serial(self.graph.load(address), only_gathers(self.graph, address))),
        }
    }

    /// The head finds each lane's row, and adds to it all that it knows of the index.
    fn rows(&mut self, address: Address, mut index: Index) -> Planned<Load> {
        let (zero, iteration) = (self.graph.long(0), self.graph.convert(Ty::I64, self.frame.iteration));
        let own = match std::mem::replace(&mut index.across, Across::Stride(zero)) {
            Across::Stride(stride) => self.graph.binary(Mul, iteration, stride),
            Across::Each(own) => own,
        };
        let known =
            Vec::from_iter(index.terms.extract_if(.., |&mut (term, factor)| self.needs_of([term, factor]).is_early()));
        let own = known.into_iter().fold(own, |sum, (term, factor)| {
            let term = self.graph.binary(Mul, term, factor);
            self.graph.binary(Add, sum, term)
        });
        let ((base, displacement), bytes) =
            (self.region_start(address)?, self.graph.binary_with(Mul, own, address.scale.into()));
        let (row, shared) =
            if self.needs(base).is_early() { (self.graph.binary(Add, base, bytes), zero) } else { (bytes, base) };
        Ok(Load::Rows { export: self.export(row)?, stream: self.stream((shared, displacement), address, index, zero) })
    }

    /// `iteration` is that of lane 0. The term that changes most often stays apart, as the index.
    pub(super) fn stream(
        &mut self,
        (base, displacement): (Node, i32),
        address: Address,
        index: Index,
        iteration: Node,
    ) -> Stream {
        let Across::Stride(stride) = index.across else { unreachable!("only rows have an address for each lane") };
        let mut terms = index.terms;
        terms.extend((self.graph.as_constant(stride) != Some(0)).then_some((iteration, stride)));
        terms.sort_by_key(|&(term, _)| (self.depth(self.needs(term)), self.graph.varies(term)));
        let mut stream = Stream {
            base,
            index: self.graph.long(0),
            scale: 1,
            displacement: displacement + (index.offset * i64::from(address.scale)) as i32,
            stride: self.graph.as_constant(stride).map_or(0, |stride| stride.wrapping_mul(address.scale.into()) as i32),
            elem: address.elem,
        };
        for (term, factor) in terms {
            let earlier = self.graph.binary_with(Mul, stream.index, stream.scale.into());
            stream.base = self.graph.binary(Add, stream.base, earlier);
            (stream.index, stream.scale) = match self.graph.as_constant(factor).filter(|it| it.abs() <= LARGEST_SCALE) {
                Some(factor) => (term, factor as i32 * address.scale as i32),
                None => (self.graph.binary(Mul, term, factor), address.scale as i32),
            };
        }
        stream
    }

    /// Gives the first position.
    fn keep_slowed_inside(&mut self, address: Address, index: &Slowed) -> Node {
        let (first, limit) = (index.start(self.graph, &mut self.checks), self.index_limit(address));
        let limit = self.graph.convert(Ty::I64, limit);
        let end = self.graph.binary_with(Mul, limit, 1 << index.shift);
        let count = self.graph.binary(Sub, end, first);
        self.checks.bound(self.graph, count);
        first
    }

    /// How much of a small array the index can reach, with a guard that the array is that long. Lanes exit at
    /// any other index, so a table that is cut to its sampled length is exact too.
    fn table_entries(&mut self, address: Address) -> Option<u32> {
        let (region, samples) = (address.region, self.task.samples);
        (address.is_whole_element() && !region.varies()).then_some(())?;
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
        (fits && (1..=Load::MAX_TABLE_ENTRIES.into()).contains(&entries)).then_some(())?;
        // A longer table than the sampled one would make the lanes exit at indices that are fine.
        let too_short = self.graph.compare_with(Condition::Less, region.length, entries);
        let as_sampled = self.graph.compare_with(Condition::Equal, region.length, entries);
        let guard = if entries == reach { self.graph.not(too_short) } else { as_sampled };
        self.checks.guard(self.graph, guard, GuardKind::Value);
        Some(entries as u32)
    }

    pub(super) fn region_bytes(&mut self, address: Address) -> Node {
        let length = self.graph.convert(Ty::I64, address.region.length);
        self.graph.binary_with(Mul, length, address.region.unit().into())
    }

    /// The `int` number of valid indices, or fewer where an `int` cannot hold that.
    pub(super) fn index_limit(&mut self, address: Address) -> Node {
        if address.scale == address.region.unit() && address.elem.size() == address.region.unit() {
            return address.region.length;
        }
        let bytes = self.region_bytes(address);
        let rounded = self.graph.binary_with(Add, bytes, i64::from(address.scale) - i64::from(address.elem.size()));
        let count = self.graph.binary_with(Div, rounded, address.scale.into());
        let count = self.graph.binary_with(Min, count, i32::MAX.into());
        let count = self.graph.binary_with(Max, count, 0);
        self.graph.convert(Ty::I32, count)
    }

    /// A check keeps the region between 8 bytes, so that a clamped lane stays inside, and what 32-bit offsets reach.
    fn clamping_bytes(&mut self, bytes: Node) -> Planned<Node> {
        let spare = self.graph.binary_with(Sub, bytes, 8);
        let fits_offsets = self.graph.compare_with(Condition::Below, spare, i64::from(i32::MAX) - 8);
        let is_unfit = self.graph.not(fits_offsets);
        self.check(is_unfit, GuardKind::Safety).map(|()| self.graph.convert(Ty::I32, bytes))
    }

    fn gather(&mut self, Site { access: ElementAccess { address, .. }, is_used, .. }: &Site) -> Planned<Option<Load>> {
        if !is_used {
            return Ok(None);
        }
        let bytes = self.region_bytes(*address);
        Ok(Some(Load::Gather { bytes: self.clamping_bytes(bytes)?, pointer: self.region_pointer(*address)? }))
    }

    fn region_pointer(&mut self, address: Address) -> Planned<Node> {
        let (base, displacement) = self.region_start(address)?;
        Ok(self.graph.binary_with(Add, base, displacement.into()))
    }
}
