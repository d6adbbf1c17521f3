//! What has been computed so far, and where. A value is computed when it is first needed, in the outermost *scope* that
//! knows its operands: the call, the block, or a loop inside it.

use hotstub_ir::{Node, Rules};
use hotstub_lanes::{Argument, Lane, LaneOp, LaneProgram, Stream};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

use crate::block::Block;
use crate::regions::Turn;
use crate::{Class, Label, Machine, Mask, Mem, Reg};

pub const CALL: usize = 0;
pub const BLOCK: usize = 1;

#[derive(Default)]
pub struct Findings {
    /// By sweep, the loads that are wanted at several widths. They are read in whole parts and then split, since reading
    /// twice could give an iteration two values where another thread writes. A kernel that adds one must be made again.
    pub shared_loads: HashSet<(Option<usize>, Lane)>,
    pub rules: Rules,
}

/// What one scope has emitted.
#[derive(Clone, Default)]
pub struct Emitted {
    pub scalars: HashMap<Node, Reg>,
    /// A scalar times a stream's scale.
    pub offsets: HashMap<(Node, i32), Reg>,
    /// By part.
    pub values: HashMap<(Lane, u32), Reg>,
    pub masks: HashMap<(Lane, u32), Mask>,
    /// For a contiguous load, how many lanes are read at a time.
    pub load_counts: HashMap<Lane, u32>,
    /// The runs that have been read, by their first lanes and their lengths.
    pub spans: HashMap<(Lane, u32, u32), Reg>,
    /// Where an expansion reads, by part.
    pub cursors: HashMap<(Lane, u32), Reg>,
    /// By the stream that they are of, its group's stride, their width, and part.
    pub deinterleaved: HashMap<(Stream, i32, u32, u32), Reg>,
    /// For a register of bytes, their [sums](crate::Sums::sum_bytes).
    pub byte_sums: HashMap<Reg, Reg>,
    /// The block's first iteration number, in every lane of a width.
    pub iterations: HashMap<u32, Reg>,
    /// For a scan and a part, the running values after each lane, and the last of them in every lane.
    pub scans: HashMap<(usize, u32), (Reg, Reg)>,
    /// By contents, and by which of their bytes.
    pub tables: HashMap<(Lane, Option<u32>), Vec<Reg>>,
    /// Addresses, by export and lane.
    pub rows: HashMap<(usize, u32), Reg>,
    /// Elements of rows for the passes of a turn, by part and pass.
    pub columns: HashMap<(Lane, u32, u32), Reg>,
    scalar_scopes: HashMap<Node, usize>,
    lane_scopes: HashMap<Lane, usize>,
}

pub struct Writer<'a> {
    pub program: &'a LaneProgram,
    /// Which of the kernel's sweeps the program is.
    pub sweep: Option<usize>,
    pub machine: &'a mut dyn Machine,
    pub findings: &'a mut Findings,
    pub block: Block,
    /// Of the innermost scope.
    pub emitted: Emitted,
    /// The scopes around it, outermost first, each with the last block of code that it has before the next.
    around: Vec<(Emitted, Label)>,
    /// Whether a block's lanes run from its last iteration to its first, which is memory order for a backward loop.
    pub is_descending: bool,
    /// For each of the head's exports, its value for each lane.
    pub exports: Vec<Mem>,
    pub turn: Option<Turn>,
    /// Where to give up. It is made when it is first needed, since a block that nothing leads to is malformed.
    give_up: Option<Label>,
    /// The work that the call can still afford.
    pub budget: Option<Mem>,
    /// What all of its calls of routines pass.
    pub batch: Option<Mem>,
}

impl<'a> Writer<'a> {
    pub fn new(
        program: &'a LaneProgram,
        sweep: Option<usize>,
        machine: &'a mut dyn Machine,
        findings: &'a mut Findings,
        arrays: &[Reg],
        scalars: &[Reg],
    ) -> Self {
        let (mut emitted, mut arguments) = (Emitted::default(), Vec::from_iter(&program.frame.arguments));
        arguments.sort_by_key(|argument| argument.0);
        for (&node, &argument) in arguments {
            let ty = program.graph.ty(node);
            let reg = match argument {
                Argument::Address(position, 0) => arrays[position],
                Argument::Address(position, offset) => machine.address_of(Mem::at(arrays[position]).plus(offset)),
                Argument::Scalar(position) if ty.is_float() && scalars[position].class == Class::General => {
                    machine.in_first_lane(scalars[position].view(ty.bits() / 8))
                }
                Argument::Scalar(position) => scalars[position],
            };
            emitted.scalars.insert(node, reg);
        }
        let is_backward = |stream: &Stream| stream.stride < 0 && stream.is_contiguous();
        Writer {
            is_descending: program.frame.scratch.is_none()
                && program.allows_any_order()
                && program.streams().iter().all(is_backward),
            block: Block::new(1, machine.immediate(0), Vec::new()),
            budget: program.pauses.then(|| machine.scratch(8)),
            program,
            sweep,
            machine,
            findings,
            emitted,
            around: Vec::new(),
            exports: Vec::new(),
            batch: None,
            turn: None,
            give_up: None,
        }
    }

