//! Runs a program without machine code, which tells a wrong plan or width from a wrong instruction.
//!
//! Where it can, it takes the whole call for one block, so it also shows that a block of any length would be exact.

mod arithmetic;
mod block;
mod one_block;
mod steps;

use hotstub_ir::{Bits, Node, Ty, Violation};
use rustc_hash::FxHashMap as HashMap;

use self::arithmetic::signed;
use crate::{Argument, Combiner, Frame, LaneProgram, Operand, Order, State};

/// Of a block that has a head or inner loops.
const HEAVY_LANES: u32 = 6;

pub trait Memory {
    /// Little-endian, without a sign.
    fn read(&self, address: i64, bytes: u32) -> i64;

    fn write(&mut self, address: i64, bytes: u32, value: i64);
}

pub struct Call<'a> {
    /// The address of the first element of each of the entry's arrays and objects.
    pub arrays: &'a [i64],
    pub scalars: &'a [i64],
    pub count: u32,
}

pub struct Outcome {
    pub progress: u32,
    pub results: Vec<i64>,
}

/// Why a region did not come to its end.
enum Halt {
    Stopped,
    Broken(Violation),
}

/// A value in lanes is kept without a sign, and a mask as 0 or 1.
struct Run<'a> {
    program: &'a LaneProgram,
    memory: &'a mut dyn Memory,
    scalars: HashMap<Node, Bits>,
    /// The scalars that have been computed since one was last given a value.
    computed: HashMap<Node, Bits>,
    /// The variables of inner loops, for each lane.
    vectors: HashMap<Node, Vec<i64>>,
    /// For each lane, what the head gave it.
    exports: Vec<Vec<i64>>,
    states: Vec<Vec<i64>>,
    budget: i64,
    /// The frame's stack space.
    scratch: Vec<u8>,
    /// The iterations before the block, the lanes that run in it, and the one that is meant.
    start: u32,
    lanes: u32,
    lane: u32,
    copy: u32,
    /// The entry that a look-up has asked for.
    entry: Option<i64>,
    /// The current lane's.
    values: Vec<Option<i64>>,
    /// How far the cursor of each value that is read from one has moved, and that of each store.
    cursors: Vec<u32>,
    packed: Vec<u32>,
}

/// Fails if a shortcut of a sum is not what it stands for.
pub fn interpret(program: &LaneProgram, call: &Call<'_>, memory: &mut dyn Memory) -> Result<Outcome, Violation> {
    let scalars = program.frame.arguments.iter().map(|(&node, &argument)| match (argument, program.graph.ty(node)) {
        (Argument::Address(position, offset), _) => (node, call.arrays[position] + i64::from(offset)),
        (Argument::Scalar(position), Ty::Bool) => (node, Ty::I32.wrap(call.scalars[position])),
        (Argument::Scalar(position), ty) => (node, ty.wrap(call.scalars[position])),
    });
    let mut run = Run {
        program,
        memory,
        scalars: scalars.collect(),
        computed: HashMap::default(),
        vectors: HashMap::default(),
        exports: Vec::new(),
        states: Vec::new(),
        budget: Frame::WORK_TO_GIVE_UP,
        scratch: Vec::new(),
        start: 0,
        lanes: 0,
        lane: 0,
        copy: 0,
        entry: None,
        values: vec![None; program.lanes().count()],
        cursors: vec![0; program.lanes().count()],
        packed: vec![0; program.stores.len()],
    };
    run.states = program.states.iter().map(|state| run.first_state(state)).collect();
    let is_open = program.frame.closing_marks.iter().all(|&mark| run.read(mark, 0) >= 0);
    let mut lanes = if program.regions.are_heavy() { HEAVY_LANES } else { call.count };
    if let Some(scratch) = program.frame.scratch {
        (run.start, lanes) = (run.one_block(scratch, call.count), 0);
    }
    while is_open && run.start < call.count && lanes > 0 && run.budget > Frame::WORK_TO_GIVE_UP - Frame::WORK_TO_PAUSE {
        let start = run.start;
        match run.block(lanes.min(call.count - start)) {
            Ok(()) => {}
            Err(Halt::Stopped) => lanes = if run.start == start { lanes / 2 } else { 0 },
            Err(Halt::Broken(violation)) => return Err(violation),
        }
    }
    let results = program.states.iter().zip(run.states).flat_map(|(state, values)| match state {
        State::Reduce { combiner: Combiner { order: Order::Signed, bits, .. }, .. } => vec![signed(values[0], *bits)],
        _ => values,
    });
    Ok(Outcome { progress: run.start, results: results.collect() })
}

impl Run<'_> {
    fn iteration(&self) -> u32 {
        self.start + self.lane
    }

    fn choose_lane(&mut self, lane: u32) {
        self.lane = lane;
        self.values.fill(None);
    }

    fn block(&mut self, lanes: u32) -> Result<(), Halt> {
        let (program, mut writes, mut visits) = (self.program, Vec::new(), Vec::new());
        (self.lanes, self.lane) = (lanes, 0);
        self.bind(program.frame.start, self.start.into());
        self.bind(program.frame.lanes, lanes.into());
        self.steps(&program.regions.prologue)?;
        program.regions.head.iter().try_for_each(|head| self.head(head))?;
        self.steps(&program.regions.lanes)?;
        let mut complete = 0;
        while complete < self.lanes {
            self.choose_lane(complete);
            if program.exit.is_some_and(|exit| self.value(exit) == 1) {
                break;
            }
            if let Some(tail) =
                program.regions.tail.as_ref().filter(|it| it.when.is_none_or(|when| self.operand(when) == 1))
            {
                visits.push((
                    complete,
                    Vec::from_iter(tail.imports.iter().map(|&(node, from)| (node, self.operand(from)))),
                ));
            }
            let next = (0..program.states.len()).map(|position| self.next_state(position));
            let next = next.collect::<Result<_, _>>().map_err(Halt::Broken)?;
            let moves = Vec::from_iter(program.expansions().map(|(lane, _, when)| (lane, self.value(when) as u32)));
            for copy in 0..program.copies {
                self.copy = copy;
                self.store(&mut writes);
                self.values.fill(None);
            }
            moves.into_iter().for_each(|(lane, step)| self.cursors[lane.index()] += step);
            (self.states, self.copy, complete) = (next, 0, complete + 1);
        }
        writes.into_iter().for_each(|(address, bytes, value)| self.memory.write(address, bytes, value));
        for (lane, imports) in visits {
            self.visit(lane, imports).inspect_err(|_| self.start += lane)?;
        }
        self.start += complete;
        if complete < self.lanes { Err(Halt::Stopped) } else { Ok(()) }
    }

    fn operand(&mut self, operand: Operand) -> i64 {
        match operand {
            Operand::Shared(node) => self.scalar(node),
            Operand::Lanes(lane) => self.value(lane),
        }
    }
}
