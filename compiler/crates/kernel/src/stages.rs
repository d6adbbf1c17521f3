//! Chooses the sizes of a kernel's blocks.

use hotstub_lanes::{Lane, LaneOp, State, Step};

use crate::writer::Writer;

/// A lane's number must fit a general register's bits wherever the kernel looks for one.
const MAX_SEARCHED_LANES: u32 = 64;
/// The instructions up to which a main loop is unrolled.
const MAX_UNROLLED_WEIGHT: u32 = 64;
/// An ordered sum waits for the adder, so it takes about this many independent ones to fill the vector units.
const MAX_PARTS: u32 = 8;
/// For shared values and intermediate results.
const SPARE_REGISTERS: u32 = 4;
/// The rows whose addresses fit the general registers, and the most for a trip that those would leave a rest of.
pub const ROWS: u32 = 8;
const MAX_ROWS: u32 = 16;
/// The lanes of one pass mostly gather from one part of a table, so more of them find more of it in the cache.
const ROWS_THAT_GATHER: u32 = 32;
/// Each lane of a triangle makes, by itself, up to as many passes as there are lanes.
const MAX_UNEVEN_LANES: u32 = 32;
/// So many that the head's stores are done when the lanes load them.
const LANES_FOR_OBJECTS: u32 = 32;
/// So many that a routine has several vectors to work on at once, and its call counts for little.
const LANES_FOR_ROUTINES: u32 = 32;

/// A loop over blocks of one size.
#[derive(Clone, Copy)]
pub struct Stage {
    pub lanes: u32,
    pub remainder: Remainder,
}

/// What a stage does with fewer iterations than its block has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Remainder {
    Left,
    /// The spare lanes repeat the last iteration, and have no tail.
    Padded,
    /// The block starts early enough to be full. The iterations that are complete already do not store again.
    Overlapped,
}

impl Stage {
    pub fn least_count(self) -> u32 {
        if self.remainder == Remainder::Padded { 1 } else { self.lanes }
    }
}

fn whole(mut sizes: Vec<u32>) -> Vec<Stage> {
    sizes.dedup();
    sizes.into_iter().map(|lanes| Stage { lanes, remainder: Remainder::Left }).collect()
}