    /// The outer scope ends in a jump, so that code which is added to it later parts no comparison from its branch.
    pub fn open_scope(&mut self) {
        self.around.push((std::mem::take(&mut self.emitted), *self.machine.current()));
        let entered = self.machine.label(&[]);
        self.machine.fall_into(entered, &[]);
    }

    pub fn close_scope(&mut self) {
        self.emitted = self.around.pop().expect("a scope is open").0;
    }

    /// Emits straight-line code at the end of what a scope has so far.
    pub fn in_scope<T>(&mut self, scope: usize, emit: impl FnOnce(&mut Self) -> T) -> T {
        if scope >= self.around.len() {
            return emit(self);
        }
        let mut inside = self.around.split_off(scope);
        let swap = |it: &mut Self, (emitted, end): &mut (Emitted, Label)| {
            std::mem::swap(&mut it.emitted, emitted);
            std::mem::swap(it.machine.current(), end);
        };
        swap(self, &mut inside[0]);
        let result = emit(self);
        swap(self, &mut inside[0]);
        self.around.append(&mut inside);
        result
    }

    fn scope_with(&self, has: impl Fn(&Emitted) -> bool) -> Option<usize> {
        if has(&self.emitted) {
            Some(self.around.len())
        } else {
            self.around.iter().rposition(|(emitted, _)| has(emitted))
        }
    }

    pub fn scope_of_scalar(&mut self, node: Node) -> usize {
        let known =
            self.scope_with(|it| it.scalars.contains_key(&node)).or(self.emitted.scalar_scopes.get(&node).copied());
        known.unwrap_or_else(|| {
            let scope =
                self.program.graph.op(node).operands().map(|it| self.scope_of_scalar(it)).fold(CALL, usize::max);
            *self.emitted.scalar_scopes.entry(node).or_insert(scope)
        })
    }

    pub fn scope_of(&mut self, lane: Lane) -> usize {
        match self.program.op(lane) {
            LaneOp::Splat(node) | LaneOp::Uniform(node) => self.scope_of_scalar(node),
            _ if self.around.len() <= BLOCK => BLOCK,
            LaneOp::Variable(_) | LaneOp::MaskVariable(_) => {
                let has = |it: &Emitted| it.values.contains_key(&(lane, 0)) || it.masks.contains_key(&(lane, 0));
                self.scope_with(has).expect("the verifier sees that a variable has a value")
            }
            op => self.emitted.lane_scopes.get(&lane).copied().unwrap_or_else(|| {
                let scope = op.scalars().into_iter().map(|it| self.scope_of_scalar(it)).fold(BLOCK, usize::max);
                let scope = op.operands().into_iter().map(|it| self.scope_of(it)).fold(scope, usize::max);
                *self.emitted.lane_scopes.entry(lane).or_insert(scope)
            }),
        }
    }

    /// Emits code on a side path, whose values the main path must not reuse.
    pub fn on_side_path<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let emitted = self.emitted.clone();
        let result = emit(self);
        self.emitted = emitted;
        result
    }

    /// Emits code that runs so many times for each time that the code around it does.
    pub fn repeated<T>(&mut self, times: f64, emit: impl FnOnce(&mut Self) -> T) -> T {
        let frequency = *self.machine.frequency();
        *self.machine.frequency() = frequency * times;
        let result = emit(self);
        *self.machine.frequency() = frequency;
        result
    }

    pub fn give_up(&mut self) -> Label {
        *self.give_up.get_or_insert_with(|| self.machine.label(&[]))
    }

    /// Also gives the label at which `emit` gives up, if it can.
    pub fn catching<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> (T, Option<Label>) {
        let outer = self.give_up.take();
        let result = emit(self);
        (result, std::mem::replace(&mut self.give_up, outer))
    }
}