impl Writer<'_> {
    /// Each takes over when the one before has too few iterations left, or has given up on a block.
    pub fn stages(&self) -> Vec<Stage> {
        let program = self.program;
        if program.regions.are_heavy() && program.frame.scratch.is_none() {
            return self.heavy_stages();
        } else if program.pauses {
            return whole(vec![1]);
        }
        let (natural, weight) = (self.natural_lanes(), self.weight());
        let unrolled = natural * [4, 2].into_iter().find(|factor| factor * weight <= MAX_UNROLLED_WEIGHT).unwrap_or(1);
        let unrolled = if program.calls_routines() { natural.max(LANES_FOR_ROUTINES) } else { unrolled };
        let searches_lanes = program.states.iter().any(|state| matches!(state, State::Pick(_)))
            || program.regions.tail.as_ref().is_some_and(|tail| tail.when.is_some());
        let mut sizes = vec![if searches_lanes { unrolled.min(MAX_SEARCHED_LANES) } else { unrolled }, natural];
        if self.stores_through_stack() {
            sizes[0] = MAX_SEARCHED_LANES;
        }
        if !self.can_run_partial_blocks() {
            sizes.extend([natural / 4, natural / 16].into_iter().filter(|&lanes| lanes >= 4).chain([1]));
        }
        whole(sizes)
    }

    fn heavy_stages(&self) -> Vec<Stage> {
        let (program, count) = (self.program, self.program.typical_count);
        let variables = program.lanes().filter(|&lane| matches!(program.op(lane), LaneOp::Variable(_)));
        let part_lanes = 8 * self.machine.vector_bytes() / variables.map(|lane| program.bits(lane)).fold(32, u32::max);
        let gathers = program.lanes().any(|lane| matches!(program.op(lane), LaneOp::Gather { .. }));
        let has_streams = !program.streams().is_empty();
        let has_rests = program.regions.tail.iter().flat_map(|it| &it.steps).any(|step| matches!(step, Step::Loop(_)));
        let filled = count.map_or(u32::MAX, |it| if has_streams { it / part_lanes } else { it.div_ceil(part_lanes) });
        let parts =
            ((self.machine.vector_registers() - SPARE_REGISTERS) / self.registers_for_a_part().max(1)).min(MAX_PARTS);
        let parts = parts.min(if has_rests { MAX_UNEVEN_LANES / part_lanes } else { u32::MAX }).min(filled).max(1);
        let lanes = match count.filter(|count| (1..=MAX_ROWS).contains(count)) {
            _ if !program.pauses => LANES_FOR_OBJECTS,
            _ if !program.has_rows() => parts * part_lanes,
            None if gathers && count.is_some_and(|count| count >= ROWS_THAT_GATHER) => ROWS_THAT_GATHER,
            // A block takes as long with fewer rows, so a trip that is only a little longer gets one block.
            count => count.map_or(ROWS, |count| count.next_multiple_of(part_lanes).max(ROWS)),
        };
        if !has_streams && program.regions.head.is_some() {
            return vec![Stage { lanes, remainder: Remainder::Padded }];
        }
        let sizes = [lanes, part_lanes * (lanes / part_lanes / 2).min(3)].into_iter().filter(|&size| size > part_lanes);
        [whole(sizes.collect()), vec![Stage { lanes: part_lanes, remainder: Remainder::Overlapped }]].concat()
    }

    /// The most vectors that an inner loop keeps: its variables, and about those that the loops use from outside.
    fn registers_for_a_part(&self) -> u32 {
        let program = self.program;
        let changes = program.dependents(|op| match op {
            LaneOp::Stream(stream) => stream.index != program.frame.start,
            _ => matches!(op, LaneOp::Variable(_) | LaneOp::MaskVariable(_) | LaneOp::Rows { .. }),
        });
        let loops = Step::flatten(&program.regions.lanes).into_iter().filter_map(|step| match step {
            Step::Loop(repeat) => Some(repeat),
            _ => None,
        });
        let held = loops.map(|repeat| {
            let mut pending = Vec::from_iter(repeat.phis.iter().filter_map(|phi| phi[2].lanes()));
            let (variables, mut seen) = (pending.len(), Vec::<Lane>::new());
            while let Some(lane) = pending.pop() {
                if !seen.contains(&lane) {
                    seen.push(lane);
                    pending.extend(changes[lane.index()].then(|| program.op(lane).operands()).into_iter().flatten());
                }
            }
            variables + seen.into_iter().filter(|&it| !changes[it.index()] && !program.op(it).is_shared()).count()
        });
        held.max().unwrap_or(0) as u32
    }

    /// The lanes in which the narrowest stream fills a register.
    pub fn natural_lanes(&self) -> u32 {
        let has_bits = self.program.lanes().any(|lane| matches!(self.program.op(lane), LaneOp::Bit { .. }));
        let narrowest = self.program.streams().iter().map(|stream| stream.elem.size()).min();
        self.machine.vector_bytes() / narrowest.unwrap_or(if has_bits { 1 } else { 4 })
    }

    /// Roughly the instructions for that many lanes.
    fn weight(&self) -> u32 {
        let (program, lanes) = (self.program, self.natural_lanes());
        let values = program.block_values().into_iter().filter(|&value| !matches!(program.op(value), LaneOp::Not(_)));
        let parts = values.map(|value| (program.bits(value) * lanes).div_ceil(8 * self.machine.vector_bytes()));
        let strided = program.streams().into_iter().filter(|stream| !stream.is_contiguous());
        let pieces = strided.map(|stream| stream.stride.unsigned_abs() * lanes / self.machine.permute_reach());
        program.copies * parts.sum::<u32>() + 2 * pieces.sum::<u32>()
    }
}
